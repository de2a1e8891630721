#include "io/names.hpp"

#include "io/numbers.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace torsor::detail::io {

std::string plain_name(std::string name) {
  std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '.' || c == '-'; });
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

std::string plain_number(std::string_view word) {
  constexpr auto none = std::string_view::npos;
  const std::optional<double> value = parse_number(word);
  if (!value || !std::isfinite(*value)) {
    return std::string(word);
  }
  if (*value == 0) {
    return "0";
  }
  const std::size_t point = std::min(word.find('.'), word.size());
  if (word.find_first_of("eE") == none && word.find_first_not_of('0', point + 1) == none) {
    const std::size_t first = word.find_first_not_of("+-0");
    return std::string(*value < 0 ? "-" : "").append(word.substr(first, point - first));
  }
  char digits[400]; // a double has up to 309 places before the point, or 324 after it
  return {digits, std::to_chars(digits, std::end(digits), *value, std::chars_format::fixed).ptr};
}

std::string plain_frame(std::string_view name) {
  const std::size_t slash = name.find('/');
  return slash == name.npos
             ? plain_number(name)
             : plain_number(name.substr(0, slash)) + '/' + plain_number(name.substr(slash + 1));
}

} // namespace torsor::detail::io
