#include "io/read.hpp"

#include "io/benchmark_files.hpp"
#include "io/csv.hpp"
#include "io/file_kind.hpp"
#include "io/hdf5.hpp"
#include "io/header.hpp"
#include "io/kitti.hpp"
#include "io/layout.hpp"
#include "io/npy.hpp"

#include <algorithm>
#include <cmath>

namespace torsor::detail::io {
namespace {

namespace fs = std::filesystem;

BoxTable read_text(const fs::path& path, Request request) {
  // A folder's files tend to be alike, so what is noted of one would be noted of thousands.
  request.note = [note = request.note, count = 0](const std::string& message) mutable {
    constexpr int most_notes = 5;
    if (++count <= most_notes) {
      note(count < most_notes ? message : message + ". Further notes on this input are left out");
    }
  };
  const bool is_folder = request.wants_boxes && fs::is_directory(path);
  TextTable table(path, request, is_folder);
  KittiReader kitti(table);
  std::vector<Stamp> stamps;
  for (const fs::path& file : is_folder ? text_files_in(path) : std::vector{path}) {
    stamps.emplace_back(file);
    std::ifstream stream = open_input(file);
    Records records(file, stream);
    if (const auto& first = records.row(); request.wants_boxes && first && is_kitti(*first) &&
                                           request.columns->list().empty() &&
                                           !find_header(records, request)) {
      kitti.read(records);
    } else {
      read_csv(records, table);
    }
  }
  kitti.finish();
  BoxTable result = table.finish();
  result.boxes->files = std::move(stamps);
  return result;
}

BoxTable read_any(const Location& location, const Request& request) {
  const FileKind kind = fs::is_directory(location.file) ? FileKind::text : kind_of(location.file);
  if (kind == FileKind::text && location.dataset.empty()) {
    return request.wants_boxes && has_extension(location.file, ".json")
               ? read_json_boxes(location.file, request)
               : read_text(location.file, request);
  }
  open_input(location.file); // names the cause if it cannot be
  if (kind == FileKind::npy && location.dataset.empty()) {
    const Stamp stamp(location.file);
    BoxTable table = open_npy(location.file, request);
    table.boxes->files = {stamp};
    return table;
  }
  if constexpr (TORSOR_HAS_HDF5) {
    return open_hdf5(location.file, location.dataset, request);
  }
  fail("cannot read ", location.file.string(), ": this build has no HDF5");
}

BoxTable read_table(const Location& location, const Request& request) {
  BoxTable table = read_any(location, request);
  note_unlikely_quaternion(*table.boxes, request);
  return table;
}

} // namespace

void note_unlikely_quaternion(Source& source, const Request& request) {
  constexpr Index rows_looked_at = 1024;
  constexpr double beyond_rounding = 0.02; // two decimals change the norm by up to 0.01
  const Index width = source.width();
  const auto format = std::ranges::find(request.formats, width,
                                        [](const RowFormat& f) { return std::ssize(f.columns); });
  if (source.columns_are_named) {
    return;
  }
  const std::optional<Index> quaternion = format->quaternion;
  if (!quaternion) {
    return;
  }
  const Index rows = std::min(source.rows(), rows_looked_at);
  std::vector<double> values(rows * width);
  source.read(0, rows, values.data());
  for (Index row = 0; row < rows; ++row) {
    const double* const q = &values[row * width + *quaternion];
    const double norm = std::hypot(std::hypot(q[0], q[1]), q[2], q[3]);
    if (norm > 0 && std::abs(norm - 1) > beyond_rounding) {
      request.note(text(source.name, " is read as ", usual_names(*format), ", but row ", row,
                        " then has a quaternion of norm ", std::setprecision(3), norm,
                        ". If the columns are others, name them with --columns"));
      return;
    }
  }
}

RowFormats box_formats() {
  RowFormat corners{{8, 3}, {}};
  for (int corner = 0; corner < 8; ++corner) {
    for (const char axis : {'x', 'y', 'z'}) {
      corners.columns.push_back({text(axis, corner)});
    }
  }
  RowFormat yaw{{7},
                {{"cx", "x", "tx", "centrex", "centerx"},
                 {"cy", "y", "ty", "centrey", "centery"},
                 {"cz", "z", "tz", "centrez", "centerz"},
                 {"sx", "dx", "sizex", "l", "length"},
                 {"sy", "dy", "sizey", "w", "width"},
                 {"sz", "dz", "sizez", "h", "height"}}};
  RowFormat pose{{10}, yaw.columns, 6};
  pose.columns.insert(pose.columns.end(), {{"qx"}, {"qy"}, {"qz"}, {"qw"}});
  yaw.columns.push_back({"yaw", "heading", "rz", "angle"});
  return {pose, yaw, corners};
}

Location::Location(const std::string& argument) : file(argument) {
  const std::size_t colon = argument.rfind(':');
  if (colon != std::string::npos && !fs::exists(file)) {
    const fs::path before = argument.substr(0, colon);
    if (has_hdf5_extension(before) || fs::is_regular_file(before)) {
      file = before;
      dataset = argument.substr(colon + 1);
    }
  }
}

std::shared_ptr<Source> open_array(const Location& location, const Request& request) {
  return read_table(location, request).boxes;
}

std::vector<Stamp> files_behind(const Location& location, const Source& source) {
  std::vector<Stamp> files = source.files;
  if constexpr (TORSOR_HAS_HDF5) {
    if (source.is_streamed && kind_of(location.file) != FileKind::npy) {
      std::ranges::copy(files_behind_hdf5(location.file), std::back_inserter(files));
    }
  }
  return files;
}

BoxTable open_boxes(const Location& location, Request request) {
  if (request.formats.empty()) {
    request.formats = box_formats();
  }
  request.wants_boxes = true;
  return read_table(location, request);
}

} // namespace torsor::detail::io
