#include "io/printable.hpp"

#include <locale>

namespace torsor::detail::io {

std::string escaped(std::string_view word, std::string_view prefix) {
  using Decoder = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  const auto& decoder = std::use_facet<Decoder>(std::locale::classic());
  const std::u8string units(word.begin(), word.end());
  std::string result;
  for (std::size_t at = 0; at < units.size();) {
    std::mbstate_t state{};
    const char8_t* next = nullptr;
    auto code = static_cast<char32_t>(units[at]); // stays if the bytes are not UTF-8
    char32_t* decoded = nullptr;
    decoder.in(state, &units[at], units.data() + units.size(), next, &code, &code + 1, decoded);
    const bool is_utf8 = decoded != &code;
    const std::size_t length = is_utf8 ? next - &units[at] : 1;
    if (!is_utf8 || code < 0x20 || (code >= 0x7F && code < 0xA0)) {
      constexpr std::string_view digits = "0123456789abcdef";
      result.append(prefix).append({digits[code / 16], digits[code % 16]});
    } else {
      result += word.substr(at, length);
    }
    at += length;
  }
  return result;
}

} // namespace torsor::detail::io
