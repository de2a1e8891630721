#include "tensor/loop.hpp"

#include <numeric>

namespace torsor {
namespace detail {

Index word_size(const Tensor& tensor) {
  const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(tensor.data()) % 8);
  return std::gcd(std::gcd(tensor.dtype().size(), address), 8);
}

Tensor as_words(const Tensor& tensor, Index word_size) {
  Tensor words = TensorAccess::retyped(tensor, word_size == 1   ? uint8
                                               : word_size == 2 ? uint16
                                               : word_size == 4 ? uint32
                                                                : uint64);
  if (tensor.dtype().kind() != DType::Kind::object) {
    return words;
  }
  const Index count = tensor.dtype().size() / word_size;
  Dims strides = tensor.strides();
  std::ranges::for_each(strides, [count](Index& stride) { stride *= count; });
  return TensorAccess::restrided(words, tensor.shape() + Dims{count}, strides + Dims{1});
}

} // namespace detail

using detail::fail;
using detail::Index;

Tensor Tensor::from_host(const void* values, const Dims& shape, DType dtype,
                         const Executor& where) {
  const detail::Region region("torsor::tensor::from_host");
  Tensor tensor = empty(shape, dtype, where);
  if (values == nullptr && tensor.size() > 0) {
    fail("the pointer to the values is null, but the shape is ", shape);
  }
  detail::copy_to_device(where, tensor.data(), values, tensor.size() * dtype.size());
  return tensor;
}

void Tensor::to_host(void* values, DType dtype, std::int64_t count) const {
  const detail::Region region("torsor::tensor::to_host");
  assert_dtype(dtype);
  if (count != size()) {
    fail("item needs a single element, but the shape is ", shape_);
  }
  detail::copy_to_host(executor_, values, contiguous().data(), count * dtype.size());
}

const Tensor& Tensor::copy_from(const Tensor& source) const {
  const detail::Region region("torsor::tensor::copy_from");
  const char* const label = "torsor::tensor::copy";
  if (source.device() != device()) {
    return copy_from(source.to(executor_));
  }
  detail::require_alike(label, *this, source);
  detail::require_writable(label, *this);
  const Tensor values = detail::fitted_to(shape_, source);
  const Index word = std::min(detail::word_size(*this), detail::word_size(values));
  const Tensor words = detail::as_words(*this, word);
  detail::run_into(label, executor_, detail::cast_kernel(words.dtype_, words.dtype_), words,
                   {detail::as_words(values, word)});
  return *this;
}

const Tensor& Tensor::fill(Scalar value) const {
  const detail::Region region("torsor::tensor::fill");
  detail::run_into("torsor::tensor::fill", executor_, detail::cast_kernel(dtype_, dtype_), *this,
                   {{value, dtype_}});
  return *this;
}

namespace {

void refuse_if_gathered(bool gathered) {
  if (gathered) {
    fail("indexing with a tensor makes a copy, so assigning to it would be lost. Use set");
  }
}

} // namespace

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): copy_from allows any overlap
void Tensor::operator=(const Tensor& values) && {
  refuse_if_gathered(gathered_);
  detail::require_same_device("assignment", *this, values);
  copy_from(values);
}

void Tensor::operator=(Scalar value) && {
  refuse_if_gathered(gathered_);
  fill(value);
}

Tensor Tensor::clone() const {
  const detail::Region region("torsor::tensor::clone");
  return empty_like(*this).copy_from(*this);
}

Tensor Tensor::to(DType dtype) const {
  const detail::Region region("torsor::tensor::to");
  if (dtype == dtype_) {
    return *this;
  }
  detail::require_numeric("to", dtype_);
  detail::require_numeric("to", dtype);
  return detail::run_new("torsor::tensor::cast", executor_, detail::cast_kernel(dtype_, dtype),
                         dtype, {*this});
}

Tensor Tensor::to(const Executor& where) const {
  const detail::Region region("torsor::tensor::to");
  if (where.device() == device()) {
    return on(where);
  }
  if (device().is_cpu()) {
    return from_host(contiguous().data(), shape_, dtype_, where);
  }
  Tensor copy = empty(shape_, dtype_, where);
  to_host(copy.data(), dtype_, size());
  return copy;
}

Tensor concatenate(const std::vector<Tensor>& tensors, int axis) {
  const detail::Region region("torsor::tensor::concatenate");
  if (tensors.empty()) {
    fail("concatenate needs at least one tensor");
  }
  const Tensor& first = tensors.front();
  axis = detail::axis_of("concatenate", axis, first.rank());
  Dims shape = first.shape();
  Index length = 0;
  for (const Tensor& tensor : tensors) {
    detail::require_alike("concatenate", first, tensor);
    shape[axis] = tensor.rank() == first.rank() ? tensor.shape(axis) : 0;
    if (tensor.shape() != shape) {
      fail("concatenate: the shapes ", first.shape(), " and ", tensor.shape(), " differ off axis ",
           axis);
    }
    if (__builtin_add_overflow(length, shape[axis], &length)) {
      fail("concatenate: the result has more elements than 64 bits can count");
    }
  }
  shape[axis] = length;
  Tensor result = Tensor::empty(shape, first.dtype(), first.executor());
  Index start = 0;
  for (const Tensor& tensor : tensors) {
    result.slice(axis, start, start + tensor.shape(axis)) = tensor;
    start += tensor.shape(axis);
  }
  return result;
}

Tensor stack(const std::vector<Tensor>& tensors, int axis) {
  const detail::Region region("torsor::tensor::stack");
  std::vector<Tensor> slices;
  slices.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    if (tensor.shape() != tensors.front().shape()) {
      fail("stack: the shapes ", tensors.front().shape(), " and ", tensor.shape(), " differ");
    }
    slices.push_back(tensor.unsqueeze(axis));
  }
  return concatenate(slices, axis);
}

} // namespace torsor
