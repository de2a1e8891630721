#pragma once

#include "core/launch.hpp"
#include "core/row_map.hpp"

#include <torsor/math/vector.hpp>

#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>

namespace torsor::detail {

/// Rows side by side in fast memory, `pitch` values apart, on their way from or to an array.
template <class T>
struct Stage {
  T* values;
  int pitch;
  int columns;
};

/// Calls copy(value on the stage, value in the array) for rows `first`, first + step and so on,
/// below `count`, where the array's rows count from `top`.
template <class T, class Copy>
TORSOR_FUNCTION void for_each_staged(const Stage<T>& stage, const Rows<T>& array, Index top,
                                     int first, int step, int count, const Copy& copy) {
  TORSOR_KEEP_ROLLED
  for (int row = first; row < count; row += step) {
    T* const start = array.data + array.row_offset(top + row);
    TORSOR_KEEP_ROLLED
    for (int i = 0; i < array.extent[1]; ++i) {
      TORSOR_KEEP_ROLLED
      for (int j = 0; j < array.extent[2]; ++j) {
        copy(stage.values[row * stage.pitch + i * stage.columns + j],
             start[i * array.stride[1] + j * array.stride[2]]);
      }
    }
  }
}

/// Calls function(std::integral_constant<int, i>) for i from First up to End.
template <int First, int End, class Function>
TORSOR_FUNCTION void for_each_constant(const Function& function) {
  if constexpr (First < End) {
    function(std::integral_constant<int, First>{});
    for_each_constant<First + 1, End>(function);
  }
}

/// The widest access, and the unit in which a team moves a tile.
using Chunk = int4;

/// A row as shared memory holds it. Rows of an even number of chunks, from four on, would all
/// start in the same few banks, so those get a spare chunk.
template <class T, int Width>
struct alignas(std::gcd(sizeof(Chunk), Width * sizeof(T))) StagedRow {
  static constexpr int chunks = Width * sizeof(T) / sizeof(Chunk);
  static constexpr bool spaced = Width * sizeof(T) % (2 * sizeof(Chunk)) == 0 && chunks >= 4;
  static constexpr int pitch = Width + (spaced ? sizeof(Chunk) / sizeof(T) : 0);

  Vec<T, Width> values;

  /// Where a chunk of packed rows goes.
  __device__ static int place(int chunk) {
    if constexpr (spaced) {
      return chunk + static_cast<unsigned>(chunk) / chunks;
    } else {
      return chunk;
    }
  }
};

/// A thread moves whole rows, which is coalesced for LayoutLeft.
template <class T>
__device__ __noinline__ void stage_rows_async(Stage<T> stage, Rows<T> array, Index top, int count) {
  for_each_staged(stage, array, top, threadIdx.y, blockDim.y, count, [](T& staged, const T& value) {
    __pipeline_memcpy_async(&staged, &value, sizeof(T));
  });
}

template <class T>
__device__ __noinline__ void unstage_rows(Stage<T> stage, Operand<T> array, Index top, int count,
                                          Index tile) {
  if (array.partial_sums == nullptr) {
    for_each_staged(stage, array, top, threadIdx.y, blockDim.y, count,
                    [](T staged, T& value) { value = staged; });
    return;
  }
  const int columns = array.extent[2];
  const int width = array.width();
  // Half a warp sums each column.
  constexpr int half = 16;
  const int lane = threadIdx.y % half;
  for (int k = threadIdx.y / half; k < width; k += blockDim.y / half) {
    const T* const column = stage.values + k / columns * stage.columns + k % columns;
    double total = 0;
    for (int row = lane; row < count; row += half) {
      total += column[row * stage.pitch];
    }
    for (int distance = half / 2; distance > 0; distance /= 2) {
      total += __shfl_down_sync(0xFFFFU << (threadIdx.y & half), total, distance, half);
    }
    if (lane == 0) {
      array.partial_sums[tile * width + k] = total;
    }
  }
}

/// A team copies a tile of each input to shared memory, computes row by row there, and copies the
/// outputs back. Device memory then sees only whole, aligned chunks, whatever the rows' widths.
template <class T, class Function>
class CudaTiles {
  static constexpr int inputs = Function::inputs;
  static constexpr int operands = inputs + Function::outputs;

  template <int I>
  using FieldOf = typename Function::template FieldOf<I>;

  /// The values that one row of the operands before I takes in shared memory.
  template <int I>
  static constexpr int staged_before() {
    if constexpr (I == 0) {
      return 0;
    } else {
      using F = FieldOf<I - 1>;
      const int pitch = std::max(StagedRow<T, F::width>::pitch, StagedRow<T, F::widest>::pitch);
      return staged_before<I - 1>() + (F::needed ? pitch : 0);
    }
  }
  template <int I>
  static constexpr int stage_offset = staged_before<I>();

  static constexpr int row_bytes = stage_offset<operands> * sizeof(T);
  static constexpr int team_size = row_bytes <= 256 ? 128 : 64;

public:
  /// About as much shared memory as lets a multiprocessor hold all the teams that it can.
  static constexpr int tile_rows = team_size * std::clamp(14336 / (team_size * row_bytes), 1, 8);

