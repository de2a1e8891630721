#include "io/source.hpp"

#include <algorithm>
#include <optional>

namespace torsor::detail::io {

Shape shape_in_format(const std::string& source, const Shape& shape, const RowFormats& formats) {
  std::vector<std::pair<Shape, Shape>> accepted; // as stored, and as the format has it
  for (const RowFormat& format : formats) {
    accepted.emplace_back(format.shape, format.shape);
    if (format.shape.size() > 1) {
      accepted.emplace_back(Shape{element_count(format.shape)}, format.shape);
    }
  }
  const auto in_format = [&](const Shape& whole) -> std::optional<Shape> {
    for (auto [stored, row] : accepted) {
      if (!whole.empty() && std::ranges::equal(stored, std::span(whole).subspan(1))) {
        row.insert(row.begin(), whole.front());
        return row;
      }
    }
    return std::nullopt;
  };
  if (const auto result = in_format(shape)) {
    return *result;
  }
  std::vector<std::string> choices;
  choices.reserve(accepted.size());
  for (const auto& [stored, row] : accepted) {
    choices.push_back(stored.empty() ? "(N)" : text("(N, ", join(stored), ')'));
  }
  fail(source, " has shape ", shape_text(shape), ", but must have ", join(choices, " or "),
       in_format({shape.rbegin(), shape.rend()})
           ? ". It looks transposed, as MATLAB and Fortran store arrays"
           : "");
}

} // namespace torsor::detail::io
