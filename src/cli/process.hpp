#pragma once

#include <torsor/batch/jobs.hpp>

#include <memory>

namespace torsor::detail::cli {

/// Keeps MPI running, if a launcher started this process, and Kokkos once a command needs it.
class Process {
public:
  Process();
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

  batch::Communicator ranks_;
  int rank_ = 0;
  int size_ = 1;
};

} // namespace torsor::detail::cli
