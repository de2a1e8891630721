#pragma once

#include "support/box_oracle.hpp"

namespace torsor::test {

/// Of two rectangular boxes, from their corners alone and in long double. It tries every corner
/// against the other box, all 144 pairs of edges, and every plane that two edges span.
double true_distance(const BoxValues& a, const BoxValues& b);

/// How far b lies beyond a along a direction, which is normalised here.
double true_gap_along(const BoxValues& a, const BoxValues& b, const std::vector<double>& direction);

} // namespace torsor::test
