#pragma once

#include "backend/host/lane_functions.hpp"
#include "backend/host/transpose.hpp"
#include "backend/spaces.hpp"

namespace torsor::detail {

/// What one thread of an execution space computes with: a register of lanes, or a scalar. The
/// functions of host/lanes.hpp take both.
template <class ExecutionSpace, class T>
using ScalarOn = std::conditional_t<takes_host_paths<ExecutionSpace>, Lanes<T>, T>;

/// Lane i holds value_at(i, k). If S has several lanes, the values from an even k to the next must
/// lie side by side, so that a caller who wants both pays for one load.
template <class S, class ValueAt>
TORSOR_FUNCTION S gather_column(const ValueAt& value_at, int k) {
#ifdef TORSOR_HAS_SQUARES
  if constexpr (lane_count<S> > 1) {
    S both[2];
    Squares<double>::load<2>([&](int lane) TORSOR_INLINE { return &value_at(lane, k - k % 2); },
                             both);
    return both[k % 2];
  }
#endif
  return make_lanes<S>([&](int lane) TORSOR_INLINE { return value_at(lane, k); });
}

} // namespace torsor::detail
