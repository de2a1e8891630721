#include "batch/journal.hpp"
#include "batch/result_file.hpp"
#include "io/hash.hpp"

#include <fstream>
#include <iterator>

namespace torsor::detail::batch {
namespace {

namespace fs = std::filesystem;

constexpr const char* conventions =
    "Rows count from 0. Boxes: corners (000 100 110 010 001 101 111 011), or centre, full side "
    "lengths, and a quaternion or radians about z. Quaternions: x y z w. Lie elements: t, q, s. "
    "Tangents: tau, phi, sigma. Gradients of elements: for the left perturbation Exp(e) X.";

bool have_equal_contents(const fs::path& a, const fs::path& b) {
  using Characters = std::istreambuf_iterator<char>;
  std::ifstream first(a, std::ios::binary);
  std::ifstream second(b, std::ios::binary);
  return std::equal(Characters(first), Characters(), Characters(second), Characters());
}

class FileStore : public Store {
public:
  FileStore(const Ranks& ranks, Job& job, const Options& options, std::string signature)
      : ranks_(ranks), job_(job), options_(options), signature_(std::move(signature)),
        name_(text(std::hex, io::Hash().add(signature_).value)),
        is_hdf5_(io::has_hdf5_extension(options.output)),
        sizes_are_known_(std::ranges::count(job.routes, Route::in_place) > 0),
        journal_(options.output) {}

  std::vector<Chunk> open() override {
    const auto chunks = unpacked<Chunk>(ranks_.from_root([&] { return packed(take_over()); }));
    is_published_ = ranks_.sum(is_published_ ? 1 : 0) > 0;
    if (!is_published_) {
      starts_ = unpacked<Index>(ranks_.from_root([&] { return packed(starts_); }));
      const Index writer = ranks_.sum(first_writer_) + ranks_.rank();
      ranks_.together([&] {
        journal_.start_writing(writer);
        if (sizes_are_known_) {
          result_ = std::make_unique<io::File>(journal_.result_file(), O_WRONLY);
        }
      });
    }
    return chunks;
  }

  void put(Chunk chunk, const Tensors& results) override {
    std::vector<io::Bytes> journalled(results.size());
    for (std::size_t d = 0; d < results.size(); ++d) {
      if (job_.routes[d] == Route::in_place) {
        write_in_place(d, job_.placement(chunk), bytes_of(results[d]));
      } else {
        journalled[d] = bytes_of(results[d]);
      }
    }
    if (result_) {
      result_->sync();
    }
    journal_.append(chunk, journalled);
  }

  void finish() override {
    if (!is_published_) {
      const auto entries = unpacked<Entry>(ranks_.from_root([&] { return packed(conclude()); }));
      starts_ = unpacked<Index>(ranks_.from_root([&] { return packed(starts_); }));
      ranks_.together([&] { copy_appended(entries); });
    }
    ranks_.from_root([&] {
      if (!is_published_) {
        publish();
      }
      journal_.remove();
      return "";
    });
  }

  void abandon(bool resumable) override {
    if (is_ours_ && (!resumable || journal_.entries().empty())) {
      journal_.remove();
    }
  }

private:
  /// Returns the finished chunks.
  std::vector<Chunk> take_over() {
    if (!options_.resume) {
      refuse_to_replace();
    } else if constexpr (TORSOR_HAS_HDF5) {
      output_is_ours_ = is_hdf5_ && io::hdf5_attribute(options_.output, "job") == name_;
      is_published_ = output_is_ours_ && !job_.reports;
      if (is_hdf5_) {
        refuse_to_replace();
      }
    }
    journal_.lock();
    const std::optional<std::string> plan = journal_.plan();
    const std::vector<Entry> entries = plan ? journal_.entries() : std::vector<Entry>();
    if (!entries.empty() && options_.resume) {
      require_same_job(plan.value_or(""));
    } else if (!entries.empty() && !options_.force) {
      fail(journal_.folder().string(), " holds an unfinished run. Add --resume to finish it, or ",
           "--force to start again");
    }
    is_ours_ = true;
    if (is_published_) {
      return {{0, job_.units}};
    }
    if (entries.empty() || !options_.resume ||
        (sizes_are_known_ && !fs::exists(journal_.result_file()))) {
      journal_.clear();
      if (sizes_are_known_) {
        create_result_file();
      }
      journal_.set_plan(signature_ + join(starts_, " "));
      return {};
    }
    std::istringstream starts(plan.value_or("").substr(signature_.size()));
    starts_.assign(std::istream_iterator<Index>(starts), {});
    first_writer_ = journal_.next_writer();
    std::vector<Chunk> chunks(entries.size());
    std::ranges::transform(entries, chunks.begin(), &Entry::chunk);
    return chunks;
  }

  void refuse_to_replace() const {
    if (fs::exists(options_.output) && !options_.force && !output_is_ours_) {
      fail(options_.output.string(), " exists. Add --force to replace it");
    }
  }

