#pragma once

#include "autograd/stored_backward.hpp"

namespace torsor::detail {

/// The kernels of a group's backward passes. Two sources compile them side by side.
template <class ExecutionSpace, class T, Group Id>
struct GradientKernels {
  /// For the differentiable op that is the batch's function.
  static void run(const char* label, const ExecutionSpace& exec, RowBatch<T> batch);
};

} // namespace torsor::detail
