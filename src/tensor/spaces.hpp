#pragma once

#include "core/launch.hpp"
#include "tensor/access.hpp"

namespace torsor::detail {

using HostSpace = Kokkos::DefaultHostExecutionSpace;

/// Returns function(the executor's instance).
template <class Function>
auto visit_space(const Executor& executor, const Function& function) {
#ifdef KOKKOS_ENABLE_CUDA
  if (!executor.device().is_cpu()) {
    return function(executor.instance<Kokkos::Cuda>());
  }
#endif
  return function(executor.instance<HostSpace>());
}

template <class Functor>
void for_each_index_on(const char* label, const Executor& executor, Index count,
                       const Functor& functor) {
  visit_space(executor, [&](const auto& exec) { for_each_index(label, exec, count, functor); });
}

/// Calls task(i) for each i below `count`. A single task is not worth waking the threads for.
template <class Task>
void for_each_host_task(const char* label, const Executor& executor, Index count,
                        const Task& task) {
  if (count == 1) {
    task(0);
  } else {
    for_each_index(label, executor.instance<HostSpace>(), count, task);
  }
}

/// A tensor of rank 1 to 3.
template <class T>
Rows<T> lower(const Tensor& tensor) {
  Rows<T> rows;
  rows.data = static_cast<T*>(tensor.data());
  rows.rank = tensor.rank();
  std::ranges::copy(tensor.shape(), rows.extent);
  std::ranges::copy(tensor.strides(), rows.stride);
  return rows;
}

#ifdef KOKKOS_ENABLE_CUDA

/// Kokkos's ranges choose blocks of 128 threads, which a GPU cannot start quickly enough to keep
/// its memory busy with light work.
template <class Functor>
struct InFullBlocks {
  static constexpr int block = 256;
  using Policy = Kokkos::TeamPolicy<Kokkos::Cuda, Kokkos::LaunchBounds<block>>;

  Functor functor;

  __device__ void operator()(const typename Policy::member_type& team) const {
    functor(Index{team.league_rank()} * block + team.team_rank());
  }
};

/// Calls functor(i) for each i below `count`, and for the rest of the last block.
template <class Functor>
void for_each_thread(const char* label, const Executor& executor, Index count,
                     const Functor& functor) {
  using Blocks = InFullBlocks<Functor>;
  launch(label,
         typename Blocks::Policy(executor.instance<Kokkos::Cuda>(),
                                 static_cast<int>(divide_up(count, Blocks::block)), Blocks::block),
         Blocks{functor});
}

/// Consecutive elements that a GPU thread moves with one instruction.
template <class T, int Count>
struct alignas(Count * sizeof(T)) Pack {
  T values[Count];
};

TORSOR_FUNCTION constexpr int pack_size(int element_size) {
  return element_size == 1 ? 8 : 16 / element_size;
}

#endif

} // namespace torsor::detail
