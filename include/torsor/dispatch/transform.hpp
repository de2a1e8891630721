#pragma once

#include <torsor/box/convention.hpp>
#include <torsor/dispatch/tensor.hpp>

/// The calls of batch_transform.hpp on Tensors. Leading axes broadcast.
namespace torsor::box {

Tensor transform(const Tensor& motions, const Tensor& boxes);

/// Each gradient is summed to the leading axes of its input.
Gradients<Tensor> transform_backward(const Tensor& grad, const Tensor& motions,
                                     const Tensor& boxes);

/// In the yaw form along z, and otherwise in the pose form.
Tensor upright(const Tensor& boxes, BirdsEye up = BirdsEye::z_up);

Tensor camera_to_lidar(const Tensor& lidar_to_camera, const Tensor& boxes);
Tensor lidar_to_camera(const Tensor& calibrations, const Tensor& boxes);

Tensor from_convention(const Tensor& rows, const Convention& convention);
Tensor to_convention(const Tensor& boxes, const Convention& convention);

/// `grad` has the shape of the forward result.
Tensor from_convention_backward(const Tensor& grad, const Tensor& rows,
                                const Convention& convention);
Tensor to_convention_backward(const Tensor& grad, const Tensor& boxes,
                              const Convention& convention);
Tensor convert_backward(const Tensor& grad, const Tensor& boxes);

} // namespace torsor::box
