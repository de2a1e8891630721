#pragma once

#include <Kokkos_Macros.hpp>

/// A small function, callable in kernels, whose arguments must stay in registers. Kokkos's own
/// macro does not insist on the host.
#define TORSOR_FUNCTION __attribute__((always_inline)) KOKKOS_INLINE_FUNCTION

/// The same for a lambda within such a function. It follows the parameters.
#define TORSOR_INLINE __attribute__((always_inline))

/// A large function, callable in kernels. One copy of its machine code serves every caller, so
/// all of them get the same rounding and none pays for its registers.
#define TORSOR_COMPILED_ONCE __attribute__((noinline)) KOKKOS_FUNCTION

/// Precedes a short loop whose index must be a constant for its arrays to stay in registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TORSOR_UNROLL _Pragma("unroll")
#elif defined(__NVCC__)
// nvcc passes this pragma on to the host compiler, but calls it unknown.
#pragma nv_diag_suppress 1675
#define TORSOR_UNROLL _Pragma("GCC unroll 64")
#else
#define TORSOR_UNROLL _Pragma("GCC unroll 64")
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TORSOR_KEEP_ROLLED _Pragma("unroll 1")
#else
#define TORSOR_KEEP_ROLLED _Pragma("GCC unroll 1")
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TORSOR_UNROLL_BY_8 _Pragma("unroll 8")
#define TORSOR_INDEPENDENT_ITERATIONS
#else
#define TORSOR_UNROLL_BY_8 _Pragma("GCC unroll 8")
#define TORSOR_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

/// For a loop with a long body, which unrolled would outgrow a CPU's cache of decoded instructions.
#if defined(__CUDA_ARCH__)
#define TORSOR_UNROLL_ON_GPU TORSOR_UNROLL
#else
#define TORSOR_UNROLL_ON_GPU TORSOR_KEEP_ROLLED
#endif
