#pragma once

#include "backend/executor.hpp"
#include "tensor/access.hpp"

namespace torsor::detail {

/// A tensor of rank 1 to 3, as a kernel sees it.
template <class T>
Rows<T> lower(const Tensor& tensor) {
  Rows<T> rows;
  rows.data = static_cast<T*>(tensor.data());
  rows.rank = tensor.rank();
  std::ranges::copy(tensor.shape(), rows.extent);
  std::ranges::copy(tensor.strides(), rows.stride);
  return rows;
}

} // namespace torsor::detail
