#include "backend/prefetch.hpp"
#include "box/listed_boxes.hpp"
#include "box/pair_lanes.hpp"

#include <torsor/box/batch.hpp>

#include <algorithm>
#include <bit>
#include <limits>

namespace torsor::detail {
namespace {

/// The formula's registers allow this many GPU threads to a multiprocessor.
template <class T>
using OverlapLaunchBounds = Occupancy<128, sizeof(T) == 4 ? 4 : 3>;

template <class ExecutionSpace, class T>
struct ListedPairs {
  static constexpr int lanes = pairs_at_once<ExecutionSpace, T>;

  PreparedBoxes<ExecutionSpace, T> boxes;
  NumberedPairs pairs;
  Index count;
  Outputs<T> outputs;

  KOKKOS_FUNCTION void operator()(Index batch) const {
    const Index first = batch * lanes;
    KOKKOS_IF_ON_HOST((prefetch_boxes(first + lanes);))
    overlap_pairs(
        boxes, count - first, [&](int i) { return pairs[first + i]; },
        [&](int i, const Overlap<T>& overlap) { outputs.store(first + i, 0, overlap); });
  }

  void prefetch_boxes(Index first) const {
    for (Index i = first; pairs.rows != nullptr && i < std::min(first + lanes, count); ++i) {
      for (const Index box : {pairs[i].first, pairs[i].second}) {
        prefetch(boxes.solids.values + box * boxes.solids.values_per_box, 0,
                 sizeof(double) * boxes.solids.values_per_box);
        prefetch(boxes.kinds + box, 0, 1);
      }
    }
  }
};

/// A team takes one tile of the result. It first writes the zeros of pairs whose bounds are
/// apart, and queues the rest. Then it works through the queue, so that in a sparse scene no lane
/// or GPU thread idles beside a live pair.
template <class ExecutionSpace, class T>
class AllPairs {
  using S = ScalarOn<ExecutionSpace, T>;
  using Policy =
      Kokkos::TeamPolicy<ExecutionSpace, Kokkos::IndexType<Index>, OverlapLaunchBounds<T>>;
  using Slot = std::uint16_t; ///< a pair's row-major position within its tile

  static constexpr int lanes = lane_count<S>;
  static constexpr int team_size = is_host<ExecutionSpace> ? 1 : 128;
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
      policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(int) + queue_bytes()));
      launch("torsor::box::overlap", policy, *this);
    }
  }

  KOKKOS_FUNCTION void operator()(const typename Policy::member_type& team) const {
    int& queued = *static_cast<int*>(team.team_shmem().get_shmem(sizeof(int)));
    Slot* const queue = static_cast<Slot*>(team.team_shmem().get_shmem(queue_bytes()));
    const Index tile = first_tile_ + team.league_rank();
    const Index top = tile / tiles_across_ * tile_rows_;
    const Index left = (tile % tiles_across_) << column_bits_;

    if (team.team_rank() == 0) {
      queued = 0;
    }
    team.team_barrier();
    cull(team.team_rank(), top, left, [&](int slot) {
      const int place = team_size == 1 ? queued++ : Kokkos::atomic_fetch_add(&queued, 1);
      queue[place] = static_cast<Slot>(slot);
    });
    team.team_barrier();

    const int count = queued;
    for (int next = team.team_rank() * lanes; next < count; next += team_size * lanes) {
      const auto row = [&](int i) { return top + (queue[next + i] >> column_bits_); };
      const auto column = [&](int i) { return left + (queue[next + i] & column_mask()); };
      overlap_pairs(
          boxes_, count - next,
          [&](int i) { return BoxPair{row(i), boxes_.a.count() + column(i)}; },
          [&](int i, const Overlap<T>& overlap) { outputs_.store(row(i), column(i), overlap); });
    }
  }

private:
  TORSOR_FUNCTION std::size_t queue_bytes() const {
    return sizeof(Slot) * (tile_rows_ << column_bits_);
  }
  TORSOR_FUNCTION int column_mask() const { return (1 << column_bits_) - 1; }

  /// Up to 32 pairs, a register's lanes across. Bit lanes * i + j stands for row i and column j.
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
        for (; live != 0; live &= live - 1) {
          const int bit = Kokkos::Experimental::countr_zero_builtin(live);
          enqueue(((row + bit / lanes) << column_bits_) + column + bit % lanes);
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

struct CountInvalid {
  const BoxClass* kinds;

  KOKKOS_FUNCTION void operator()(Index box, Index& count) const {
    count += is_valid(kinds[box].status) ? 0 : 1;
  }
};

} // namespace

