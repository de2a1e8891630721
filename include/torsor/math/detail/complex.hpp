#pragma once

#include <torsor/math/detail/scalar.hpp>

namespace torsor::detail {

/// Kokkos::complex does not take SIMD lanes.
template <class S>
struct Complex {
  S re, im;

  TORSOR_FUNCTION Complex conjugate() const { return {re, -im}; }
  TORSOR_FUNCTION Complex inverse() const { return S(1) / (re * re + im * im) * conjugate(); }

  TORSOR_FUNCTION friend Complex operator-(const Complex& a) { return {-a.re, -a.im}; }
  TORSOR_FUNCTION friend Complex operator+(const Complex& a, const Complex& b) {
    return {a.re + b.re, a.im + b.im};
  }
  TORSOR_FUNCTION friend Complex operator-(const Complex& a, const Complex& b) { return a + -b; }
  TORSOR_FUNCTION friend Complex operator*(const S& s, const Complex& a) {
    return {s * a.re, s * a.im};
  }
  TORSOR_FUNCTION friend Complex operator*(const Complex& a, const Complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
};

/// cos + i sin.
template <std::floating_point T>
TORSOR_FUNCTION Complex<T> unit_complex(T angle) {
  Complex<T> result;
  sine_and_cosine(angle, result.im, result.re);
  return result;
}

/// The argument of a number that is not zero and has no negative part.
template <std::floating_point T>
TORSOR_FUNCTION T angle_in_first_quadrant(const Complex<T>& z) {
  return Kokkos::atan2(z.im, z.re);
}

} // namespace torsor::detail
