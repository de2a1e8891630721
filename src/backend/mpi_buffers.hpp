#pragma once

#include "backend/spaces.hpp"

#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace torsor::detail {

/// Whether the MPI in use takes buffers in the GPU's memory. The standard has no way to ask, but
/// Open MPI and MPICH each have their own.
inline bool mpi_reads_gpu_memory() {
#if defined(KOKKOS_ENABLE_CUDA) &&                                                                 \
    (defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA))
  return MPIX_Query_cuda_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT)
  return MPIX_Query_rocm_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_GPU_SUPPORT_HIP)
  return MPIX_Query_hip_support() == 1;
#else
  return false;
#endif
}

} // namespace torsor::detail
