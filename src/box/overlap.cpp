#include "box/pair_lanes.hpp"

#include <torsor/box/batch.hpp>

#include <algorithm>
#include <bit>
#include <limits>

namespace torsor::detail {
namespace {

/// A team takes one tile of the result. It first writes the zeros of pairs whose bounds are
/// apart, and queues the rest. Then it works through the queue, so that in a sparse scene no lane
/// or GPU thread idles beside a live pair.
template <class ExecutionSpace, class T>
class OverlapTiles {
public:
  static constexpr int team_size = is_host<ExecutionSpace> ? 1 : 128;
  static constexpr int teams_per_multiprocessor = sizeof(T) == 4 ? 4 : 3;
  static constexpr Index most_columns = 128;
  static constexpr Index most_slots = is_host<ExecutionSpace> ? 2048 : 8192;

  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::IndexType<Index>,
                                    Kokkos::LaunchBounds<team_size, teams_per_multiprocessor>>;
  using Slot = std::uint16_t; ///< a pair's row-major position within its tile

  OverlapTiles(const ExecutionSpace& exec, const PreparedBoxes<ExecutionSpace, T>& boxes,
               Pairing pairing, const Rows<T>& volume, const Rows<T>& iou)
      : boxes_(boxes), volume_(volume), iou_(iou), paired_(pairing == Pairing::row_by_row),
        columns_(paired_ ? 1 : boxes.b.count()) {
    // Small results get small tiles, so that there are enough to go round.
    const Index pairs_per_team =
        divide_up(boxes.a.count() * columns_, std::max(1, exec.concurrency() / team_size));
    const Index slots = std::clamp(pairs_per_team, most_columns, most_slots);
    column_bits_ = std::bit_width(static_cast<unsigned>(std::min(columns_, most_columns) - 1));
    tile_rows_ = static_cast<int>(slots >> column_bits_);
    tiles_across_ = divide_up(columns_, Index{1} << column_bits_);
  }

  void run(const ExecutionSpace& exec) {
    const Index tiles = divide_up(boxes_.a.count(), tile_rows_) * tiles_across_;
    constexpr Index most_teams = std::numeric_limits<int>::max();
    for (first_tile_ = 0; first_tile_ < tiles; first_tile_ += most_teams) {
      Policy policy(exec, static_cast<int>(std::min(tiles - first_tile_, most_teams)), team_size);
      policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(int) + slot_count() * sizeof(Slot)));
      launch("torsor::box::overlap", policy, *this);
    }
  }

  KOKKOS_FUNCTION void operator()(const typename Policy::member_type& team) const {
    int& queued = *static_cast<int*>(team.team_shmem().get_shmem(sizeof(int)));
    Slot* const queue = static_cast<Slot*>(team.team_shmem().get_shmem(slot_count() * sizeof(Slot)));
    const Index tile = first_tile_ + team.league_rank();
    const Cell origin{tile / tiles_across_ * tile_rows_, (tile % tiles_across_) << column_bits_};

    if (team.team_rank() == 0) {
      queued = 0;
    }
    team.team_barrier();
    cull(team.team_rank(), origin, queue, queued);
    team.team_barrier();

    const int count = queued;
    for (int next = team.team_rank() * batch; next < count; next += team_size * batch) {
      evaluate(origin, queue + next, count - next);
    }
  }

private:
  static constexpr int batch = pairs_at_once<ExecutionSpace, T>;

  struct Cell {
    Index row, column;
  };

  TORSOR_FUNCTION int slot_count() const { return tile_rows_ << column_bits_; }

  TORSOR_FUNCTION Cell cell_at(const Cell& origin, int slot) const {
    return {origin.row + (slot >> column_bits_), origin.column + (slot & ((1 << column_bits_) - 1))};
  }

  TORSOR_FUNCTION BoxPair pair_at(const Cell& cell) const {
    return {cell.row, boxes_.a.count() + (paired_ ? cell.row : cell.column)};
  }

  TORSOR_FUNCTION void store(const Cell& cell, const Overlap<T>& overlap) const {
    if (volume_.given()) {
      volume_(cell.row, cell.column) = overlap.volume;
    }
    if (iou_.given()) {
      iou_(cell.row, cell.column) = overlap.iou;
    }
  }

  TORSOR_FUNCTION void cull(int thread, const Cell& origin, Slot* queue, int& queued) const {
    for (int slot = thread; slot < slot_count(); slot += team_size) {
      const Cell cell = cell_at(origin, slot);
      if (cell.row >= boxes_.a.count() || cell.column >= columns_) {
        continue;
      }
      const BoxPair pair = pair_at(cell);
      const Bounds<T> first = boxes_.bounds[pair.first];
      const Bounds<T> second = boxes_.bounds[pair.second];
      if (apart(first, second)) {
        store(cell, {0, 0});
      } else if constexpr (team_size == 1) {
        queue[queued++] = static_cast<Slot>(slot);
      } else {
        queue[Kokkos::atomic_fetch_add(&queued, 1)] = static_cast<Slot>(slot);
      }
    }
  }

  /// Takes one batch from the `remaining` slots. A short batch is padded with its last pair.
  TORSOR_FUNCTION void evaluate(const Cell& origin, const Slot* slots, int remaining) const {
    BoxPair pairs[batch];
    Overlap<T> results[batch];
    for (int lane = 0; lane < batch; ++lane) {
      pairs[lane] = pair_at(cell_at(origin, slots[lane < remaining ? lane : remaining - 1]));
    }
    overlap_pairs(boxes_, pairs, results);
    for (int lane = 0; lane < batch && lane < remaining; ++lane) {
      store(cell_at(origin, slots[lane]), results[lane]);
    }
  }

  PreparedBoxes<ExecutionSpace, T> boxes_;
  Rows<T> volume_, iou_;
  bool paired_;
  Index columns_;
  int column_bits_;
  int tile_rows_;
  Index tiles_across_;
  Index first_tile_ = 0;
};

} // namespace

template <class ExecutionSpace, class T>
void BoxOverlap<ExecutionSpace, T>::run(const ExecutionSpace& exec, Pairing pairing,
                                        Rows<const T> a, Rows<const T> b, Rows<T> volume,
                                        Rows<T> iou) {
  const bool paired = pairing == Pairing::row_by_row;
  const char* const call = paired ? "torsor::box::overlap_paired" : "torsor::box::overlap";
  const BoxRows<const T> a_boxes(call, "a", a);
  const BoxRows<const T> b_boxes(call, "b", b);
  if (paired) {
    if (b.count() != a.count()) {
      fail(call, ": b must have ", a.count(), " rows, as a has, but has ", b.count());
    }
    volume.require_shape(call, "volume", {a.count()});
    iou.require_shape(call, "iou", {a.count()});
  } else {
    volume.require_shape(call, "volume", {a.count(), b.count()});
    iou.require_shape(call, "iou", {a.count(), b.count()});
  }
  if (a.count() == 0 || b.count() == 0 || (!volume.given() && !iou.given())) {
    return;
  }
  const Preparation<ExecutionSpace, T> prepared(exec, a_boxes, b_boxes);
  OverlapTiles<ExecutionSpace, T>(exec, prepared.boxes(), pairing, volume, iou).run(exec);
}

#define TORSOR_INSTANTIATE(Space)                                                                  \
  template struct BoxOverlap<Space, float>;                                                        \
  template struct BoxOverlap<Space, double>;
TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE)

} // namespace torsor::detail
