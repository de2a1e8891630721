#pragma once

#include "backend/portable/row_teams.hpp"

#if defined(KOKKOS_ENABLE_CUDA) && !TORSOR_PORTABLE_KERNELS
#include <cuda_pipeline_primitives.h>

namespace torsor::detail {

/// From compute capability 8 on, these asynchronous copies bypass the registers, so a thread has
/// all of its loads in flight together. Before that they are ordinary ones.
template <>
struct ScratchCopy<Kokkos::Cuda> {
  template <class T>
  TORSOR_FUNCTION static void value([[maybe_unused]] T& staged, [[maybe_unused]] const T& from) {
    KOKKOS_IF_ON_DEVICE((__pipeline_memcpy_async(&staged, &from, sizeof(T));))
  }

  template <class Staged>
  TORSOR_FUNCTION static void chunks(const Staged& staged, const Chunk* from, int first, int step,
                                     int end) {
    TORSOR_KEEP_ROLLED
    for (; first < end; first += step) {
      value(staged(first), from[first]);
    }
  }

  TORSOR_FUNCTION static void wait() {
    KOKKOS_IF_ON_DEVICE((__pipeline_commit(); __pipeline_wait_prior(0);))
  }

  TORSOR_FUNCTION static void assume_scratch([[maybe_unused]] const void* address) {
    KOKKOS_IF_ON_DEVICE((__builtin_assume(__isShared(address));))
  }
};

/// Functions need from 32 to 128 registers. In one shared kernel the light ones would have the low
/// occupancy of the heaviest, and lose up to a seventh of their speed in float and a third in
/// double. So each has its own kernel.
template <class T, class... Functions>
struct TeamsFor<Kokkos::Cuda, T, Functions...> : SeparateRowTeams<Kokkos::Cuda, T, Functions...> {};

} // namespace torsor::detail
#endif
