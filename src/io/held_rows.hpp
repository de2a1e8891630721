#pragma once

#include "io/budget.hpp"
#include "io/hash.hpp"
#include "io/source.hpp"

#include <algorithm>

namespace torsor::detail::io {

/// Rows that are kept in memory, within a budget.
class HeldRows : public Source {
public:
  /// `other_bytes` is what the reader keeps beside each row.
  HeldRows(const std::filesystem::path& file, const Shape& row_shape, Index other_bytes,
           Budget& budget)
      : other_bytes_(other_bytes), budget_(budget) {
    name = file;
    shape = row_shape;
    shape.insert(shape.begin(), 0);
    columns_are_named = true;
    files.emplace_back(file);
  }

  void append(std::span<const double> row) {
    // While a list grows, its old values are in memory twice.
    budget_.claim(1, (Index{sizeof(double)} * width() + other_bytes_) * 3 / 2, name);
    values_.insert(values_.end(), row.begin(), row.end());
    ++shape.front();
  }

  void finish() { fingerprint = quick_hash(values_); }

  std::span<const double> all() const { return values_; }

  void read(Index first, Index count, std::variant<float*, double*> to) override {
    std::visit(
        [&](auto* values) {
          std::copy_n(values_.begin() + first * width(), count * width(), values);
        },
        to);
  }

private:
  std::vector<double> values_;
  Index other_bytes_;
  Budget& budget_;
};

} // namespace torsor::detail::io
