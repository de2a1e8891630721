#pragma once

#include "python/bindings.hpp"

#include <torsor/dispatch/tensor.hpp>

#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

/// How the bindings of box calls take their arguments and give their results.
namespace torsor::detail::python {

using Optional = std::optional<Tensor>;
using List = std::pair<Tensor, Optional>;                 ///< boxes and offsets
using Listed = std::tuple<Tensor, Optional, box::Period>; ///< pairs and shifts
using Labelled = std::tuple<List, Optional, Optional>;    ///< and classes, then ignored or scores
using Limit = std::optional<Index>;

inline box::BoxList list_of(const List& list) {
  return {list.first, list.second};
}

inline box::TensorList list_of(const Listed& pairs) {
  return std::make_from_tuple<box::TensorList>(pairs);
}

inline box::TensorTruth truth_of(const Labelled& truth) {
  return {list_of(std::get<0>(truth)), std::get<1>(truth), std::get<2>(truth)};
}

inline box::TensorDetections detections_of(const Labelled& found) {
  return {list_of(std::get<0>(found)), std::get<2>(found).value_or(Tensor()), std::get<1>(found)};
}

/// Rows of score, precision and recall.
inline Tensor curve_of(const box::ClassScore& score) {
  return Tensor(reinterpret_cast<const double*>(score.curve.data()),
                Dims{std::ssize(score.curve), 3});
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
