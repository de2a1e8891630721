#pragma once

#include "core/prefetch.hpp"
#include "tensor/folds.hpp"

namespace torsor::detail {

/// A host task takes up to this many neighbours, or this many steps along the folded axis.
inline constexpr Index task_columns = 1024;
inline constexpr Index task_elements = 32768;

/// Whether a host task finishes one fold before the next, rather than advancing many side by side.
inline bool folds_one_at_a_time(const Pass& pass) {
  return (pass.along_memory && pass.length >= 32) || pass.kept[0].extent < 8;
}

inline Index steps_per_part(const Pass& pass) {
  return folds_one_at_a_time(pass) ? task_elements
                                   : task_elements / std::clamp<Index>(pass.kept[0].extent, 1, 64);
}

template <class Fold, class Lift, class T>
class HostFold {
  using Accumulator = typename Fold::Accumulator;

public:
  static void run(const Pass& given, Index input_offset, Index output_offset, Index first,
                  Index count, Index columns) {
    const Pass pass = given;
    const Pass::Axis across = pass.kept[0];
    const T* const start =
        reinterpret_cast<const T*>(pass.input) + input_offset + first * pass.stride;
    Accumulator sums[task_columns];
    if (!folds_one_at_a_time(pass)) {
      take_steps(sums, start, {columns, across.input_stride, 0}, first, count, pass);
      for (Index column = 0; column < columns; ++column) {
        store_fold<Fold>(sums[column], output_offset + column * across.output_stride, pass);
      }
      return;
    }
    // Several partial results side by side, so that the loop runs in vector registers.
    const Index lanes =
        std::clamp<Index>(static_cast<Index>(std::bit_floor<std::uint64_t>(count / 4)), 1, 64);
    for (Index column = 0; column < columns; ++column) {
      take_steps(sums, start + column * across.input_stride, {lanes, pass.stride, 1}, first, count,
                 pass);
      for (Index half = lanes / 2; half > 0; half /= 2) {
        for (Index i = 0; i < half; ++i) {
          sums[i] = Fold::merge(sums[i], sums[i + half]);
        }
      }
      store_fold<Fold>(sums[0], output_offset + column * across.output_stride, pass);
    }
  }

private:
  /// The elements that go to neighbouring accumulators. They lie along the folded axis if
  /// `index_step` is 1, and across it if 0.
  struct Row {
    Index width, stride, index_step;
  };

  static void take_steps(Accumulator* __restrict sums, const T* start, Row row, Index first,
                         Index count, const Pass& pass) {
    const auto lifted = [&](Index step, Index i, Index stride) TORSOR_INLINE {
      return Lift::template lift<Accumulator>(start[step * pass.stride + i * stride],
                                              first + step + i * row.index_step, pass);
    };
    const Index advance = row.index_step == 1 ? row.width : 1;
    std::fill_n(sums, row.width, Fold::identity());

    // One core reads four streams faster than one. But a contest among them would be unpredictable.
    const bool in_streams = row.stride == 1 && std::is_arithmetic_v<Accumulator>;
    const Index quarter = in_streams ? count / 4 / advance * advance : 0;
    for (Index step = 0; step < quarter; step += advance) {
      for (Index part = 0; part < 4; ++part) {
        prefetch(start + (step + part * quarter) * pass.stride,
                 (row.index_step == 1 ? 256 : pass.stride) * Index{sizeof(T)},
                 row.width * Index{sizeof(T)});
      }
      for (Index i = 0; i < row.width; ++i) {
        const Accumulator low = Fold::merge(lifted(step, i, 1), lifted(step + quarter, i, 1));
        const Accumulator high =
            Fold::merge(lifted(step + 2 * quarter, i, 1), lifted(step + 3 * quarter, i, 1));
        sums[i] = Fold::merge(sums[i], Fold::merge(low, high));
      }
    }
    for (Index step = 4 * quarter; step < count; step += advance) {
      const Index width = row.index_step == 1 ? std::min(row.width, count - step) : row.width;
      for (Index i = 0; i < width; ++i) {
        sums[i] = Fold::merge(sums[i], lifted(step, i, row.stride));
      }
    }
  }
};

} // namespace torsor::detail
