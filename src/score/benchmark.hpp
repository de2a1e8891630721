#pragma once

#include <torsor/score/detail/arrays.hpp>

namespace torsor::detail {

/// What a row's class may be, besides a number from 0.
inline constexpr Index unscored = -1;
inline constexpr Index ignored_by_all = -2; ///< a label that every class of its frame ignores

/// What is known of the labels or of the detections, row by row. Their boxes may stay in a file.
struct Objects {
  std::vector<Index> frames, classes;
  std::vector<double> scores;
  std::vector<bool> ignored;
  std::span<const double> poses; ///< (N, 10), which only nuScenes's protocol reads

  Index count() const { return std::ssize(frames); }
};

/// With their arrays on the host, row-major.
using HostKitti = score::Kitti<std::vector<double>>;
using HostNuScenes = score::NuScenes<std::vector<double>, std::vector<Index>, std::vector<double>>;
using HostOmni3d = score::Omni3d<std::vector<double>, std::vector<double>>;
using HostProtocol = AnyProtocol<std::vector<double>, std::vector<Index>>;

/// All that a score is made from, besides the overlaps of the boxes.
struct Benchmark {
  HostProtocol protocol;
  Objects labels, detections;
  Index class_count = 0; ///< for a protocol that has no list of its own
};

} // namespace torsor::detail
