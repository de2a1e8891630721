#pragma once

#include "box/prepared_boxes.hpp"
#include "core/lanes.hpp"

#include <torsor/box/detail/pair.hpp>

/// The overlaps of as many pairs as one thread takes at once: a register's worth on the host, one
/// on a GPU. Every batched call gets its values here, so all of them round alike.
namespace torsor::detail {

template <class ExecutionSpace, class T>
inline constexpr int pairs_at_once = lane_count<ScalarOn<ExecutionSpace, T>>;

/// Two numbers in a PreparedBoxes.
struct BoxPair {
  Index first, second;
};

template <class ExecutionSpace, class T>
TORSOR_COMPILED_ONCE Overlap<T> unusual_overlap(PreparedBoxes<ExecutionSpace, T> boxes,
                                                BoxPair pair) {
  return unusual_overlap(boxes.solid(pair.first), boxes.corners(pair.first),
                         boxes.solid(pair.second), boxes.corners(pair.second));
}

/// The share of each pair's first box that lies in its second.
template <class ExecutionSpace, class T>
TORSOR_FUNCTION ScalarOn<ExecutionSpace, T> shares(const PreparedBoxes<ExecutionSpace, T>& boxes,
                                                   const BoxPair* pairs) {
  using Narrow = ScalarOn<ExecutionSpace, T>;
  using Wide = ScalarOn<ExecutionSpace, double>;

  // A register holds half as many doubles as floats, so the double stage may take two turns.
  NearCube<Narrow> near{};
  for (int start = 0; start < lane_count<Narrow>; start += lane_count<Wide>) {
    Parallelepiped<Wide> first{};
    Parallelepiped<Wide> second{};
    TORSOR_UNROLL
    for (int k = 0; k < boxes.values_per_box - 1; ++k) {
      for (int lane = 0; lane < lane_count<Wide>; ++lane) {
        set_lane(boxes.member(first, k), lane, boxes.value(pairs[start + lane].first, k));
        set_lane(boxes.member(second, k), lane, boxes.value(pairs[start + lane].second, k));
      }
    }
    const NearCube<Wide> part = near_cube(first, second);
    for (int i = 0; i < 3; ++i) {
      narrow_into(near.corner[i], start, part.corner[i]);
      for (int j = 0; j < 3; ++j) {
        narrow_into(near.edges[i][j], start, part.edges[i][j]);
      }
    }
    narrow_into(near.meets, start, part.meets);
  }
  return share_of_cube(near);
}

/// Fills `results` for pairs_at_once pairs. A caller with fewer repeats one.
template <class ExecutionSpace, class T>
TORSOR_FUNCTION void overlap_pairs(const PreparedBoxes<ExecutionSpace, T>& boxes,
                                   const BoxPair* pairs, Overlap<T>* results) {
  constexpr int count = pairs_at_once<ExecutionSpace, T>;

  BoxPair smaller_first[count];
  bool ordinary[count];
  bool identical[count];
  int an_ordinary_lane = -1;
  for (int lane = 0; lane < count; ++lane) {
    const auto [a, b] = pairs[lane];
    ordinary[lane] = boxes.bounds[a].kind.ordinary() & boxes.bounds[b].kind.ordinary();
    if (!ordinary[lane]) {
      results[lane] = unusual_overlap(boxes, pairs[lane]);
      continue;
    }
    int order = compare(boxes.volume(a), boxes.volume(b));
    if (order == 0) {
      order = compare(boxes.fit(a), boxes.fit(b));
    }
    smaller_first[lane] = {order < 0 ? a : b, order < 0 ? b : a};
    identical[lane] = order == 0;
    an_ordinary_lane = lane;
  }
  if (an_ordinary_lane < 0) {
    return;
  }
  for (int lane = 0; lane < count; ++lane) {
    if (!ordinary[lane]) {
      smaller_first[lane] = smaller_first[an_ordinary_lane];
    }
  }

  const auto share = shares(boxes, smaller_first);
  for (int lane = 0; lane < count; ++lane) {
    if (ordinary[lane]) {
      results[lane] = overlap_from_share<T>(identical[lane] ? T(1) : get_lane(share, lane),
                                            boxes.volume(smaller_first[lane].first),
                                            boxes.volume(smaller_first[lane].second));
    }
  }
}

} // namespace torsor::detail
