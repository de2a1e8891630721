#pragma once

#include <cstdint>

namespace torsor {

/// What the intersection is divided by: the union, which gives the IoU, or one box's own volume.
enum class Ratio : std::uint8_t { over_union, over_a, over_b };

/// With an axis, boxes are seen along it from above, and areas take the place of volumes. That is
/// z for the yaw form, and y for KITTI. A box that is not upright is then invalid.
enum class BirdsEye : std::uint8_t { off, x_up, y_up, z_up };

struct Measure {
  Ratio ratio = Ratio::over_union;
  BirdsEye birds_eye = BirdsEye::off;
};

} // namespace torsor
