#pragma once

#include <torsor/tensor/dims.hpp>

namespace torsor::detail {

/// A value, or braces around equally shaped lists of them.
template <class T>
struct NestedList {
  Dims shape;
  std::vector<T> values;

  NestedList(const T& value) : values(1, value) {}

  NestedList(std::initializer_list<NestedList> rows) {
    for (const NestedList& row : rows) {
      if (&row != rows.begin() && row.shape != shape) {
        fail("nested lists must be equally long, but have shapes ", shape, " and ", row.shape);
      }
      shape = row.shape;
      values.insert(values.end(), row.values.begin(), row.values.end());
    }
    shape.insert(0, std::ssize(rows));
  }
};

} // namespace torsor::detail
