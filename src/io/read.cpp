#include "io/read.hpp"

#include "io/csv.hpp"
#include "io/hdf5.hpp"
#include "io/kitti.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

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

/// Hidden files are left out, such as those that macOS adds to an archive.
BoxTable read_folder(const std::filesystem::path& folder, const Request& request) {
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (has_extension(file, ".txt") && !file.filename().string().starts_with('.')) {
      files.push_back(file);
    }
  }
  if (files.empty()) {
    fail(folder.string(), " is a folder without KITTI label files, which end in .txt");
  }
  std::ranges::sort(files);
  KittiReader reader(folder, request);
  for (const std::filesystem::path& file : files) {
    std::ifstream stream = open(file);
    Records records(file, stream);
    reader.read(records, file.stem());
  }
  return reader.finish();
}

BoxTable read_hdf5(const Location& location, const Request& request) {
  open(location.file); // names the cause if it cannot be
  if constexpr (TORSOR_HAS_HDF5) {
    return open_hdf5(location.file, location.dataset, request);
  }
  fail("cannot read ", location.file.string(), ": this build has no HDF5");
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

std::shared_ptr<Source> open_array(const Location& location, const RowFormats& formats,
                                   Budget& budget) {
  const Request request{formats, {}, budget};
  if (location.is_hdf5()) {
    return read_hdf5(location, request).boxes;
  }
  std::ifstream stream = open(location.file);
  Records records(location.file, stream);
  return read_csv(records, request).boxes;
}

BoxTable open_boxes(const Location& location, const std::vector<Field>& fields, Budget& budget) {
  const Request request{box_formats(), fields, budget};
  if (std::filesystem::is_directory(location.file)) {
    return read_folder(location.file, request);
  }
  if (location.is_hdf5()) {
    return read_hdf5(location, request);
  }
  std::ifstream stream = open(location.file);
  return parse_boxes(location.file, stream, fields, budget);
}

BoxTable parse_boxes(const std::string& source, std::istream& text,
                     const std::vector<Field>& fields, Budget& budget) {
  const Request request{box_formats(), fields, budget};
  Records records(source, text);
  const auto& first_row = records.row();
  if (!first_row || !is_kitti(*first_row) || find_header(records, request.formats)) {
    return read_csv(records, request);
  }
  KittiReader reader(source, request);
  reader.read(records);
  return reader.finish();
}

} // namespace torsor::detail::io
