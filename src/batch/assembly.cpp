#include "batch/assembly.hpp"

namespace torsor::detail::batch {

std::vector<std::string> conclude(Job& job, const Journal& journal,
                                  const std::vector<Entry>& entries) {
  Index covered = 0;
  std::vector<Index> sizes(job.routes.size());
  for (const Entry& entry : entries) {
    covered += entry.chunk.size();
    for (int d = 0; d < std::ssize(sizes); ++d) {
      if (job.routes[d] == Route::concluded) {
        journal.read(entry, d, INT64_MAX / 2,
                     [&](Index, std::string_view bytes) { job.collect(d, bytes); });
      } else if (job.routes[d] != Route::in_place) {
        sizes[d] += entry.bytes[d];
      }
    }
  }
  if (covered != job.units) {
    throw std::runtime_error(text("chunks are missing from ", journal.folder().string(),
                                  ". All ranks must see the same folder. Add --resume to go on"));
  }
  std::vector<std::string> concluded = job.conclude();
  for (std::size_t d = 0; d < sizes.size(); ++d) {
    if (io::Dataset& dataset = job.layout.datasets[d]; job.routes[d] != Route::in_place) {
      dataset.shape.front() = (sizes[d] + std::ssize(concluded[d])) / dataset.row_bytes();
    }
  }
  return concluded;
}

void copy_appended(const Ranks& ranks, const Journal& journal, const std::vector<Entry>& entries,
                   Index slice, ResultFile& result) {
  for (int d = 0; d < std::ssize(result.starts); ++d) {
    Index position = 0;
    for (Index i = 0; i < std::ssize(entries); position += entries[i++].bytes[d]) {
      if (i % ranks.size() == ranks.rank()) {
        journal.read(entries[i], d, slice, [&](Index offset, std::string_view bytes) {
          result.write(d, position + offset, bytes_of(bytes));
        });
      }
    }
  }
  result.sync();
}

} // namespace torsor::detail::batch
