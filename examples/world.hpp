#pragma once

#include <torsor/batch/jobs.hpp>

#include <Kokkos_Core.hpp>

#include <iostream>
#include <vector>

/// The little that an example needs of MPI. Without it there is one rank.
class World {
public:
#if TORSOR_HAS_MPI
  struct Guard {
    Guard(int& argc, char**& argv) { MPI_Init(&argc, &argv); }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { MPI_Finalize(); }
  };

  World() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  static torsor::batch::Communicator ranks() { return MPI_COMM_WORLD; }

  /// Over all ranks.
  static double sum(double own) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return own;
  }

  /// Gives every rank the rows that the others have a share of.
  template <class View>
  void share_rows(const View& rows) const {
    constexpr int row_bytes = sizeof(typename View::value_type);
    std::vector<int> starts(size_);
    std::vector<int> counts(size_);
    for (int rank = 0; rank < size_; ++rank) {
      const auto [first, last] = share_of(rows.extent_int(0), rank);
      starts[rank] = first * row_bytes;
      counts[rank] = (last - first) * row_bytes;
    }
    const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), rows);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, on_host.data(), counts.data(), starts.data(),
                   MPI_BYTE, MPI_COMM_WORLD);
    Kokkos::deep_copy(rows, on_host);
  }
#else
  struct Guard {
    Guard(int /*argc*/, char** /*argv*/) {}
  };

  static torsor::batch::Communicator ranks() { return {}; }

  static double sum(double own) { return own; }

  template <class View>
  void share_rows(const View& /*rows*/) const {}
#endif

  /// This rank's rows, of so many.
  std::pair<int, int> share_of(int count) const { return share_of(count, rank_); }

  /// Only the first rank's text is shown.
  std::ostream& out() const { return rank_ == 0 ? std::cout : silence_; }

private:
  std::pair<int, int> share_of(int count, int rank) const {
    return {count * rank / size_, count * (rank + 1) / size_};
  }

  int rank_ = 0;
  int size_ = 1;
  mutable std::ostream silence_{nullptr};
};
