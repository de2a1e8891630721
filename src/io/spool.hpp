#pragma once

#include "io/budget.hpp"
#include "io/file.hpp"
#include "io/hash.hpp"
#include "io/source.hpp"

#include <algorithm>
#include <optional>

namespace torsor::detail::io {

/// The numbers of a text file, parsed once. The last ones are in memory, and any before those in a
/// temporary file.
class Spool : public Source {
public:
  Spool(std::string source, const Shape& row_shape, Budget& budget)
      : capacity_(std::min(budget.total() / 32, Index{64} << 20) / Index{sizeof(double)}) {
    name = std::move(source);
    shape = row_shape;
    shape.insert(shape.begin(), 0);
    budget.claim(capacity_, sizeof(double), name);
    tail_.reserve(capacity_);
  }

  void append(std::span<const double> row) {
    if (std::ssize(tail_) + std::ssize(row) > capacity_) {
      (file_ ? *file_ : file_.emplace(File::temporary()))
          .write(in_file_ * Index{sizeof(double)}, std::as_bytes(std::span(tail_)));
      in_file_ += std::ssize(tail_);
      tail_.clear();
    }
    tail_.insert(tail_.end(), row.begin(), row.end());
    hash_.add(row);
    ++shape.front();
  }

  void finish() { fingerprint = text(shape_text(shape), ' ', hash_.value); }

  void read(Index first, Index count, std::variant<float*, double*> values) override {
    std::visit([&](auto* to) { copy(first * width(), (first + count) * width(), to); }, values);
  }

private:
  template <class T>
  void copy(Index first, Index last, T* to) const {
    std::vector<double> block;
    for (; file_ && first < std::min(last, in_file_); first += std::ssize(block)) {
      block.resize(std::min<Index>(std::min(last, in_file_) - first, 8192));
      file_->read(first * Index{sizeof(double)}, std::as_writable_bytes(std::span(block)));
      to = std::ranges::copy(block, to).out;
    }
    if (first < last) {
      std::copy_n(tail_.begin() + (first - in_file_), last - first, to);
    }
  }

  Index capacity_;
  std::vector<double> tail_;
  std::optional<File> file_;
  Index in_file_ = 0;
  Hash hash_;
};

} // namespace torsor::detail::io
