#pragma once

#include "autograd/gradient_kernels.hpp"

namespace torsor::detail {

template <int Place>
inline constexpr Op differentiable_op = differentiable_ops[Place];

template <class ExecutionSpace, class T, Group Id, int First, int... Place>
RowKernel<ExecutionSpace, T> gradient_kernel(std::integer_sequence<int, Place...> /*places*/) {
  return row_kernel<ExecutionSpace, T, StoredBackward<Id, differentiable_op<First + Place>>...>();
}

/// The last op, interpolate, has a kernel to itself. It needs more registers than a shared one
/// gets.
template <class ExecutionSpace, class T, Group Id>
void GradientKernels<ExecutionSpace, T, Id>::run(const char* label, const ExecutionSpace& exec,
                                                 RowBatch<T> batch) {
  constexpr int last = differentiable_place(Op::interpolate);
  static_assert(last + 1 == std::ssize(differentiable_ops));
  const bool is_last = batch.function == last;
  batch.function -= is_last ? last : 0;
  (is_last ? gradient_kernel<ExecutionSpace, T, Id, last>(std::make_integer_sequence<int, 1>{})
           : gradient_kernel<ExecutionSpace, T, Id, 0>(std::make_integer_sequence<int, last>{}))
      .run(label, exec, batch);
}

#define TORSOR_INSTANTIATE_GRADIENT_KERNELS(Space, Id)                                             \
  template struct GradientKernels<Space, float, Id>;                                               \
  template struct GradientKernels<Space, double, Id>;

} // namespace torsor::detail