  void require_same_job(const std::string& plan) const {
    std::istringstream ours(signature_);
    std::istringstream theirs(plan);
    for (std::string line, earlier; std::getline(ours, line);) {
      if (!std::getline(theirs, earlier) || line != earlier) {
        fail("cannot resume ", journal_.folder().string(), ": ", line.substr(0, line.find(':')),
             " changed. To start again, leave out --resume and add --force");
      }
    }
  }

  void create_result_file() {
    starts_ = create_result(journal_.result_file(), job_.layout, is_hdf5_,
                            {{"torsor_version", TORSOR_VERSION_STRING},
                             {"command", options_.command},
                             {"settings", job_.settings},
                             {"conventions", conventions},
                             {"job", name_}});
  }

  void write_in_place(std::size_t d, const Placement& place, io::Bytes bytes) const {
    const io::Dataset& dataset = job_.layout.datasets[d];
    const Index start =
        starts_[d] + place.row * dataset.row_bytes() + place.column * dataset.value_bytes();
    const Index runs = std::ssize(bytes) == place.rows * dataset.row_bytes() ? 1 : place.rows;
    const Index length = std::ssize(bytes) / runs;
    for (Index run = 0; run < runs; ++run) {
      result_->write(start + run * dataset.row_bytes(), bytes.subspan(run * length, length));
    }
  }

  /// Learns the sizes of all datasets, and writes the concluded ones.
  std::vector<Entry> conclude() {
    const std::vector<Entry> entries = journal_.entries();
    Index covered = 0;
    std::vector<Index> sizes(job_.routes.size());
    for (const Entry& entry : entries) {
      covered += entry.chunk.size();
      for (int d = 0; d < std::ssize(sizes); ++d) {
        if (job_.routes[d] == Route::concluded) {
          journal_.read(entry, d, INT64_MAX / 2,
                        [&](Index, std::string_view bytes) { job_.collect(d, bytes); });
        } else {
          sizes[d] += entry.bytes[d];
        }
      }
    }
    if (covered != job_.units) {
      throw std::runtime_error(text("chunks are missing from ", journal_.folder().string(),
                                    ". All ranks must see the same folder. Add --resume to go on"));
    }
    const std::vector<std::string> concluded = job_.conclude();
    if (!sizes_are_known_) {
      for (std::size_t d = 0; d < sizes.size(); ++d) {
        io::Dataset& dataset = job_.layout.datasets[d];
        dataset.shape.front() = (sizes[d] + std::ssize(concluded[d])) / dataset.row_bytes();
      }
      create_result_file();
    }
    const io::File result(journal_.result_file(), O_WRONLY);
    for (std::size_t d = 0; d < sizes.size(); ++d) {
      result.write(starts_[d], bytes_of(concluded[d]));
    }
    result.sync();
    return std::ranges::count(job_.routes, Route::appended) > 0 ? entries : std::vector<Entry>();
  }

  void copy_appended(const std::vector<Entry>& entries) {
    result_.reset();
    const io::File result(journal_.result_file(), O_WRONLY);
    for (int d = 0; d < std::ssize(starts_); ++d) {
      Index position = starts_[d];
      for (Index i = 0; i < std::ssize(entries); position += entries[i++].bytes[d]) {
        if (i % ranks_.size() == ranks_.rank()) {
          journal_.read(entries[i], d, options_.memory / 16,
                        [&](Index offset, std::string_view bytes) {
                          result.write(position + offset, bytes_of(bytes));
                        });
        }
      }
    }
    result.sync();
  }

  void publish() const {
    if (is_hdf5_) {
      seal_hdf5(journal_.result_file());
    } else {
      convert_to_csv(journal_.result_file(), job_.layout, starts_, journal_.text_file());
      // CSV cannot name its job, so only its contents show that an earlier run got this far.
      if (options_.resume && fs::exists(options_.output) &&
          have_equal_contents(options_.output, journal_.text_file())) {
        return;
      }
    }
    refuse_to_replace();
    fs::rename(is_hdf5_ ? journal_.result_file() : journal_.text_file(), options_.output);
  }

  const Ranks& ranks_;
  Job& job_;
  const Options& options_;
  std::string signature_, name_;
  bool is_hdf5_;
  bool sizes_are_known_;        ///< from the start
  bool output_is_ours_ = false; ///< an earlier run of this job finished it
  bool is_published_ = false;
  bool is_ours_ = false; ///< the journal is this job's, and this is the root
  Journal journal_;
  Index first_writer_ = 0;
  std::vector<Index> starts_;
  std::unique_ptr<io::File> result_;
};

} // namespace

std::unique_ptr<Store> file_store(const Ranks& ranks, Job& job, const Options& options,
                                  std::string signature) {
  return std::make_unique<FileStore>(ranks, job, options, std::move(signature));
}

} // namespace torsor::detail::batch
