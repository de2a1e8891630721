#pragma once

#include <torsor/box/convert.hpp>

namespace torsor::detail {

/// The prism of height 1 on an upright box's footprint. Its volumes are the footprint's areas.
template <class T>
TORSOR_COMPILED_ONCE Solid footprint(Solid solid, int up) {
  Parallelepiped<double> prism = solid.fit;
  Mat3<double>& edges = prism.half_edges;
  const double slack = conversion_slack<T>(prism);
  const Vec3<double> steepness{abs(normalize(edges[0])[up]), abs(normalize(edges[1])[up]),
                               abs(normalize(edges[2])[up])};
  const int vertical = steepness[0] == max(steepness) ? 0 : steepness[1] == max(steepness) ? 1 : 2;
  for (int k = 0; k < 3; ++k) {
    for (int i = 0; i < 3; ++i) {
      if ((k == vertical) != (i == up)) {
        if (abs(edges[k][i]) > slack) {
          return invalid_solid(BoxStatus::tilted);
        }
        edges[k][i] = 0;
      }
    }
  }
  edges[vertical][up] = 0.5;
  prism.anchor[up] = prism.offset[up] = 0;
  return make_solid(prism, 8 * abs(det(edges)), false);
}

} // namespace torsor::detail
