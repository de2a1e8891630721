#pragma once

#include "box/overlap_teams.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace torsor::detail {

/// A team takes one tile of the result. It first writes the zeros of pairs whose bounds are apart,
/// and queues the rest. Then it works through the queue, so that in a sparse scene no lane or GPU
/// thread idles while its neighbour computes an overlap.
template <class ExecutionSpace, class T>
class AllPairs {
  using S = ScalarOn<ExecutionSpace, T>;
  using Policy = OverlapTeams<ExecutionSpace, T>;
  using Team = typename Policy::member_type;
  using Throttle = HullThrottle<Team>;
  using Slot = std::uint16_t; ///< a pair's row-major position within its tile

  static constexpr int lanes = lane_count<S>;
  static constexpr int team_size = overlap_team_size<ExecutionSpace>;
  // The queue has a Slot for each pair of a tile, so it takes 4 KiB of a CPU's first-level cache,
  // or 16 KiB of a GPU team's scratch memory. On a GPU each thread has one column.
  static constexpr Index most_columns = is_host<ExecutionSpace> ? 512 : team_size;
  static constexpr Index most_slots = is_host<ExecutionSpace> ? 2048 : 8192;

public:
  AllPairs(const ExecutionSpace& exec, const PreparedBoxes<ExecutionSpace, T>& boxes,
           const Outputs<T>& outputs)
      : boxes_(boxes), outputs_(outputs) {
    // A small result gets small tiles, so that there are enough to go round.
    const Index columns = boxes.b.count();
    const Index teams = Index{is_host<ExecutionSpace> ? 4 : 1} * exec.concurrency() / team_size;
    const auto slots = std::bit_floor<std::size_t>(
        std::clamp(boxes.a.count() * columns / teams, most_columns, most_slots));
    column_bits_ = std::bit_width(static_cast<unsigned>(std::min(columns, most_columns) - 1));
    tile_rows_ = static_cast<int>(slots >> column_bits_);
    tiles_across_ = divide_up(columns, Index{1} << column_bits_);
  }

  void run(const ExecutionSpace& exec) {
    const Index tiles = divide_up(boxes_.a.count(), tile_rows_) * tiles_across_;
    constexpr Index most_teams = std::numeric_limits<int>::max();
    for (first_tile_ = 0; first_tile_ < tiles; first_tile_ += most_teams) {
      Policy policy(exec, static_cast<int>(std::min(tiles - first_tile_, most_teams)), team_size);
      policy.set_scratch_size(
          0, Kokkos::PerTeam(Throttle::scratch_bytes + sizeof(int) + queue_bytes()));
      launch("torsor::box::overlap", policy, *this);
    }
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Throttle throttle(team);
    int& queued = *static_cast<int*>(team.team_shmem().get_shmem(sizeof(int)));
    Slot* const queue = static_cast<Slot*>(team.team_shmem().get_shmem(queue_bytes()));
    const Index tile = first_tile_ + team.league_rank();
    const Index top = tile / tiles_across_ * tile_rows_;
    const Index left = (tile % tiles_across_) << column_bits_;

    if (team.team_rank() == 0) {
      queued = 0;
    }
    team.team_barrier();
    int own = 0; // a thread that is a whole team counts in a register
    cull(team.team_rank(), top, left, [&](int slot) {
      const int place = team_size == 1 ? own++ : Kokkos::atomic_fetch_add(&queued, 1);
      queue[place] = static_cast<Slot>(slot);
    });
    team.team_barrier();

    const Index first_of_b = boxes_.a.count();
    const int count = team_size == 1 ? own : queued;
    const auto for_each_batch = [&](const auto& take) TORSOR_INLINE {
      TORSOR_KEEP_ROLLED
      for (int next = team.team_rank() * lanes; next < count; next += team_size * lanes) {
        take(count - next, [&](int i) {
          const int slot = queue[next + i];
          return BoxPair{top + (slot >> column_bits_), first_of_b + left + (slot & column_mask())};
        });
      }
    };
    const auto store = [&](int /*i*/, BoxPair pair, const Overlap<T>& overlap) {
      outputs_.store(pair.first, pair.second - first_of_b, overlap);
    };
    // With the layout as a constant, a GPU finds a box's values at fixed distances.
    const SolidTable<ExecutionSpace> solids{boxes_.solids.values,
                                            +SolidTable<ExecutionSpace>::block};
    bool has_unusual = false;
    for_each_batch([&](int remaining, const auto& pair_of) TORSOR_INLINE {
      has_unusual |= overlap_ordinary_pairs<T>(solids, boxes_.kinds, boxes_.measure.ratio,
                                               remaining, pair_of, store);
    });
    throttle.run(has_unusual, [&] {
      for_each_batch([&](int remaining, const auto& pair_of) {
        for_each_unusual_pair<ExecutionSpace, T>(
            boxes_.kinds, remaining, pair_of,
            [&](int i, BoxPair pair) { store(i, pair, unusual_overlap(boxes_, pair)); });
      });
    });
  }

private:
  TORSOR_FUNCTION std::size_t queue_bytes() const {
    return sizeof(Slot) * (tile_rows_ << column_bits_);
  }
  TORSOR_FUNCTION int column_mask() const { return (1 << column_bits_) - 1; }

