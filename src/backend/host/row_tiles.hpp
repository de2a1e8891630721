#pragma once

#include "backend/host/lane_functions.hpp"
#include "backend/row_map.hpp"

#include <torsor/math/vector.hpp>

namespace torsor::detail {

/// Maps `count` groups of registers. A group has one register for each value of each operand.
template <class T>
using LaneFunction = void (*)(T* registers, int count);

inline constexpr int host_tile_rows = 1024;

/// A thread takes a tile, and passes it through registers a few rows at a time. Only the function
/// is compiled for each op.
template <class ExecutionSpace, class T>
void map_on_host(const char* label, const ExecutionSpace& exec, const RowBatch<T>& batch,
                 LaneFunction<T> function);

/// The LaneFunction of a row function.
template <class T, class Function>
struct OnLanes {
  template <int I>
  static constexpr int values_before() {
    if constexpr (I == 0) {
      return 0;
    } else {
      return values_before<I - 1>() + Function::template FieldOf<I - 1>::width;
    }
  }

  static void map([[maybe_unused]] T* registers, [[maybe_unused]] int count) {
#ifndef TORSOR_DEVICE_PASS
    using S = Lanes<T>;
    constexpr int group_size = values_before<Function::inputs + Function::outputs>();
    static_assert(group_size <= RowBatch<T>::most_values);
    S* group = reinterpret_cast<S*>(registers);
    for (; count > 0; --count, group += group_size) {
      const auto columns = [&]<int I>(std::integral_constant<int, I>) TORSOR_INLINE -> auto& {
        using Columns = Vec<S, Function::template FieldOf<I>::width>;
        return *reinterpret_cast<Columns*>(group + values_before<I>());
      };
      map_columns<Function, S>(
          columns, [&](auto i, const auto& values) TORSOR_INLINE { columns(i) = values; },
          std::make_integer_sequence<int, Function::inputs>{});
    }
#endif
  }
};

template <class ExecutionSpace, class T, class... Functions>
struct HostTiles {
  static RowTiling tiling(const RowBatch<T>& /*batch*/) { return {host_tile_rows, 1}; }

  static void run(const char* label, const ExecutionSpace& exec, const RowBatch<T>& batch,
                  RowTiling /*tiling*/) {
    constexpr LaneFunction<T> functions[] = {OnLanes<T, Functions>::map...};
    map_on_host(label, exec, batch, functions[batch.function]);
  }
};

} // namespace torsor::detail
