#pragma once

#include "io/array.hpp"

#include <filesystem>
#include <string>

namespace torsor::detail::io {

/// An array argument: `file.csv`, `file.h5` or `file.h5:/dataset`.
struct Location {
  std::filesystem::path file;
  std::string dataset;

  explicit Location(const std::string& argument);
  bool is_hdf5() const;
};

Array read_array(const Location& location, const RowFormats& formats);

/// Boxes of any form, also from KITTI labels.
Array read_boxes(const Location& location);

} // namespace torsor::detail::io
