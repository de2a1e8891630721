#pragma once

#include <torsor/core/detail/shape.hpp>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace torsor::detail::io {

struct Dataset {
  std::string name;
  Shape shape;
  std::vector<std::string> columns; ///< in CSV, the names of the values on one line

  Index line_count() const { return element_count(shape) / std::ssize(columns); }
};

struct ResultLayout {
  std::vector<Dataset> datasets;
  /// In CSV, the names of leading columns that count along the first dataset's leading axes.
  std::vector<std::string> index_columns;
  std::string command; ///< recorded where the format has room for it
};

/// Takes a result a block of rows at a time, so that the whole need not fit in memory.
template <class T>
class Writer {
public:
  /// The next whole rows of each dataset.
  using Block = std::vector<std::span<const T>>;

  virtual ~Writer() = default;
  virtual void append(const Block& block) = 0;
  virtual void finish() = 0;
};

struct Destination {
  std::filesystem::path file; ///< empty for standard output
  bool replace = false;

  /// Throws if the result could not go there, or would destroy something.
  void check(const std::vector<std::filesystem::path>& inputs) const;
};

/// Results with more lines than this go to standard output as a summary.
inline constexpr Index most_printed_lines = 10'000;

/// A file appears under its name only when finish() has succeeded.
template <class T>
std::unique_ptr<Writer<T>> open_writer(const Destination& destination, const ResultLayout& layout);

} // namespace torsor::detail::io
