#pragma once

#include <torsor/box/detail/cube_frame.hpp>
#include <torsor/box/detail/hull.hpp>

/// The volume that two hulls share.
///
/// Along a vertical line, two intervals share the length -sum(s t max(0, b - a)), over the ends a
/// of one and b of the other, with s and t being +1 at a top and -1 at a bottom. So the volume is
/// the same signed sum, over all pairs of triangles, of the volume above one and below the other.
/// Each term is continuous in the corners, so coplanar faces are again no special case.
namespace torsor::detail {

struct Polygon {
  /// Four cuts of a triangle, even if rounding puts its vertices on alternating sides.
  static constexpr int capacity = 13;

  Vec3<double> vertices[capacity];
  int size = 0;
};

/// Leaves in `kept` the part of `polygon` where dot(normal, x - point) >= 0.
KOKKOS_INLINE_FUNCTION void cut(const Polygon& polygon, const Vec3<double>& point,
                                const Vec3<double>& normal, Polygon& kept) {
  kept.size = 0;
  if (polygon.size == 0) {
    return;
  }
  Vec3<double> from = polygon.vertices[polygon.size - 1];
  double from_height = dot(normal, from - point);
  for (int i = 0; i < polygon.size; ++i) {
    const Vec3<double> to = polygon.vertices[i];
    const double to_height = dot(normal, to - point);
    if ((from_height < 0) != (to_height < 0)) {
      kept.vertices[kept.size++] = from + from_height / (from_height - to_height) * (to - from);
    }
    if (to_height >= 0) {
      kept.vertices[kept.size++] = to;
    }
    from = to;
    from_height = to_height;
  }
}

/// The volume above `floor` and below `roof`, negated for each of them that faces down.
KOKKOS_INLINE_FUNCTION double signed_volume_between(const Hull::Triangle& floor,
                                                    const Hull::Triangle& roof) {
  const Vec3<double> floor_low = min(floor.a, floor.b, floor.c);
  const Vec3<double> floor_high = max(floor.a, floor.b, floor.c);
  const Vec3<double> roof_beyond = min(roof.a, roof.b, roof.c) - floor_high;
  if (min(max(roof.a, roof.b, roof.c) - floor_low) <= 0 ||
      greater(roof_beyond[0], roof_beyond[1]) >= 0) {
    return 0;
  }
  const Vec3<double> normal = floor.normal();
  if (abs(normal[2]) <= epsilon<double> * max(magnitudes(normal))) {
    return 0;
  }
  const double facing = copysign(1.0, normal[2]);
  const auto inwards = [facing](const Vec3<double>& edge) {
    return facing * Vec3<double>{-edge[1], edge[0], 0};
  };

  Polygon part;
  Polygon scratch;
  part.vertices[0] = roof.a;
  part.vertices[1] = roof.b;
  part.vertices[2] = roof.c;
  part.size = 3;
  cut(part, floor.a, inwards(floor.b - floor.a), scratch);
  cut(scratch, floor.b, inwards(floor.c - floor.b), part);
  cut(part, floor.c, inwards(floor.a - floor.c), scratch);
  if (scratch.size == 0) {
    return 0;
  }

  // From here on z is the height above the floor. The clamp bounds a steep floor's error.
  for (int i = 0; i < scratch.size; ++i) {
    Vec3<double>& p = scratch.vertices[i];
    const double floor_z = p[2] - dot(normal, p - floor.a) / normal[2];
    p[2] -= clamp(floor_z, floor_low[2], floor_high[2]);
  }
  cut(scratch, {}, {0, 0, 1}, part);

  double six_volumes = 0;
  for (int i = 2; i < part.size; ++i) {
    const Hull::Triangle t{part.vertices[0], part.vertices[i - 1], part.vertices[i]};
    six_volumes += t.normal()[2] * (t.a[2] + t.b[2] + t.c[2]);
  }
  return facing * six_volumes / 6;
}

/// The largest coordinate of any corner, and at least the cube's.
TORSOR_FUNCTION double extent_of(const Hull& hull) {
  double extent = 1;
  for (const Vec3<double>& corner : hull.corners) {
    extent = greater(extent, max(magnitudes(corner)));
  }
  return extent;
}

/// Replaces a parallelepiped's corners by those of its part near the cube [-radius, radius]^3, in
/// the frame where `frame` is [-1, 1]^3. False if it has no such part.
KOKKOS_INLINE_FUNCTION bool trim_to_cube(Hull& hull, const Parallelepiped<double>& solid,
                                         Parallelepiped<double> frame, double radius) {
  frame.half_edges = radius * frame.half_edges;
  const NearCube<double> near = near_cube(frame, solid);
  const Parallelepiped<double> part{
      {},
      radius * (2 * near.corner + Vec3<double>::filled(1) * near.edges - Vec3<double>::filled(1)),
      radius * near.edges};
  for (int sides = 0; sides < 8; ++sides) {
    hull.corners[sides] = corner_from_anchor(part, sides);
  }
  return near.meets > 0;
}

/// The share of `smaller` that lies in `larger`. The hulls' corners are measured from the anchors
/// of their fits, and are left in the frame where the smaller fit is a cube.
KOKKOS_INLINE_FUNCTION double share_of_hull(Hull& smaller,
                                            const Parallelepiped<double>& smaller_fit, Hull& larger,
                                            const Parallelepiped<double>& larger_fit,
                                            bool larger_is_its_fit) {
  const Mat3<double> map = map_onto_cube(smaller_fit.half_edges);
  const Vec3<double> shift = centre_to_anchor(smaller_fit, larger_fit);
  for (int k = 0; k < 8; ++k) {
    smaller.corners[k] = map * (smaller.corners[k] - smaller_fit.offset);
    larger.corners[k] = map * (larger.corners[k] + shift);
  }

  // The rounding below grows with the larger solid, so cut away what is far from the smaller.
  // Twice the smaller one's extent keeps the cuts clear of its faces.
  const double radius = 2 * extent_of(smaller);
  if (larger_is_its_fit && extent_of(larger) > radius &&
      !trim_to_cube(larger, larger_fit, smaller_fit, radius)) {
    return 0;
  }
  smaller.triangulate();
  larger.triangulate();

  double shared = 0;
  for (int i = 0; i < Hull::triangle_count; ++i) {
    for (int j = 0; j < Hull::triangle_count; ++j) {
      shared -= signed_volume_between(smaller.triangle(i), larger.triangle(j));
    }
  }
  // For solids that are apart the terms cancel only to within their rounding.
  const double noise = 256 * epsilon<double> * extent_of(larger);
  return shared > noise ? saturate(shared / smaller.volume()) : 0;
}

} // namespace torsor::detail
