#pragma once

#include "tensor/access.hpp"

/// Batches of matrices, as tensors of rank 3.
namespace torsor::detail {

/// Up to this size one thread takes a whole matrix. Larger ones go to the vendor's library.
inline constexpr Index small_matrix = 16;

inline void require_matrices(std::string_view call, const Tensor& tensor) {
  require_numeric(call, tensor.dtype());
  if (tensor.rank() < 2) {
    fail(call, " needs matrices, but got shape ", tensor.shape());
  }
}

inline Dims batch_of(const Tensor& matrices) {
  return matrices.shape().part(0, matrices.rank() - 2);
}

/// A view, unless only some of the batch axes are broadcast.
inline Tensor flat_batch(const Tensor& matrices, const Dims& batch) {
  const Dims matrix{matrices.shape(-2), matrices.shape(-1)};
  return matrices.expand(batch + matrix).reshape(Dims{element_count(batch)} + matrix);
}

inline Tensor copy_by_columns(const Tensor& matrices) {
  return matrices.transpose().clone().transpose();
}

/// Throws for the first matrix whose flag is true. Waits for the executor.
inline void refuse_flagged(std::string_view call, const Tensor& flags, std::string_view problem) {
  if (!flags.any().item<bool>()) {
    return;
  }
  if (flags.rank() == 0) {
    fail(call, ": the matrix ", problem);
  }
  fail(call, ": the matrix at batch index ",
       Dims(flags.nonzero().index_along(1, 0).to_vector<Index>()), ' ', problem);
}

} // namespace torsor::detail
