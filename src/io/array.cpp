#include "io/array.hpp"

#include <torsor/core/error.hpp>

#include <algorithm>

namespace torsor::detail::io {

void require_rows(const std::string& source, const Shape& shape, const RowFormats& formats) {
  std::vector<Shape> accepted;
  for (const RowFormat& format : formats) {
    accepted.push_back(format.shape);
    if (format.shape.size() > 1) {
      accepted.push_back({element_count(format.shape)});
    }
  }
  const auto accepts = [&](const Shape& whole) {
    return !whole.empty() &&
           std::ranges::count(accepted, Shape(whole.begin() + 1, whole.end())) > 0;
  };
  if (accepts(shape)) {
    return;
  }
  std::vector<std::string> choices;
  choices.reserve(accepted.size());
  for (const Shape& row : accepted) {
    choices.push_back(text("(N, ", join(row), ')'));
  }
  fail(source, " has shape ", shape_text(shape), ", but must have ", join(choices, " or "),
       accepts({shape.rbegin(), shape.rend()})
           ? ". It looks transposed, as MATLAB and Fortran store arrays"
           : "");
}

} // namespace torsor::detail::io
