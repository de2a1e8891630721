#pragma once

#include "core/spaces.hpp"

#include <torsor/core/detail/rows.hpp>

namespace torsor::detail {

TORSOR_FUNCTION constexpr Index divide_up(Index a, Index b) {
  return (a + b - 1) / b;
}

/// Passes the functor as a kernel argument. Through constant memory, Kokkos's default for larger
/// functors, a launch would wait for the one before it.
template <class Policy, class Functor>
void launch(const char* label, const Policy& policy, const Functor& functor) {
  using Kokkos::Experimental::WorkItemProperty;
  Kokkos::parallel_for(
      label, Kokkos::Experimental::require(policy, WorkItemProperty::HintLightWeight), functor);
}

/// Calls functor(i) for each i in [0, count).
template <class ExecutionSpace, class Functor>
void for_each_index(const char* label, const ExecutionSpace& exec, Index count,
                    const Functor& functor) {
  if (count > 0) {
    launch(label, Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>>(exec, 0, count),
           functor);
  }
}

} // namespace torsor::detail
