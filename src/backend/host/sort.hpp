#pragma once

#include "backend/launch.hpp"
#include "backend/pool.hpp"
#include "backend/sort.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace torsor::detail {

/// Each thread sorts a piece. In every round of merging after that it writes a piece.
template <class ExecutionSpace>
void sort_on_host(const ExecutionSpace& exec, SortItem* items, Index count) {
  const Index piece = std::max<Index>(divide_up(count, exec.concurrency()), 4096);
  const Index pieces = divide_up(count, piece);
  const Temporary<SortItem, ExecutionSpace> spare(exec, pieces > 1 ? count : 0);
  SortItem* from = nullptr;
  SortItem* to = nullptr;
  std::tie(from, to) = merge_buffers(items, spare.data(), pieces);
  const auto clamped = [count](Index i) { return std::min(i, count); };

  for_each_index("torsor::core::sort", exec, pieces, [=](Index p) {
    if (from != items) {
      std::copy(items + p * piece, items + clamped(p * piece + piece), from + p * piece);
    }
    std::sort(from + p * piece, from + clamped(p * piece + piece));
  });
  for (Index run = piece; run < count; run *= 2, std::swap(from, to)) {
    for_each_index("torsor::core::merge", exec, pieces, [=](Index p) {
      const Index left = p * piece / (2 * run) * 2 * run;
      const Index right = clamped(left + run);
      const Index end = clamped(right + run);
      // How far both runs have been read when the output has reached a position.
      const auto read_by = [&](Index position) {
        const Index low = std::max(left, position + right - end);
        const auto splits = std::views::iota(low, std::min(right, position));
        const auto is_read = [&](Index k) { return !(from[right + position - k - 1] < from[k]); };
        const auto i = low + static_cast<Index>(std::ranges::partition_point(splits, is_read) -
                                                splits.begin());
        return std::pair(from + i, from + right + position - i);
      };
      const auto start = read_by(p * piece);
      const auto stop = read_by(clamped(p * piece + piece));
      std::merge(start.first, stop.first, start.second, stop.second, to + p * piece);
    });
  }
}

} // namespace torsor::detail
