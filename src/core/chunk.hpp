#pragma once

#include <torsor/core/detail/shape.hpp>

namespace torsor::detail {

/// A range of rows, frames or scenes.
struct Chunk {
  Index first, last;

  Index size() const { return last - first; }
};

} // namespace torsor::detail
