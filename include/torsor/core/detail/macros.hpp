#pragma once

#include <Kokkos_Macros.hpp>

/// A small function, callable in kernels, whose arguments must stay in registers.
#define TORSOR_FUNCTION KOKKOS_FORCEINLINE_FUNCTION

/// A large function, callable in kernels. One copy of its machine code serves every caller, so
/// all of them get the same rounding and none pays for its registers.
#define TORSOR_COMPILED_ONCE __attribute__((noinline)) KOKKOS_FUNCTION

/// Precedes a short loop whose index must be a constant for its arrays to stay in registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TORSOR_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define TORSOR_UNROLL
#else
#define TORSOR_UNROLL _Pragma("GCC unroll 64")
#endif
