#include "support/contact_oracle.hpp"

#include "support/wide_point.hpp"

#include <algorithm>

namespace torsor::test {
namespace {

using namespace wide;

struct Segment {
  Point start, along;

  Point nearest_to(const Point& p) const {
    const Wide square = along.dot(along);
    return start +
           along * (square > 0 ? std::clamp<Wide>((p - start).dot(along) / square, 0, 1) : 0);
  }
};

std::array<Point, 3> axes_of(const Corners& p) {
  return {p[1] - p[0], p[3] - p[0], p[4] - p[0]};
}

std::vector<Segment> edges_of(const Corners& p) {
  std::vector<Segment> edges;
  for (int k = 0; k < 4; ++k) {
    for (const auto& [from, to] :
         {std::pair{k, (k + 1) % 4}, std::pair{4 + k, 4 + (k + 1) % 4}, std::pair{k, k + 4}}) {
      edges.push_back({p[from], p[to] - p[from]});
    }
  }
  return edges;
}

Wide gap_along(const Corners& a, const Corners& b, const Point& direction) {
  const auto height = [&](const Point& p) { return direction.dot(p); };
  return (height(std::ranges::min(b, {}, height)) - height(std::ranges::max(a, {}, height))) /
         direction.length();
}

Wide distance_to(const Corners& box, const Point& p) {
  Point nearest = box[0];
  for (const Point& edge : axes_of(box)) {
    nearest = nearest + (Segment{box[0], edge}.nearest_to(p) - box[0]);
  }
  return (p - nearest).length();
}

/// Too large if an end of either is the nearest point. The corners cover that.
Wide distance_between(const Segment& a, const Segment& b) {
  const Point normal = a.along.cross(b.along);
  const Wide square = normal.dot(normal);
  const Wide share = square > 0 ? (b.start - a.start).cross(b.along).dot(normal) / square : 0;
  const Point on_b = b.nearest_to(a.start + a.along * std::clamp<Wide>(share, 0, 1));
  return (on_b - a.nearest_to(on_b)).length();
}

} // namespace

double true_distance(const BoxValues& a, const BoxValues& b) {
  const Corners first = corners_from(point_at(a, 0), a);
  const Corners second = corners_from(point_at(a, 0), b);
  std::vector<Point> axes;
  std::ranges::copy(axes_of(first), std::back_inserter(axes));
  std::ranges::copy(axes_of(second), std::back_inserter(axes));
  Wide widest = -HUGE_VALL;
  for (const Point& u : axes) {
    for (const Point& v : axes) {
      // Less its part along u, so that rounding leaves the normal across both.
      const Point across = u.dot(u) > 0 ? v - u * (u.dot(v) / u.dot(u)) : v;
      if (const Point normal = u.cross(across); normal.length() > 0) {
        widest = std::max(widest, gap_along(first, second, normal));
      }
    }
  }
  if (widest <= 0) {
    return static_cast<double>(widest);
  }
  Wide least = HUGE_VALL;
  for (int k = 0; k < 8; ++k) {
    least = std::min({least, distance_to(first, second[k]), distance_to(second, first[k])});
  }
  const std::vector<Segment> others = edges_of(second);
  for (const Segment& edge : edges_of(first)) {
    for (const Segment& other : others) {
      least = std::min(least, distance_between(edge, other));
    }
  }
  return static_cast<double>(least);
}

double true_gap_along(const BoxValues& a, const BoxValues& b,
                      const std::vector<double>& direction) {
  return static_cast<double>(gap_along(corners_from(point_at(a, 0), a),
                                       corners_from(point_at(a, 0), b), point_at(direction, 0)));
}

} // namespace torsor::test
