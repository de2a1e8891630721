#pragma once

#include <torsor/box/detail/hull.hpp>

#include <Kokkos_BitManipulation.hpp>
#include <Kokkos_MinMax.hpp>

/// The volume that two hulls share, from each one's edges clipped by the other. "Hulls in general
/// position" in docs/overlap.md derives it. It builds no polytope, so the threads of a GPU take the
/// same steps and store almost nothing.
///
/// Hulls are in general position if no corner lies in a plane of the other hull and no two edges
/// meet. Other pairs get NaN. Lengths are in a frame where one hull is about the cube [-1, 1]^3.
namespace torsor::detail {

/// What is nearer than this counts as meeting. The place where an edge crosses a plane is off by at
/// most the rounding of a height over this distance, so its square must exceed that rounding.
inline constexpr double least_clearance = 1e-6;

/// The points x where dot(normal, x) = offset. The normal has unit length, and points out.
struct alignas(16) Facet {
  Vec3<double> normal;
  double offset;

  TORSOR_FUNCTION double height(const Vec3<double>& point) const {
    return normal[0] * point[0] + (normal[1] * point[1] + (normal[2] * point[2] - offset));
  }
};

/// A hull with the planes of its triangles.
struct FacetedHull {
  Hull hull;
  Facet facets[Hull::triangle_count];

  /// Bit i is set if triangle i is the second of a flat face. Rounding then decides which of the
  /// two an edge crosses, and both give the same volume.
  unsigned repeated;

  /// False if it has a thin triangle, is very large, or is not quite convex.
  bool is_sound;

  TORSOR_FUNCTION explicit FacetedHull(const Hull& solid) : hull(solid) {
    // These keep the volume's error well below the 2e-12 that the docs give for float64. A normal
    // loses digits as its triangle grows thin, and the last allows angles down to 2^-10.
    constexpr double flatness = 1e-13;
    constexpr double furthest_corner = 64;
    constexpr double least_normal = 0x1p40;

    // A GPU would store the members at every step, but keeps these in registers.
    bool sound = true;
    unsigned flat = 0;
    Vec3<double> previous{};
    TORSOR_KEEP_ROLLED
    for (int i = 0; i < Hull::triangle_count; ++i) {
      const Hull::Triangle triangle = hull.triangle(i);
      const Vec3<double> area = triangle.normal();
      const Vec3<double> normal = Kokkos::rsqrt(dot(area, area)) * area;
      const Facet facet{normal, dot(normal, triangle.a)};
      sound &= max(magnitudes(area)) > least_normal * triangle.normal_rounding();
      TORSOR_UNROLL
      for (const Vec3<double>& corner : hull.corners) {
        sound &= facet.height(corner) < flatness;
      }
      flat |= (max(magnitudes(normal - previous)) < flatness ? i % 2 : 0) << i;
      previous = normal;
      facets[i] = facet;
    }
    TORSOR_UNROLL
    for (const Vec3<double>& corner : hull.corners) {
      sound &= max(magnitudes(corner)) < furthest_corner;
    }
    is_sound = sound;
    repeated = flat;
  }

  /// One number for the triangles that share a plane.
  TORSOR_FUNCTION unsigned plane_of(unsigned triangle) const {
    return triangle - ((repeated >> triangle) & 1);
  }
};

/// The facet that cuts the most from one end of a segment. Positive doubles are ordered as their
/// bits are, so with the facet's number in the last four of them, one maximum finds both.
class DeepestCut {
public:
  TORSOR_FUNCTION void consider(double share, int facet) {
    bits_ = Kokkos::max(bits_, (Kokkos::bit_cast<std::int64_t>(share) & ~std::int64_t{15}) | facet);
  }

