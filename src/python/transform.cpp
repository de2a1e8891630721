#include "dispatch/box_tensors.hpp"
#include "python/box_arguments.hpp"

#include <torsor/dispatch/transform.hpp>

namespace torsor::detail::python {

void bind_transform(nb::module_& core) {
  using box::Convention;
  core.def(
      "_transform",
      [](const Tensor& motions, const Tensor& boxes) { return box::transform(motions, boxes); },
      Released());
  core.def(
      "_transform_backward",
      [](const Tensor& grad, const Tensor& motions, const Tensor& boxes) {
        return both(box::transform_backward(grad, motions, boxes));
      },
      Released());
  core.def(
      "_upright",
      [](const Tensor& boxes, std::uint8_t up) { return box::upright(boxes, BirdsEye{up}); },
      Released());
  core.def(
      "_to_sensor",
      [](bool is_lidar, const Tensor& calibrations, const Tensor& boxes) {
        return is_lidar ? box::camera_to_lidar(calibrations, boxes)
                        : box::lidar_to_camera(calibrations, boxes);
      },
      Released());
  core.def(
      "_from_convention",
      [](const Tensor& rows, std::string_view name) {
        return box::from_convention(rows, Convention::named(name));
      },
      Released());
  core.def(
      "_to_convention",
      [](const Tensor& boxes, std::string_view name) {
        return box::to_convention(boxes, Convention::named(name));
      },
      Released());
  core.def(
      "_from_convention_backward",
      [](const Tensor& grad, const Tensor& rows, std::string_view name) {
        return box::from_convention_backward(grad, rows, Convention::named(name));
      },
      Released());
  core.def(
      "_to_convention_backward",
      [](const Tensor& grad, const Tensor& boxes, std::string_view name) {
        return box::to_convention_backward(grad, boxes, Convention::named(name));
      },
      Released());
  core.def(
      "_convert_backward",
      [](const Tensor& grad, const Tensor& boxes) { return box::convert_backward(grad, boxes); },
      Released());
  core.def("_convention_widths", [](std::string_view name) {
    const Convention convention = Convention::named(name);
    return std::pair(convention.width(), element_count(row_of(convention.box_form())));
  });
}

} // namespace torsor::detail::python
