#pragma once

#include <torsor/core/detail/shape.hpp>

namespace torsor::detail::io {

/// Lines between points in space.
struct Paths {
  std::string name;
  const char* colour;
  std::vector<double> points; ///< (N, 3)
  std::vector<Index> pairs;   ///< (M, 2) of those. Without any, each point is joined to the next
};

/// As SVG: panels side by side, each with some paths on top of each other. All have one scale, and
/// are seen along the axis on which the last paths spread least.
std::string svg_of(const std::vector<std::vector<Paths>>& panels);

} // namespace torsor::detail::io
