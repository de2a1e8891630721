#pragma once

#include <torsor/math/detail/scalar.hpp>

namespace torsor::detail {

template <int N>
inline constexpr double factorial = N * factorial<N - 1>;
template <>
inline constexpr double factorial<0> = 1;

/// The sum of x^k / n! for n = First, First + Step, and so on: up to LastInFloat or LastInDouble.
template <int First, int Step, int LastInFloat, int LastInDouble, class S>
TORSOR_FUNCTION S factorial_series(const S& x) {
  constexpr double coefficient = 1 / factorial<First>;
  if constexpr (First + Step > by_precision<S>(LastInFloat, LastInDouble)) {
    return S(coefficient);
  } else {
    return S(coefficient) + x * factorial_series<First + Step, Step, LastInFloat, LastInDouble>(x);
  }
}

} // namespace torsor::detail
