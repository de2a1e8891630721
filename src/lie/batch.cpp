#include "core/invalid_rows.hpp"
#include "core/launch.hpp"
#include "lie/kernels.hpp"
#include "lie/signature.hpp"

#include <torsor/lie/batch.hpp>
#include <torsor/lie/functions.hpp>

namespace torsor::detail {
namespace {

/// Returns function(a null pointer to the group's type).
template <class T, class Function>
auto with_group(Group group, const Function& function) {
  switch (group) {
  case Group::SO3:
    return function(static_cast<SO3<T>*>(nullptr));
  case Group::RxSO3:
    return function(static_cast<RxSO3<T>*>(nullptr));
  case Group::SE3:
    return function(static_cast<SE3<T>*>(nullptr));
  default:
    return function(static_cast<Sim3<T>*>(nullptr));
  }
}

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

template <class ExecutionSpace, class T>
void LieBatch<ExecutionSpace, T>::run(const ExecutionSpace& exec, Group group, Op op,
                                      std::span<const LieArgument<T>> arguments) {
  const LieCall call(group, op, arguments.size());
  const Signature& row = signature(op);
  RowLayout layouts[RowBatch<T>::most_operands];
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    layouts[i] = call.checked(static_cast<int>(i), arguments[i].rows, arguments[i].read_only);
  }
  RowBatch<T> batch{
      call.broadcast({layouts, arguments.size()}), row.inputs, row.inputs + row.outputs, {}};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const RowShape shape = row_shape(row.arguments[i].kind, group);
    batch.operands[i] = {row.arguments[i].needed ? Rows<T>{layouts[i], arguments[i].rows.data}
                                                 : Rows<T>{},
                         shape.width(), shape.columns};
  }
  with_group<T>(group, [op]<class G>(G* /*type*/) {
    return lie_kernel<ExecutionSpace, T, G::group>(op);
  }).run(row.label, exec, batch);
}

template <class ExecutionSpace, class T>
void LieBatch<ExecutionSpace, T>::status(const ExecutionSpace& exec, Group group, Kind kind,
                                         Rows<const T> values, Rows<ElementStatus> status) {
  const char* const label = "torsor::lie::validate";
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
  return invalid_rows<InvalidElement>(exec, values.count(), [&](const Rows<ElementStatus>& rows) {
    status(exec, group, kind, values, rows);
  });
}

#define TORSOR_INSTANTIATE(Space)                                                                  \
  template struct LieBatch<Space, float>;                                                          \
  template struct LieBatch<Space, double>;
TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE)

} // namespace torsor::detail
