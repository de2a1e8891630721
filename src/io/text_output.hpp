#pragma once

#include "io/result.hpp"

#include <limits>

namespace torsor::detail::io {

/// The datasets stand side by side. One that ends early leaves its cells empty.
std::string csv_header(const ResultLayout& layout);

/// For whole lines of each dataset, from line `first` on.
std::string csv_lines(const ResultLayout& layout, Index first, std::vector<Bytes> values);

/// A dataset too large to print, in a few numbers.
struct Summary {
  Index bytes = 0, nonzero = 0, nans = 0;
  double sum = 0;
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();

  void add(ValueType type, Bytes values);
  void add(const Summary& other);
  std::string line(const Dataset& dataset) const;
};

} // namespace torsor::detail::io
