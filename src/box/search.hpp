#pragma once

#include "box/pair_list.hpp"
#include "box/search_memory.hpp"
#include "box/segments.hpp"
#include "box/thresholds.hpp"
#include "box/tree.hpp"

#include <torsor/box/sparse.hpp>

namespace torsor::detail {

/// A pair and its values in one SortItem, which sorts by the first box and then the second.
struct FoundPair {
  BoxPair boxes;
  Overlap<double> overlap;

  TORSOR_FUNCTION SortItem packed(Index box_count) const {
    return {first_key(boxes.first, box_count) + boxes.second,
            Kokkos::bit_cast<std::uint64_t>(overlap.volume),
            Kokkos::bit_cast<std::uint64_t>(overlap.iou)};
  }

  TORSOR_FUNCTION static FoundPair from(const SortItem& item, Index box_count) {
    return {
        {static_cast<Index>(item.major / box_count), static_cast<Index>(item.major % box_count)},
        {Kokkos::bit_cast<double>(item.minor), Kokkos::bit_cast<double>(item.value)}};
  }

  /// The least major word of a pair that starts with this box.
  TORSOR_FUNCTION static std::uint64_t first_key(Index box, Index box_count) {
    return static_cast<std::uint64_t>(box) * box_count;
  }
};

/// These wait for `exec`.
template <class ExecutionSpace, class T>
struct PairSearch {
  using Boxes = PreparedBoxes<ExecutionSpace, T>;
  using Items = Temporary<SortItem, ExecutionSpace>;

  /// The packed pairs above min_iou that every `stride`th leaf from `first` on finds, in no order.
  /// Nothing, if there are more than `budget` candidates.
  static std::optional<Items> some(const ExecutionSpace& exec, const Boxes& boxes,
                                   const Tree<ExecutionSpace, T>& tree, T min_iou, Index first,
                                   Index stride, Index budget);

  /// All the packed pairs, sorted. They are within a if b has no segments.
  static Items all(const ExecutionSpace& exec, const char* call, const Boxes& boxes, SegmentTable a,
                   SegmentTable b, T min_iou, std::optional<Index> max_pairs);
};

template <class ExecutionSpace>
Index pair_limit(const ExecutionSpace& exec, std::optional<Index> max_pairs) {
  return std::min(max_pairs.value_or(INT64_MAX), memory_size(exec) / bytes_per_pair);
}

/// How many candidates one pass may hold. It always suffices for one box's.
inline Index candidate_budget(Index boxes, Index per_box, Index limit) {
  return std::max(boxes, std::min(limit, per_box * boxes + (1 << 20)));
}

} // namespace torsor::detail
