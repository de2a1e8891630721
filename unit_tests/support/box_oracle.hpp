#pragma once

#include <string>
#include <vector>

namespace torsor::test {

/// A box in any form, told by its length.
using BoxValues = std::vector<double>;

struct TrueOverlap {
  double volume;
  double iou;
};

/// Shares no code or method with the library: it cuts tetrahedra by planes, in long double.
TrueOverlap true_overlap(const BoxValues& a, const BoxValues& b);

struct TrueIntersection {
  double volume;
  double centroid[3];
  double extent; ///< the furthest that it reaches from there
};

/// By the same method.
TrueIntersection true_intersection(const BoxValues& a, const BoxValues& b);

BoxValues corners_of(const BoxValues& box);

struct BoxCase {
  std::string name;
  TrueOverlap overlap;
  double slack;
  BoxValues a, b;
};

/// Hard pairs of corner boxes, with answers from rational arithmetic.
std::vector<BoxCase> box_cases();

} // namespace torsor::test
