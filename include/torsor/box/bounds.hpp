#pragma once

#include <torsor/box/box.hpp>

namespace torsor {

/// An axis-aligned box.
template <class S>
struct Bounds {
  using RowOf = S;

  Vec3<S> low, high;

  /// Bounds that touch are not apart, and those with a NaN are apart from nothing.
  TORSOR_FUNCTION friend auto apart(const Bounds& a, const Bounds& b) {
    const auto along = [&](int k) TORSOR_INLINE {
      const auto above = a.low[k] > b.high[k];
      const auto below = b.low[k] > a.high[k];
      return above | below;
    };
    return along(0) | along(1) | along(2);
  }
};

template <class... Stream, class T>
std::basic_ostream<Stream...>& operator<<(std::basic_ostream<Stream...>& out,
                                          const Bounds<T>& bounds) {
  return out << "{low " << bounds.low << ", high " << bounds.high << '}';
}

namespace detail {

/// From the six limits in turn, the low ones first.
template <class Limit>
TORSOR_FUNCTION auto bounds_from(const Limit& limit) {
  return Bounds<decltype(limit(0))>{{limit(0), limit(1), limit(2)}, {limit(3), limit(4), limit(5)}};
}

template <class T>
TORSOR_FUNCTION Bounds<T> no_bounds() {
  return {Vec3<T>::filled(+infinity<T>), Vec3<T>::filled(-infinity<T>)};
}

template <class T>
TORSOR_FUNCTION void widen(Bounds<T>& bounds, const Bounds<T>& other) {
  TORSOR_UNROLL
  for (int k = 0; k < 3; ++k) {
    bounds.low[k] = lesser(bounds.low[k], other.low[k]);
    bounds.high[k] = greater(bounds.high[k], other.high[k]);
  }
}

/// Bounds reach a little further than the margin, so that rounding it loses no pair.
template <class T>
TORSOR_FUNCTION Bounds<T> grown(const Bounds<T>& bounds, T margin) {
  const auto step = Vec3<T>::filled(margin * (1 + 4 * epsilon<T>));
  return {bounds.low - step, bounds.high + step};
}

template <class T>
inline constexpr double least_normal = std::numeric_limits<T>::min();

/// A fit that surely holds its box once each coordinate is given some slack. That covers the
/// rounding of bounds to T, and corners that miss the fit.
template <class T>
struct Enclosure {
  Parallelepiped<double> solid;
  double slack;

  TORSOR_FUNCTION explicit Enclosure(const Parallelepiped<double>& fitted)
      : solid(fitted), slack(corner_rounding<T>(fitted) + least_normal<T>) {}

  TORSOR_FUNCTION void admit(const CornerBox<T>& box) { slack += misfit(fit(box), box); }

  TORSOR_FUNCTION Vec3<double> centre() const { return solid.anchor + solid.offset; }

  TORSOR_FUNCTION Bounds<T> bounds() const {
    const Vec3<double> extent = reach(solid.half_edges) + Vec3<double>::filled(slack);
    return {(centre() - extent).template cast<T>(), (centre() + extent).template cast<T>()};
  }
};

template <class T>
TORSOR_FUNCTION Enclosure<T> enclosure(const Box<T>& box) {
  Enclosure<T> result(contents(box).solid.fit);
  result.admit(contents(box).corners);
  if (!is_valid(box.status())) {
    result.slack = not_a_number<double>;
  }
  return result;
}

} // namespace detail

namespace box {

/// Bounds that surely hold the box, and exceed it by a few roundings. Those of a frustum are
/// looser, and those of an invalid box are NaN. Takes a Box, or any of the forms that one is made
/// from.
template <template <class> class Form, class T>
KOKKOS_FUNCTION Bounds<T> bounds(const Form<T>& form) {
  return detail::enclosure(Box<T>(form)).bounds();
}

} // namespace box
} // namespace torsor
