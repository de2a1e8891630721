#pragma once

#include <torsor/math/vector.hpp>

namespace torsor::detail {

/// The integrals of 1 and of the position over a part of a plane.
struct PlaneMoments {
  double area;
  Vec2<double> first;
};

/// What up to six half-planes leave of the square [-1, 1]^2. Its sides are kept in no order, each
/// in a place of its own, so that every index is a constant and a GPU holds them in registers.
class ClippedSquare {
public:
  /// Keeps the points where dot(slope, point) <= limit. Those within `slack` of that stay too, so
  /// that rounding cannot cut a side that runs along the line. `cuts` counts the earlier calls.
  TORSOR_FUNCTION void cut(int cuts, const Vec2<double>& slope, double limit, double slack) {
    if (sum(magnitudes(slope)) <= limit + slack) {
      return;
    }
    const auto height = [&](const Vec2<double>& point) TORSOR_INLINE {
      return slope[0] * point[0] + slope[1] * point[1] - limit;
    };
    Side& closing = sides_[4 + cuts];
    TORSOR_UNROLL
    for (int i = 0; i < 4 + cuts; ++i) {
      if (!has(i)) {
        continue;
      }
      Side& side = sides_[i];
      const double from = height(side.from);
      const double to = height(side.to);
      if ((from > slack) != (to > slack)) {
        const Vec2<double> crossing =
            side.from + saturate(quick_divide(from, from - to)) * (side.to - side.from);
        if (to > slack) {
          side.to = closing.from = crossing;
        } else {
          side.from = closing.to = crossing;
        }
        present_ |= 1U << (4 + cuts);
      } else if (from > slack) {
        present_ &= ~(1U << i);
      }
    }
  }

  TORSOR_FUNCTION PlaneMoments moments() const {
    PlaneMoments total{};
    TORSOR_UNROLL
    for (int i = 0; i < most_sides; ++i) {
      const double twice_area = has(i) ? cross(sides_[i].from, sides_[i].to) : 0;
      total.area += twice_area;
      total.first += twice_area * (sides_[i].from + sides_[i].to);
    }
    return {total.area / 2, total.first * (1.0 / 6)};
  }

private:
  static constexpr int most_sides = 10;

  struct Side {
    Vec2<double> from, to;
  };

  TORSOR_FUNCTION bool has(int side) const { return (present_ >> side & 1) != 0; }

  Side sides_[most_sides] = {
      {{-1, -1}, {1, -1}}, {{1, -1}, {1, 1}}, {{1, 1}, {-1, 1}}, {{-1, 1}, {-1, -1}}};
  unsigned present_ = 0b1111;
};

} // namespace torsor::detail
