#include "tensor/index_kernels.hpp"

#include <cmath>

namespace torsor {

using detail::fail;
using detail::Index;

namespace {

Tensor diagonal_of(const Tensor& matrix) {
  return matrix.as_strided({std::min(matrix.shape(0), matrix.shape(1))},
                           {matrix.stride(0) + matrix.stride(1)});
}

} // namespace

Tensor Tensor::empty_like(const Tensor& other) {
  return empty(other.shape_, other.dtype_, other.executor_);
}

Tensor Tensor::zeros(const Dims& shape, DType dtype, const Executor& where) {
  const detail::Region region("torsor::tensor::zeros");
  Tensor tensor = empty(shape, dtype, where);
  detail::as_words(tensor, detail::word_size(tensor)).fill(0);
  return tensor;
}

Tensor Tensor::ones(const Dims& shape, DType dtype, const Executor& where) {
  const detail::Region region("torsor::tensor::ones");
  return full(shape, 1, dtype, where);
}

Tensor Tensor::full(const Dims& shape, Scalar value, DType dtype, const Executor& where) {
  const detail::Region region("torsor::tensor::full");
  return empty(shape, dtype, where).fill(value);
}

Tensor Tensor::eye(std::int64_t size, DType dtype, const Executor& where) {
  const detail::Region region("torsor::tensor::eye");
  Tensor matrix = zeros({size, size}, dtype, where);
  diagonal_of(matrix) = 1;
  return matrix;
}

Tensor Tensor::diag(const Tensor& input) {
  const detail::Region region("torsor::tensor::diag");
  if (input.rank() == 2) {
    return diagonal_of(input).clone();
  }
  if (input.rank() != 1) {
    fail("diag needs a vector or a matrix, but got shape ", input.shape_);
  }
  Tensor matrix = zeros(input.shape_ + input.shape_, input.dtype_, input.executor_);
  diagonal_of(matrix) = input;
  return matrix;
}

Tensor Tensor::arange(Scalar start, Scalar stop, Scalar step, DType dtype, const Executor& where) {
  const detail::Region region("torsor::tensor::arange");
  const long double span = stop.value() - start.value();
  // In double for floats, as NumPy does, since the rounding can change the count.
  const long double steps = dtype.is_floating()
                                ? static_cast<double>(span) / static_cast<double>(step.value())
                                : span / step.value();
  if (step.value() == 0 || !(steps < 0x1p62L)) {
    fail("arange cannot go from ", start.value(), " to ", stop.value(), " in steps of ",
         step.value());
  }
  const auto count = static_cast<Index>(std::ceil(std::max(steps, 0.0L)));
  start.bits_in(dtype);
  if (count > 0) {
    Scalar(start.value() + (count - 1) * step.value()).bits_in(dtype);
  }
  if (dtype.is_floating()) {
    return detail::progression(count, 0, 1, where).to(float64).mul_(step).add_(start).to(dtype);
  }
  const DType wide = start.value() < 0 ? int64 : uint64;
  return detail::progression(count, static_cast<Index>(start.bits_in(wide)),
                             static_cast<Index>(step.bits_in(int64)), where)
      .to(dtype);
}

} // namespace torsor
