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

/// A thread moves whole rows, which is coalesced for LayoutLeft. Rows that a square matrix lacks
/// read as zero.
template <class T>
__device__ __noinline__ void stage_rows_async(Stage<T> stage, Rows<T> array, Index top, int count) {
  for_each_staged(stage, array, top, threadIdx.y, blockDim.y, count, [](T& staged, const T& value) {
    __pipeline_memcpy_async(&staged, &value, sizeof(T));
  });
  TORSOR_KEEP_ROLLED
  for (int k = static_cast<int>(array.extent[1]) * stage.columns; k < stage.columns * stage.columns;
       ++k) {
    TORSOR_KEEP_ROLLED
    for (int row = threadIdx.y; row < count; row += blockDim.y) {
      stage.values[row * stage.pitch + k] = 0;
    }
  }
}

template <class T>
__device__ __noinline__ void unstage_rows(Stage<T> stage, Rows<T> array, Index top, int count) {
  for_each_staged(stage, array, top, threadIdx.y, blockDim.y, count,
                  [](T staged, T& value) { value = staged; });
}

/// Adds up `count` staged rows, of which the array has a matrix of this height and width.
template <class T>
__device__ __noinline__ void sum_staged(Stage<T> stage, int height, int width, int count,
                                        double* sums) {
  // Half a warp sums each column.
  constexpr int half = 16;
  const int lane = threadIdx.y % half;
  for (int k = threadIdx.y / half; k < height * width; k += blockDim.y / half) {
    const T* const column = stage.values + k / width * stage.columns + k % width;
    double total = 0;
    for (int row = lane; row < count; row += half) {
      total += column[row * stage.pitch];
    }
    for (int distance = half / 2; distance > 0; distance /= 2) {
      total += __shfl_down_sync(0xFFFFU << (threadIdx.y & half), total, distance, half);
    }
    if (lane == 0) {
      sums[k] = total;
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

  /// About as much shared memory as lets a multiprocessor hold all the teams that it can. Those
  /// that may sum need more registers, so it holds half as many.
  static constexpr int team_bytes = Function::may_sum ? 28672 : 14336;

public:
  static constexpr int tile_rows =
      team_size * std::clamp(team_bytes / (team_size * row_bytes), 1, 8);

  using Policy = Kokkos::TeamPolicy<Kokkos::Cuda, Kokkos::LaunchBounds<team_size>>;

  RowBatch<T> batch;

  void run(const char* label, const Kokkos::Cuda& exec) const {
    // No device holds enough rows to overflow this.
    const auto teams = static_cast<int>(divide_up(batch.count, tile_rows * batch.tiles_per_team));
    Policy policy(exec, teams, team_size);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + sizeof(Chunk)));
    launch(label, policy, *this);
  }

  __device__ void operator()(const typename Policy::member_type& team) const {
    T* const scratch =
        static_cast<T*>(team.team_shmem().get_shmem_aligned(+scratch_bytes, sizeof(Chunk)));
    __builtin_assume(__isShared(scratch));
    const int share = tile_rows * batch.tiles_per_team;
    const Index top = Index{share} * team.league_rank();
    const int rows = static_cast<int>(Kokkos::min(Index{share}, batch.count - top));

    TORSOR_KEEP_ROLLED
    for (int done = 0; done < rows; done += tile_rows) {
      const Tile tile{scratch, top + done, Kokkos::min(+tile_rows, rows - done), done == 0};
      stage_inputs(tile, team.team_rank());
      team.team_barrier();
      map_rows(tile, team.team_rank());
      team.team_barrier();
      unstage_outputs(tile, team.team_rank());
    }

    for_each_stage<inputs, operands>(scratch, [&](const auto& stage) TORSOR_INLINE {
      const Operand<T>& array = stage.array;
      if (Function::may_sum && array.partial_sums != nullptr) {
        sum_staged<T>(stage, array.extent[1], array.extent[2], Kokkos::min(+tile_rows, rows),
                      array.partial_sums + team.league_rank() * array.width());
      }
    });
  }

private:
  static constexpr int scratch_bytes = tile_rows * row_bytes;

  struct Tile {
    T* scratch;
    Index top;
    int count;
    bool first; ///< of its team. The later ones find broadcast rows and sums on the stage.
  };

  /// An operand's stage, with the type of the rows there.
  template <class Row>
  struct StageOf : Stage<T> {
    const Operand<T>& array;

    __device__ Row& operator[](int row) const {
      return *reinterpret_cast<Row*>(this->values + row * Row::pitch);
    }
  };

  __device__ __forceinline__ void stage_inputs(const Tile& tile, int thread) const {
    for_each_stage<0, inputs>(tile.scratch, [&](const auto& stage) TORSOR_INLINE {
      const Operand<T>& array = stage.array;
      if (array.packed && tile.count == tile_rows) {
        for_each_chunk(stage, tile.top, thread, [](Chunk& staged, const Chunk& value) {
          __pipeline_memcpy_async(&staged, &value, sizeof(Chunk));
        });
      } else if (tile.first || !array.is_broadcast()) {
        stage_rows_async<T>(stage, array, tile.top, array.is_broadcast() ? 1 : tile.count);
      }
    });
    __pipeline_commit();
    __pipeline_wait_prior(0);
  }

  __device__ __forceinline__ void map_rows(const Tile& tile, int thread) const {
    TORSOR_KEEP_ROLLED
    for (int row = thread; row < tile.count; row += team_size) {
      const auto load = [&](auto i) TORSOR_INLINE {
        constexpr int width = FieldOf<decltype(i)::value>::width;
        Vec<T, width> columns{};
        on_stage(i, tile.scratch, [&]<class Row>(const StageOf<Row>& stage) TORSOR_INLINE {
          const Row staged = stage[stage.array.is_broadcast() ? 0 : row];
          columns = segment<0, width>(staged.values);
        });
        return columns;
      };
      const auto store = [&](auto i, const auto& columns) TORSOR_INLINE {
        on_stage(i, tile.scratch, [&]<class Row>(const StageOf<Row>& stage) TORSOR_INLINE {
          Row result{segment<0, decltype(Row::values)::size>(appended(columns, T(0)))};
          if (Function::may_sum && !tile.first && stage.array.partial_sums != nullptr) {
            const Row earlier = stage[row];
            result.values += earlier.values;
          }
          stage[row] = result;
        });
      };
      map_columns<Function, T>(load, store, std::make_integer_sequence<int, inputs>{});
    }
  }

  __device__ __forceinline__ void unstage_outputs(const Tile& tile, int thread) const {
    for_each_stage<inputs, operands>(tile.scratch, [&](const auto& stage) TORSOR_INLINE {
      const Operand<T>& array = stage.array;
      if (array.packed && tile.count == tile_rows) {
        for_each_chunk(stage, tile.top, thread,
                       [](const Chunk& staged, Chunk& value) { value = staged; });
      } else if (array.given() && array.partial_sums == nullptr) {
        unstage_rows<T>(stage, array, tile.top, tile.count);
      }
    });
  }

  template <int First, int End, class Step>
  __device__ __forceinline__ void for_each_stage(T* scratch, const Step& step) const {
    for_each_constant<First, End>([&](auto i) TORSOR_INLINE { on_stage(i, scratch, step); });
  }

  /// Calls step(the stage of operand I), unless that operand is not needed.
  template <int I, class Step>
  __device__ __forceinline__ void on_stage(std::integral_constant<int, I> /*operand*/, T* scratch,
                                           const Step& step) const {
    using F = FieldOf<I>;
    using Plain = StagedRow<T, F::width>;
    using Padded = StagedRow<T, F::widest>;
    T* const values = scratch + stage_offset<I> * tile_rows;
    if constexpr (F::paddable) {
      if (batch.operands[I].extent[1] > F::width) {
        return step(StageOf<Padded>{{values, Padded::pitch, 1}, batch.operands[I]});
      }
    }
    if constexpr (F::needed) {
      step(StageOf<Plain>{{values, Plain::pitch, F::columns}, batch.operands[I]});
    }
  }

  template <class Row, class Copy>
  __device__ __forceinline__ static void for_each_chunk(const StageOf<Row>& stage, Index top,
                                                        int thread, const Copy& copy) {
    T* const rows = &stage.array(top);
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
