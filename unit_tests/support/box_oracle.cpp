#include "support/box_oracle.hpp"

#include "support/files.hpp"
#include "support/wide_point.hpp"

#include <algorithm>
#include <span>

namespace torsor::test {
namespace {

using namespace wide;

using Tetrahedron = std::array<Point, 4>;

struct Facet {
  Point a, b, c;
  Point outward;

  Wide height(const Point& p) const { return outward.dot(p - a); }
};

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

/// The sum of tetrahedra.
struct Body {
  Wide volume = 0;
  Point moment{};
  std::vector<Point> corners;
};

/// The base times the height, which unlike a determinant keeps the digits of a needle.
Wide volume_of(const Tetrahedron& t) {
  std::array<Point, 3> edges{t[1] - t[0], t[2] - t[0], t[3] - t[0]};
  Wide volume = 1;
  for (int i = 0; i < 3 && volume > 0; ++i) {
    const Wide square = edges[i].dot(edges[i]);
    volume *= square;
    for (int j = i + 1; j < 3 && square > 0; ++j) {
      edges[j] = edges[j] - edges[i] * (edges[j].dot(edges[i]) / square);
    }
  }
  return std::sqrt(volume) / 6;
}

void add_below(Tetrahedron t, std::span<const Facet> planes, Body& body) {
  if ((t[1] - t[0]).cross(t[2] - t[0]).dot(t[3] - t[0]) == 0 && volume_of(t) == 0) {
    return;
  }
  if (planes.empty()) {
    body.volume += volume_of(t);
    body.moment = body.moment + (t[0] + t[1] + t[2] + t[3]) * (volume_of(t) / 4);
    body.corners.insert(body.corners.end(), t.begin(), t.end());
    return;
  }
  const Facet& plane = planes.front();
  const auto inside =
      std::ranges::partition(t, [&](const Point& p) { return plane.height(p) <= 0; }).begin() -
      t.begin();
  const auto cut = [&](int in, int out) {
    return t[in] +
           (t[out] - t[in]) * (plane.height(t[in]) / (plane.height(t[in]) - plane.height(t[out])));
  };
  const auto rest = [&](const Tetrahedron& part) { add_below(part, planes.subspan(1), body); };
  const auto prism = [&](const std::array<Point, 6>& p) {
    rest({p[0], p[1], p[2], p[3]});
    rest({p[1], p[2], p[3], p[4]});
    rest({p[2], p[3], p[4], p[5]});
  };
  switch (inside) {
  case 0:
    return;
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

Body body_below(const Corners& corners, std::span<const Facet> planes) {
  Body body;
  for (const Facet& facet : facets_of(corners)) {
    add_below({centroid(corners), facet.a, facet.b, facet.c}, planes, body);
  }
  return body;
}

/// As seen from a's first three values.
Body shared_body(const BoxValues& a, const BoxValues& b) {
  std::vector<Facet> planes = facets_of(corners_from(point_at(a, 0), b));
  if (b.size() != 24) { // each face is flat, so one of its triangles will do
    planes = {planes[0], planes[2], planes[4], planes[6], planes[8], planes[10]};
  }
  return body_below(corners_from(point_at(a, 0), a), planes);
}

} // namespace

TrueOverlap true_overlap(const BoxValues& a, const BoxValues& b) {
  const Wide first_volume = body_below(corners_from(point_at(a, 0), a), {}).volume;
  const Wide second_volume = body_below(corners_from(point_at(a, 0), b), {}).volume;
  if (first_volume == 0 || second_volume == 0) {
    return {0, 0};
  }
  const Wide shared = shared_body(a, b).volume;
  return {static_cast<double>(shared),
          static_cast<double>(shared / (first_volume + second_volume - shared))};
}

TrueIntersection true_intersection(const BoxValues& a, const BoxValues& b) {
  const Body body = shared_body(a, b);
  const Point middle = body.moment * (1 / body.volume);
  Wide extent = 0;
  for (const Point& corner : body.corners) {
    extent = std::max(extent, (corner - middle).length());
  }
  const auto [x, y, z] = point_at(a, 0) + middle;
  return {static_cast<double>(body.volume),
          {static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)},
          static_cast<double>(extent)};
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
