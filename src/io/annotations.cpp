#include "io/annotations.hpp"

#include "io/numbers.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <locale>

namespace torsor::detail::io {
namespace {

constexpr std::size_t longest_name = 1024;

bool is_printable_utf8(std::string_view word) {
  using Decoder = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  const std::u8string units(word.begin(), word.end());
  std::mbstate_t state{};
  return std::ranges::none_of(units, [](char8_t c) { return c < ' ' || c == 0x7F; }) &&
         std::use_facet<Decoder>(std::locale::classic())
                 .length(state, units.data(), units.data() + units.size(), units.size()) ==
             std::ssize(units);
}

/// 000012, 12.0 and 12 are one frame.
std::string_view plain_integer(std::string_view word) {
  const std::string_view digits = word.substr(0, word.find_first_not_of("0123456789"));
  const std::string_view rest = word.substr(digits.size());
  if (digits.empty() || !(rest.empty() || rest == ".0" || rest == ",0")) {
    return word;
  }
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

} // namespace

std::string plain_name(std::string name) {
  std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '.' || c == '-'; });
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

const std::vector<std::string>& names_of(Field field) {
  static const std::vector<std::string> names[] = {
      {"frame", "frames", "frameid"},
      {"class", "classes", "classid", "classname", "category", "type", "label", "labels"},
      {"score", "scores", "confidence"},
      {"ignore", "ignored"}};
  return names[static_cast<int>(field)];
}

Annotation::Annotation(Field field, const std::string& source, Budget& budget)
    : field_(field), description_(text("the ", names_of(field)[0], " of every row of ", source)),
      budget_(&budget) {}

void Annotation::reserve(Index rows) {
  budget_->claim(rows - static_cast<Index>(values_.capacity()), bytes_per_row, description_);
  values_.reserve(rows);
}

const char* Annotation::push(double value) {
  if (values_.size() == values_.capacity()) {
    reserve(std::ssize(values_) + std::ssize(values_) / 4 + 256);
  }
  values_.push_back(value);
  return nullptr;
}

const char* Annotation::append(double number) {
  if (holds_text()) {
    return !std::isfinite(number) ? "is not finite"
           : std::abs(number) < 0x1p53 && number == std::floor(number)
               ? append(std::to_string(static_cast<Index>(number)))
               : append(shortest(number));
  }
  return field_ == Field::score || number == 0 || number == 1 ? push(number) : "is neither 0 nor 1";
}

const char* Annotation::append(std::string_view word) {
  if (field_ == Field::score) {
    return "is not a number";
  }
  if (field_ == Field::ignored) {
    const std::string flag = plain_name(std::string(word));
    return flag == "true" || flag == "yes" ? push(1)
           : word.empty() || flag == "false" || flag == "no"
               ? push(0)
               : append(parse_number(word).value_or(-1));
  }
  const std::string name(field_ == Field::frame ? plain_integer(word) : word);
  if (const auto known = positions_.find(name); known != positions_.end()) {
    return push(known->second);
  }
  if (name.empty() || name.size() > longest_name || !is_printable_utf8(name)) {
    return "is not 1 to 1024 bytes of printable UTF-8";
  }
  budget_->claim(1, 256 + 3 * std::ssize(name), description_);
  names_.push_back(name);
  return push(positions_[name] = static_cast<double>(names_.size() - 1));
}

} // namespace torsor::detail::io
