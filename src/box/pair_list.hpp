#pragma once

#include "box/overlap.hpp"
#include "core/sort.hpp"

#include <optional>

namespace torsor::detail {

/// Runs finder(query, emit) twice, to count the pairs that it emits and then to store them.
template <class Finder>
struct ListPairs {
  /// Shorter lists are not worth an atomic addition.
  static constexpr Index unwatched = 32;

  Finder finder;
  Index* offsets;
  Index* watched_total;
  Index budget;
  BoxPair* pairs = nullptr;

  KOKKOS_FUNCTION void operator()(Index query) const {
    Index next = pairs != nullptr ? offsets[query] : 0;
    if (Kokkos::atomic_load(watched_total) <= budget) {
      finder(query, [&](const BoxPair& pair) TORSOR_INLINE {
        if (pairs != nullptr) {
          pairs[next] = pair;
        }
        ++next;
      });
    }
    if (pairs == nullptr) {
      offsets[query] = next;
      if (next > unwatched) {
        Kokkos::atomic_add(watched_total, next);
      }
    }
  }
};

/// Pairs whose bounds meet, and their overlaps.
template <class ExecutionSpace, class T>
struct Candidates {
  Temporary<BoxPair, ExecutionSpace> pairs;
  Temporary<T, ExecutionSpace> volume, iou;
};

inline constexpr Index no_budget = INT64_MAX;

/// Gives up, early, if there are more than `budget`. Waits for `exec`.
template <class ExecutionSpace, class T, class Finder>
std::optional<Candidates<ExecutionSpace, T>>
find_candidates(const ExecutionSpace& exec, const PreparedBoxes<ExecutionSpace, T>& boxes,
                Index queries, const Finder& finder, Index budget) {
  const Temporary<Index, ExecutionSpace> offsets(exec, queries);
  const Temporary<Index, ExecutionSpace> watched_total(exec, 1);
  Kokkos::deep_copy(exec, watched_total.view(), 0);
  ListPairs<Finder> list{finder, offsets.data(), watched_total.data(), budget};
  for_each_uneven_index("torsor::box::count_pairs", exec, queries, list);
  const Index count = counts_to_offsets(exec, offsets.data(), queries);
  if (count > budget) {
    return std::nullopt;
  }
  const Candidates<ExecutionSpace, T> found{{exec, count}, {exec, count}, {exec, count}};
  if (count > 0) {
    list.pairs = found.pairs.data();
    for_each_uneven_index("torsor::box::list_pairs", exec, queries, list);
    OverlapKernels<ExecutionSpace, T>::listed(exec, boxes, list.pairs, count,
                                              {found.volume.rows(), found.iou.rows()});
  }
  return found;
}

} // namespace torsor::detail
