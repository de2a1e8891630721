#pragma once

#include <torsor/box/detail/cube_flux.hpp>
#include <torsor/box/detail/hull_overlap.hpp>
#include <torsor/box/detail/solid.hpp>
#include <torsor/box/measure.hpp>

/// The rules for one pair, shared by the single and the batched calls.
namespace torsor::detail {

/// Negative, zero or positive, as a is less than, equal to or greater than b.
TORSOR_FUNCTION int compare(double a, double b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

/// By the first coordinate that differs.
TORSOR_FUNCTION int compare(const Vec3<double>* a, const Vec3<double>* b, int count) {
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < 3; ++k) {
      if (a[i][k] != b[i][k]) {
        return compare(a[i][k], b[i][k]);
      }
    }
  }
  return 0;
}

/// A total order that breaks ties in volume. Since it decides which box becomes the cube,
/// swapping the arguments of an overlap changes no bit.
TORSOR_FUNCTION int compare(const Parallelepiped<double>& a, const Parallelepiped<double>& b) {
  int order = compare(&a.anchor, &b.anchor, 1);
  order = order != 0 ? order : compare(&a.offset, &b.offset, 1);
  return order != 0 ? order : compare(a.half_edges.rows, b.half_edges.rows, 3);
}

TORSOR_FUNCTION int compare(const Solid& a, const Solid& b) {
  return a.volume != b.volume ? compare(a.volume, b.volume) : compare(a.fit, b.fit);
}

/// `share` is the part of the smaller box that lies in the larger. This order of operations keeps
/// the ratio in [0, 1].
template <class T>
TORSOR_FUNCTION Overlap<T> overlap_from_share(double share, double smaller_volume,
                                              double larger_volume, Ratio ratio,
                                              bool a_is_smaller) {
  const double shared = share * smaller_volume;
  const double whole = ratio == Ratio::over_union ? larger_volume + (smaller_volume - shared)
                       : (ratio == Ratio::over_a) == a_is_smaller ? smaller_volume
                                                                  : larger_volume;
  return {static_cast<T>(shared), static_cast<T>(lesser(shared / whole, 1.0))};
}

/// Rounds one NearCube in double, or two registers of them, to S.
template <class S, class... Wide>
TORSOR_FUNCTION NearCube<S> rounded(const NearCube<Wide>&... near) {
  NearCube<S> result;
  result.meets = S(near.meets...);
  TORSOR_UNROLL
  for (int i = 0; i < 3; ++i) {
    result.corner[i] = S(near.corner[i]...);
    result.edges[i] = {S(near.edges[i][0]...), S(near.edges[i][1]...), S(near.edges[i][2]...)};
  }
  return result;
}

/// For two boxes of which one is not ordinary. Corners are read only where needs_hull is set.
template <class T>
TORSOR_COMPILED_ONCE Overlap<T> unusual_overlap(const Solid& a, const CornerBox<T>& a_corners,
                                                const Solid& b, const CornerBox<T>& b_corners,
                                                Ratio ratio = Ratio::over_union) {
  if (!is_valid(a.kind.status) || !is_valid(b.kind.status)) {
    return {not_a_number<T>, not_a_number<T>};
  }
  if (a.kind.status == BoxStatus::flat || b.kind.status == BoxStatus::flat) {
    return {0, 0};
  }
  Hull hulls[] = {a.kind.needs_hull ? Hull(a_corners) : Hull(a.fit),
                  b.kind.needs_hull ? Hull(b_corners) : Hull(b.fit)};
  int order = compare(a, b);
  order = order != 0 ? order : compare(hulls[0].corners, hulls[1].corners, 8);

  const int first = order < 0 ? 0 : 1;
  const Solid& smaller = order < 0 ? a : b;
  const Solid& larger = order < 0 ? b : a;
  const double share = order == 0 ? 1
                                  : share_of_hull(hulls[first], smaller.fit, hulls[1 - first],
                                                  larger.fit, !larger.kind.needs_hull);
  return overlap_from_share<T>(share, smaller.volume, larger.volume, ratio, order < 0);
}

/// For two ordinary boxes.
template <class T>
TORSOR_FUNCTION Overlap<T> ordinary_overlap(const Solid& a, const Solid& b) {
  const int order = compare(a, b);
  const Solid smaller = order < 0 ? a : b;
  const Solid larger = order < 0 ? b : a;
  const T share = order == 0 ? 1 : share_of_cube(rounded<T>(near_cube(smaller.fit, larger.fit)));
  return overlap_from_share<T>(share, smaller.volume, larger.volume, Ratio::over_union, order < 0);
}

} // namespace torsor::detail
