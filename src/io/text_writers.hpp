#pragma once

#include "io/writer.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <ostream>
#include <utility>

namespace torsor::detail::io {

/// The shortest text that reads back as the same number.
template <class Number>
std::string shortest(Number value) {
  char digits[32];
  return value != value ? "nan" // NOLINT(misc-redundant-expression)
                        : std::string(digits, std::to_chars(digits, std::end(digits), value).ptr);
}

/// The datasets stand side by side. One that ends early leaves its cells empty.
template <class T>
class CsvWriter : public Writer<T> {
public:
  CsvWriter(std::shared_ptr<std::ostream> out, ResultLayout layout)
      : out_(std::move(out)), layout_(std::move(layout)) {
    std::vector<std::string> names = layout_.index_columns;
    for (const Dataset& dataset : layout_.datasets) {
      names.insert(names.end(), dataset.columns.begin(), dataset.columns.end());
    }
    *out_ << join(names, ",") << '\n';
  }

  void append(const typename Writer<T>::Block& block) override {
    auto unwritten = block;
    while (!std::ranges::all_of(unwritten, &std::span<const T>::empty)) {
      std::string line = indices(lines_written_++);
      for (std::size_t d = 0; d < unwritten.size(); ++d) {
        const std::size_t width = layout_.datasets[d].columns.size();
        for (std::size_t i = 0; i < width; ++i) {
          line += unwritten[d].empty() ? "" : shortest(unwritten[d][i]);
          line += ',';
        }
        unwritten[d] = unwritten[d].subspan(std::min(width, unwritten[d].size()));
      }
      line.back() = '\n';
      *out_ << line;
    }
  }

  void finish() override { out_->flush(); }

private:
  std::string indices(Index line) const {
    std::string cells;
    for (std::size_t axis = layout_.index_columns.size(); axis-- > 0;) {
      const Index extent = layout_.datasets.front().shape[axis];
      cells.insert(0, shortest(line % extent) + ',');
      line /= extent;
    }
    return cells;
  }

  std::shared_ptr<std::ostream> out_;
  ResultLayout layout_;
  Index lines_written_ = 0;
};

template <class T>
class SummaryWriter : public Writer<T> {
public:
  SummaryWriter(std::shared_ptr<std::ostream> out, const ResultLayout& layout)
      : out_(std::move(out)), datasets_(layout.datasets), totals_(datasets_.size()) {}

  void append(const typename Writer<T>::Block& block) override {
    for (std::size_t d = 0; d < block.size(); ++d) {
      Totals totals = totals_[d];
      for (const T value : block[d]) {
        if (std::isnan(value)) {
          ++totals.nans;
          continue;
        }
        totals.nonzero += value != 0;
        totals.sum += value;
        totals.least = std::min(totals.least, value);
        totals.greatest = std::max(totals.greatest, value);
      }
      totals_[d] = totals;
    }
  }

  void finish() override {
    for (std::size_t d = 0; d < datasets_.size(); ++d) {
      const Totals& totals = totals_[d];
      *out_ << datasets_[d].name << ' ' << shape_text(datasets_[d].shape) << ": " << totals.nonzero
            << " nonzero, " << totals.nans << " NaN, min " << shortest(totals.least) << ", max "
            << shortest(totals.greatest) << ", sum " << shortest(totals.sum) << '\n';
    }
    *out_ << "For all the values, add -o FILE.h5 or -o FILE.csv\n" << std::flush;
  }

private:
  struct Totals {
    Index nonzero = 0;
    Index nans = 0;
    double sum = 0;
    T least = std::numeric_limits<T>::infinity();
    T greatest = -std::numeric_limits<T>::infinity();
  };

  std::shared_ptr<std::ostream> out_;
  std::vector<Dataset> datasets_;
  std::vector<Totals> totals_;
};

} // namespace torsor::detail::io
