#pragma once

#include "core/spaces.hpp"

#include <torsor/math/detail/scalar.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
#include <immintrin.h>
#endif

/// One SIMD register of floats or doubles, with the operations of math/detail/scalar.hpp.
/// Kokkos's own SIMD type is scalar in every CUDA build, so this one rests on the compiler's
/// vector types.
namespace torsor::detail {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#define TORSOR_X86(operation, type) _mm512_##operation##_##type
#elif defined(__AVX__)
inline constexpr int vector_bytes = 32;
#define TORSOR_X86(operation, type) _mm256_##operation##_##type
#elif defined(__SSE2__)
inline constexpr int vector_bytes = 16;
#define TORSOR_X86(operation, type) _mm_##operation##_##type
#else
inline constexpr int vector_bytes = 16;
#endif

#ifdef __CUDA_ARCH__

// nvcc's device pass rejects vector types even in code that only the host runs.
template <class T>
using Lanes = T;

#else

template <class T>
struct VectorTypes;
template <>
struct VectorTypes<float> {
  using Values = float __attribute__((vector_size(vector_bytes)));
  using Bits = std::int32_t __attribute__((vector_size(vector_bytes)));
};
template <>
struct VectorTypes<double> {
  using Values = double __attribute__((vector_size(vector_bytes)));
  using Bits = std::int64_t __attribute__((vector_size(vector_bytes)));
};

template <class T>
struct LaneMask {
  typename VectorTypes<T>::Bits bits;

  TORSOR_FUNCTION friend LaneMask operator|(LaneMask a, LaneMask b) { return {a.bits | b.bits}; }
  TORSOR_FUNCTION friend LaneMask operator&(LaneMask a, LaneMask b) { return {a.bits & b.bits}; }
  TORSOR_FUNCTION friend LaneMask operator!(LaneMask a) { return {~a.bits}; }
};

template <class T>
struct Lanes {
  using Real = T;
  using Values = typename VectorTypes<T>::Values;
  using Bits = typename VectorTypes<T>::Bits;
  using Mask = LaneMask<T>;

  Values values;

  Lanes() = default;
  TORSOR_FUNCTION explicit Lanes(Values lanes) : values(lanes) {}

  template <class Number>
    requires std::is_arithmetic_v<Number>
  TORSOR_FUNCTION explicit Lanes(Number x) : values(static_cast<T>(x) - Values{}) {}

  TORSOR_FUNCTION Bits bits() const { return __builtin_bit_cast(Bits, values); }
  TORSOR_FUNCTION static Lanes from_bits(Bits bits) {
    return Lanes(__builtin_bit_cast(Values, bits));
  }

  TORSOR_FUNCTION friend Lanes operator-(Lanes a) { return Lanes(-a.values); }
  TORSOR_FUNCTION friend Lanes operator+(Lanes a, Lanes b) { return Lanes(a.values + b.values); }
  TORSOR_FUNCTION friend Lanes operator-(Lanes a, Lanes b) { return Lanes(a.values - b.values); }
  TORSOR_FUNCTION friend Lanes operator*(Lanes a, Lanes b) { return Lanes(a.values * b.values); }
  TORSOR_FUNCTION friend Lanes operator/(Lanes a, Lanes b) { return Lanes(a.values / b.values); }

  TORSOR_FUNCTION friend Mask operator<(Lanes a, Lanes b) { return {a.values < b.values}; }
  TORSOR_FUNCTION friend Mask operator>(Lanes a, Lanes b) { return {a.values > b.values}; }
  TORSOR_FUNCTION friend Mask operator<=(Lanes a, Lanes b) { return {a.values <= b.values}; }
  TORSOR_FUNCTION friend Mask operator>=(Lanes a, Lanes b) { return {a.values >= b.values}; }
  TORSOR_FUNCTION friend Mask operator==(Lanes a, Lanes b) { return {a.values == b.values}; }

  TORSOR_FUNCTION friend Lanes select(Mask condition, Lanes if_true, Lanes if_false) {
    return Lanes(condition.bits ? if_true.values : if_false.values);
  }

  TORSOR_FUNCTION friend Lanes abs(Lanes a) { return from_bits(a.bits() & ~Lanes(-0.0).bits()); }

  TORSOR_FUNCTION friend Lanes copysign(Lanes magnitude, Lanes sign) {
    return from_bits(abs(magnitude).bits() | (sign.bits() & Lanes(-0.0).bits()));
  }

#ifdef TORSOR_X86
  // Compilers do not find these instructions from the generic forms below.
#define TORSOR_X86_CALL(operation, ...)                                                            \
  if constexpr (std::is_same_v<T, float>) {                                                        \
    return Lanes(TORSOR_X86(operation, ps)(__VA_ARGS__));                                          \
  } else {                                                                                         \
    return Lanes(TORSOR_X86(operation, pd)(__VA_ARGS__));                                          \
  }
  TORSOR_FUNCTION friend Lanes lesser(Lanes a, Lanes b) { TORSOR_X86_CALL(min, a.values, b.values) }
  TORSOR_FUNCTION friend Lanes greater(Lanes a, Lanes b) { TORSOR_X86_CALL(max, a.values, b.values) }
  TORSOR_FUNCTION friend Lanes sqrt(Lanes a) { TORSOR_X86_CALL(sqrt, a.values) }
#undef TORSOR_X86_CALL
#else
  TORSOR_FUNCTION friend Lanes lesser(Lanes a, Lanes b) { return select(a < b, a, b); }
  TORSOR_FUNCTION friend Lanes greater(Lanes a, Lanes b) { return select(a > b, a, b); }
  TORSOR_FUNCTION friend Lanes sqrt(Lanes a) {
    for (unsigned i = 0; i < vector_bytes / sizeof(T); ++i) {
      a.values[i] = Kokkos::sqrt(a.values[i]);
    }
    return a;
  }
#endif
};

#endif

/// What one thread of an execution space computes with: a register of lanes, or on a GPU a scalar.
template <class ExecutionSpace, class T>
using ScalarOn = std::conditional_t<is_host<ExecutionSpace>, Lanes<T>, T>;

template <class S>
inline constexpr int lane_count = sizeof(S) / sizeof(Real<S>);

template <class S>
TORSOR_FUNCTION Real<S> get_lane(const S& x, [[maybe_unused]] int lane) {
  if constexpr (std::floating_point<S>) {
    return x;
  } else {
    return x.values[lane];
  }
}

template <class S>
TORSOR_FUNCTION void set_lane(S& x, [[maybe_unused]] int lane, Real<S> value) {
  if constexpr (std::floating_point<S>) {
    x = value;
  } else {
    x.values[lane] = value;
  }
}

/// Rounds all the lanes of `wide` into those of `narrow` from `start` on.
template <class Narrow, class Wide>
TORSOR_FUNCTION void narrow_into(Narrow& narrow, int start, const Wide& wide) {
  Real<Narrow> rounded[lane_count<Wide>];
  for (int lane = 0; lane < lane_count<Wide>; ++lane) {
    rounded[lane] = static_cast<Real<Narrow>>(get_lane(wide, lane));
  }
  memcpy(reinterpret_cast<char*>(&narrow) + start * sizeof(Real<Narrow>), rounded, sizeof(rounded));
}

} // namespace torsor::detail
