#pragma once

#include "backend/prefetch.hpp"
#include "box/overlap_teams.hpp"

#include <algorithm>

namespace torsor::detail {

/// How the pairs of a listed or a paired call are divided among threads. A thread takes a few
/// steps, each with one pair for each of its SIMD lanes.
template <class ExecutionSpace, class T>
struct PairShares {
  using Team = typename OverlapTeams<ExecutionSpace, T>::member_type;
  using Throttle = HullThrottle<Team>;

  static constexpr int lanes = pairs_at_once<ExecutionSpace, T>;
  static constexpr int team_size = overlap_team_size<ExecutionSpace>;
  /// On the host several steps share the cost of starting a team. A GPU has a thread for each pair.
  static constexpr int per_thread = is_host<ExecutionSpace> ? 16 : 1;

  template <class Kernel>
  static void run(const char* label, const ExecutionSpace& exec, Index count,
                  std::size_t scratch_bytes, const Kernel& kernel) {
    if (const Index teams = divide_up(count, Index{lanes} * team_size * per_thread); teams > 0) {
      OverlapTeams<ExecutionSpace, T> policy(exec, static_cast<int>(teams), +team_size);
      policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + Throttle::scratch_bytes));
      launch(label, policy, kernel);
    }
  }

  /// The first pair of one of this thread's steps.
  TORSOR_FUNCTION static Index first(const Team& team, int step) {
    return ((Index{team.league_rank()} * team_size + team.team_rank()) * per_thread + step) * lanes;
  }
};

template <class ExecutionSpace, class T>
struct ListedPairs {
  using Shares = PairShares<ExecutionSpace, T>;

  PreparedBoxes<ExecutionSpace, T> boxes;
  NumberedPairs pairs;
  Index count;
  Outputs<T> outputs;

  KOKKOS_FUNCTION void operator()(const typename Shares::Team& team) const {
    const typename Shares::Throttle throttle(team);
    team.team_barrier();
    for (int step = 0; step < Shares::per_thread; ++step) {
      const Index first = Shares::first(team, step);
      throttle.run(first < count && ordinary(first), [&] { unusual(first); });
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
  using Shares = PairShares<ExecutionSpace, T>;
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
    const typename Shares::Throttle throttle(team);
    team.team_barrier();
    const auto& scratch = team.team_shmem();
    const Table solids{
        static_cast<double*>(scratch.get_shmem_aligned(+value_bytes, sizeof(double))),
        +Table::block};
    auto* const kinds = static_cast<BoxClass*>(scratch.get_shmem(+kind_bytes));
    const int own = team.team_rank() * lanes;
    const auto pair_of = [&](int i) { return BoxPair{own + i, pairs + own + i}; };

    for (int step = 0; step < Shares::per_thread; ++step) {
      const Index first = Shares::first(team, step);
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
      throttle.run(has_unusual, [&] {
        for_each_unusual_pair<ExecutionSpace, T>(
            kinds, remaining, pair_of, [&](int i, BoxPair pair) {
              outputs.store(first + i, 0,
                            unusual_overlap_of_rows(a, b, first + i, ratio, solids, kinds, pair));
            });
      });
    }
  }
};

} // namespace torsor::detail
