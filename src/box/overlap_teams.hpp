#pragma once

#include "box/pair_lanes.hpp"

namespace torsor::detail {

/// As many teams to a GPU's multiprocessor as the overlap formula's registers allow. Of 65,536
/// registers, a thread then has 128 in float and about 168 in double.
template <class T>
using OverlapLaunchBounds = Occupancy<128, sizeof(T) == 4 ? 4 : 3>;

template <class ExecutionSpace, class T>
using OverlapTeams =
    Kokkos::TeamPolicy<ExecutionSpace, Kokkos::IndexType<Index>, OverlapLaunchBounds<T>>;

template <class ExecutionSpace>
inline constexpr int overlap_team_size = is_host<ExecutionSpace> ? 1 : 128;

/// Lets the threads of a team take their unusual pairs a few at a time, after the ordinary ones.
/// Clipping a convex hull takes kilobytes of thread-local memory. If all of a GPU's threads did so
/// at once, that would outgrow its caches, and a pair that is cut would take longer.
template <class Team>
class HullThrottle {
public:
  static constexpr std::size_t scratch_bytes = sizeof(double);

  /// The team must wait at a barrier before its first call of `run`.
  TORSOR_FUNCTION explicit HullThrottle(const Team& team)
      : team_(team), is_needed_(static_cast<int*>(team.team_shmem().get_shmem(+scratch_bytes))) {
    if (team.team_rank() == 0) {
      *is_needed_ = 0;
    }
  }

  /// Every thread of the team makes the call.
  template <class Work>
  TORSOR_FUNCTION void run(bool has_work, const Work& work) const {
    // With two warps of each team at work, an H100 is near its best both for hulls in general
    // position and for those that it must cut. The results do not depend on this.
    constexpr int at_once = 64;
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

} // namespace torsor::detail