  /// A block of up to 32 pairs, with one column for each SIMD lane. Bit lanes * i + j stands for
  /// row i and column j.
  struct Strip {
    static constexpr int most_rows = 32 / lanes;

    Index top, left;
    int rows, columns;
  };

  /// A thread keeps one register of columns and walks down its share of the tile.
  template <class Enqueue>
  TORSOR_FUNCTION void cull(int thread, Index top, Index left, const Enqueue& enqueue) const {
    const int share = tile_rows_ / Kokkos::max(1, team_size >> column_bits_);
    const int first_row = (thread >> column_bits_) * share;
    const int end_row =
        static_cast<int>(Kokkos::min<Index>(first_row + share, boxes_.a.count() - top));
    const int columns =
        static_cast<int>(Kokkos::min<Index>(column_mask() + 1, boxes_.b.count() - left));

    for (int column = thread & column_mask(); column < columns; column += team_size * lanes) {
      const auto others = boxes_.template bounds<S>(boxes_.a.count() + left + column);
      for (int row = first_row; row < end_row; row += Strip::most_rows) {
        const Strip strip{top + row, left + column, Kokkos::min(+Strip::most_rows, end_row - row),
                          Kokkos::min(+lanes, columns - column)};
        unsigned live = bounds_meet(strip, others);
        if (live != ~0U) {
          clear(outputs_.volume, strip);
          clear(outputs_.iou, strip);
        }
        const auto enqueue_bit = [&](int bit) TORSOR_INLINE {
          enqueue(((row + bit / lanes) << column_bits_) + column + bit % lanes);
        };
        if (lanes > 1 && live == ~0U) {
          TORSOR_UNROLL
          for (int bit = 0; bit < 32; ++bit) {
            enqueue_bit(bit);
          }
          continue;
        }
        for (; live != 0; live &= live - 1) {
          enqueue_bit(Kokkos::Experimental::countr_zero_builtin(live));
        }
      }
    }
  }

  /// No store stands between these loads, so that a GPU has many in flight.
  TORSOR_FUNCTION unsigned bounds_meet(const Strip& strip, const Bounds<S>& columns) const {
    unsigned meet = 0;
    for (int i = 0; i < strip.rows; ++i) {
      const auto [low, high] = boxes_.template bounds<T>(strip.top + i);
      const Bounds<S> row{low.template cast<S>(), high.template cast<S>()};
      meet |= (~lane_bits(apart(row, columns)) & ((1U << strip.columns) - 1)) << (lanes * i);
    }
    return meet;
  }

  TORSOR_FUNCTION static void clear(const Rows<T>& output, const Strip& strip) {
    if (!output.given()) {
      return;
    }
    T* row = &output(strip.top, strip.left);
    for (int i = 0; i < strip.rows; ++i, row += output.stride[0]) {
      if (lanes == 1 || (strip.columns == lanes && output.stride[1] == 1)) {
        store_lanes(S(0), row);
      } else {
        for (int j = 0; j < strip.columns; ++j) {
          row[j * output.stride[1]] = 0;
        }
      }
    }
  }

  PreparedBoxes<ExecutionSpace, T> boxes_;
  Outputs<T> outputs_;
  int column_bits_;
  int tile_rows_;
  Index tiles_across_;
  Index first_tile_ = 0;
};

} // namespace torsor::detail
