#pragma once

#include "backend/host/lane_functions.hpp"

#include <torsor/core/detail/shape.hpp>

#include <algorithm>

namespace torsor::detail {

/// Marks a function of one float that compilers cannot vectorise, but that takes Lanes.
struct TakesLanes {};

/// A plain loop, which the compiler vectorises.
template <class Function, class Out, class... In>
struct MapArrays {
  static void run(std::byte* const* arrays, Index count) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      map(count, reinterpret_cast<Out*>(arrays[0]), reinterpret_cast<const In*>(arrays[I + 1])...);
    }(std::index_sequence_for<In...>{});
  }

  static void map(Index count, Out* out, const In*... in) {
    if constexpr (std::is_base_of_v<TakesLanes, Function>) {
      using S = Lanes<Out>;
      Index i = 0;
      for (; i + lane_count<S> <= count; i += lane_count<S>) {
        store_lanes(Function::apply(load_lanes<S>(in + i)...), out + i);
      }
      if (i < count) {
        Out tail[lane_count<S>] = {};
        (std::copy(in + i, in + count, tail), ...);
        map(lane_count<S>, tail, tail);
        std::copy_n(tail, count - i, out + i);
      }
    } else {
      TORSOR_INDEPENDENT_ITERATIONS
      for (Index i = 0; i < count; ++i) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number
        out[i] = static_cast<Out>(Function::apply(in[i]...));
      }
    }
  }
};

} // namespace torsor::detail
