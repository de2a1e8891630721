#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace torsor::detail::io {

inline std::optional<double> parse_number(std::string_view field) {
  if (field.starts_with('+') && !field.starts_with("+-")) {
    field.remove_prefix(1);
  }
  double value = 0;
  const char* const end = std::to_address(field.end());
  const auto [stop, error] = std::from_chars(std::to_address(field.begin()), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

/// The shortest text that reads back as the same number.
template <class Number>
std::string shortest(Number value) {
  char digits[32];
  return value != value ? "nan" // NOLINT(misc-redundant-expression)
                        : std::string(digits, std::to_chars(digits, std::end(digits), value).ptr);
}

} // namespace torsor::detail::io
