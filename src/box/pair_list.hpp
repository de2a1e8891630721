#pragma once

#include "backend/sort.hpp"
#include "box/overlap.hpp"

#include <optional>

namespace torsor::detail {

/// finder(query, emit) calls emit(its own box, another) for each of a query's pairs. One launch
/// counts them, and a second stores them with the lower box first.
template <class Finder>
struct ListPairs {
  /// So many pairs of a query are remembered, and only one with more is run again.
  static constexpr int short_list = 31;

  struct Memo {
    std::uint32_t own, others[short_list];
  };

  Finder finder;
  Index* offsets;
  Memo* memos;
  Index* in_long_lists; ///< short ones are not worth an atomic addition
  Index budget;
  BoxPair* pairs = nullptr;

  KOKKOS_FUNCTION void operator()(Index query) const {
    Memo& memo = memos[query];
    const bool counting = pairs == nullptr;
    BoxPair* const list = counting ? nullptr : pairs + offsets[query];
    const Index known = counting ? 0 : offsets[query + 1] - offsets[query];
    Index count = 0;
    const auto store = [&](Index own, Index other) TORSOR_INLINE {
      if (!counting) {
        list[count] = {Kokkos::min(own, other), Kokkos::max(own, other)};
      } else if (count < short_list) {
        memo.own = static_cast<std::uint32_t>(own);
        memo.others[count] = static_cast<std::uint32_t>(other);
      }
      ++count;
    };
    if (counting ? load_shared(in_long_lists) <= budget : known > short_list) {
      finder(query, store);
    }
    for (Index i = count; i < known; ++i) {
      store(memo.own, memo.others[i]);
    }
    if (counting) {
      offsets[query] = count;
      if (count > short_list) {
        Kokkos::atomic_add(in_long_lists, count);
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
  if (boxes.count() > Index{UINT32_MAX}) {
    fail("a search takes fewer than 2^32 boxes, but got ", boxes.count());
  }
  const Temporary<Index, ExecutionSpace> offsets(exec, queries + 1);
  const Temporary<typename ListPairs<Finder>::Memo, ExecutionSpace> memos(exec, queries);
  const Temporary<Index, ExecutionSpace> in_long_lists(exec, 1);
  Kokkos::deep_copy(exec, in_long_lists.view(), 0);
  ListPairs<Finder> list{finder, offsets.data(), memos.data(), in_long_lists.data(), budget};
  for_each_uneven_index("torsor::box::count_pairs", exec, queries, list);
  const Index count = counts_to_offsets(exec, offsets.data(), queries);
  Kokkos::deep_copy(exec, Kokkos::subview(offsets.view(), std::pair(queries, queries + 1)), count);
  if (count > budget) {
    return std::nullopt;
  }
  Candidates<ExecutionSpace, T> found{{exec, count}, {exec, count}, {exec, count}};
  if (count > 0) {
    list.pairs = found.pairs.data();
    for_each_uneven_index("torsor::box::list_pairs", exec, queries, list);
    OverlapKernels<ExecutionSpace, T>::listed(exec, boxes, list.pairs, count,
                                              {found.volume.rows(), found.iou.rows()});
  }
  return found;
}

} // namespace torsor::detail
