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
using OverlapTeams =
    Kokkos::TeamPolicy<ExecutionSpace, Kokkos::IndexType<Index>, OverlapLaunchBounds<T>>;

template <class ExecutionSpace>
inline constexpr int overlap_team_size = is_host<ExecutionSpace> ? 1 : 128;

/// Lets the threads of a team take their unusual pairs a few at a time, after the ordinary ones. A
/// hull takes kilobytes of a thread's own memory. That of all a GPU's threads would outgrow its
/// caches, and the pairs would take over twice as long.
template <class Team>
class HullTurns {
public:
  static constexpr std::size_t scratch_bytes = sizeof(double);

  /// The team must wait at a barrier before its first call of `run`.
  TORSOR_FUNCTION explicit HullTurns(const Team& team)
      : team_(team), is_needed_(static_cast<int*>(team.team_shmem().get_shmem(+scratch_bytes))) {
    if (team.team_rank() == 0) {
      *is_needed_ = 0;
    }
  }

  /// Every thread of the team makes the call.
  template <class Work>
  TORSOR_FUNCTION void run(bool has_work, const Work& work) const {
    constexpr int at_once = 32;
    if (has_work) {
      Kokkos::atomic_store(is_needed_, 1);
    }
    team_.team_barrier();
    for (int first = 0; *is_needed_ != 0 && first < team_.team_size(); first += at_once) {
      if (has_work && team_.team_rank() / at_once == first / at_once) {
        work();
      }
      team_.team_barrier();
    }
  }

private:
  const Team& team_;
  int* is_needed_;
};

/// How a list, or row with row, is shared out. A thread takes a few batches of pairs in turn.
template <class ExecutionSpace, class T>
struct Batches {
  using Team = typename OverlapTeams<ExecutionSpace, T>::member_type;

  static constexpr int lanes = pairs_at_once<ExecutionSpace, T>;
  static constexpr int team_size = overlap_team_size<ExecutionSpace>;
  static constexpr int per_thread = is_host<ExecutionSpace> ? 16 : 1;

  template <class Kernel>
  static void run(const char* label, const ExecutionSpace& exec, Index count,
                  std::size_t scratch_bytes, const Kernel& kernel) {
    if (const Index teams = divide_up(count, Index{lanes} * team_size * per_thread); teams > 0) {
      OverlapTeams<ExecutionSpace, T> policy(exec, static_cast<int>(teams), +team_size);
      policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + HullTurns<Team>::scratch_bytes));
      launch(label, policy, kernel);
    }
  }

  /// The first pair of one of this thread's batches.
  TORSOR_FUNCTION static Index first(const Team& team, int batch) {
    return ((Index{team.league_rank()} * team_size + team.team_rank()) * per_thread + batch) *
           lanes;
  }
};

template <class ExecutionSpace, class T>
struct ListedPairs {
  using Shares = Batches<ExecutionSpace, T>;

  PreparedBoxes<ExecutionSpace, T> boxes;
  NumberedPairs pairs;
  Index count;
  Outputs<T> outputs;

  KOKKOS_FUNCTION void operator()(const typename Shares::Team& team) const {
    const HullTurns turns(team);
    team.team_barrier();
    for (int batch = 0; batch < Shares::per_thread; ++batch) {
      const Index first = Shares::first(team, batch);
      turns.run(first < count && ordinary(first), [&] { unusual(first); });
    }
  }

  TORSOR_FUNCTION bool ordinary(Index first) const {
    KOKKOS_IF_ON_HOST((prefetch_boxes(first + Shares::lanes);))
    return overlap_ordinary_pairs<T>(
        boxes.solids, boxes.kinds, boxes.measure.ratio, count - first,
        [&](int i) { return pairs[first + i]; },
        [&](int i, BoxPair /*pair*/, const Overlap<T>& overlap) {
          outputs.store(first + i, 0, overlap);
        });
  }

  TORSOR_FUNCTION void unusual(Index first) const {
    for_each_unusual_pair<ExecutionSpace, T>(
        boxes.kinds, count - first, [&](int i) { return pairs[first + i]; },
        [&](int i, BoxPair pair) { outputs.store(first + i, 0, unusual_overlap(boxes, pair)); });
  }

  void prefetch_boxes(Index first) const {
    const Index end = std::min(first + Shares::lanes, count);
    for (Index i = first; pairs.rows != nullptr && i < end; ++i) {
      for (const Index box : {pairs[i].first, pairs[i].second}) {
        prefetch(boxes.solids.values + box * boxes.solids.values_per_box, 0,
                 sizeof(double) * boxes.solids.values_per_box);
        prefetch(boxes.kinds + box, 0, 1);
      }
    }
  }
};

