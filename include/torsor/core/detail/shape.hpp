#pragma once

#include <torsor/core/error.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace torsor::detail {

using Index = std::int64_t;
using Shape = std::vector<Index>;

inline Index element_count(std::span<const Index> shape) {
  Index count = 1;
  for (const Index extent : shape) {
    count *= extent;
  }
  return count;
}

/// Such as "(5, 8, 3)".
inline std::string shape_text(std::span<const Index> shape) {
  return text('(', join(shape), ')');
}

} // namespace torsor::detail
