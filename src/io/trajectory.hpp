#pragma once

#include "io/read.hpp"

namespace torsor::detail::io {

/// Poses with their times, as TUM and EuRoC have them, or KITTI's matrices, which have none.
struct Trajectory {
  std::shared_ptr<Source> source;
  std::vector<double> seconds;
  std::vector<double> poses; ///< (N, 7) with times, and otherwise (N, 3, 4)

  bool has_times() const { return source->width() == 8; }
};

/// From any file that holds an array. It has at least one row, and its times are finite.
Trajectory read_trajectory(const Location& location, Request request);

} // namespace torsor::detail::io
