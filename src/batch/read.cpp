#include "io/read.hpp"

#include <torsor/batch/read.hpp>

namespace torsor::batch {
namespace {

namespace io = detail::io;

constexpr std::int64_t buffer_bytes = std::int64_t{16} << 30;

Tensor all_of(io::Source& source) {
  Tensor values = Tensor::empty(source.shape, float64);
  source.read(0, source.rows(), values.data<double>());
  return values;
}

} // namespace

Tensor read_boxes(const std::string& input) {
  io::Budget budget(buffer_bytes);
  return all_of(*io::open_boxes(io::Location(input), {}, budget).boxes);
}

Tensor read_table(const std::string& input, const std::vector<std::string>& layouts) {
  io::RowFormats formats;
  for (const std::string& layout : layouts) {
    io::RowFormat& format = formats.emplace_back();
    std::istringstream names(layout);
    for (std::string name; names >> name;) {
      format.columns.push_back({name});
    }
    format.shape = {std::ssize(format.columns)};
  }
  if (formats.empty() || std::ranges::count(formats, detail::Shape{0}, &io::RowFormat::shape) > 0) {
    detail::fail("read_table needs layouts that each name a column");
  }
  io::Budget budget(buffer_bytes);
  return all_of(*io::open_array(io::Location(input), formats, budget));
}

} // namespace torsor::batch
