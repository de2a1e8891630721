#pragma once

#include "python/bindings.hpp"

#include <torsor/dispatch/tensor.hpp>

#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

/// How the bindings of box calls take their arguments and give their results.
namespace torsor::detail::python {

using Released = nb::call_guard<nb::gil_scoped_release>;
using Optional = std::optional<Tensor>;
using List = std::pair<Tensor, Optional>;                 ///< boxes and offsets
using Listed = std::tuple<Tensor, Optional, box::Period>; ///< pairs and shifts
using Limit = std::optional<Index>;

inline box::BoxList list_of(const List& list) {
  return {list.first, list.second};
}

inline box::TensorList list_of(const Listed& pairs) {
  return std::make_from_tuple<box::TensorList>(pairs);
}

template <class Invalid>
auto described(const std::vector<Invalid>& rows) {
  std::vector<std::pair<Index, std::string_view>> list;
  list.reserve(rows.size());
  for (const Invalid& invalid : rows) {
    list.emplace_back(invalid.row, describe(invalid.status));
  }
  return list;
}

template <class Pair>
std::vector<Tensor> both(const Pair& pair) {
  const auto& [first, second] = pair;
  return {first, second};
}

/// Returns search(where to leave the count of invalid boxes), and that count.
template <class Search>
auto counting_invalid(const Search& search) {
  Index invalid = 0;
  auto result = search(&invalid);
  return std::pair(std::move(result), invalid);
}

} // namespace torsor::detail::python
