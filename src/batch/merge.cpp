#include "batch/assembly.hpp"

#include <cstring>
#include <queue>
#include <ranges>

namespace torsor::detail::batch {
namespace {

/// Reads the lines of one entry whose keys lie in a range, a window at a time.
class Run {
public:
  Run(const Journal& journal, const Entry& entry, const io::ResultLayout& layout, Chunk keys,
      Index window)
      : journal_(journal), entry_(entry), layout_(layout), window_(window),
        held_(layout.datasets.size()) {
    const EntryReader reader = journal.reader_of(entry);
    next_ = lines_before(reader, keys.first);
    end_ = lines_before(reader, keys.last);
    refill(reader);
  }

  Index next() const { return next_; }
  bool is_done() const { return next_ == end_; }

  Index key() const {
    Index value = 0;
    std::memcpy(&value, &held_[0][(next_ - held_from_) * layout_.datasets[0].row_bytes()],
                sizeof(value));
    return value;
  }

  /// Appends the lines that have the next key, or those of them that are in the window.
  void move_lines_to(std::vector<std::string>& outputs) {
    const Index first = next_;
    for (const Index own = key(); next_ < held_to_ && key() == own;) {
      ++next_;
    }
    for (std::size_t d = 0; d < held_.size(); ++d) {
      const Index bytes = layout_.datasets[d].row_bytes();
      outputs[d].append(held_[d], (first - held_from_) * bytes, (next_ - first) * bytes);
    }
    if (next_ == held_to_ && !is_done()) {
      refill(journal_.reader_of(entry_));
    }
  }

private:
  Index lines_before(const EntryReader& reader, Index bound) const {
    const Index bytes = layout_.datasets[0].row_bytes();
    const auto lines = std::views::iota(Index{0}, entry_.bytes[0] / bytes);
    const auto is_before = [&](Index line) {
      return unpacked<Index>(reader.bytes_at(0, line * bytes, sizeof(Index))).front() < bound;
    };
    return static_cast<Index>(std::ranges::partition_point(lines, is_before) - lines.begin());
  }

  void refill(const EntryReader& reader) {
    held_from_ = next_;
    held_to_ = std::min(next_ + window_, end_);
    for (int d = 0; d < std::ssize(held_); ++d) {
      const Index bytes = layout_.datasets[d].row_bytes();
      held_[d] = reader.bytes_at(d, held_from_ * bytes, (held_to_ - held_from_) * bytes);
    }
  }

  const Journal& journal_;
  const Entry& entry_;
  const io::ResultLayout& layout_;
  Index window_;
  Index next_ = 0, end_ = 0;
  Index held_from_ = 0, held_to_ = 0;
  std::vector<std::string> held_;
};

} // namespace

void merge_entries(const Ranks& ranks, const Job& job, const Journal& journal,
                   const std::vector<Entry>& entries, Index memory, ResultFile& result) {
  // Reads of more lines than this gain nothing, and reads of fewer are all overhead.
  constexpr Index fewest_lines = 16;
  constexpr Index most_lines = 1024;
  Index bytes_per_line = 0;
  for (const io::Dataset& dataset : job.layout.datasets) {
    bytes_per_line += dataset.row_bytes();
  }
  const Index window = std::clamp(memory / bytes_per_line / std::max<Index>(std::ssize(entries), 1),
                                  fewest_lines, most_lines);
  const Chunk keys{job.units * ranks.rank() / ranks.size(),
                   job.units * (ranks.rank() + 1) / ranks.size()};

  std::vector<Run> runs;
  runs.reserve(entries.size());
  using Head = std::pair<Index, Run*>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto line_up = [&](Run& run) {
    if (!run.is_done()) {
      heads.emplace(run.key(), &run);
    }
  };
  Index line = 0;
  for (const Entry& entry : entries) {
    line += runs.emplace_back(journal, entry, job.layout, keys, window).next();
    line_up(runs.back());
  }

  std::vector<std::string> outputs(job.layout.datasets.size());
  while (!heads.empty()) {
    Run& run = *heads.top().second;
    heads.pop();
    run.move_lines_to(outputs);
    line_up(run);
    const Index lines = std::ssize(outputs[0]) / job.layout.datasets[0].row_bytes();
    if (heads.empty() || lines >= window * std::ssize(entries)) {
      for (std::size_t d = 0; d < outputs.size(); ++d) {
        result.write(d, line * job.layout.datasets[d].row_bytes(), bytes_of(outputs[d]));
        outputs[d].clear();
      }
      line += lines;
    }
  }
  result.sync();
}

} // namespace torsor::detail::batch
