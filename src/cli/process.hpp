#pragma once

#include <torsor/batch/jobs.hpp>

#include <memory>

namespace torsor::detail::cli {

/// Keeps MPI running, if a launcher started this process, and Kokkos once a command needs it.
class Process {
public:
  /// With `alone`, or TORSOR_ALONE=1 in the environment, it takes no notice of a launcher.
  explicit Process(bool alone);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  const batch::Communicator& ranks() const { return ranks_; }
  bool is_root() const { return rank_ == 0; }

  /// Unless the environment sets their number, ranks divide the cores that they share.
  void start_kokkos();

  void print_info();

private:
  int share_of_cores() const;

  bool is_one_of_several_ = false;
  batch::Communicator ranks_;
  int rank_ = 0;
  int size_ = 1;
};

} // namespace torsor::detail::cli
