#pragma once

#include <torsor/core/detail/shape.hpp>

#include <algorithm>
#include <initializer_list>
#include <optional>

namespace torsor {

/// A shape, strides or a list of axes. It never allocates.
class Dims {
public:
  using value_type = std::int64_t;
  using const_iterator = const std::int64_t*;

  /// The greatest rank of a Tensor.
  static constexpr int capacity = 16;

  Dims() = default;
  Dims(std::initializer_list<std::int64_t> values)
      : Dims(std::span(values.begin(), values.end())) {}
  Dims(const std::vector<std::int64_t>& values) : Dims(std::span(values)) {}
  explicit Dims(std::span<const std::int64_t> values) {
    for (const std::int64_t value : values) {
      push_back(value);
    }
  }

  static Dims filled(int size, std::int64_t value) {
    Dims dims;
    while (dims.size() < size) {
      dims.push_back(value);
    }
    return dims;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::int64_t* begin() { return values_; }
  std::int64_t* end() { return values_ + size_; }
  const std::int64_t* begin() const { return values_; }
  const std::int64_t* end() const { return values_ + size_; }
  std::int64_t& operator[](std::int64_t i) { return values_[i]; }
  std::int64_t operator[](std::int64_t i) const { return values_[i]; }

  void push_back(std::int64_t value) {
    if (size_ == capacity) {
      detail::fail("a tensor has at most ", +capacity, " axes");
    }
    values_[size_++] = value;
  }

  void insert(int position, std::int64_t value) {
    push_back(value);
    std::rotate(begin() + position, end() - 1, end());
  }

  void erase(int position) {
    std::rotate(begin() + position, begin() + position + 1, end());
    --size_;
  }

  /// Those from `first` up to `last`.
  Dims part(int first, int last) const { return Dims(std::span(begin() + first, begin() + last)); }

  /// Joins two lists.
  friend Dims operator+(Dims a, const Dims& b) {
    for (const std::int64_t value : b) {
      a.push_back(value);
    }
    return a;
  }

  friend bool operator==(const Dims& a, const Dims& b) { return std::ranges::equal(a, b); }
  friend std::ostream& operator<<(std::ostream& out, const Dims& dims) {
    return out << detail::shape_text(dims);
  }

private:
  int size_ = 0;
  std::int64_t values_[capacity] = {};
};

/// The axes to reduce over: one, several, or by default all. Negative ones count from the end.
class Axes {
public:
  Axes() = default;
  Axes(int axis) : list_(Dims{axis}) {}
  Axes(std::initializer_list<std::int64_t> axes) : list_(Dims(axes)) {}
  Axes(const Dims& axes) : list_(axes) {}
  Axes(bool keepdims_in_the_wrong_place) = delete;

  /// Empty for all.
  const std::optional<Dims>& list() const { return list_; }

private:
  std::optional<Dims> list_;
};

} // namespace torsor
