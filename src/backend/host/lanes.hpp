#pragma once

#include <torsor/math/detail/scalar.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#if defined(__SSE2__) && !defined(TORSOR_DEVICE_PASS)
#pragma GCC diagnostic push
#if __GNUC__ == 12 // it warns of its own AVX-512 functions: GCC bug 105593
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

/// One SIMD register of floats or doubles, with the operations of math/detail/scalar.hpp.
/// Kokkos's own SIMD type is scalar in every CUDA build, so this one rests on the compiler's
/// vector types.
namespace torsor::detail {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#define TORSOR_FLOAT_LANES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define TORSOR_X86(operation, type) _mm512_##operation##_##type
#elif defined(__AVX__)
inline constexpr int vector_bytes = 32;
#define TORSOR_FLOAT_LANES 0, 1, 2, 3, 4, 5, 6, 7
#define TORSOR_X86(operation, type) _mm256_##operation##_##type
#else
inline constexpr int vector_bytes = 16;
#define TORSOR_FLOAT_LANES 0, 1, 2, 3
#ifdef __SSE2__
#define TORSOR_X86(operation, type) _mm_##operation##_##type
#endif
#endif

#ifdef TORSOR_DEVICE_PASS

// A device pass may reject vector types even in code that only the host runs.
template <class T>
using Lanes = T;

#else

template <class T>
struct VectorTypes;
template <>
struct VectorTypes<float> {
  using Values = float __attribute__((vector_size(vector_bytes)));
  using Bits = std::uint32_t __attribute__((vector_size(vector_bytes)));
  using Truths = std::int32_t __attribute__((vector_size(vector_bytes)));
};
template <>
struct VectorTypes<double> {
  using Values = double __attribute__((vector_size(vector_bytes)));
  using Bits = std::uint64_t __attribute__((vector_size(vector_bytes)));
  using Truths = std::int64_t __attribute__((vector_size(vector_bytes)));
};

/// Lane k of TORSOR_SHUFFLE(Result, a, b, picks...) is the lane of a and b, laid end to end, that
/// pick k names. The parser of nvcc 12.1 lacks the builtin for it.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ < 13
template <class Result, int... Pick, class Vector>
TORSOR_FUNCTION Result shuffled(Vector a, Vector b) {
  constexpr int count = sizeof(a) / sizeof(a[0]);
  return Result{(Pick < count ? a[Pick % count] : b[Pick % count])...};
}
#define TORSOR_SHUFFLE(Result, a, b, ...) shuffled<Result, __VA_ARGS__>(a, b)
#else
#define TORSOR_SHUFFLE(Result, ...) __builtin_shufflevector(__VA_ARGS__)
#endif

template <class T>
struct LaneMask {
  typename VectorTypes<T>::Truths bits;

  TORSOR_FUNCTION friend LaneMask operator|(LaneMask a, LaneMask b) { return {a.bits | b.bits}; }
  TORSOR_FUNCTION friend LaneMask operator&(LaneMask a, LaneMask b) { return {a.bits & b.bits}; }
  TORSOR_FUNCTION friend LaneMask operator!(LaneMask a) { return {~a.bits}; }

  TORSOR_FUNCTION friend unsigned lane_bits(LaneMask mask) {
#if defined(TORSOR_X86) && !defined(__AVX512F__)
    const auto signs = __builtin_bit_cast(typename VectorTypes<T>::Values, mask.bits);
    if constexpr (std::is_same_v<T, float>) {
      return TORSOR_X86(movemask, ps)(signs);
    } else {
      return TORSOR_X86(movemask, pd)(signs);
    }
#elif defined(__AVX512F__)
    const auto raw = __builtin_bit_cast(__m512i, mask.bits);
    return sizeof(T) == 4 ? _mm512_test_epi32_mask(raw, raw) : _mm512_test_epi64_mask(raw, raw);
#else
    unsigned packed = 0;
    for (unsigned lane = 0; lane < vector_bytes / sizeof(T); ++lane) {
      packed |= mask.bits[lane] & (1U << lane);
    }
    return packed;
#endif
  }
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

  /// Rounds two registers of doubles.
  template <std::same_as<Lanes<double>> Wide>
  TORSOR_FUNCTION Lanes(const Wide& low, const Wide& high) {
    using Half = float __attribute__((vector_size(vector_bytes / 2)));
    values = TORSOR_SHUFFLE(Values, __builtin_convertvector(low.values, Half),
                            __builtin_convertvector(high.values, Half), TORSOR_FLOAT_LANES);
  }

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
  TORSOR_FUNCTION friend Lanes lesser(Lanes a, Lanes b) {
    TORSOR_X86_CALL(min, a.values, b.values);
  }
  TORSOR_FUNCTION friend Lanes greater(Lanes a, Lanes b) {
    TORSOR_X86_CALL(max, a.values, b.values);
  }
  TORSOR_FUNCTION friend Lanes sqrt(Lanes a) { TORSOR_X86_CALL(sqrt, a.values); }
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

template <class S>
inline constexpr int lane_count = std::floating_point<S> ? 1 : vector_bytes / sizeof(Real<S>);

template <class S>
TORSOR_FUNCTION Real<S> get_lane(const S& x, [[maybe_unused]] int lane) {
  if constexpr (std::floating_point<S>) {
    return x;
  } else {
    return x.values[lane];
  }
}

template <class S, class Function, int... Lane>
TORSOR_FUNCTION S make_lanes(const Function& value_of,
                             std::integer_sequence<int, Lane...> /*lanes*/) {
  if constexpr (std::floating_point<S>) {
    return value_of(0);
  } else {
    return S(typename S::Values{value_of(Lane)...});
  }
}

/// Lane i holds value_of(i).
template <class S, class Function>
TORSOR_FUNCTION S make_lanes(const Function& value_of) {
  return make_lanes<S>(value_of, std::make_integer_sequence<int, lane_count<S>>{});
}

/// From lane_count<S> values side by side, of any alignment.
template <class S>
TORSOR_FUNCTION S load_lanes(const Real<S>* from) {
  if constexpr (std::floating_point<S>) {
    return *from;
  } else {
    typename S::Values values;
    std::memcpy(&values, from, sizeof(S));
    return S(values);
  }
}

template <class S>
TORSOR_FUNCTION void store_lanes(const S& x, Real<S>* to) {
  if constexpr (std::floating_point<S>) {
    *to = x;
  } else {
    std::memcpy(to, &x.values, sizeof(S));
  }
}

/// Bit i is set where lane i's condition holds.
TORSOR_FUNCTION unsigned lane_bits(bool condition) {
  return condition ? 1 : 0;
}

} // namespace torsor::detail
