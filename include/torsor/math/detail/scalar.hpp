#pragma once

#include <torsor/core/detail/macros.hpp>

#include <Kokkos_MathematicalFunctions.hpp>

#include <concepts>
#include <limits>

/// The scalar operations that formulas are written in. Formulas call them unqualified and choose
/// with select rather than `if`, so that the same text compiles for SIMD lanes.
namespace torsor::detail {

template <class S>
struct RealType {
  using type = typename S::Real;
};
template <std::floating_point S>
struct RealType<S> {
  using type = S;
};

/// float or double, whether S is that type or lanes of it.
template <class S>
using Real = typename RealType<S>::type;

template <class S>
inline constexpr Real<S> epsilon = std::numeric_limits<Real<S>>::epsilon();
template <class S>
inline constexpr Real<S> infinity = std::numeric_limits<Real<S>>::infinity();
template <class S>
inline constexpr Real<S> not_a_number = std::numeric_limits<Real<S>>::quiet_NaN();

template <class S>
TORSOR_FUNCTION constexpr Real<S> by_precision(float for_float, double for_double) {
  if constexpr (std::same_as<Real<S>, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

using Kokkos::abs;
using Kokkos::copysign;
using Kokkos::exp;
using Kokkos::log;
using Kokkos::sqrt;

template <class T>
TORSOR_FUNCTION constexpr T select(bool condition, const T& if_true, const T& if_false) {
  return condition ? if_true : if_false;
}

/// With a NaN, the result of these three depends on the back end.
template <std::floating_point T>
TORSOR_FUNCTION T lesser(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    return fminf(a, b);
  }
#endif
  return a < b ? a : b;
}

template <std::floating_point T>
TORSOR_FUNCTION T greater(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    return fmaxf(a, b);
  }
#endif
  return a > b ? a : b;
}

template <class S>
TORSOR_FUNCTION S clamp(const S& x, const S& low, const S& high) {
  return lesser(greater(x, low), high);
}

/// x clamped to [0, 1], and 0 for a NaN. A GPU does this free with the preceding operation.
template <class S>
TORSOR_FUNCTION S saturate(const S& x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<S, float>) {
    return __saturatef(x);
  }
#endif
  return clamp(x, S(0), S(1));
}

/// a / b to 2 ulp, for a normal b below 1e37. On a GPU it takes a quarter of the instructions.
template <class S>
TORSOR_FUNCTION S quick_divide(const S& a, const S& b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<S, float>) {
    float reciprocal;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(b));
    return a * reciprocal;
  } else {
    double reciprocal;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(b));
    const double error = fma(-b, reciprocal, 1.0);
    return a * fma(reciprocal, fma(error, error, error), reciprocal);
  }
#else
  return a / b;
#endif
}

/// x, moved away from zero until its magnitude is at least `floor`.
template <class S>
TORSOR_FUNCTION S away_from_zero(const S& x, const S& floor) {
  return copysign(greater(abs(x), floor), x);
}

} // namespace torsor::detail
