#include "dispatch/convention_tensors.hpp"

#include <torsor/dispatch/transform.hpp>

namespace torsor {
namespace detail {
namespace {

RowTensor motion_rows(const char* call, const Tensor& motions) {
  if (motions.rank() == 0 || (motions.shape(-1) != 7 && motions.shape(-1) != 8)) {
    fail(call, ": motions must have shape (..., 7) for SE3 or (..., 8) for Sim3, but have ",
         motions.shape());
  }
  return {motions, 1};
}

Dims row_when_moved(const RowTensor& boxes) {
  return element_count(boxes.row()) == 24 ? boxes.row() : Dims{10};
}

Dims row_in(const box::Convention& convention) {
  return convention.form == box::Convention::corners ? Dims{8, 3} : Dims{convention.width()};
}

Tensor to_sensor(const char* call, Sensor sensor, const Tensor& calibrations, const Tensor& boxes) {
  return rows_from(call, motion_rows(call, calibrations), box_rows(call, boxes),
                   {sensor == Sensor::lidar ? 7 : 10},
                   [&]<class Exec, class T>(const Exec& exec, T, const auto&... rows) {
                     BoxMotions<Exec, T>::to_sensor(exec, sensor, rows...);
                   });
}

} // namespace
} // namespace detail

namespace box {

using detail::BoxMotions;
using detail::row_when_moved;
using detail::rows_from;
using detail::RowTensor;
using detail::to_sensor;

Tensor transform(const Tensor& motions, const Tensor& boxes) {
  const char* const call = "torsor::box::transform";
  const RowTensor given = detail::box_rows(call, boxes);
  return rows_from(call, detail::motion_rows(call, motions), given, row_when_moved(given),
                   []<class Exec, class T>(const Exec& exec, T, const auto&... rows) {
                     BoxMotions<Exec, T>::transform(exec, rows...);
                   });
}

Gradients<Tensor> transform_backward(const Tensor& grad, const Tensor& motions,
                                     const Tensor& boxes) {
  using detail::lower;
  const char* const call = "torsor::box::transform_backward";
  const detail::Region region(call);
  const detail::BoxOperands operands(call, detail::motion_rows(call, motions),
                                     detail::box_rows(call, boxes), true);
  detail::require_alike(call, boxes, grad);
  const Dims moved = row_when_moved(operands.b);
  const RowTensor by_motions = operands.output({motions.shape(-1) - 1});
  const RowTensor by_boxes = operands.output(operands.b.row());
  operands.run({{grad.expand(operands.leading + moved), moved.size()}, by_motions, by_boxes},
               []<class Exec, class T>(const Exec& exec, T, const std::vector<Tensor>& views) {
                 BoxMotions<Exec, T>::backward(exec, lower<const T>(views[2]),
                                               lower<const T>(views[0]), lower<const T>(views[1]),
                                               lower<T>(views[3]), lower<T>(views[4]));
               });
  return {summed_to(operands.a.leading(), by_motions), summed_to(operands.b.leading(), by_boxes)};
}

Tensor upright(const Tensor& boxes, BirdsEye up) {
  const char* const call = "torsor::box::upright";
  const RowTensor given = detail::box_rows(call, boxes);
  return rows_from(call, given, given, {up == BirdsEye::z_up ? 7 : 10},
                   [&]<class Exec, class T>(const Exec& exec, T, const auto& from,
                                            const auto& /*again*/, const auto& to) {
                     BoxMotions<Exec, T>::upright(exec, from, to, up);
                   });
}

Tensor camera_to_lidar(const Tensor& lidar_to_camera, const Tensor& boxes) {
  return to_sensor("torsor::box::camera_to_lidar", detail::Sensor::lidar, lidar_to_camera, boxes);
}

Tensor lidar_to_camera(const Tensor& calibrations, const Tensor& boxes) {
  return to_sensor("torsor::box::lidar_to_camera", detail::Sensor::camera, calibrations, boxes);
}

Tensor from_convention(const Tensor& rows, const Convention& convention) {
  const char* const call = "torsor::box::from_convention";
  const RowTensor given = detail::convention_rows(call, rows, convention);
  return rows_from(call, given, given, detail::row_of(convention.box_form()),
                   [&]<class Exec, class T>(const Exec& exec, T, const auto& from,
                                            const auto& /*again*/, const auto& to) {
                     detail::BoxConventions<Exec, T>::read(exec, from, convention, to);
                   });
}

Tensor to_convention(const Tensor& boxes, const Convention& convention) {
  const char* const call = "torsor::box::to_convention";
  const RowTensor given = detail::box_rows(call, boxes);
  return rows_from(call, given, given, detail::row_in(convention),
                   [&]<class Exec, class T>(const Exec& exec, T, const auto& from,
                                            const auto& /*again*/, const auto& to) {
                     detail::BoxConventions<Exec, T>::write(exec, from, convention, to);
                   });
}

} // namespace box
} // namespace torsor
