#include "dispatch/leading_axes.hpp"
#include "lie/signature.hpp"

#include <torsor/dispatch/tensor.hpp>

namespace torsor {
namespace detail {
namespace {

/// Finds how many of the last axes make up the argument's row.
RowTensor lie_rows(std::string_view call, Group group, const Argument& argument,
                   const Tensor& tensor) {
  if (argument.kind == Kind::scalar) {
    return {tensor, 0};
  }
  std::vector<std::string> choices;
  for (const bool flat : {false, true}) {
    for (const Shape& accepted : accepted_shapes(argument.kind, group)) {
      const Dims row = flat ? Dims{element_count(accepted)} : Dims(accepted);
      if (tensor.rank() >= row.size() && RowTensor{tensor, row.size()}.row() == row) {
        return {tensor, row.size()};
      }
      if (!flat || accepted.size() > 1) {
        choices.push_back(text("(..., ", join(row), ')'));
      }
    }
  }
  fail(call, ": for ", group_name(group), ", ", argument.name, " must have shape ",
       join(choices, " or "), ", but has ", tensor.shape());
}

/// Of a view with two leading axes.
template <class T>
Rows<T> lower_two_axes(const Tensor& view) {
  const Index outer = view.shape(0);
  const Index inner = view.shape(1);
  Rows<T> rows = lower<T>(view[0]);
  rows.extent[0] = outer * inner;
  if (outer > 1 && view.stride(0) != inner * view.stride(1)) {
    rows.period = inner;
    rows.period_stride = view.stride(0);
  }
  return rows;
}

/// Sums a gradient over the axes along which its input was broadcast.
Tensor summed_to(const Dims& leading, const RowTensor& gradient) {
  const Dims whole = gradient.leading();
  const Dims padded = Dims::filled(whole.size() - leading.size(), 1) + leading;
  Dims axes;
  for (int axis = 0; axis < whole.size(); ++axis) {
    if (padded[axis] != whole[axis]) {
      axes.push_back(axis);
    }
  }
  return (axes.empty() ? gradient.tensor : gradient.tensor.sum(axes))
      .view(leading + gradient.row());
}

RowTensor box_rows(std::string_view call, const Tensor& boxes) {
  require_real(call, boxes, boxes);
  const Index width = boxes.rank() > 0 ? boxes.shape(-1) : 0;
  const bool corners = width == 3 && boxes.rank() > 1 && boxes.shape(-2) == 8;
  if (!corners && width != 24 && width != 10 && width != 7) {
    fail(call, ": boxes must have shape (..., 8, 3), (..., 24), (..., 10) or (..., 7), but have ",
         boxes.shape());
  }
  return {boxes, corners ? 2 : 1};
}

Tensor as_list(const RowTensor& rows) {
  return rows.tensor.reshape(Dims{element_count(rows.leading())} + rows.row());
}

Overlap<Tensor> box_overlap(const char* call, Pairing pairing, const Tensor& a, const Tensor& b) {
  require_alike(call, a, b);
  RowTensor first = box_rows(call, a);
  RowTensor second = box_rows(call, b);
  Dims pairs;
  if (pairing == Pairing::all_pairs) {
    for (RowTensor* boxes : {&first, &second}) {
      if (++boxes->row_rank > boxes->tensor.rank()) {
        fail(call, " needs lists of boxes, but got a single box of shape ", boxes->tensor.shape());
      }
      pairs.push_back(boxes->row()[0]);
    }
  }
  const Dims leading = broadcast_shapes(first.leading(), second.leading());
  const auto output = [&] { return Tensor::empty(leading + pairs, a.dtype(), a.executor()); };
  const Overlap<Tensor> result{output(), output()};
  const Ordering ordering(a.executor(), {&b});
  for_each_slab({first, second, {result.volume, pairs.size()}, {result.iou, pairs.size()}}, leading,
                pairs.empty() ? 1 : 0, [&](const std::vector<Tensor>& views) {
                  visit_real(a, [&]<class Exec, class T>(const Exec& exec, T) {
                    BoxOverlap<Exec, T>::run(exec, pairing, lower<const T>(views[0]),
                                             lower<const T>(views[1]), lower<T>(views[2]),
                                             lower<T>(views[3]));
                  });
                });
  return result;
}

void run_lie(Group group, Op op, const std::vector<RowTensor>& arguments, const Dims& leading) {
  if (element_count(leading) == 0) {
    return;
  }
  for_each_slab(arguments, leading, 2, [&](const std::vector<Tensor>& views) {
    visit_real(views.back(), [&]<class Exec, class T>(const Exec& exec, T) {
      std::vector<LieArgument<T>> lowered(views.size());
      for (int i = 0; i < std::ssize(views); ++i) {
        Rows<T>& rows = lowered[i].rows = lower_two_axes<T>(views[i]);
        rows.extent[0] = element_count(arguments[i].leading()) == 1 ? 1 : rows.count();
      }
      LieBatch<Exec, T>::run(exec, group, op, lowered);
    });
  });
}

} // namespace

std::vector<InvalidElement> invalid_lie_rows(Group group, Kind kind, const Tensor& rows) {
  const char* const call = "torsor::lie::validate";
  require_known(group);
  require_real(call, rows, rows);
  const Tensor list = as_list(lie_rows(call, group, {"X", kind}, rows));
  return visit_real(list, [&]<class Exec, class T>(const Exec& exec, T) {
    return LieBatch<Exec, T>::invalid(exec, group, kind, lower<const T>(list));
  });
}

} // namespace detail

namespace lie {

std::vector<Tensor> apply(Group group, Op op, const std::vector<Tensor>& inputs,
                          GradientForm form) {
  using namespace detail;
  require_known(group);
  require_known(op);
  const Signature& row = signature(op);
  if (std::ssize(inputs) != row.inputs) {
    fail(row.label, " takes ", row.inputs, " inputs, but got ", inputs.size());
  }
  if (op == Op::identity) {
    return {identity(group, {}, float64)};
  }
  std::vector<RowTensor> arguments;
  std::vector<const Tensor*> tensors;
  Dims leading;
  for (int i = 0; i < row.inputs; ++i) {
    require_real(row.label, inputs[0], inputs[i]);
    leading = broadcast_shapes(
        leading,
        arguments.emplace_back(lie_rows(row.label, group, row.arguments[i], inputs[i])).leading());
    tensors.push_back(&inputs[i]);
  }
  const auto leading_of = [&](int k) {
    return row.is_backward() ? arguments[k + 1].leading() : leading;
  };

  // The kernel itself can sum the gradient of a single row, if one launch covers all the others.
  const bool sums_in_kernel = leading.size() == 1 && leading[0] > 0;
  for (int k = 0; k < row.outputs; ++k) {
    const Kind kind = row.arguments[row.inputs + k].kind;
    const Dims shape =
        op == Op::from_matrix_backward
            ? arguments[1].row()
            : Dims(accepted_shapes(
                  kind, group)[kind == Kind::gradient && form == GradientForm::padded ? 1 : 0]);
    arguments.push_back({Tensor::empty((sums_in_kernel ? leading_of(k) : leading) + shape,
                                       inputs[0].dtype(), inputs[0].executor()),
                         shape.size()});
  }
  const Ordering ordering(inputs[0].executor(), tensors);
  run_lie(group, op, arguments, leading);

  std::vector<Tensor> outputs(row.outputs);
  for (int k = 0; k < row.outputs; ++k) {
    outputs[k] = summed_to(leading_of(k), arguments[row.inputs + k]);
  }
  return outputs;
}

Tensor identity(Group group, const Dims& leading, DType dtype, const Executor& where) {
  detail::require_known(group);
  Tensor elements = Tensor::empty(leading + Dims{element_size(group)}, dtype, where);
  detail::require_real("torsor::lie::identity", elements, elements);
  detail::run_lie(group, Op::identity, {{elements, 1}}, leading);
  return elements;
}

std::vector<InvalidElement> validate(Group group, const Tensor& elements) {
  return detail::invalid_lie_rows(group, detail::Kind::element, elements);
}

} // namespace lie

namespace box {

using detail::BoxProperties;
using detail::lower;

Overlap<Tensor> overlap(const Tensor& a, const Tensor& b) {
  return detail::box_overlap("torsor::box::overlap", detail::Pairing::all_pairs, a, b);
}

Overlap<Tensor> overlap_paired(const Tensor& a, const Tensor& b) {
  return detail::box_overlap("torsor::box::overlap_paired", detail::Pairing::row_by_row, a, b);
}

Tensor volume(const Tensor& boxes) {
  const detail::RowTensor rows = detail::box_rows("torsor::box::volume", boxes);
  Tensor volumes = Tensor::empty(rows.leading(), boxes.dtype(), boxes.executor());
  detail::for_each_slab(
      {rows, {volumes, 0}}, rows.leading(), 1, [&](const std::vector<Tensor>& views) {
        detail::visit_real(boxes, [&]<class Exec, class T>(const Exec& exec, T) {
          BoxProperties<Exec, T>::volume(exec, lower<const T>(views[0]), lower<T>(views[1]));
        });
      });
  return volumes;
}

Tensor convert(const Tensor& boxes, BoxForm form) {
  const detail::RowTensor rows = detail::box_rows("torsor::box::convert", boxes);
  const Dims row = form == BoxForm::corners ? Dims{8, 3} : Dims{form == BoxForm::pose ? 10 : 7};
  Tensor converted = Tensor::empty(rows.leading() + row, boxes.dtype(), boxes.executor());
  detail::for_each_slab(
      {rows, {converted, row.size()}}, rows.leading(), 1, [&](const std::vector<Tensor>& views) {
        detail::visit_real(boxes, [&]<class Exec, class T>(const Exec& exec, T) {
          BoxProperties<Exec, T>::convert(exec, lower<const T>(views[0]), lower<T>(views[1]));
        });
      });
  return converted;
}

std::vector<InvalidBox> validate(const Tensor& boxes) {
  const Tensor list = detail::as_list(detail::box_rows("torsor::box::validate", boxes));
  return detail::visit_real(list, [&]<class Exec, class T>(const Exec& exec, T) {
    return BoxProperties<Exec, T>::invalid(exec, lower<const T>(list));
  });
}

} // namespace box
} // namespace torsor
