#pragma once

#include "box/score_order.hpp"
#include "box/segments.hpp"

namespace torsor::detail {

template <class T>
struct KeyByScore {
  SegmentTable segments;
  Rows<const T> scores;
  SortItem* items;

  KOKKOS_FUNCTION void operator()(Index row) const {
    items[row] = {static_cast<std::uint64_t>(segments.of_row(row)), falling_key(scores(row)),
                  static_cast<std::uint64_t>(row)};
  }
};

/// Segment by segment, best first, with ties in row order. An item's major word is its segment,
/// and its value its row.
template <class ExecutionSpace, class T>
Temporary<SortItem, ExecutionSpace> ranking(const ExecutionSpace& exec, SegmentTable segments,
                                            const Rows<const T>& scores) {
  Temporary<SortItem, ExecutionSpace> items(exec, scores.count());
  for_each_index("torsor::box::rank", exec, items.size(),
                 KeyByScore<T>{segments, scores, items.data()});
  sort(exec, items.data(), items.size());
  return items;
}

} // namespace torsor::detail
