#pragma once

#include "io/numbers.hpp"
#include "io/printable.hpp"

#include <torsor/core/error.hpp>

#include <cmath>
#include <iomanip>
#include <vector>

namespace torsor::detail::cli {

/// The text of one JSON value.
class Json {
public:
  using Members = std::vector<std::pair<std::string, Json>>;

  Json(double number) : text_(std::isfinite(number) ? io::shortest(number) : "null") {}
  Json(std::int64_t number) : text_(std::to_string(number)) {}
  Json(const std::string& words) : text_(io::escaped(detail::text(std::quoted(words)), "\\u00")) {}

  static Json boolean(bool value) { return verbatim(value ? "true" : "false"); }

  static Json object(const Members& members) {
    std::vector<std::string> parts;
    parts.reserve(members.size());
    for (const auto& [name, value] : members) {
      parts.push_back(Json(name).text_ + ": " + value.text_);
    }
    return verbatim('{' + join(parts) + '}');
  }

  /// With a line for each element.
  static Json list(const std::vector<Json>& elements) {
    std::string lines;
    for (const Json& element : elements) {
      lines += (lines.empty() ? "\n  " : ",\n  ") + element.text_;
    }
    return verbatim('[' + lines + "\n]");
  }

  std::string line() const { return text_ + '\n'; }

private:
  static Json verbatim(std::string source) {
    Json value(0.0);
    value.text_ = std::move(source);
    return value;
  }

  std::string text_;
};

} // namespace torsor::detail::cli
