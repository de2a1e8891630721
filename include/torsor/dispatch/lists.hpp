#pragma once

#include <torsor/lie/groups.hpp>
#include <torsor/math/euler.hpp>
#include <torsor/tensor/tensor.hpp>

#include <optional>

/// The calls of lie/batch_lists.hpp on Tensors. A list is (..., N, values), and the axes before it
/// broadcast.
namespace torsor::lie {

/// Along any axis but the last. By default that is the list's.
Tensor cumulative_product(Group group, const Tensor& elements, int axis = -2);

/// The weights are (..., N), and the results (..., size).
Tensor mean(Group group, const Tensor& elements, const std::optional<Tensor>& weights = {});
Tensor umeyama(Group group, const Tensor& from, const Tensor& to,
               const std::optional<Tensor>& weights = {});

struct SplinePoints {
  Tensor values, velocities;
};

/// (..., M) times give (..., M, size) and (..., M, dof).
SplinePoints spline(Group group, const Tensor& controls, const Tensor& times);

Tensor from_euler(Group group, const Tensor& rows, const EulerOrder& order);
Tensor to_euler(Group group, const Tensor& elements, const EulerOrder& order);
Tensor from_wxyz(Group group, const Tensor& rows);
Tensor to_wxyz(Group group, const Tensor& elements);

} // namespace torsor::lie
