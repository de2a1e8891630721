#pragma once

#include "core/host_tiles.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "core/cuda_tiles.hpp"
#endif

namespace torsor::detail {

/// One kernel serves every layout, so that all of them round alike.
template <class ExecutionSpace, class T, class Function>
constexpr RowKernel<ExecutionSpace, T> row_kernel() {
#ifdef KOKKOS_ENABLE_CUDA
  using Tiles =
      std::conditional_t<is_host<ExecutionSpace>, HostTiles<T, Function>, CudaTiles<T, Function>>;
#else
  using Tiles = HostTiles<T, Function>;
#endif
  return {[](const char* label, const ExecutionSpace& exec, const RowBatch<T>& batch) {
            Tiles{batch}.run(label, exec);
          },
          Tiles::tile_rows};
}

} // namespace torsor::detail
