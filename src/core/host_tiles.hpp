#pragma once

#include "core/lane_functions.hpp"
#include "core/launch.hpp"
#include "core/row_map.hpp"
#include "core/transpose.hpp"

#include <algorithm>

namespace torsor::detail {

/// Arrays whose rows are not plain, and the last few rows of any array, pass through a stage.
template <class T>
__attribute__((noinline)) void stage_rows(const Stage<T>& stage, const Rows<T>& array, Index top, int count) {
  std::fill_n(stage.values, stage.pitch * lane_count<Lanes<T>>, T(1));
  for_each_staged(stage, array, top, 0, 1, count, [](T& staged, T value) { staged = value; });
}

template <class T>
__attribute__((noinline)) void unstage_rows(const Stage<T>& stage, const Operand<T>& array, Index top,
                                            int count, Index tile) {
  if (array.partial_sums == nullptr) {
    for_each_staged(stage, array, top, 0, 1, count, [](T staged, T& value) { value = staged; });
    return;
  }
  const Index width = array.width();
  for (int k = 0; k < width; ++k) {
    const T* const column = stage.values + k / array.extent[2] * stage.columns + k % array.extent[2];
    double sum = 0;
    for (int row = 0; row < count; ++row) {
      sum += column[row * stage.pitch];
    }
    array.partial_sums[tile * width + k] += sum;
  }
}

/// A thread takes a tile, and transposes it into registers a few rows at a time.
template <class T, class Function>
struct HostTiles {
  static constexpr int tile_rows = 256;
  static constexpr int sums_per_tile = 1;

  RowBatch<T> batch;

  template <class ExecutionSpace>
  void run(const char* label, const ExecutionSpace& exec) const {
    for_each_index(label, exec, divide_up(batch.count, tile_rows), *this);
  }

  void operator()([[maybe_unused]] Index tile) const {
#ifndef __CUDA_ARCH__
    using S = Lanes<T>;
    constexpr int lanes = lane_count<S>;
    for (const Operand<T>& array : std::span(batch.operands + Function::inputs, Function::outputs)) {
      if (array.partial_sums != nullptr) {
        std::fill_n(array.partial_sums + tile * array.width(), array.width(), 0.0);
      }
    }

    const Index end = std::min(batch.count, (tile + 1) * tile_rows);
    for (Index top = tile * tile_rows; top < end; top += lanes) {
      const int count = static_cast<int>(std::min<Index>(end - top, lanes));
      const auto load = [&](auto i) TORSOR_INLINE {
        using F = FieldOf<decltype(i)::value>;
        const Operand<T>& array = batch.operands[i];
        T staged[F::widest * lanes];
        const T* rows = &array(top);
        Index pitch = array.stride[0];
        if (F::needed && (!array.plain || count < lanes)) [[unlikely]] {
          stage_rows({staged, F::widest, F::columns}, array, top, count);
          rows = staged;
          pitch = F::widest;
        }
        return F::needed ? load_columns<S, F::width>(rows, pitch) : Vec<S, F::width>{};
      };
      const auto store = [&](auto i, const auto& columns) TORSOR_INLINE {
        using F = FieldOf<decltype(i)::value>;
        const Operand<T>& array = batch.operands[i];
        T staged[F::widest * lanes];
        const bool via_stage = !array.plain || count < lanes;
        T* const rows = via_stage ? staged : &array(top);
        const Index pitch = via_stage ? F::widest : array.stride[0];
        store_columns(columns, rows, pitch);
        if (F::paddable && array.extent[1] > F::width) {
          store_columns(Vec<S, 1>{}, rows + F::width, pitch);
        }
        if (via_stage && array.given()) [[unlikely]] {
          unstage_rows({staged, F::widest, F::columns}, array, top, count, tile);
        }
      };
      map_columns<Function, S>(load, store, std::make_integer_sequence<int, Function::inputs>{});
    }
#endif
  }

private:
  template <int I>
  using FieldOf = typename Function::template FieldOf<I>;
};

} // namespace torsor::detail
