#pragma once

#include <torsor/box/detail/hull_overlap.hpp>
#include <torsor/box/detail/prism_overlap.hpp>
#include <torsor/box/measure.hpp>

/// The rules for one pair, shared by the single and the batched calls.
namespace torsor::detail {

/// Lexicographic order.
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

/// Corners are read only where needs_hull is set.
template <class T>
TORSOR_FUNCTION int compare(const Solid& a, const CornerBox<T>& a_corners, const Solid& b,
                            const CornerBox<T>& b_corners) {
  int order = compare(a, b);
  order = order != 0 ? order : compare(a.kind.needs_hull ? 1 : 0, b.kind.needs_hull ? 1 : 0);
  for (int sides = 1; order == 0 && a.kind.needs_hull && sides < 8; ++sides) {
    const Vec3<double> of_a = corner_from_anchor(a_corners, sides);
    const Vec3<double> of_b = corner_from_anchor(b_corners, sides);
    order = compare(&of_a, &of_b, 1);
  }
  return order;
}

/// Which formula a pair takes. The first three are for two boxes that are upright along that axis.
enum class Formula : std::uint8_t { along_x, along_y, along_z, flux, unusual };

TORSOR_FUNCTION Formula formula_for(BoxClass a, BoxClass b) {
  const int shared = a.upright & b.upright;
  if (shared != 0) {
    return shared >= 4 ? Formula::along_z : shared >= 2 ? Formula::along_y : Formula::along_x;
  }
  return a.ordinary() && b.ordinary() ? Formula::flux : Formula::unusual;
}

/// Returns function(a constant that holds the formula), which must not be the unusual one.
template <class Function>
TORSOR_FUNCTION auto with_formula(Formula formula, const Function& function) {
  switch (formula) {
  case Formula::along_x:
    return function(std::integral_constant<Formula, Formula::along_x>{});
  case Formula::along_y:
    return function(std::integral_constant<Formula, Formula::along_y>{});
  case Formula::along_z:
    return function(std::integral_constant<Formula, Formula::along_z>{});
  default:
    return function(std::integral_constant<Formula, Formula::flux>{});
  }
}

/// The first step of a formula, whose result goes to share_of_cube.
template <Formula F, class S>
TORSOR_FUNCTION auto near_part(const Parallelepiped<S>& smaller, const Parallelepiped<S>& larger) {
  if constexpr (F == Formula::flux) {
    return near_cube(smaller, larger);
  } else {
    constexpr auto up = static_cast<int>(F);
    return near_square(prism_along<up>(smaller), prism_along<up>(larger));
  }
}

/// `share` is the part of the smaller box that lies in the larger, and `order` is the result of
/// comparing a with b. This order of operations keeps the ratio in [0, 1].
template <class S>
TORSOR_FUNCTION Overlap<S> overlap_from_share(const S& share, const S& smaller_volume,
                                              const S& larger_volume, Ratio ratio, const S& order) {
  const S shared = select(order == S(0), S(1), share) * smaller_volume;
  const S whole =
      ratio == Ratio::over_union
          ? larger_volume + (smaller_volume - shared)
          : select((ratio == Ratio::over_a ? order : -order) < S(0), smaller_volume, larger_volume);
  return {shared, lesser(shared / whole, S(1))};
}

template <class T>
TORSOR_FUNCTION Overlap<T> rounded(const Overlap<double>& overlap) {
  return {static_cast<T>(overlap.volume), static_cast<T>(overlap.iou)};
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
  const int order = compare(a, a_corners, b, b_corners);
  const Solid& smaller = order < 0 ? a : b;
  const Solid& larger = order < 0 ? b : a;
  const double shared = shared_volume(smaller, order < 0 ? a_corners : b_corners, larger,
                                      order < 0 ? b_corners : a_corners);
  if (Kokkos::isnan(shared)) {
    return {not_a_number<T>, not_a_number<T>};
  }
  return rounded<T>(overlap_from_share<double>(saturate(shared / smaller.volume), smaller.volume,
                                               larger.volume, ratio, order));
}

/// For two ordinary boxes.
template <class T>
TORSOR_FUNCTION Overlap<T> ordinary_overlap(const Solid& a, const Solid& b) {
  const int order = compare(a, b);
  const Solid smaller = order < 0 ? a : b;
  const Solid larger = order < 0 ? b : a;
  const T share = with_formula(formula_for(a.kind, b.kind), [&](auto formula) TORSOR_INLINE {
    return share_of_cube(rounded<T>(near_part<decltype(formula)::value>(smaller.fit, larger.fit)));
  });
  return rounded<T>(
      overlap_from_share<double>(share, smaller.volume, larger.volume, Ratio::over_union, order));
}

} // namespace torsor::detail
