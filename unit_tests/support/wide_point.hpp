#pragma once

#include "support/box_oracle.hpp"

#include <array>
#include <cmath>

/// The long double geometry that the oracles for boxes share.
namespace torsor::test::wide {

using Wide = long double;

struct Point {
  Wide x, y, z;

  Point operator+(const Point& p) const { return {x + p.x, y + p.y, z + p.z}; }
  Point operator-(const Point& p) const { return {x - p.x, y - p.y, z - p.z}; }
  Point operator*(Wide s) const { return {x * s, y * s, z * s}; }
  Wide dot(const Point& p) const { return x * p.x + y * p.y + z * p.z; }
  Wide length() const { return std::sqrt(dot(*this)); }
  Point cross(const Point& p) const {
    return {y * p.z - z * p.y, z * p.x - x * p.z, x * p.y - y * p.x};
  }
};

using Corners = std::array<Point, 8>;

inline Point point_at(const BoxValues& box, std::size_t first) {
  return {box[first], box[first + 1], box[first + 2]};
}

inline Corners corners_from(const Point& origin, const BoxValues& box) {
  constexpr Point unit_cube[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                                 {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};
  Corners corners;
  for (std::size_t k = 0; k < 8; ++k) {
    if (box.size() == 24) {
      corners[k] = point_at(box, 3 * k) - origin;
      continue;
    }
    const Point v = box.size() == 10 ? point_at(box, 6) : Point{0, 0, std::sin(Wide{box[6]} / 2)};
    const Wide w = box.size() == 10 ? box[9] : std::cos(Wide{box[6]} / 2);
    const Point side = unit_cube[k] - Point{0.5, 0.5, 0.5};
    const Point p{side.x * box[3], side.y * box[4], side.z * box[5]};
    corners[k] =
        (point_at(box, 0) - origin) + p + v.cross(v.cross(p) + p * w) * (2 / (v.dot(v) + w * w));
  }
  return corners;
}

} // namespace torsor::test::wide
