#pragma once

#include "backend/host/lanes.hpp"

#include <torsor/math/detail/complex.hpp>
#include <torsor/math/detail/series.hpp>

#include <numbers>

/// Elementary functions on a whole register, to about an ulp. Each reduces its argument and sums
/// a Taylor series. Lanes that the reduction does not suit get the C library's answer.
#ifndef TORSOR_DEVICE_PASS
namespace torsor::detail {

template <class T>
inline constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;

/// Added to a small number, this rounds it to an integer and leaves that in the low bits.
template <class T>
inline constexpr T integer_shift = T(3) * T(std::int64_t{1} << (fraction_bits<T> - 1));

template <class T>
__attribute__((noinline, cold)) Lanes<T> lane_by_lane(T (*function)(T), Lanes<T> x) {
  return make_lanes<Lanes<T>>([&](int lane) { return function(get_lane(x, lane)); });
}

template <class T>
TORSOR_FUNCTION Lanes<T> where_suited(LaneMask<T> suited, Lanes<T> result, T (*function)(T),
                                      Lanes<T> x) {
  return lane_bits(!suited) == 0 ? result : select(suited, result, lane_by_lane(function, x));
}

/// The sum of x^k / n for odd n from First on.
template <int First, int LastInFloat, int LastInDouble, class S>
TORSOR_FUNCTION S odd_series(const S& x) {
  if constexpr (First >= by_precision<S>(LastInFloat, LastInDouble)) {
    return S(1.0 / First);
  } else {
    return S(1.0 / First) + x * odd_series<First + 2, LastInFloat, LastInDouble>(x);
  }
}

template <class T>
TORSOR_FUNCTION Complex<Lanes<T>> unit_complex(Lanes<T> angle) {
  using S = Lanes<T>;
  const S shifted = angle * S(2 / std::numbers::pi) + S(integer_shift<T>);
  const S quarters = shifted - S(integer_shift<T>);

  // pi / 2 in four pieces, the first three short enough for their products to be exact.
  const S r = angle - quarters * S(by_precision<S>(0x1.92p0F, 0x1.921fb544p0)) -
              quarters * S(by_precision<S>(0x1.fb4p-12F, 0x1.0b4611a6p-34)) -
              quarters * S(by_precision<S>(0x1.444p-24F, 0x1.3198a2ep-69)) -
              quarters * S(by_precision<S>(0x1.68c234p-39F, 0x1.b839a252049c1p-104));
  const S x = -r * r;
  const S sin = r + r * x * factorial_series<3, 2, 9, 17>(x);
  const S cos = S(1) + x * factorial_series<2, 2, 10, 16>(x);

  const LaneMask<T> odd{(shifted.bits() & 1) != 0};
  const auto negated_by_half_turn = [](S value, typename S::Bits count) TORSOR_INLINE {
    return select(LaneMask<T>{(count & 2) != 0}, -value, value);
  };
  const auto suited = abs(angle) < S(4096);
  return {where_suited<T>(suited, negated_by_half_turn(select(odd, sin, cos), shifted.bits() + 1),
                          std::cos, angle),
          where_suited<T>(suited, negated_by_half_turn(select(odd, cos, sin), shifted.bits()),
                          std::sin, angle)};
}

template <class T>
TORSOR_FUNCTION Lanes<T> angle_in_first_quadrant(const Complex<Lanes<T>>& z) {
  using S = Lanes<T>;
  // Measure from the nearest of 0, pi / 4 and pi / 2.
  const auto low = z.im < S(std::numbers::sqrt2 - 1) * z.re;
  const auto high = z.re < S(std::numbers::sqrt2 - 1) * z.im;
  const S from = select(low, S(0), select(high, S(std::numbers::pi / 2), S(std::numbers::pi / 4)));
  const S tan = select(low, z.im, select(high, -z.re, z.im - z.re)) /
                select(low, z.re, select(high, z.im, z.im + z.re));
  const S x = -tan * tan;
  return from + (tan + tan * x * odd_series<3, 17, 39>(x));
}

/// log 2 in two pieces, the first short enough for its product with an exponent to be exact.
template <class T>
// NOLINTNEXTLINE(modernize-use-std-numbers)
inline constexpr T log2_head = by_precision<T>(0x1.62e4p-1F, 0x1.62e42feep-1);
template <class T>
inline constexpr T log2_tail = by_precision<T>(0x1.7f7d1cp-20F, 0x1.a39ef35793c76p-33);

template <class T>
TORSOR_FUNCTION Lanes<T> exp(Lanes<T> x) {
  using S = Lanes<T>;
  const S shifted = x * S(std::numbers::log2e) + S(integer_shift<T>);
  const S exponent = shifted - S(integer_shift<T>);
  const S r = x - exponent * S(log2_head<T>) - exponent * S(log2_tail<T>);
  const S power = S::from_bits(S(1).bits() + (shifted.bits() << fraction_bits<T>));
  const S result = power * (S(1) + (r + r * r * factorial_series<2, 1, 7, 13>(r)));
  return where_suited<T>(abs(x) < S(by_precision<S>(87, 708)), result, std::exp, x);
}

template <class T>
TORSOR_FUNCTION Lanes<T> log(Lanes<T> x) {
  using S = Lanes<T>;
  // x = 2^exponent m, with m between 1 / sqrt(2) and sqrt(2).
  const auto biased =
      (x.bits() + (S(1).bits() - S(std::numbers::sqrt2 / 2).bits())) >> fraction_bits<T>;
  const S m = S::from_bits(x.bits() - (biased << fraction_bits<T>)+S(1).bits());
  const S exponent = S::from_bits(S(integer_shift<T>).bits() + biased) -
                     S(integer_shift<T> + (std::numeric_limits<T>::max_exponent - 1));

  const S tanh = (m - S(1)) / (m + S(1));
  const S twice = tanh + tanh;
  const S rest =
      twice * tanh * tanh * odd_series<3, 9, 21>(tanh * tanh) + exponent * S(log2_tail<T>);
  const auto normal = (x >= S(std::numeric_limits<T>::min())) & (x < S(infinity<T>));
  return where_suited<T>(normal, exponent * S(log2_head<T>) + (twice + rest), std::log, x);
}

} // namespace torsor::detail
#endif
