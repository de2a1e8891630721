#pragma once

#include <torsor/box/detail/parallelepiped.hpp>

/// The first half of an overlap, always in double: map the smaller box onto a cube, and cut the
/// larger down to the part near it. What is left is well scaled, so float suffices for the rest.
namespace torsor::detail {

/// The points corner + t * edges, for rows t in [0, 1]^N, where the smaller box is [0, 1]^N.
template <class S, int N = 3>
struct NearCube {
  Vec<S, N> corner;
  Mat<S, N> edges;
  S weight; ///< 0 when a plane separates the two, and otherwise 1 for whole solids
};

/// Whether a distance along an axis exceeds the sum of both solids' radii. Solids that touch to
/// within rounding count as separated. An axis of zero length separates nothing.
template <class S>
TORSOR_FUNCTION auto separates(const S& distance, const S& radii) {
  return abs(distance) > radii * S(1 - 8 * epsilon<S>);
}

/// Along each of its own axes, keeps only the stretch of the larger box that the cube [-1, 1]^N
/// spans. `normals` are the cofactors of the half-edges.
template <class S, int N>
TORSOR_FUNCTION NearCube<S, N> trimmed(const Vec<S, N>& centre, const Mat<S, N>& half_edges,
                                       const Mat<S, N>& normals, const S& determinant,
                                       const S& weight) {
  NearCube<S, N> near{S(0.5) * centre + Vec<S, N>::filled(S(0.5)), {}, weight};
  const S per_determinant = quick_divide(S(1), determinant);
  TORSOR_UNROLL
  for (int k = 0; k < N; ++k) {
    const S middle = -dot(centre, normals[k]) * per_determinant;
    const S radius = sum(magnitudes(normals[k])) * abs(per_determinant);
    const S low = greater(middle - radius, S(-1));
    const S high = lesser(middle + radius, S(1));
    near.corner += S(0.5) * low * half_edges[k];
    near.edges[k] = S(0.5) * (high - low) * half_edges[k];
  }
  return near;
}

template <class S>
TORSOR_FUNCTION NearCube<S> near_cube(const Parallelepiped<S>& smaller,
                                      const Parallelepiped<S>& larger) {
  const Mat3<S> map = map_onto_cube(smaller.half_edges);
  const Vec3<S> centre = map * centre_to_centre(smaller, larger);
  const Mat3<S> half_edges = larger.half_edges * transpose(map);
  const Mat3<S> normals = cofactors(half_edges);
  const S determinant = dot(half_edges[0], normals[0]);

  // The fifteen candidate axes: each solid's face normals, and the products of an edge of each.
  const Vec3<S> extent = reach(half_edges);
  auto apart = S(0) > S(0);
  TORSOR_UNROLL
  for (int k = 0; k < 3; ++k) {
    const int u = (k + 1) % 3;
    const int v = (k + 2) % 3;
    apart = apart | separates(centre[k], S(1) + extent[k]);
    apart =
        apart | separates(dot(centre, normals[k]), abs(determinant) + sum(magnitudes(normals[k])));
    const Vec3<S> distance = cross(half_edges[k], centre);
    TORSOR_UNROLL
    for (int i = 0; i < 3; ++i) {
      const S cube_radius = abs(half_edges[k][(i + 1) % 3]) + abs(half_edges[k][(i + 2) % 3]);
      apart = apart | separates(distance[i], cube_radius + abs(normals[u][i]) + abs(normals[v][i]));
    }
  }
  return trimmed(centre, half_edges, normals, determinant, select(apart, S(0), S(1)));
}

/// Rounds one NearCube in double, or two registers of them, to S.
template <class S, int N, class... Wide>
TORSOR_FUNCTION NearCube<S, N> rounded(const NearCube<Wide, N>&... near) {
  NearCube<S, N> result;
  result.weight = S(near.weight...);
  TORSOR_UNROLL
  for (int i = 0; i < N; ++i) {
    result.corner[i] = S(near.corner[i]...);
    TORSOR_UNROLL
    for (int j = 0; j < N; ++j) {
      result.edges[i][j] = S(near.edges[i][j]...);
    }
  }
  return result;
}

} // namespace torsor::detail
