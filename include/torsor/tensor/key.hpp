#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

namespace torsor {

class Tensor;

/// Python's start:stop:step. `Slice{}` is everything, and `Slice{.step = -1}` reverses.
struct Slice {
  std::optional<std::int64_t> start = std::nullopt;
  std::optional<std::int64_t> stop = std::nullopt;
  std::int64_t step = 1;
};

struct Ellipsis {};
struct NewAxis {};

inline constexpr Ellipsis ellipsis;
inline constexpr NewAxis new_axis;

/// One item between NumPy's square brackets.
struct Key {
  std::variant<std::int64_t, Slice, Ellipsis, NewAxis, std::shared_ptr<const Tensor>> item;

  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Key(Integer index)
      : item(std::in_range<std::int64_t>(index) ? static_cast<std::int64_t>(index) : INT64_MAX) {}
  Key(Slice slice) : item(slice) {}
  Key(Ellipsis dots) : item(dots) {}
  Key(NewAxis axis) : item(axis) {}
  /// Of integers, or a boolean mask.
  Key(const Tensor& indices);
};

} // namespace torsor
