#pragma once

#include "batch/job.hpp"
#include "io/read.hpp"

namespace torsor::detail::batch {

/// What every job starts from: its inputs, and where, in what precision and in how much memory it
/// runs.
class Workspace {
public:
  /// `inputs` are the arguments that name them. Checks the options.
  Workspace(const Options& options, const std::vector<std::string>& inputs, const Ranks& ranks);

  std::shared_ptr<io::Source> open_array(const std::string& argument,
                                         const io::RowFormats& formats);
  io::BoxTable open_boxes(const std::string& argument, const std::vector<io::Field>& fields = {});

  const Options& options() const { return options_; }
  const Executor& executor() const { return executor_; }
  io::Budget& budget() { return budget_; }
  void note(const std::string& message) const;

  /// These hold once all inputs are open.
  DType dtype() const;
  io::ValueType value_type() const {
    return dtype() == float32 ? io::ValueType::float32 : io::ValueType::float64;
  }
  std::string signature(const Job& job) const;

  /// A third of what is left is kept for the pool's idle blocks.
  Index working_memory() const { return budget_.free() / 3 * 2; }

  /// How many units a chunk of a stream takes: few enough for the caches and for frequent progress,
  /// beside `fixed` bytes. Throws if not even one fits.
  Index units_that_fit(Index bytes_each, Index fixed = 0) const;

  /// Throws, naming `what`, unless the working memory has room.
  void require_room(Index count, Index bytes_each, const std::string& what) const;

  /// On the host.
  Tensor read(io::Source& source, Chunk rows) const;
  Tensor read(io::Source& source, std::span<const Index> rows) const;

  /// Each of `invalid` has a status, and a row that row_of turns into the source's.
  template <class Invalid, class RowOf>
  static void refuse(const io::Source& source, const std::vector<Invalid>& invalid,
                     const RowOf& row_of) {
    constexpr std::size_t most_listed = 10;
    if (invalid.empty()) {
      return;
    }
    std::string list;
    for (std::size_t i = 0; i < std::min(invalid.size(), most_listed); ++i) {
      list += text("\n  row ", row_of(invalid[i].row), ": ", describe(invalid[i].status));
    }
    throw InvalidRows(text(source.name, " has invalid rows, counting from 0:", list,
                           invalid.size() > most_listed ? "\n  and more" : "",
                           "\nMend them, or add --keep-invalid to get NaN for them"));
  }

private:
  void enter(const io::Source& source);
  void depend_on(const std::string& fingerprint);

  const Options& options_;
  bool is_root_;
  Executor executor_;
  io::Budget budget_;
  std::vector<bool> single_precision_;
  std::string fingerprints_;
};

/// Makes a job on every rank, and runs it.
using MakeJob = std::function<std::unique_ptr<Job>(Workspace&)>;
Progress run(const Communicator& communicator, const Options& options,
             const std::vector<std::string>& inputs, const MakeJob& make_job);

} // namespace torsor::detail::batch
