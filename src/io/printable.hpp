#pragma once

#include <string>
#include <string_view>

namespace torsor::detail::io {

/// Writes each control character, and each byte that is not UTF-8, as `prefix` and two hexadecimal
/// digits. Names come from files, and a terminal would obey such bytes.
std::string escaped(std::string_view word, std::string_view prefix = "\\x");

inline bool is_printable(std::string_view word) {
  return escaped(word) == word;
}

} // namespace torsor::detail::io
