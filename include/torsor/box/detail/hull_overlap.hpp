#pragma once

#include <torsor/box/detail/general_position.hpp>
#include <torsor/box/detail/solid.hpp>
#include <torsor/box/detail/walls.hpp>

/// The intersection of any two valid solids, which is slower than the flux formula. Corners are
/// read only where needs_hull is set.
namespace torsor::detail {

/// The volume, and the centroid as seen from the smaller solid's anchor. It cuts the smaller by the
/// faces of the larger, which is accurate relative to the intersection itself.
template <bool WithCentroid, class T>
TORSOR_FUNCTION Mass shared_mass(const Solid& smaller, const CornerBox<T>& smaller_corners,
                                 const Solid& larger, const CornerBox<T>& larger_corners) {
  const CubeFrame frame(smaller.fit);
  Polytope shared =
      smaller.kind.needs_hull ? Polytope(frame.hull(smaller_corners, smaller.fit)) : Polytope();
  const bool meets =
      larger.kind.needs_hull
          ? cut_by(shared,
                   HullWalls(larger_corners, larger.fit, frame, FaceTolerance::for_volumes()))
          : cut_by(shared, InCube(smaller.fit, larger.fit, FaceTolerance::for_volumes()));
  const auto [volume, centroid] = shared.template mass<WithCentroid>();
  // The cube's volume is 8.
  const double floor = meets ? 8 * least_share<T> : 0;
  return {(volume < floor ? floor : volume) * abs(det(smaller.fit.half_edges)),
          smaller.fit.offset + centroid * smaller.fit.half_edges};
}

/// This and the next are not inlined, so that they take turns in the same part of a GPU's stack.
template <class T>
TORSOR_COMPILED_ONCE double volume_by_cuts(const Solid& smaller,
                                           const CornerBox<T>& smaller_corners, const Solid& larger,
                                           const CornerBox<T>& larger_corners) {
  return shared_mass<false>(smaller, smaller_corners, larger, larger_corners).volume;
}

/// NaN unless the solids are in general position.
template <class T>
TORSOR_COMPILED_ONCE double
volume_by_edges(const Solid& smaller, const CornerBox<T>& smaller_corners, const Solid& larger,
                const CornerBox<T>& larger_corners) {
  const CubeFrame frame(smaller.fit);
  const auto hull_of = [&](const Solid& solid, const CornerBox<T>& corners) TORSOR_INLINE {
    return solid.kind.needs_hull ? frame.hull(corners, solid.fit)
                                 : frame.hull(solid.fit, solid.fit);
  };
  const FacetedHull first(hull_of(smaller, smaller_corners));
  const FacetedHull second(hull_of(larger, larger_corners));
  return volume_in_general_position(first, second) * abs(det(smaller.fit.half_edges));
}

/// By edges, a GPU is up to three times as fast as by cuts, but a CPU is three times as slow.
template <class T>
TORSOR_FUNCTION double shared_volume(const Solid& smaller, const CornerBox<T>& smaller_corners,
                                     const Solid& larger, const CornerBox<T>& larger_corners) {
  double volume = not_a_number<double>;
  KOKKOS_IF_ON_DEVICE((volume = volume_by_edges(smaller, smaller_corners, larger, larger_corners);))
  return Kokkos::isnan(volume) ? volume_by_cuts(smaller, smaller_corners, larger, larger_corners)
                               : volume;
}

} // namespace torsor::detail