  /// Of the segment's length. It is 0 if that end lies inside.
  TORSOR_FUNCTION double share() const { return Kokkos::bit_cast<double>(bits_); }
  TORSOR_FUNCTION unsigned facet() const { return static_cast<unsigned>(bits_ & 15); }

private:
  std::int64_t bits_ = 0;
};

/// A seam is an edge of the intersection along which a facet of each hull meets. Its part of six
/// times the volume is this at its end, less this at its start.
TORSOR_FUNCTION double seam_term(const Vec3<double>& point, const Facet& left, const Facet& right) {
  const Vec3<double> sum = left.normal + right.normal;
  const Vec3<double> difference = left.normal - right.normal;
  const double u = dot(sum, sum);
  const double v = dot(difference, difference);
  const double plus = left.offset + right.offset;
  const double minus = left.offset - right.offset;
  return dot(left.normal, cross(right.normal, point)) *
         quick_divide(plus * plus * v - minus * minus * u, u * v);
}

/// 64 bits that look random, for the seam between two planes. The factor is 2^64 over the golden
/// ratio, which spreads each bit of a number over all the higher ones.
TORSOR_FUNCTION std::uint64_t seam_hash(unsigned first, unsigned second) {
  constexpr std::uint64_t factor = 0x9E3779B97F4A7C15U;
  const std::uint64_t mixed = (16 * first + second + 1) * factor;
  return (mixed ^ (mixed >> 32)) * factor;
}

/// Sums over the edges of the intersection.
class EdgeSum {
public:
  /// Adds the part of one hull's edge that lies in the other, and the ends of the seams on it.
  TORSOR_FUNCTION void add(Edge edge, const FacetedHull& own, const FacetedHull& other,
                           bool own_is_first) {
    const Vec3<double> from = own.hull.corners[edge.from()];
    const Vec3<double> to = own.hull.corners[edge.to()];
    DeepestCut cuts[2];
    TORSOR_UNROLL
    for (int i = 0; i < Hull::triangle_count; ++i) {
      const Facet facet = other.facets[i];
      const double start = facet.height(from);
      const double end = facet.height(to);
      is_clear_ &= abs(start) > least_clearance;
      is_clear_ &= abs(end) > least_clearance;
      // The small term is for an edge that is parallel to the facet.
      const double per_rise = quick_divide(1.0, abs(start - end) + 1e-30);
      cuts[0].consider(start * per_rise, i);
      cuts[1].consider(end * per_rise, i);
    }
    const double kept = 1 - cuts[0].share() - cuts[1].share();
    is_clear_ &= abs(kept) > least_clearance;
    if (kept < 0) {
      return;
    }

    is_empty_ = false;
    const Vec3<double> ends[] = {from + cuts[0].share() * (to - from),
                                 to + cuts[1].share() * (from - to)};
    const unsigned sides[] = {edge.left(), edge.right()};
    const Facet facets[] = {own.facets[sides[0]], own.facets[sides[1]]};
    six_volumes_ += dot(facets[0].offset * facets[0].normal - facets[1].offset * facets[1].normal,
                        cross(ends[0], ends[1]));
    TORSOR_UNROLL
    for (int end = 0; end < 2; ++end) {
      if (cuts[end].share() == 0) {
        continue;
      }
      const Facet crossed = other.facets[cuts[end].facet()];
      const unsigned theirs = other.plane_of(cuts[end].facet());
      TORSOR_UNROLL
      for (int side = 0; side < 2; ++side) {
        // The left facet's outline comes along a seam to the edge's start, and leaves its end along
        // another. The right one's runs the other way. So does a seam, seen from the other hull.
        const int sign = side == end ? 1 : -1;
        const unsigned ours = own.plane_of(sides[side]);
        six_volumes_ += sign * seam_term(ends[end], facets[side], crossed);
        unmatched_ += (own_is_first ? sign : -sign) *
                      seam_hash(own_is_first ? ours : theirs, own_is_first ? theirs : ours);
      }
    }
  }

  /// False once a corner or an edge has been found to meet the other hull's planes or edges.
  TORSOR_FUNCTION bool is_clear() const { return is_clear_; }

  TORSOR_FUNCTION double volume() const {
    // The terms are of the cube's size, so a very small sum has few digits.
    const bool has_digits = is_empty_ || six_volumes_ > least_clearance;
    return is_clear_ && unmatched_ == 0 && has_digits ? six_volumes_ / 6 : not_a_number<double>;
  }

private:
  double six_volumes_ = 0;
  std::uint64_t unmatched_ = 0; ///< a checksum, which is 0 if every seam that starts also ends
  bool is_clear_ = true;
  bool is_empty_ = true;
};

TORSOR_FUNCTION double volume_in_general_position(const FacetedHull& first,
                                                  const FacetedHull& second) {
  if (!first.is_sound || !second.is_sound) {
    return not_a_number<double>;
  }
  EdgeSum sum;
  for (int i = 0; i < 2 * Hull::edge_count && sum.is_clear(); ++i) {
    const bool of_first = i < Hull::edge_count;
    const FacetedHull& own = of_first ? first : second;
    sum.add(own.hull.edge(i % Hull::edge_count), own, of_first ? second : first, of_first);
  }
  return sum.volume();
}

} // namespace torsor::detail
