#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SERIAL
#define TORSOR_WITH_SERIAL(apply, ...) apply(Kokkos::Serial __VA_OPT__(, ) __VA_ARGS__)
#else
#define TORSOR_WITH_SERIAL(...)
#endif
#ifdef KOKKOS_ENABLE_OPENMP
#define TORSOR_WITH_OPENMP(apply, ...) apply(Kokkos::OpenMP __VA_OPT__(, ) __VA_ARGS__)
#else
#define TORSOR_WITH_OPENMP(...)
#endif
#ifdef KOKKOS_ENABLE_THREADS
#define TORSOR_WITH_THREADS(apply, ...) apply(Kokkos::Threads __VA_OPT__(, ) __VA_ARGS__)
#else
#define TORSOR_WITH_THREADS(...)
#endif
#ifdef KOKKOS_ENABLE_CUDA
#define TORSOR_WITH_CUDA(apply, ...) apply(Kokkos::Cuda __VA_OPT__(, ) __VA_ARGS__)
#else
#define TORSOR_WITH_CUDA(...)
#endif

/// Expands apply(ExecutionSpace, ...) for each space that the library is compiled for.
#define TORSOR_FOR_EACH_SPACE(...)                                                                 \
  TORSOR_WITH_CUDA(__VA_ARGS__) TORSOR_FOR_EACH_HOST_SPACE(__VA_ARGS__)
#define TORSOR_FOR_EACH_HOST_SPACE(...)                                                            \
  TORSOR_WITH_OPENMP(__VA_ARGS__) TORSOR_WITH_THREADS(__VA_ARGS__) TORSOR_WITH_SERIAL(__VA_ARGS__)

#define TORSOR_INSTANTIATE_IN(Space, Class)                                                        \
  template struct Class<Space, float>;                                                             \
  template struct Class<Space, double>;
/// Class<ExecutionSpace, T>, for each space and for float and double.
#define TORSOR_INSTANTIATE_FOR_REALS(Class) TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE_IN, Class)

namespace torsor::detail {

template <class ExecutionSpace>
inline constexpr bool is_host =
    Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible;

} // namespace torsor::detail
