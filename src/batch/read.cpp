#include "io/read.hpp"

#include <torsor/batch/read.hpp>

namespace torsor::batch {
namespace {

namespace io = detail::io;

constexpr std::int64_t buffer_bytes = std::int64_t{16} << 30;

template <class Open>
Tensor read_all(const ReadOptions& options, const Open& open) {
  io::Budget budget(buffer_bytes);
  io::Request request{.budget = budget,
                      .columns = std::make_shared<io::ColumnOption>(options.columns)};
  if (options.note) {
    request.note = options.note;
  }
  const std::shared_ptr<io::Source> source = open(request);
  request.columns->require_all_met();
  Tensor values = Tensor::empty(source->shape, float64);
  source->read(0, source->rows(), values.data<double>());
  source->require_unchanged();
  return values;
}

} // namespace

Tensor read_boxes(const std::string& input, const ReadOptions& options) {
  return read_all(options, [&](const io::Request& request) {
    return io::open_boxes(io::Location(input), request).boxes;
  });
}

Tensor read_table(const std::string& input, const std::vector<std::string>& layouts,
                  const ReadOptions& options) {
  io::RowFormats formats;
  for (const std::string& layout : layouts) {
    io::RowFormat& format = formats.emplace_back();
    std::istringstream names(layout);
    for (std::string name; names >> name;) {
      format.columns.push_back({name});
    }
    format.shape = {std::ssize(format.columns)};
    if (format.columns.size() == 1) { // a single column may also be stored as a plain list
      formats.push_back({{}, format.columns});
    }
  }
  if (formats.empty() || std::ranges::count(formats, detail::Shape{0}, &io::RowFormat::shape) > 0) {
    detail::fail("read_table needs layouts that each name a column");
  }
  return read_all(options, [&](io::Request request) {
    request.formats = formats;
    return io::open_array(io::Location(input), request);
  });
}

} // namespace torsor::batch
