#include "backend/invalid_rows.hpp"
#include "backend/launch.hpp"
#include "lie/kernels.hpp"
#include "lie/signature.hpp"

#include <torsor/lie/batch.hpp>
#include <torsor/lie/functions.hpp>

namespace torsor::detail {
namespace {

template <class G>
struct FindStatus {
  using T = ScalarOf<G>;

  Kind kind;
  Rows<const T> values;
  Rows<ElementStatus> status;

  KOKKOS_FUNCTION void operator()(Index row) const {
    Mat4<T> matrix{};
    typename G::Values element{};
    bool finite = true;
    for (int i = 0; i < values.extent[1]; ++i) {
      for (int j = 0; j < values.extent[2]; ++j) {
        finite = finite && Kokkos::isfinite(values(row, i, j));
        (values.extent[2] > 1 ? matrix[i][j] : element[i]) = values(row, i, j);
      }
    }
    if (kind == Kind::element || kind == Kind::stored_element) {
      status(row) = lie::validate<G>(element);
    } else if (!finite) {
      status(row) = ElementStatus::not_finite;
    } else if (kind == Kind::transform && !is_affine_row(matrix[3])) {
      status(row) = ElementStatus::transposed;
    } else {
      const bool fits = kind != Kind::transform || all_finite(G::from_matrix(matrix).values());
      status(row) = fits ? ElementStatus::valid : ElementStatus::bad_matrix;
    }
  }
};

} // namespace

template <class T>
RowBatch<T> checked_batch(Group group, const Signature& row, int function,
                          std::span<const LieArgument<T>> arguments) {
  const LieCall call(group, row, arguments.size());
  RowLayout layouts[RowBatch<T>::most_operands];
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    layouts[i] = call.checked(static_cast<int>(i), arguments[i].rows, arguments[i].read_only);
  }
  RowBatch<T> batch{function,
                    call.broadcast({layouts, arguments.size()}),
                    row.inputs,
                    row.inputs + row.outputs,
                    {}};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const RowShape shape = row_shape(row.arguments[i].kind, group);
    batch.operands[i] = {row.arguments[i].needed ? Rows<T>{layouts[i], arguments[i].rows.data}
                                                 : Rows<T>{},
                         shape.width(), shape.columns};
  }
  return batch;
}

template RowBatch<float> checked_batch(Group, const Signature&, int,
                                       std::span<const LieArgument<float>>);
template RowBatch<double> checked_batch(Group, const Signature&, int,
                                        std::span<const LieArgument<double>>);

template <class ExecutionSpace, class T>
void LieBatch<ExecutionSpace, T>::run(const ExecutionSpace& exec, Group group, Op op,
                                      std::span<const LieArgument<T>> arguments) {
  require_known(op);
  const Signature& row = signature(op);
  const Region region(row.label);
  const RowBatch<T> batch = checked_batch(group, row, static_cast<int>(op), arguments);
  with_group<T>(group, []<class G>(G* /*type*/) {
    return lie_kernel<ExecutionSpace, T, G::group>();
  }).run(row.label, exec, batch);
}

template <class ExecutionSpace, class T>
void LieBatch<ExecutionSpace, T>::status(const ExecutionSpace& exec, Group group, Kind kind,
                                         Rows<const T> values, Rows<ElementStatus> status) {
  const char* const label = "torsor::lie::validate";
  const Region region(label);
  values = {shaped_as(label, group, {"X", kind}, values), values.data};
  status.require_shape(label, "status", Shape{values.count()});
  with_group<T>(group, [&]<class G>(G* /*type*/) {
    for_each_index(label, exec, status.count(), FindStatus<G>{kind, values, status});
  });
}

template <class ExecutionSpace, class T>
std::vector<InvalidElement> LieBatch<ExecutionSpace, T>::invalid(const ExecutionSpace& exec,
                                                                 Group group, Kind kind,
                                                                 Rows<const T> values) {
  const Region region("torsor::lie::validate");
  return invalid_rows<InvalidElement>(exec, values.count(), [&](const Rows<ElementStatus>& rows) {
    status(exec, group, kind, values, rows);
  });
}

TORSOR_INSTANTIATE_FOR_REALS(LieBatch)

} // namespace torsor::detail
