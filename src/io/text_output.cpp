#include "io/text_output.hpp"

#include "io/encoding.hpp"
#include "io/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace torsor::detail::io {
namespace {

/// An apostrophe keeps a spreadsheet from running a name as a formula.
std::string csv_text(const std::string& name) {
  return text(std::quoted((name.find_first_of("=+-@") == 0 ? "'" : "") + name, '"', '"'));
}

std::string cell(const Dataset& dataset, const std::byte* value) {
  if (!dataset.names.empty()) {
    return csv_text(dataset.names[load<Index>(value)]);
  }
  return visit_type(dataset.type, [&]<class T>(T) { return shortest(load<T>(value)); });
}

std::string indices(const ResultLayout& layout, Index line) {
  std::string cells;
  for (std::size_t axis = layout.index_columns.size(); axis-- > 0;) {
    const Index extent = layout.datasets.front().shape[axis];
    cells.insert(0, shortest(line % extent) + ',');
    line /= extent;
  }
  return cells;
}

} // namespace

std::string csv_header(const ResultLayout& layout) {
  std::vector<std::string> names = layout.index_columns;
  for (const Dataset& dataset : layout.datasets) {
    names.insert(names.end(), dataset.columns.begin(), dataset.columns.end());
  }
  return join(names, ",") + '\n';
}

std::string csv_lines(const ResultLayout& layout, Index first, std::vector<Bytes> values) {
  std::string lines;
  for (Index line = first; !std::ranges::all_of(values, &Bytes::empty); ++line) {
    lines += indices(layout, line);
    for (std::size_t d = 0; d < values.size(); ++d) {
      const Dataset& dataset = layout.datasets[d];
      for (std::size_t i = 0; i < dataset.columns.size(); ++i) {
        if (!values[d].empty()) {
          lines += cell(dataset, values[d].data());
          values[d] = values[d].subspan(dataset.value_bytes());
        }
        lines += ',';
      }
    }
    lines.back() = '\n';
  }
  return lines;
}

void Summary::add(ValueType type, Bytes values) {
  add(visit_type(type, [&]<class T>(T) {
    Summary part{.bytes = std::ssize(values)};
    for (std::size_t i = 0; i < values.size(); i += sizeof(T)) {
      const auto value = static_cast<double>(load<T>(&values[i]));
      part.add(std::isnan(value) ? Summary{.nans = 1}
                                 : Summary{0, value != 0 ? 1 : 0, 0, value, value, value});
    }
    return part;
  }));
}

void Summary::add(const Summary& other) {
  *this = {bytes + other.bytes, nonzero + other.nonzero,      nans + other.nans,
           sum + other.sum,     std::min(least, other.least), std::max(greatest, other.greatest)};
}

std::string Summary::line(const Dataset& dataset) const {
  return text(std::setprecision(9), dataset.name, ' ', shape_text(dataset.shape), ": ", nonzero,
              " nonzero, ", nans, " NaN, min ", least, ", max ", greatest, ", sum ", sum, '\n');
}

} // namespace torsor::detail::io