  using Policy = Kokkos::TeamPolicy<Kokkos::Cuda, Kokkos::LaunchBounds<team_size>>;

  RowBatch<T> batch;

  void run(const char* label, const Kokkos::Cuda& exec) const {
    // No device holds enough rows to overflow this.
    Policy policy(exec, static_cast<int>(divide_up(batch.count, tile_rows)), team_size);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + sizeof(Chunk)));
    launch(label, policy, *this);
  }

  __device__ void operator()(const typename Policy::member_type& team) const {
    T* const scratch =
        static_cast<T*>(team.team_shmem().get_shmem_aligned(+scratch_bytes, sizeof(Chunk)));
    __builtin_assume(__isShared(scratch));
    const Index tile = team.league_rank();
    const Index top = tile * tile_rows;
    const int count = static_cast<int>(Kokkos::min(Index{tile_rows}, batch.count - top));
    const int thread = team.team_rank();

    for_each_constant<0, inputs>([&](auto i) TORSOR_INLINE {
      on_stage(i, scratch, [&]<class Row>(Row* /*type*/, const Stage<T>& stage) TORSOR_INLINE {
        const Operand<T>& array = batch.operands[i.value];
        if (array.packed && count == tile_rows) {
          for_each_chunk<Row>(stage, &array(top), thread, [](Chunk& staged, const Chunk& value) {
            __pipeline_memcpy_async(&staged, &value, sizeof(Chunk));
          });
        } else {
          stage_rows_async<T>(stage, array, top, array.is_broadcast() ? 1 : count);
        }
      });
    });
    __pipeline_commit();
    __pipeline_wait_prior(0);
    team.team_barrier();

    TORSOR_KEEP_ROLLED
    for (int row = thread; row < count; row += team_size) {
      const auto load = [&](auto i) TORSOR_INLINE {
        constexpr int width = FieldOf<decltype(i)::value>::width;
        Vec<T, width> columns{};
        on_stage(i, scratch, [&]<class Row>(Row* /*type*/, const Stage<T>& stage) TORSOR_INLINE {
          const int offset = batch.operands[i.value].is_broadcast() ? 0 : row * Row::pitch;
          const Row staged = *reinterpret_cast<const Row*>(stage.values + offset);
          columns = segment<0, width>(staged.values);
        });
        return columns;
      };
      const auto store = [&](auto i, const auto& columns) TORSOR_INLINE {
        on_stage(i, scratch, [&]<class Row>(Row* /*type*/, const Stage<T>& stage) TORSOR_INLINE {
          *reinterpret_cast<Row*>(stage.values + row * Row::pitch) =
              Row{segment<0, decltype(Row::values)::size>(appended(columns, T(0)))};
        });
      };
      map_columns<Function, T>(load, store, std::make_integer_sequence<int, inputs>{});
    }
    team.team_barrier();

    for_each_constant<inputs, operands>([&](auto i) TORSOR_INLINE {
      on_stage(i, scratch, [&]<class Row>(Row* /*type*/, const Stage<T>& stage) TORSOR_INLINE {
        const Operand<T>& array = batch.operands[i.value];
        if (array.packed && count == tile_rows) {
          for_each_chunk<Row>(stage, &array(top), thread,
                              [](const Chunk& staged, Chunk& value) { value = staged; });
        } else if (array.given()) {
          unstage_rows<T>(stage, array, top, count, tile);
        }
      });
    });
  }

private:
  static constexpr int scratch_bytes = tile_rows * row_bytes;

  /// Calls step(a null StagedRow pointer, the stage) for operand I, unless it is not needed.
  template <int I, class Step>
  __device__ __forceinline__ void on_stage(std::integral_constant<int, I> /*operand*/, T* scratch,
                                           const Step& step) const {
    using F = FieldOf<I>;
    using Plain = StagedRow<T, F::width>;
    using Padded = StagedRow<T, F::widest>;
    T* const values = scratch + stage_offset<I> * tile_rows;
    if constexpr (F::paddable) {
      if (batch.operands[I].extent[1] > F::width) {
        return step(static_cast<Padded*>(nullptr), {values, Padded::pitch, 1});
      }
    }
    if constexpr (F::needed) {
      step(static_cast<Plain*>(nullptr), {values, Plain::pitch, F::columns});
    }
  }

  template <class Row, class Copy>
  __device__ __forceinline__ static void for_each_chunk(const Stage<T>& stage, T* rows, int thread,
                                                        const Copy& copy) {
    constexpr int chunks = tile_rows * sizeof(Row) / sizeof(Chunk);
    TORSOR_UNROLL
    for (int first = 0; first < chunks; first += team_size) {
      if (first + team_size <= chunks || first + thread < chunks) {
        copy(reinterpret_cast<Chunk*>(stage.values)[Row::place(first + thread)],
             reinterpret_cast<Chunk*>(rows)[first + thread]);
      }
    }
  }
};

} // namespace torsor::detail
