#pragma once

#include "backend/lanes.hpp"
#include "box/overlap.hpp"

#include <torsor/box/detail/pair.hpp>

/// The overlaps of as many pairs as one thread takes at once: a register's worth on the host, one
/// on a GPU. Every batched call gets its values here, so all of them round alike.
namespace torsor::detail {

template <class ExecutionSpace, class T>
inline constexpr int pairs_at_once = lane_count<ScalarOn<ExecutionSpace, T>>;

template <class ExecutionSpace, class T, class Item>
using PerLane = Kokkos::Array<Item, pairs_at_once<ExecutionSpace, T>>;

/// The share of each pair's first box that lies in its second.
template <class T, class ExecutionSpace>
TORSOR_FUNCTION auto shares(const SolidTable<ExecutionSpace>& solids, const BoxPair* pairs) {
  using Narrow = ScalarOn<ExecutionSpace, T>;
  using Wide = ScalarOn<ExecutionSpace, double>;
  const auto near = [&](const BoxPair* these) TORSOR_INLINE {
    return near_cube(
        solids.template fits<Wide>([&](int lane) TORSOR_INLINE { return these[lane].first; }),
        solids.template fits<Wide>([&](int lane) TORSOR_INLINE { return these[lane].second; }));
  };
  if constexpr (std::is_same_v<Narrow, Wide>) {
    return share_of_cube(near(pairs));
  } else if constexpr (lane_count<Narrow> == 1) {
    return share_of_cube(rounded<Narrow>(near(pairs)));
  } else {
    // A register holds half as many doubles as floats.
    return share_of_cube(rounded<Narrow>(near(pairs), near(pairs + lane_count<Wide>)));
  }
}

template <class T, class ExecutionSpace>
TORSOR_COMPILED_ONCE PerLane<ExecutionSpace, T, Overlap<T>>
ordinary_overlaps(SolidTable<ExecutionSpace> solids, PerLane<ExecutionSpace, T, BoxPair> pairs,
                  Ratio ratio) {
  constexpr int count = pairs_at_once<ExecutionSpace, T>;
  int orders[count];
  for (int lane = 0; lane < count; ++lane) {
    const auto [a, b] = pairs[lane];
    int order = compare(solids.volume(a), solids.volume(b));
    if (order == 0) {
      order = compare(solids.fit(a), solids.fit(b));
    }
    const Index swap = (a ^ b) & -static_cast<Index>(order > 0); // a branch here is unpredictable
    pairs[lane] = {a ^ swap, b ^ swap};
    orders[lane] = order;
  }

  const auto share = shares<T>(solids, pairs.data());
  PerLane<ExecutionSpace, T, Overlap<T>> results;
  for (int lane = 0; lane < count; ++lane) {
    results[lane] = overlap_from_share<T>(
        orders[lane] == 0 ? T(1) : get_lane(share, lane), solids.volume(pairs[lane].first),
        solids.volume(pairs[lane].second), ratio, orders[lane] < 0);
  }
  return results;
}

template <class ExecutionSpace, class T>
TORSOR_COMPILED_ONCE Overlap<T> unusual_overlap(PreparedBoxes<ExecutionSpace, T> boxes,
                                                BoxPair pair) {
  return unusual_overlap(boxes.solid(pair.first), boxes.corners(pair.first),
                         boxes.solid(pair.second), boxes.corners(pair.second), boxes.measure.ratio);
}

/// Calls store(i, overlap of pair_of(i)) for each i below `remaining` and below pairs_at_once.
template <class ExecutionSpace, class T, class PairOf, class Store>
TORSOR_FUNCTION void overlap_pairs(const PreparedBoxes<ExecutionSpace, T>& boxes, Index remaining,
                                   const PairOf& pair_of, const Store& store) {
  constexpr int lanes = pairs_at_once<ExecutionSpace, T>;
  PerLane<ExecutionSpace, T, BoxPair> pairs;
  int item_in[lanes];
  int filled = 0;
  for (int i = 0; i < lanes && i < remaining; ++i) {
    const BoxPair pair = pair_of(i);
    if (boxes.kinds[pair.first].ordinary() && boxes.kinds[pair.second].ordinary()) {
      pairs[filled] = pair;
      item_in[filled++] = i;
    } else {
      store(i, unusual_overlap(boxes, pair));
    }
  }
  if (filled == 0) {
    return;
  }
  for (int lane = filled; lane < lanes; ++lane) {
    pairs[lane] = pairs[0];
  }
  const auto results = ordinary_overlaps<T>(boxes.solids, pairs, boxes.measure.ratio);
  for (int lane = 0; lane < lanes && lane < filled; ++lane) {
    store(item_in[lane], results[lane]);
  }
}

} // namespace torsor::detail
