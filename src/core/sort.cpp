#include "core/sort.hpp"

#include "core/launch.hpp"
#include "core/pool.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda/version>
// CUDA 13.0's merge sort races with itself when its launches overlap (NVIDIA/cccl pull 5456).
#if CCCL_VERSION < 3000003
#include <cuda/std/__cccl/cuda_capabilities.h>
#undef _CCCL_HAS_PDL
#define _CCCL_HAS_PDL 0
#endif
#include <cub/device/device_merge_sort.cuh>
#endif

#include <algorithm>
#include <bit>
#include <ranges>

namespace torsor::detail {
namespace {

struct Less {
  TORSOR_FUNCTION bool operator()(const SortItem& a, const SortItem& b) const { return a < b; }
};

/// Each thread sorts a piece. In every round of merging after that it writes a piece.
template <class ExecutionSpace>
void sort_on_host(const ExecutionSpace& exec, SortItem* items, Index count) {
  const Index piece = std::max<Index>(divide_up(count, exec.concurrency()), 4096);
  const Index pieces = divide_up(count, piece);
  const Temporary<SortItem, ExecutionSpace> spare(exec, pieces > 1 ? count : 0);
  const bool odd_rounds = std::bit_width(static_cast<std::uint64_t>(pieces - 1)) % 2 == 1;
  SortItem* from = odd_rounds ? spare.data() : items;
  SortItem* to = odd_rounds ? items : spare.data();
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

struct RunningTotal {
  Index* counts;

  KOKKOS_FUNCTION void operator()(Index i, Index& total, bool final) const {
    const Index count = counts[i];
    if (final) {
      counts[i] = total;
    }
    total += count;
  }
};

} // namespace

template <class ExecutionSpace>
void sort(const ExecutionSpace& exec, SortItem* items, Index count) {
  if (count < 2) {
    return;
  }
  if constexpr (is_host<ExecutionSpace>) {
    sort_on_host(exec, items, count);
  } else {
#ifdef KOKKOS_ENABLE_CUDA
    std::size_t bytes = 0;
    const auto sort_with = [&](void* scratch) {
      const cudaError_t status =
          cub::DeviceMergeSort::SortKeys(scratch, bytes, items, count, Less(), exec.cuda_stream());
      if (status != cudaSuccess) {
        throw std::runtime_error(text("sorting failed: ", cudaGetErrorString(status)));
      }
    };
    sort_with(nullptr);
    sort_with(allocate(exec, bytes).get());
#endif
  }
}

template <class ExecutionSpace>
Index counts_to_offsets(const ExecutionSpace& exec, Index* counts, Index size) {
  Index total = 0;
  if (size > 0) {
    Kokkos::parallel_scan("torsor::core::offsets", Range<ExecutionSpace>(exec, 0, size),
                          RunningTotal{counts}, total);
  }
  return total;
}

#define TORSOR_INSTANTIATE(Space)                                                                  \
  template void sort(const Space&, SortItem*, Index);                                              \
  template Index counts_to_offsets(const Space&, Index*, Index);
TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE)

} // namespace torsor::detail
