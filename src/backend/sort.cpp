#include "backend/sort.hpp"

#include "backend/host/sort.hpp"
#include "backend/portable/sort.hpp"

namespace torsor::detail {
namespace {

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
  if constexpr (takes_host_paths<ExecutionSpace>) {
    sort_on_host(exec, items, count);
  } else {
    merge_sort(exec, items, count);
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

template <class ExecutionSpace>
void queue_counts_to_offsets(const ExecutionSpace& exec, Index* counts, Index size) {
  Kokkos::parallel_scan("torsor::core::offsets", Range<ExecutionSpace>(exec, 0, size),
                        RunningTotal{counts});
}

#define TORSOR_INSTANTIATE_SORT(Space)                                                             \
  template void queue_counts_to_offsets(const Space&, Index*, Index);                              \
  template void sort(const Space&, SortItem*, Index);                                              \
  template Index counts_to_offsets(const Space&, Index*, Index);
TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE_SORT)

} // namespace torsor::detail
