#include "io/read.hpp"

#include "io/csv.hpp"
#include "io/hdf5.hpp"
#include "io/kitti.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>

namespace torsor::detail::io {
namespace {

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
  RowFormat pose{{10}, yaw.columns};
  pose.columns.insert(pose.columns.end(), {{"qx"}, {"qy"}, {"qz"}, {"qw"}});
  yaw.columns.push_back({"yaw", "heading", "rz", "angle"});
  return {pose, yaw, corners};
}

std::ifstream open(const std::filesystem::path& file) {
  if (std::filesystem::is_directory(file)) {
    fail(file.string(), " is a folder, not a file");
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    fail("cannot open ", file.string(), ": ", std::strerror(errno));
  }
  return stream;
}

Array read(const Location& location, const RowFormats& formats, bool accept_kitti) {
  std::ifstream stream = open(location.file);
  if (location.is_hdf5()) {
    return read_hdf5(location.file, location.dataset, formats);
  }
  const std::string contents(std::istreambuf_iterator<char>(stream), {});
  Records records(location.file.string(), contents);
  const auto& first_row = records.row();
  if (accept_kitti && first_row && is_kitti(*first_row) && !find_header(records, formats)) {
    return read_kitti(records);
  }
  return read_csv(records, formats);
}

} // namespace

Location::Location(const std::string& argument) : file(argument) {
  const std::size_t colon = argument.rfind(':');
  if (colon != std::string::npos && !std::filesystem::exists(file)) {
    const std::filesystem::path before = argument.substr(0, colon);
    if (has_hdf5_extension(before) || std::filesystem::is_regular_file(before)) {
      file = before;
      dataset = argument.substr(colon + 1);
    }
  }
}

bool Location::is_hdf5() const {
  return !dataset.empty() || has_hdf5_extension(file);
}

Array read_array(const Location& location, const RowFormats& formats) {
  return read(location, formats, false);
}

Array read_boxes(const Location& location) {
  return read(location, box_formats(), true);
}

} // namespace torsor::detail::io
