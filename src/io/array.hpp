#pragma once

#include <torsor/core/detail/shape.hpp>

#include <string>
#include <vector>

namespace torsor::detail::io {

/// An input, as read from a file.
struct Array {
  std::string source; ///< names it in messages
  Shape shape;
  std::vector<double> values;    ///< row-major
  bool single_precision = false; ///< the file held float32 or narrower

  Index rows() const { return shape.front(); }
  Index width() const { return element_count(std::span(shape).subspan(1)); }
};

/// One way to lay out a row.
struct RowFormat {
  Shape shape;
  /// A list of accepted names for each value, the usual one first.
  std::vector<std::vector<std::string>> columns;
};

/// What an argument may hold.
using RowFormats = std::vector<RowFormat>;

/// Throws unless `shape` is that of rows in one of the formats, flat or not.
void require_rows(const std::string& source, const Shape& shape, const RowFormats& formats);

} // namespace torsor::detail::io
