#pragma once

#include "core/spaces.hpp"

#include <torsor/core/detail/rows.hpp>

namespace torsor::detail {

TORSOR_FUNCTION constexpr Index divide_up(Index a, Index b) {
  return (a + b - 1) / b;
}

/// Passes the functor as a kernel argument. Through constant memory, Kokkos's default for larger
/// functors, a launch would wait for the one before it.
template <class Policy>
auto light(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Policy, class Functor>
void launch(const char* label, const Policy& policy, const Functor& functor) {
  Kokkos::parallel_for(label, light(policy), functor);
}

template <class ExecutionSpace, class... Traits>
using Range = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>, Traits...>;

/// Calls functor(i) for each i in [0, count).
template <class ExecutionSpace, class Functor>
void for_each_index(const char* label, const ExecutionSpace& exec, Index count,
                    const Functor& functor) {
  if (count > 0) {
    launch(label, Range<ExecutionSpace>(exec, 0, count), functor);
  }
}

/// The same where some indices cost far more than others.
template <class ExecutionSpace, class Functor>
void for_each_uneven_index(const char* label, const ExecutionSpace& exec, Index count,
                           const Functor& functor) {
  if (count > 0) {
    launch(label, Range<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>(exec, 0, count),
           functor);
  }
}

} // namespace torsor::detail
