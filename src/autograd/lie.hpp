#pragma once

#include <torsor/lie/ops.hpp>
#include <torsor/tensor/tensor.hpp>

/// The Lie ops that an automatic differentiator is offered.
// clang-format off
#define TORSOR_DIFFERENTIABLE_OPS(row)                                                             \
  row(exp) row(log) row(inv) row(mul) row(adj) row(adjT) row(act) row(act4) row(as_matrix)         \
  row(from_matrix) row(retract) row(relative) row(interpolate)
// clang-format on

/// Their derivatives as it needs them: by the stored values, so that they chain with any other op.
namespace torsor::detail {

#define TORSOR_ENUMERATOR(name) Op::name,
inline constexpr Op differentiable_ops[] = {TORSOR_DIFFERENTIABLE_OPS(TORSOR_ENUMERATOR)};
#undef TORSOR_ENUMERATOR

/// From the gradient of the op's result and then its inputs, the gradient of each input. It is one
/// launch, besides any sum over axes that were broadcast.
std::vector<Tensor> lie_gradients(Group group, Op op, const std::vector<Tensor>& inputs);

/// The derivative of those gradients as the op's inputs move along a direction: the product of that
/// with the Hessian of grad . result. All are matrices of float64 with a row for each case. The
/// inputs stand side by side in theirs, as in the direction and the result, with matrices as 4 x 4.
Tensor lie_hessian_product(Group group, Op op, const Tensor& grad, const Tensor& inputs,
                           const Tensor& direction);

} // namespace torsor::detail
