#include "tensor/access.hpp"

#include <torsor/core/error_kinds.hpp>

#include <functional>

namespace torsor {
namespace detail {

int axis_of(std::string_view call, Index axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail_with<IndexError>(call, ": axis ", axis, " is out of range for rank ", rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void require_in_range(Index index, int axis, Index extent) {
  if (index < -extent || index >= extent) {
    fail_with<IndexError>("index ", index, " is out of range for axis ", axis, " of length ",
                          extent);
  }
}

Tensor fitted_to(const Dims& shape, Tensor values) {
  while (values.rank() > shape.size() && values.shape(0) == 1) {
    values = values[0];
  }
  values.expand(shape);
  return values;
}

unsigned axis_mask(std::string_view call, const Axes& axes, int rank) {
  const std::optional<Dims>& list = axes.list();
  if (!list) {
    return (1U << rank) - 1;
  }
  unsigned mask = 0;
  for (const Index axis : *list) {
    mask |= 1U << axis_of(call, axis, rank);
  }
  if (std::popcount(mask) != list->size()) {
    fail(call, ": the axes ", *list, " repeat");
  }
  return mask;
}

void require_same_device(std::string_view call, const Tensor& a, const Tensor& b) {
  if (a.device() != b.device()) {
    fail(call, ": the devices ", a.device(), " and ", b.device(), " differ. Move one with to()");
  }
}

void require_alike(std::string_view call, const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype()) {
    fail_with<DTypeError>(call, ": the dtypes ", a.dtype(), " and ", b.dtype(),
                          " differ. Convert one with to()");
  }
  require_same_device(call, a, b);
}

void require_numeric(std::string_view call, DType dtype) {
  if (dtype.kind() == DType::Kind::object) {
    fail_with<DTypeError>(call, " needs numbers, but got ", dtype);
  }
}

namespace {

/// True when each axis steps over all the axes with shorter strides.
bool surely_has_distinct_elements(const Tensor& tensor) {
  std::pair<Index, Index> axes[Dims::capacity];
  for (int i = 0; i < tensor.rank(); ++i) {
    axes[i] = {std::abs(tensor.strides()[i]), tensor.shape()[i]};
  }
  const std::span used(axes, tensor.rank());
  std::ranges::partial_sort(used, used.end());
  Index reach = 0;
  for (const auto& [stride, extent] : used) {
    if (extent > 1 && stride <= reach) {
      return false;
    }
    reach += (extent - 1) * stride;
  }
  return true;
}

} // namespace

void require_writable(std::string_view call, const Tensor& tensor) {
  if (tensor.is_read_only()) {
    fail(call, ": the tensor is read-only");
  }
  if (!tensor.is_contiguous() && !surely_has_distinct_elements(tensor)) {
    fail(call, ": cannot write to an expanded or self-overlapping view, with shape ",
         tensor.shape(), " and strides ", tensor.strides(), ". Call clone() first");
  }
}

std::pair<const std::byte*, const std::byte*> byte_range(const Tensor& tensor) {
  const auto* low = static_cast<const std::byte*>(tensor.data());
  const std::byte* high = low + tensor.dtype().size();
  for (int i = 0; i < tensor.rank(); ++i) {
    const Index span = (tensor.shape()[i] - 1) * tensor.strides()[i] * tensor.dtype().size();
    (span < 0 ? low : high) += span;
  }
  return {low, high};
}

Tensor safe_to_read(const Tensor& input, const Tensor& output) {
  if (input.size() == 0 || output.size() == 0) {
    return input;
  }
  const auto [input_low, input_high] = byte_range(input);
  const auto [output_low, output_high] = byte_range(output);
  const bool apart = !std::less()(input_low, output_high) || !std::less()(output_low, input_high);
  return apart ? input : input.clone();
}

} // namespace detail

Dims broadcast_shapes(const Dims& a, const Dims& b) {
  Dims shape = a.size() >= b.size() ? a : b;
  const Dims& shorter = a.size() >= b.size() ? b : a;
  for (int i = 0; i < shorter.size(); ++i) {
    std::int64_t& extent = shape[shape.size() - shorter.size() + i];
    if (extent == 1) {
      extent = shorter[i];
    } else if (shorter[i] != 1 && shorter[i] != extent) {
      detail::fail("the shapes ", a, " and ", b, " do not broadcast");
    }
  }
  return shape;
}

void Tensor::assert_shape(const Dims& expected) const {
  if (!std::ranges::equal(expected, shape_,
                          [](auto want, auto have) { return want == -1 || want == have; })) {
    detail::fail("expected shape ", expected, ", but got ", shape_);
  }
}

void Tensor::assert_dtype(DType expected) const {
  if (expected != dtype_) {
    detail::fail_with<DTypeError>("expected dtype ", expected, ", but got ", dtype_);
  }
}

void Tensor::assert_device(Device expected) const {
  if (expected != device()) {
    detail::fail("expected device ", expected, ", but got ", device());
  }
}

} // namespace torsor
