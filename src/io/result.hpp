#pragma once

#include "io/file.hpp"

#include <string>
#include <vector>

namespace torsor::detail::io {

enum class ValueType : std::uint8_t { float32, float64, int64 };

/// Returns function(a value of the type).
template <class Function>
auto visit_type(ValueType type, const Function& function) {
  return type == ValueType::float32   ? function(float{})
         : type == ValueType::float64 ? function(double{})
                                      : function(Index{});
}

struct Dataset {
  std::string name;
  ValueType type;
  Shape shape;
  std::vector<std::string> columns;    ///< in CSV, the names of the values on one line
  std::vector<std::string> names = {}; ///< if the values are positions in a list of names

  Index value_bytes() const { return type == ValueType::float32 ? 4 : 8; }
  Index line_bytes() const { return value_bytes() * std::ssize(columns); }
  Index row_bytes() const { return value_bytes() * element_count(std::span(shape).subspan(1)); }
  Index bytes() const { return shape.front() * row_bytes(); }
};

struct ResultLayout {
  std::vector<Dataset> datasets;
  /// In CSV, the names of leading columns that count along the first dataset's leading axes.
  std::vector<std::string> index_columns = {};
};

} // namespace torsor::detail::io
