#pragma once

#include <torsor/backend/detail/instructions.hpp>

#include <Kokkos_MathematicalFunctions.hpp>

#include <concepts>
#include <limits>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#pragma message("With fast math, Torsor's functions on single boxes and poses lose their NaNs "    \
                "for invalid input, and their accuracy. Its batched calls keep both.")
#endif

/// The scalar operations that formulas are written in. Formulas call them unqualified and choose
/// with select rather than `if`, so that the same text compiles for SIMD lanes. Some have
/// overloads for GPUs in instructions.hpp.
namespace torsor::detail {

template <class S>
struct RealType {
  using type = typename S::Real;
};
template <std::floating_point S>
struct RealType<S> {
  using type = S;
};

/// float or double, whether S is that type, lanes of it or a dual number.
template <class S>
using Real = typename RealType<S>::type;

template <class S>
concept DualNumber = requires { typename S::Slope; };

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
using Kokkos::atan2;
using Kokkos::copysign;
using Kokkos::cos;
using Kokkos::exp;
using Kokkos::isfinite;
using Kokkos::log;
using Kokkos::remainder;
using Kokkos::sin;
using Kokkos::sqrt;

template <class T>
TORSOR_FUNCTION constexpr T select(bool condition, const T& if_true, const T& if_false) {
  return condition ? if_true : if_false;
}

/// With a NaN, the result of these three depends on the back end.
template <std::floating_point T>
TORSOR_FUNCTION T lesser(T a, T b) {
  return a < b ? a : b;
}

template <std::floating_point T>
TORSOR_FUNCTION T greater(T a, T b) {
  return a > b ? a : b;
}

template <class S>
TORSOR_FUNCTION S clamp(const S& x, const S& low, const S& high) {
  return lesser(greater(x, low), high);
}

/// x clamped to [0, 1], and 0 for a NaN.
template <class S>
TORSOR_FUNCTION S saturate(const S& x) {
  return clamp(x, S(0), S(1));
}

/// a / b to 2 ulp, for a normal b below 1e37.
template <class S>
TORSOR_FUNCTION S quick_divide(const S& a, const S& b) {
  return a / b;
}

template <std::floating_point T>
TORSOR_FUNCTION void sine_and_cosine(T angle, T& sine, T& cosine) {
  sine = Kokkos::sin(angle);
  cosine = Kokkos::cos(angle);
}

/// x, moved away from zero until its magnitude is at least `floor`.
template <class S>
TORSOR_FUNCTION S away_from_zero(const S& x, const S& floor) {
  return copysign(greater(abs(x), floor), x);
}

} // namespace torsor::detail
