#include "support/box_oracle.hpp"

#include "support/files.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace torsor::test {
namespace {

using Wide = long double;

struct Point {
  Wide x, y, z;

  Point operator+(const Point& p) const { return {x + p.x, y + p.y, z + p.z}; }
  Point operator-(const Point& p) const { return {x - p.x, y - p.y, z - p.z}; }
  Point operator*(Wide s) const { return {x * s, y * s, z * s}; }
  Wide dot(const Point& p) const { return x * p.x + y * p.y + z * p.z; }
  Point cross(const Point& p) const {
    return {y * p.z - z * p.y, z * p.x - x * p.z, x * p.y - y * p.x};
  }
};

using Corners = std::array<Point, 8>;
using Tetrahedron = std::array<Point, 4>;

struct Facet {
  Point a, b, c;
  Point outward;

  Wide height(const Point& p) const { return outward.dot(p - a); }
};

Point point_at(const BoxValues& box, std::size_t first) {
  return {box[first], box[first + 1], box[first + 2]};
}

Corners corners_from(const Point& origin, const BoxValues& box) {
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

Point centroid(const Corners& corners) {
  Point total{};
  for (const Point& corner : corners) {
    total = total + corner;
  }
  return total * 0.125;
}

std::vector<Facet> facets_of(const Corners& p) {
  constexpr int faces[6][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 5, 4},
                               {3, 2, 6, 7}, {0, 3, 7, 4}, {1, 2, 6, 5}};
  const auto facet = [&](int a, int b, int c) {
    const Point normal = (p[b] - p[a]).cross(p[c] - p[a]);
    return Facet{p[a], p[b], p[c], normal * (normal.dot(centroid(p) - p[a]) > 0 ? -1 : 1)};
  };
  std::vector<Facet> facets;
  for (const auto& [a, b, c, d] : faces) {
    const bool convex = facet(a, b, c).height(p[d]) <= 0;
    facets.push_back(convex ? facet(a, b, c) : facet(b, c, d));
    facets.push_back(convex ? facet(a, c, d) : facet(b, d, a));
  }
  return facets;
}

Wide volume_below(Tetrahedron t, std::span<const Facet> planes) {
  const Wide whole = std::abs((t[1] - t[0]).cross(t[2] - t[0]).dot(t[3] - t[0])) / 6;
  if (planes.empty() || whole == 0) {
    return whole;
  }
  const Facet& plane = planes.front();
  const auto inside =
      std::ranges::partition(t, [&](const Point& p) { return plane.height(p) <= 0; }).begin() -
      t.begin();
  const auto cut = [&](int in, int out) {
    return t[in] +
           (t[out] - t[in]) * (plane.height(t[in]) / (plane.height(t[in]) - plane.height(t[out])));
  };
  const auto rest = [&](const Tetrahedron& part) { return volume_below(part, planes.subspan(1)); };
  const auto prism = [&](const std::array<Point, 6>& p) {
    return rest({p[0], p[1], p[2], p[3]}) + rest({p[1], p[2], p[3], p[4]}) +
           rest({p[2], p[3], p[4], p[5]});
  };
  switch (inside) {
  case 0:
    return 0;
  case 1:
    return rest({t[0], cut(0, 1), cut(0, 2), cut(0, 3)});
  case 2:
    return prism({t[0], cut(0, 2), cut(0, 3), t[1], cut(1, 2), cut(1, 3)});
  case 3:
    return prism({t[0], t[1], t[2], cut(0, 3), cut(1, 3), cut(2, 3)});
  default:
    return rest(t);
  }
}

Wide volume_below(const Corners& corners, std::span<const Facet> planes) {
  Wide total = 0;
  for (const Facet& facet : facets_of(corners)) {
    total += volume_below(Tetrahedron{centroid(corners), facet.a, facet.b, facet.c}, planes);
  }
  return total;
}

} // namespace

TrueOverlap true_overlap(const BoxValues& a, const BoxValues& b) {
  const Corners first = corners_from(point_at(a, 0), a);
  const Corners second = corners_from(point_at(a, 0), b);
  const Wide first_volume = volume_below(first, {});
  const Wide second_volume = volume_below(second, {});
  if (first_volume == 0 || second_volume == 0) {
    return {0, 0};
  }
  std::vector<Facet> planes = facets_of(second);
  if (b.size() != 24) { // each face is flat, so one of its triangles will do
    planes = {planes[0], planes[2], planes[4], planes[6], planes[8], planes[10]};
  }
  const Wide shared = volume_below(first, planes);
  return {static_cast<double>(shared),
          static_cast<double>(shared / (first_volume + second_volume - shared))};
}

BoxValues corners_of(const BoxValues& box) {
  BoxValues values;
  for (const Point& p : corners_from({}, box)) {
    for (const Wide coordinate : {p.x, p.y, p.z}) {
      values.push_back(static_cast<double>(coordinate));
    }
  }
  return values;
}

std::vector<BoxCase> box_cases() {
  std::vector<BoxCase> cases;
  for (const auto& words : words_of(contents_of(source_file("unit_tests/data/box_cases.txt")))) {
    std::vector<double> x(words.size() - 1);
    std::transform(words.begin() + 1, words.end(), x.begin(),
                   [](const std::string& word) { return std::stod(word); });
    cases.push_back(
        {words[0], {x[0], x[1]}, x[2], {x.begin() + 3, x.begin() + 27}, {x.begin() + 27, x.end()}});
  }
  return cases;
}

} // namespace torsor::test
