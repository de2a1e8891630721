#pragma once

#include <torsor/box/detail/cube_frame.hpp>

/// The volume that a parallelepiped shares with the cube [0, 1]^3, without a branch.
///
/// The field (saturate(x), 0, 0), cut off outside the unit square in (y, z), has the cube's
/// indicator as its divergence. So the volume is the field's flux through the six faces, and one
/// face's flux is the integral of saturate(x) over its shadow on the square. That is continuous
/// in the input, which is why coplanar faces need no tolerance and no special case.
///
/// Green's theorem moves the integral to the shadow's outline, as P dz with dP/dy = saturate(x).
/// Nothing is owed along the square's sides z = 0 and z = 1, where dz vanishes. That leaves the
/// hexagon which the strip 0 <= y <= 1 cuts from the face: four edges, and a chord on each wall.
namespace torsor::detail {

/// Keeps slopes from zero and from infinity, and moves the volume by about as much.
template <class S>
inline constexpr Real<S> least_slope = by_precision<S>(1e-9F, 1e-18);

/// Keeps divisors from zero. It is negligible beside any length that matters.
template <class S>
inline constexpr Real<S> least_divisor = by_precision<S>(1e-24F, 1e-100);

/// The potential on a plane x = x0 + slope_y y + slope_z z. Splitting off level = saturate(x0)
/// gives P = level y + K / slope_y, where K is the integral of saturate(x) - level from x0 to x.
/// K shrinks as the square of the slopes, so a nearly level face loses nothing to the division.
template <class S>
class FacePotential {
public:
  TORSOR_FUNCTION FacePotential(const Vec3<S>& point, const S& slope_y, const S& slope_z)
      : slope_y_(slope_y), slope_z_(slope_z) {
    const S x0 = point[0] - slope_y * point[1] - slope_z * point[2];
    level_ = saturate(x0);
    excess_ = x0 - level_;
  }

  /// Adds the segment from (ya, za) to (yb, zb), within the square, to the outline.
  TORSOR_FUNCTION void add_segment(const S& ya, const S& za, const S& yb, const S& zb) {
    twice_area_ = twice_area_ + (zb - za) * (ya + yb);
    add_rise(excess_ + slope_y_ * ya + slope_z_ * za, excess_ + slope_y_ * yb + slope_z_ * zb,
             zb - za);
  }

  /// The same for a segment of the wall y = 0 or y = 1.
  template <int Wall>
  TORSOR_FUNCTION void add_chord(const S& za, const S& zb) {
    S rise = excess_;
    if constexpr (Wall == 1) {
      twice_area_ = twice_area_ + S(2) * (zb - za);
      rise = rise + slope_y_;
    }
    add_rise(rise + slope_z_ * za, rise + slope_z_ * zb, zb - za);
  }

  TORSOR_FUNCTION S twice_flux(const S& per_slope_y) const {
    return level_ * twice_area_ + twice_k_ * per_slope_y;
  }

private:
  /// Adds K dz while x - level goes from a to b. K is piecewise quadratic. Its mean is written
  /// in the parts of a and b within the cube and beyond it, so that it holds as a nears b.
  TORSOR_FUNCTION void add_rise(const S& a, const S& b, const S& dz) {
    const S within_a = clamp(a, -level_, S(1) - level_);
    const S within_b = clamp(b, -level_, S(1) - level_);
    const S beyond_a = a - within_a;
    const S beyond_b = b - within_b;
    const S within = within_b - within_a;
    const S share = quick_divide(abs(within), abs(b - a) + S(least_divisor<S>));
    const S twice_mean = within_a * (within_b + beyond_a) + within_b * beyond_b +
                         share * (beyond_a * beyond_b + within * within * S(1.0 / 3));
    twice_k_ = twice_k_ + dz * twice_mean;
  }

  S slope_y_, slope_z_;
  S level_, excess_;
  S twice_area_ = S(0);
  S twice_k_ = S(0);
};

/// An edge of a face, pointing towards greater y.
template <class S>
struct RisingEdge {
  S dy, dz;
  S per_dy, dy_per_dz;

  TORSOR_FUNCTION explicit RisingEdge(const Vec3<S>& edge)
      : dy(edge[1]), dz(edge[2]), per_dy(quick_divide(S(1), dy + S(least_divisor<S>))),
        dy_per_dz(quick_divide(dy, away_from_zero(dz, S(least_divisor<S>)))) {}

  /// The share of the edge that lies below a wall at this height above its start.
  TORSOR_FUNCTION S share_below(const S& height) const { return saturate(height * per_dy); }
};

/// Two edges in turn lead from a face's lowest corner to its highest. This is the part of that
/// path within the square, as three points in z. Parts beyond the square have no length.
template <class S>
struct Chain {
  S z_enter, z_turn, z_leave;
  S y_enter, y_before_turn, y_after_turn, y_leave;

