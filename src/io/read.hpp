#pragma once

#include "io/annotations.hpp"

#include <filesystem>
#include <istream>

namespace torsor::detail::io {

/// An array argument: `file.csv`, `file.h5` or `file.h5:/dataset`.
struct Location {
  std::filesystem::path file;
  std::string dataset;

  explicit Location(const std::string& argument);
  bool is_hdf5() const;
};

std::shared_ptr<Source> open_array(const Location& location, const RowFormats& formats,
                                   Budget& budget);

/// Boxes of any form, also from KITTI labels or a folder of them.
BoxTable open_boxes(const Location& location, const std::vector<Field>& fields, Budget& budget);

/// The same from CSV or KITTI text.
BoxTable parse_boxes(const std::string& source, std::istream& text,
                     const std::vector<Field>& fields, Budget& budget);

} // namespace torsor::detail::io
