#pragma once

#include <torsor/box/measure.hpp>

#include <array>
#include <vector>

/// A scene of boxes, for a person to look at.
namespace torsor::detail::io {

/// A VTK file has these numbers.
enum class BoxRole : std::uint8_t {
  label,
  missed_label,
  ignored_label,
  detection,
  false_detection,
  ignored_detection
};

struct DrawnBox {
  std::array<std::array<double, 3>, 8> corners;
  BoxRole role;
  std::int64_t row, class_id; ///< the second is -1 if it has no class
  double score;               ///< NaN if it has none
  std::string remark = {};
};

struct Drawing {
  std::string title;
  std::vector<std::string> class_names;
  std::vector<DrawnBox> boxes;
};

/// From above. With y for `up` that is a camera's frame, whose y points down.
std::string svg_of(const Drawing& drawing, BirdsEye up);

/// Hexahedra in VTK's legacy format, which ParaView and VisIt open.
std::string vtk_of(const Drawing& drawing);

} // namespace torsor::detail::io
