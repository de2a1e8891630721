#include "io/source.hpp"

#include <algorithm>

namespace torsor::detail::io {

std::string Source::about_row(Index row, std::string_view problem) const {
  const std::string line = place(row);
  return text("row ", row, ": ", problem, line.empty() ? "" : " (" + line + ')');
}

void Source::require_unchanged() const {
  std::ranges::for_each(files, &Stamp::require_unchanged);
}

std::optional<Shape> find_format(const Shape& shape, const RowFormats& formats) {
  if (shape.empty()) {
    return std::nullopt;
  }
  const Shape row(shape.begin() + 1, shape.end());
  for (const RowFormat& format : formats) {
    if (row == format.shape ||
        (format.shape.size() > 1 && row == Shape{element_count(format.shape)})) {
      Shape found = format.shape;
      found.insert(found.begin(), shape.front());
      return found;
    }
  }
  return std::nullopt;
}

Shape shape_in_format(const std::string& source, const Shape& shape, const RowFormats& formats) {
  if (const auto found = find_format(shape, formats)) {
    return *found;
  }
  std::vector<std::string> choices;
  for (const RowFormat& format : formats) {
    choices.push_back(format.shape.empty() ? "(N)" : text("(N, ", join(format.shape), ')'));
    if (format.shape.size() > 1) {
      choices.push_back(text("(N, ", element_count(format.shape), ')'));
    }
  }
  fail(source, " has shape ", shape_text(shape), ", but must have ", join(choices, " or "),
       find_format({shape.rbegin(), shape.rend()}, formats)
           ? ". It looks transposed, as MATLAB and Fortran store arrays"
       : shape.size() == 2 ? ". --columns can name its columns, and skip some"
                           : "");
}

RowFormats formats_named(const std::vector<std::string>& layouts) {
  RowFormats formats;
  for (const std::string& layout : layouts) {
    RowFormat& format = formats.emplace_back();
    std::istringstream names(layout);
    for (std::string name; names >> name;) {
      format.columns.push_back({name});
    }
    format.shape = {std::ssize(format.columns)};
    if (format.columns.size() == 1) { // a single column may also be stored as a plain list
      formats.push_back({{}, format.columns});
    }
  }
  if (formats.empty() || std::ranges::count(formats, Shape{0}, &RowFormat::shape) > 0) {
    fail("read_table needs layouts that each name a column");
  }
  return formats;
}

} // namespace torsor::detail::io
