#include "batch/job.hpp"
#include "io/text_output.hpp"

#include <algorithm>
#include <numeric>

namespace torsor::detail::batch {
namespace {

/// A result with more lines prints as a summary.
constexpr Index most_printed_lines = 10'000;

class PrintingStore : public Store {
public:
  PrintingStore(const Ranks& ranks, Job& job, std::ostream* out)
      : ranks_(ranks), job_(job), out_(out), summaries_(job.routes.size()) {}

  std::vector<Chunk> open() override { return {}; }

  void put(Chunk chunk, const Tensors& results) override {
    for (int d = 0; d < std::ssize(results); ++d) {
      const io::Bytes bytes = bytes_of(results[d]);
      if (job_.routes[d] != Route::concluded) {
        summaries_[d].add(job_.layout.datasets[d].type, bytes);
      }
      if (fits(d)) {
        pieces_.push_back({chunk.first, d, std::ssize(values_), std::ssize(bytes), ranks_.rank()});
        values_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      }
    }
  }

  void finish() override {
    const std::vector<std::string> summaries = ranks_.gather(packed(summaries_));
    const std::vector<std::string> pieces = ranks_.gather(packed(pieces_));
    const std::vector<std::string> values = ranks_.gather(std::move(values_));
    ranks_.from_root([&] {
      for (const std::string& other : std::span(summaries).subspan(1)) {
        for (int d = 0; const io::Summary& summary : unpacked<io::Summary>(other)) {
          summaries_[d++].add(summary);
        }
      }
      print(assembled(unpacked<Piece>(join(pieces, "")), values));
      return "";
    });
  }

private:
  struct Piece {
    Index first, dataset, position, size, rank;
  };

  bool fits(int d) const {
    return summaries_[d].bytes <= most_printed_lines * job_.layout.datasets[d].line_bytes();
  }

  std::vector<std::string> assembled(std::vector<Piece> pieces,
                                     const std::vector<std::string>& values) {
    std::ranges::sort(pieces, {}, &Piece::first);
    std::vector<std::string> whole(job_.routes.size());
    for (const Piece& piece : pieces) {
      const auto bytes = std::string_view(values[piece.rank]).substr(piece.position, piece.size);
      if (job_.routes[piece.dataset] == Route::concluded) {
        job_.collect(static_cast<int>(piece.dataset), bytes);
      } else {
        whole[piece.dataset] += bytes;
      }
    }
    if (job_.routes.front() == Route::merged && fits(0)) {
      sort_lines(whole);
    }
    const std::vector<std::string> concluded = job_.conclude();
    for (std::size_t d = 0; d < whole.size(); ++d) {
      whole[d] += concluded[d];
      summaries_[d].add(job_.layout.datasets[d].type, bytes_of(concluded[d]));
    }
    return whole;
  }

  void sort_lines(std::vector<std::string>& whole) const {
    const std::vector<io::Dataset>& datasets = job_.layout.datasets;
    const std::vector<Index> values = unpacked<Index>(whole.front());
    const Index width = std::ssize(datasets.front().columns);
    std::vector<Index> lines(values.size() / width);
    std::iota(lines.begin(), lines.end(), 0);
    std::ranges::sort(lines, {}, [&](Index line) { return std::pair(values[line * width], line); });
    for (std::size_t d = 0; d < whole.size(); ++d) {
      const std::string unsorted = std::exchange(whole[d], "");
      for (const Index line : lines) {
        whole[d].append(unsorted, line * datasets[d].row_bytes(), datasets[d].row_bytes());
      }
    }
  }

  void print(const std::vector<std::string>& whole) {
    if (out_ == nullptr) {
      return;
    }
    bool small = true;
    std::string summary;
    std::vector<io::Bytes> values;
    for (int d = 0; io::Dataset & dataset : job_.layout.datasets) {
      if (job_.routes[d] != Route::in_place) {
        dataset.shape.front() = summaries_[d].bytes / dataset.row_bytes();
      }
      small = small && fits(d);
      summary += summaries_[d].line(dataset);
      values.push_back(bytes_of(whole[d++]));
    }
    *out_ << (small ? csv_header(job_.layout) + csv_lines(job_.layout, 0, values)
                    : summary + "For all the values, add -o FILE.h5 or -o FILE.csv\n");
    if (!out_->flush()) {
      throw std::runtime_error("cannot print the result");
    }
  }

  const Ranks& ranks_;
  Job& job_;
  std::ostream* out_;
  std::vector<io::Summary> summaries_;
  std::vector<Piece> pieces_;
  std::string values_;
};

} // namespace

std::unique_ptr<Store> printing_store(const Ranks& ranks, Job& job, std::ostream* out) {
  return std::make_unique<PrintingStore>(ranks, job, out);
}

} // namespace torsor::detail::batch
