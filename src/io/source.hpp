#pragma once

#include <torsor/core/detail/shape.hpp>

#include <string>
#include <variant>
#include <vector>

namespace torsor::detail::io {

/// Rows of numbers in a file, which need not fit in memory.
class Source {
public:
  std::string name;              ///< for messages
  Shape shape;                   ///< the rows, then the shape of their format
  bool single_precision = false; ///< the file holds float32 or narrower
  std::string fingerprint;       ///< changes with the contents

  virtual ~Source() = default;

  Index rows() const { return shape.front(); }
  Index width() const { return element_count(std::span(shape).subspan(1)); }

  /// Row-major. Only one thread may read at a time, from any source.
  virtual void read(Index first, Index count, std::variant<float*, double*> values) = 0;

  std::vector<double> values() {
    std::vector<double> all(element_count(shape));
    read(0, rows(), all.data());
    return all;
  }
};

/// One way to lay out a row.
struct RowFormat {
  Shape shape;
  /// A list of accepted names for each value, the usual one first.
  std::vector<std::vector<std::string>> columns;
};

/// What an argument may hold.
using RowFormats = std::vector<RowFormat>;

/// The shape with its rows as their format has them. Throws unless they are in one, flat or not.
Shape shape_in_format(const std::string& source, const Shape& shape, const RowFormats& formats);

} // namespace torsor::detail::io