template <class ExecutionSpace, class T>
Preparation<ExecutionSpace, T>::Preparation(const ExecutionSpace& exec, const BoxRows<const T>& a,
                                            const BoxRows<const T>& b, Measure measure,
                                            BoxImages images, bool in_order)
    : count_(a.count() + b.count() + images.count),
      values_(exec, SolidTable<ExecutionSpace>::values_per_box * count_), kinds_(exec, count_),
      limits_(exec, in_order ? 6 * count_ + padding : 0),
      boxes_{a,
             b,
             {values_.data(), in_order ? count_ : 1},
             kinds_.data(),
             limits_.data(),
             measure,
             images.images} {
  if (is_host<ExecutionSpace> && in_order) {
    std::fill_n(limits_.data() + 6 * count_, padding, T(0));
  }
  for_each_index("torsor::box::prepare", exec, count_, boxes_);
}

template <class ExecutionSpace, class T>
void Preparation<ExecutionSpace, T>::count_invalid(const ExecutionSpace& exec, Index* count) const {
  if (count != nullptr) {
    Kokkos::parallel_reduce("torsor::box::count_invalid",
                            light(Range<ExecutionSpace>(exec, 0, count_)),
                            CountInvalid{kinds_.data()}, *count);
  }
}

template <class ExecutionSpace, class T>
void OverlapKernels<ExecutionSpace, T>::all_pairs(const ExecutionSpace& exec, const Boxes& boxes,
                                                  const Outputs<T>& outputs) {
  if (boxes.a.count() > 0 && boxes.b.count() > 0) {
    AllPairs<ExecutionSpace, T>(exec, boxes, outputs).run(exec);
  }
}

template <class ExecutionSpace, class T>
void OverlapKernels<ExecutionSpace, T>::listed(const ExecutionSpace& exec, const Boxes& boxes,
                                               NumberedPairs pairs, Index count,
                                               const Outputs<T>& outputs) {
  using Kernel = ListedPairs<ExecutionSpace, T>;
  launch("torsor::box::overlap_listed",
         Range<ExecutionSpace, OverlapLaunchBounds<T>>(exec, 0, divide_up(count, Kernel::lanes)),
         Kernel{boxes, pairs, count, outputs});
}

template <class ExecutionSpace, class T>
void OverlapKernels<ExecutionSpace, T>::on_this_thread(const Boxes& boxes, NumberedPairs pairs,
                                                       Index count, const Outputs<T>& outputs) {
  if constexpr (takes_host_paths<ExecutionSpace>) {
    const ListedPairs<ExecutionSpace, T> kernel{boxes, pairs, count, outputs};
    for (Index batch = 0; batch * kernel.lanes < count; ++batch) {
      kernel(batch);
    }
  }
}

template <class ExecutionSpace, class T>
void BoxOverlap<ExecutionSpace, T>::listed(const ExecutionSpace& exec, Rows<const T> a,
                                           Rows<const T> b, const ListedRows& list, Rows<T> volume,
                                           Rows<T> iou, Measure measure) {
  using Listed = ListedBoxes<ExecutionSpace, T>;
  const char* const call = "torsor::box::overlap_listed";
  const Region region(call);
  const BoxRows<const T> a_boxes(call, "a", a);
  const BoxRows<const T> b_boxes(call, "b", b);
  const auto pairs = Listed::checked(exec, call, list, a.count(), b.count());
  volume.require_shape(call, "volume", {pairs.count});
  iou.require_shape(call, "iou", {pairs.count});
  const Listed prepared(exec, a_boxes, b_boxes, measure, pairs, list.period);
  OverlapKernels<ExecutionSpace, T>::listed(exec, prepared.boxes(), prepared.numbered(pairs),
                                            pairs.count, {volume, iou});
}

template <class ExecutionSpace, class T>
void BoxOverlap<ExecutionSpace, T>::run(const ExecutionSpace& exec, Pairing pairing,
                                        Rows<const T> a, Rows<const T> b, Rows<T> volume,
                                        Rows<T> iou, Measure measure) {
  const bool paired = pairing == Pairing::row_by_row;
  const char* const call = paired ? "torsor::box::overlap_paired" : "torsor::box::overlap";
  const Region region(call);
  const BoxRows<const T> a_boxes(call, "a", a);
  const BoxRows<const T> b_boxes(call, "b", b);
  const Shape shape = result_shape(call, pairing, a_boxes, b_boxes);
  volume.require_shape(call, "volume", shape);
  iou.require_shape(call, "iou", shape);
  if (element_count(shape) == 0 || (!volume.given() && !iou.given())) {
    return;
  }
  using Kernels = OverlapKernels<ExecutionSpace, T>;
  const Preparation<ExecutionSpace, T> prepared(exec, a_boxes, b_boxes, measure);
  if (paired) {
    Kernels::listed(exec, prepared.boxes(), {nullptr, a.count()}, a.count(), {volume, iou});
  } else {
    Kernels::all_pairs(exec, prepared.boxes(), {volume, iou});
  }
}

TORSOR_INSTANTIATE_FOR_REALS(Preparation)
TORSOR_INSTANTIATE_FOR_REALS(OverlapKernels)
TORSOR_INSTANTIATE_FOR_REALS(BoxOverlap)

} // namespace torsor::detail
