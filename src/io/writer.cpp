#include "io/writer.hpp"

#include "io/hdf5.hpp"
#include "io/text_writers.hpp"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

namespace torsor::detail::io {
namespace {

namespace fs = std::filesystem;

std::shared_ptr<std::ostream> throwing(std::shared_ptr<std::ostream> stream) {
  stream->exceptions(std::ios::failbit | std::ios::badbit);
  return stream;
}

/// Writes under a temporary name, and renames the file once it is whole.
template <class T>
class FileWriter : public Writer<T> {
public:
  FileWriter(const fs::path& file, const ResultLayout& layout)
      : file_(file), partial_{text(file.string(), '.', getpid(), ".partial")} {
    naming_the_file([&] {
      format_ = has_hdf5_extension(file)
                    ? open_hdf5_writer<T>(partial_.path, layout)
                    : std::make_unique<CsvWriter<T>>(
                          throwing(std::make_shared<std::ofstream>(partial_.path)), layout);
    });
  }

  void append(const typename Writer<T>::Block& block) override {
    naming_the_file([&] { format_->append(block); });
  }

  void finish() override {
    naming_the_file([&] { format_->finish(); });
    format_.reset();
    fs::rename(partial_.path, file_);
  }

private:
  struct RemovedAtEnd {
    fs::path path;

    ~RemovedAtEnd() {
      std::error_code ignored;
      fs::remove(path, ignored);
    }
  };

  template <class Step>
  void naming_the_file(const Step& step) {
    try {
      step();
    } catch (const std::ios::failure&) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + file_.string());
    }
  }

  fs::path file_;
  RemovedAtEnd partial_;
  std::unique_ptr<Writer<T>> format_;
};

} // namespace

void Destination::check(const std::vector<fs::path>& inputs) const {
  if (file.empty()) {
    return;
  }
  if (!has_hdf5_extension(file) && strcasecmp(file.extension().c_str(), ".csv") != 0) {
    fail("the output ", file.string(), " must end in .h5 or .csv");
  }
  if (file.has_parent_path() && !fs::is_directory(file.parent_path())) {
    fail("the output's folder ", file.parent_path().string(), " does not exist");
  }
  if (!fs::exists(file)) {
    return;
  }
  for (const fs::path& input : inputs) {
    if (fs::exists(input) && fs::equivalent(input, file)) {
      fail("the output ", file.string(), " is also an input");
    }
  }
  if (!fs::is_regular_file(file)) {
    fail("the output ", file.string(), " is not an ordinary file");
  }
  if (!replace) {
    fail(file.string(), " exists. Add --force to replace it");
  }
}

template <class T>
std::unique_ptr<Writer<T>> open_writer(const Destination& destination, const ResultLayout& layout) {
  if (!destination.file.empty()) {
    return std::make_unique<FileWriter<T>>(destination.file, layout);
  }
  auto out = throwing(std::make_shared<std::ostream>(std::cout.rdbuf()));
  if (std::ranges::any_of(layout.datasets,
                          [](const Dataset& d) { return d.line_count() > most_printed_lines; })) {
    return std::make_unique<SummaryWriter<T>>(out, layout);
  }
  return std::make_unique<CsvWriter<T>>(out, layout);
}

template std::unique_ptr<Writer<float>> open_writer(const Destination&, const ResultLayout&);
template std::unique_ptr<Writer<double>> open_writer(const Destination&, const ResultLayout&);

} // namespace torsor::detail::io