  TORSOR_FUNCTION Chain(const Vec3<S>& start, const RisingEdge<S>& first,
                        const RisingEdge<S>& second) {
    const S corner_y = start[1] + first.dy;
    const S corner_z = start[2] + first.dz;
    const S first_low = first.share_below(-start[1]);
    const S first_high = first.share_below(S(1) - start[1]);
    const S second_low = second.share_below(-corner_y);
    const S second_high = second.share_below(S(1) - corner_y);

    z_enter = saturate(start[2] + first_low * first.dz + second_low * second.dz);
    z_turn = saturate(start[2] + first_high * first.dz + second_low * second.dz);
    z_leave = saturate(start[2] + first_high * first.dz + second_high * second.dz);

    // Found from z, so y is poorly determined only where dz, its weight, is negligible.
    y_enter = saturate(corner_y + (z_enter - corner_z) * first.dy_per_dz);
    y_before_turn = saturate(corner_y + (z_turn - corner_z) * first.dy_per_dz);
    y_after_turn = saturate(corner_y + (z_turn - corner_z) * second.dy_per_dz);
    y_leave = saturate(corner_y + (z_leave - corner_z) * second.dy_per_dz);
  }
};

/// Twice the flux out of the two faces that u and v span, one at `corner` and one at corner + w,
/// times the sign of det(u, v, w).
template <class S>
TORSOR_FUNCTION S twice_flux_of_opposite_faces(const Vec3<S>& corner, const Vec3<S>& u,
                                               const Vec3<S>& v, const Vec3<S>& w) {
  // Exchange y and z where that makes slope_y, the divisor, the greater slope. Then point both
  // edges upwards. Each such change mirrors the outline.
  const Vec3<S> normal = cross(u, v);
  const auto exchange = abs(normal[2]) > abs(normal[1]);
  const auto exchanged = [&](const Vec3<S>& p) TORSOR_INLINE {
    return Vec3<S>{p[0], select(exchange, p[2], p[1]), select(exchange, p[1], p[2])};
  };
  Vec3<S> lowest = exchanged(corner);
  S orientation = select(exchange, S(-1), S(1));
  const auto rising = [&](const Vec3<S>& edge) TORSOR_INLINE {
    const S sign = copysign(S(1), edge[1]);
    orientation = orientation * sign;
    lowest += saturate(-sign) * edge;
    return RisingEdge<S>(sign * edge);
  };
  const RisingEdge<S> first = rising(exchanged(u));
  const RisingEdge<S> second = rising(exchanged(v));

  const Vec3<S> n = exchanged(normal);
  const S least_nx = abs(n[1]) * S(least_slope<S>) + S(least_divisor<S>);
  const S per_nx = quick_divide(S(-1), away_from_zero(n[0], least_nx));
  const S slope_y = away_from_zero(n[1] * per_nx, S(least_slope<S>));
  const S slope_z = n[2] * per_nx;
  const S per_slope_y = quick_divide(S(1), slope_y);

  const auto twice_flux = [&](const Vec3<S>& start) TORSOR_INLINE {
    const Chain<S> up(start, first, second);
    const Chain<S> down(start, second, first);
    FacePotential<S> face(start, slope_y, slope_z);
    face.add_segment(up.y_enter, up.z_enter, up.y_before_turn, up.z_turn);
    face.add_segment(up.y_after_turn, up.z_turn, up.y_leave, up.z_leave);
    face.template add_chord<1>(up.z_leave, down.z_leave);
    face.add_segment(down.y_leave, down.z_leave, down.y_after_turn, down.z_turn);
    face.add_segment(down.y_before_turn, down.z_turn, down.y_enter, down.z_enter);
    face.template add_chord<0>(down.z_enter, up.z_enter);
    return face.twice_flux(per_slope_y);
  };
  S difference = S(0);
  TORSOR_UNROLL_ON_GPU
  for (int side = 0; side < 2; ++side) {
    difference = twice_flux(lowest) - difference;
    lowest += exchanged(w);
  }
  return orientation * difference;
}

/// The flux of a sliver may cancel to nothing. But no plane separates it, so it keeps a share.
template <class S>
TORSOR_FUNCTION S share_if_meeting(const S& weight, const S& share) {
  return select(weight > S(0), clamp(share, S(least_share<S>), S(1)), S(0));
}

/// The share of the unit cube that lies in the solid.
template <class S>
TORSOR_FUNCTION S share_of_cube(const NearCube<S>& solid) {
  S twice_flux = S(0);
  TORSOR_UNROLL_ON_GPU
  for (int k = 0; k < 3; ++k) {
    twice_flux =
        twice_flux + twice_flux_of_opposite_faces(solid.corner, solid.edges[(k + 1) % 3],
                                                  solid.edges[(k + 2) % 3], solid.edges[k]);
  }
  return share_if_meeting(solid.weight, S(0.5) * abs(twice_flux));
}

} // namespace torsor::detail
