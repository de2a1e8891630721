#pragma once

/// Makes a function callable in kernels, in a header that must also compile without Kokkos. All
/// other headers use TORSOR_FUNCTION.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TORSOR_HOST_DEVICE __host__ __device__
#else
#define TORSOR_HOST_DEVICE
#endif
