#pragma once

#include "io/json.hpp"

namespace torsor::detail::io {

/// nuScenes has the sizes as width, length, height, and the quaternion with w first.
inline std::array<double, 10> nuscenes_pose(const JsonRecord& box) {
  const auto [x, y, z] = box.numbers<3>("translation");
  const auto [width, length, height] = box.numbers<3>("size");
  const auto [qw, qx, qy, qz] = box.numbers<4>("rotation");
  return {x, y, z, length, width, height, qx, qy, qz, qw};
}

/// Omni3D's order of corners is Torsor's. Its labels and its detections name them differently.
inline std::array<double, 24> omni3d_corners(const JsonRecord& box) {
  return box.numbers<24>(box.has("bbox3D_cam") ? "bbox3D_cam" : "bbox3D");
}

} // namespace torsor::detail::io
