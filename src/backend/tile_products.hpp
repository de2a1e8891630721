#pragma once

#include "backend/host/tile_products.hpp"
#include "backend/portable/tile_products.hpp"

namespace torsor::detail {

/// Adds the sums to their targets. An entry gets its terms in the order of the pairs, so its bits
/// do not depend on the threads.
template <class ExecutionSpace>
void add_products(const char* label, const ExecutionSpace& exec, const TileProducts& products) {
  using Way =
      std::conditional_t<takes_host_paths<ExecutionSpace>, HostTileProducts, PortableTileProducts>;
  Way::run(label, exec, products);
}

} // namespace torsor::detail
