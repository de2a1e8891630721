#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SERIAL
#define TORSOR_WITH_SERIAL(apply) apply(Kokkos::Serial)
#else
#define TORSOR_WITH_SERIAL(apply)
#endif
#ifdef KOKKOS_ENABLE_OPENMP
#define TORSOR_WITH_OPENMP(apply) apply(Kokkos::OpenMP)
#else
#define TORSOR_WITH_OPENMP(apply)
#endif
#ifdef KOKKOS_ENABLE_THREADS
#define TORSOR_WITH_THREADS(apply) apply(Kokkos::Threads)
#else
#define TORSOR_WITH_THREADS(apply)
#endif
#ifdef KOKKOS_ENABLE_CUDA
#define TORSOR_WITH_CUDA(apply) apply(Kokkos::Cuda)
#else
#define TORSOR_WITH_CUDA(apply)
#endif

/// Expands apply(ExecutionSpace) for each space that the library is compiled for.
#define TORSOR_FOR_EACH_SPACE(apply) TORSOR_WITH_CUDA(apply) TORSOR_FOR_EACH_HOST_SPACE(apply)
#define TORSOR_FOR_EACH_HOST_SPACE(apply)                                                          \
  TORSOR_WITH_OPENMP(apply) TORSOR_WITH_THREADS(apply) TORSOR_WITH_SERIAL(apply)

namespace torsor::detail {

template <class ExecutionSpace>
inline constexpr bool is_host =
    Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible;

} // namespace torsor::detail
