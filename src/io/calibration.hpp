#pragma once

#include <array>
#include <filesystem>

namespace torsor::detail::io {

/// From a calibration file of KITTI's object or tracking benchmark: the 3 x 4 matrix, row-major,
/// that takes the lidar's points to the rectified camera's frame, in which the labels are.
std::array<double, 12> read_kitti_calibration(const std::filesystem::path& file);

} // namespace torsor::detail::io