/// Where each box is in one pair, writing the prepared boxes to memory and reading them again would
/// take longer than the formula. So a thread prepares its own, in scratch memory.
template <class ExecutionSpace, class T>
struct PairedRows {
  using Shares = Batches<ExecutionSpace, T>;
  using Table = SolidTable<ExecutionSpace>;

  static constexpr int lanes = Shares::lanes;
  static constexpr int pairs = Shares::team_size * lanes; ///< that a team holds at once
  static constexpr std::size_t value_bytes = sizeof(double) * Table::values_per_box * 2 * pairs;
  static constexpr std::size_t kind_bytes = sizeof(BoxClass) * 2 * pairs;
  static constexpr std::size_t scratch_bytes = sizeof(double) + value_bytes + kind_bytes;

  BoxRows<const T> a, b;
  Ratio ratio;
  Outputs<T> outputs;

  KOKKOS_FUNCTION void operator()(const typename Shares::Team& team) const {
    const HullTurns turns(team);
    team.team_barrier();
    const auto& scratch = team.team_shmem();
    const Table solids{
        static_cast<double*>(scratch.get_shmem_aligned(+value_bytes, sizeof(double))),
        +Table::block};
    auto* const kinds = static_cast<BoxClass*>(scratch.get_shmem(+kind_bytes));
    const int own = team.team_rank() * lanes;
    const auto pair_of = [&](int i) { return BoxPair{own + i, pairs + own + i}; };

    for (int batch = 0; batch < Shares::per_thread; ++batch) {
      const Index first = Shares::first(team, batch);
      const Index remaining = a.count() - first;
      for (int i = 0; i < lanes && i < remaining; ++i) {
        kinds[pair_of(i).first] = start_row(a[first + i], solids, pair_of(i).first);
        kinds[pair_of(i).second] = start_row(b[first + i], solids, pair_of(i).second);
      }
      const bool has_unusual =
          remaining > 0 &&
          overlap_ordinary_pairs<T>(solids, kinds, ratio, remaining, pair_of,
                                    [&](int i, BoxPair /*pair*/, const Overlap<T>& overlap) {
                                      outputs.store(first + i, 0, overlap);
                                    });
      turns.run(has_unusual, [&] {
        for_each_unusual_pair<ExecutionSpace, T>(
            kinds, remaining, pair_of, [&](int i, BoxPair pair) {
              outputs.store(first + i, 0,
                            unusual_overlap_of_rows(a, b, first + i, ratio, solids, kinds, pair));
            });
      });
    }
  }
};

/// A team takes one tile of the result. It first writes the zeros of pairs whose bounds are
/// apart, and queues the rest. Then it works through the queue, so that in a sparse scene no lane
/// or GPU thread idles beside a live pair.
template <class ExecutionSpace, class T>
class AllPairs {
  using S = ScalarOn<ExecutionSpace, T>;
  using Policy = OverlapTeams<ExecutionSpace, T>;
  using Team = typename Policy::member_type;
  using Slot = std::uint16_t; ///< a pair's row-major position within its tile

  static constexpr int lanes = lane_count<S>;
  static constexpr int team_size = overlap_team_size<ExecutionSpace>;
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
          0, Kokkos::PerTeam(HullTurns<Team>::scratch_bytes + sizeof(int) + queue_bytes()));
      launch("torsor::box::overlap", policy, *this);
    }
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const HullTurns turns(team);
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
    turns.run(has_unusual, [&] {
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
      values_(exec, SolidTable<ExecutionSpace>::values_for(count_)), kinds_(exec, count_),
      limits_(exec, in_order ? 6 * count_ + padding : 0),
      boxes_{a,
             b,
             {values_.data(), in_order ? SolidTable<ExecutionSpace>::block : 1},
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
  Batches<ExecutionSpace, T>::run("torsor::box::overlap_listed", exec, count, 0,
                                  ListedPairs<ExecutionSpace, T>{boxes, pairs, count, outputs});
}

template <class ExecutionSpace, class T>
void OverlapKernels<ExecutionSpace, T>::on_this_thread(const Boxes& boxes, NumberedPairs pairs,
                                                       Index count, const Outputs<T>& outputs) {
  if constexpr (takes_host_paths<ExecutionSpace>) {
    const ListedPairs<ExecutionSpace, T> kernel{boxes, pairs, count, outputs};
    for (Index first = 0; first < count; first += pairs_at_once<ExecutionSpace, T>) {
      if (kernel.ordinary(first)) {
        kernel.unusual(first);
      }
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
  if (paired && measure.birds_eye == BirdsEye::off) {
    using Kernel = PairedRows<ExecutionSpace, T>;
    return Kernel::Shares::run(call, exec, a.count(), Kernel::scratch_bytes,
                               Kernel{a_boxes, b_boxes, measure.ratio, {volume, iou}});
  }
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
