#pragma once

#include <torsor/math/vector.hpp>

namespace torsor::detail {

/// The integrals of 1 and of the position over a part of a plane.
template <class S>
struct PlaneMoments {
  S area;
  Vec2<S> first;
};

/// What up to six half-planes leave of the square [-1, 1]^2, without a branch. Each side has a
/// place of its own, in no order, and one that is cut away shrinks to a point.
template <class S>
class ClippedSquare {
public:
  /// Keeps the points where dot(slope, point) <= limit. Those within `slack` of that stay too, so
  /// that rounding cannot cut a side that runs along the line. `cuts` counts the earlier calls.
  TORSOR_FUNCTION void cut(int cuts, const Vec2<S>& slope, const S& limit, const S& slack) {
    Side closing{};
    TORSOR_UNROLL_ON_GPU
    for (int i = 0; i < 4 + cuts; ++i) {
      const auto [from, to] = sides_[i];
      const S from_height = dot(slope, from) - limit;
      const S to_height = dot(slope, to) - limit;
      const auto from_is_out = from_height > slack;
      const auto to_is_out = to_height > slack;
      const Vec2<S> crossing =
          from + saturate(quick_divide(from_height, from_height - to_height)) * (to - from);
      sides_[i] = {select(from_is_out, crossing, from), select(to_is_out, crossing, to)};
      closing = {select(to_is_out & !from_is_out, crossing, closing.from),
                 select(from_is_out & !to_is_out, crossing, closing.to)};
    }
    sides_[4 + cuts] = closing;
  }

  /// After six cuts.
  TORSOR_FUNCTION PlaneMoments<S> moments() const {
    PlaneMoments<S> total{};
    TORSOR_UNROLL_ON_GPU
    for (int i = 0; i < 10; ++i) {
      const S twice_area = cross(sides_[i].from, sides_[i].to - sides_[i].from);
      total.area = total.area + twice_area;
      total.first += twice_area * (sides_[i].from + sides_[i].to);
    }
    return {S(0.5) * total.area, S(1.0 / 6) * total.first};
  }

private:
  struct Side {
    Vec2<S> from, to;
  };

  Side sides_[10] = {{{S(-1), S(-1)}, {S(1), S(-1)}},
                     {{S(1), S(-1)}, {S(1), S(1)}},
                     {{S(1), S(1)}, {S(-1), S(1)}},
                     {{S(-1), S(1)}, {S(-1), S(-1)}}};
};

/// The points centre + s u + t v, for s and t in [-1, 1].
template <class S>
struct Face {
  Vec3<S> centre, u, v;
};

/// The part of a face that lies in the cube [-1, 1]^3. Lying in one of the cube's faces is a kink
/// of the volume, and there it counts half, which gives the mean of the one-sided derivatives.
template <class S>
TORSOR_FUNCTION PlaneMoments<S> part_in_cube(const Face<S>& face, const Vec3<S>& rounding) {
  ClippedSquare<S> square;
  S weight = S(1);
  TORSOR_UNROLL
  for (int wall = 0; wall < 6; ++wall) {
    const int k = wall / 2;
    const S sign = S(wall % 2 == 0 ? 1 : -1);
    const S limit = S(1) - sign * face.centre[k];
    weight = select(abs(face.u[k]) + abs(face.v[k]) + abs(limit) <= rounding[k], S(0.5), weight);
    square.cut(wall, {sign * face.u[k], sign * face.v[k]}, limit, rounding[k]);
  }
  const PlaneMoments<S> moments = square.moments();
  return {weight * moments.area, weight * moments.first};
}

} // namespace torsor::detail
