#pragma once

#include "backend/launch.hpp"
#include "backend/tiles.hpp"

namespace torsor::detail {

/// A thread takes a whole target, and adds each product to it from SIMD registers.
struct HostTileProducts {
  TileProducts products;

  template <class ExecutionSpace>
  static void run(const char* label, const ExecutionSpace& exec, const TileProducts& products) {
    for_each_uneven_index(label, exec, products.count, HostTileProducts{products});
  }

  void operator()(Index sum) const;
};

} // namespace torsor::detail
