#pragma once

#include <torsor/math/matrix.hpp>

namespace torsor::detail {

/// A number with its derivative along one direction. Comparisons go by the value.
template <class T>
struct Dual {
  using Real = T;

  T value, slope;

  Dual() = default;
  TORSOR_FUNCTION constexpr explicit Dual(T x, T dx = 0) : value(x), slope(dx) {}

  TORSOR_FUNCTION friend Dual operator-(const Dual& a) { return Dual(-a.value, -a.slope); }
  TORSOR_FUNCTION friend Dual operator+(const Dual& a, const Dual& b) {
    return Dual(a.value + b.value, a.slope + b.slope);
  }
  TORSOR_FUNCTION friend Dual operator-(const Dual& a, const Dual& b) { return a + -b; }
  TORSOR_FUNCTION friend Dual operator*(const Dual& a, const Dual& b) {
    return Dual(a.value * b.value, a.slope * b.value + a.value * b.slope);
  }
  TORSOR_FUNCTION friend Dual operator/(const Dual& a, const Dual& b) {
    const T quotient = a.value / b.value;
    return Dual(quotient, (a.slope - quotient * b.slope) / b.value);
  }

  TORSOR_FUNCTION friend bool operator<(const Dual& a, const Dual& b) { return a.value < b.value; }
  TORSOR_FUNCTION friend bool operator>(const Dual& a, const Dual& b) { return b < a; }
  TORSOR_FUNCTION friend bool operator<=(const Dual& a, const Dual& b) {
    return a.value <= b.value;
  }
  TORSOR_FUNCTION friend bool operator>=(const Dual& a, const Dual& b) { return b <= a; }

  TORSOR_FUNCTION friend Dual greater(const Dual& a, const Dual& b) { return a > b ? a : b; }
  TORSOR_FUNCTION friend Dual abs(const Dual& a) { return a.value < 0 ? -a : a; }
  TORSOR_FUNCTION friend Dual copysign(const Dual& a, const Dual& sign) {
    return Kokkos::signbit(a.value) == Kokkos::signbit(sign.value) ? a : -a;
  }
  TORSOR_FUNCTION friend Dual sqrt(const Dual& a) {
    const T root = Kokkos::sqrt(a.value);
    return Dual(root, a.slope / (2 * root));
  }
};

template <class T, int N>
TORSOR_FUNCTION Vec<Dual<T>, N> duals(const Vec<T, N>& values, const Vec<T, N>& slopes) {
  Vec<Dual<T>, N> result;
  TORSOR_UNROLL
  for (int i = 0; i < N; ++i) {
    result[i] = Dual<T>(values[i], slopes[i]);
  }
  return result;
}

template <class T, int N>
struct ValuesAndSlopes {
  Vec<T, N> values, slopes;

  TORSOR_FUNCTION explicit ValuesAndSlopes(const Vec<Dual<T>, N>& v) {
    TORSOR_UNROLL
    for (int i = 0; i < N; ++i) {
      values[i] = v[i].value;
      slopes[i] = v[i].slope;
    }
  }
};

} // namespace torsor::detail
