#pragma once

#include "io/annotations.hpp"
#include "io/column_option.hpp"

#include <functional>

namespace torsor::detail::io {

/// What becomes of a row of empty cells between other rows. A spreadsheet writes one for a blank
/// line, and pandas for a row of NaNs.
enum class EmptyRows : std::uint8_t { skipped, refused, nan };

/// What a reader is to look for in one input.
struct Request {
  Budget& budget;
  std::vector<Field> fields = {};
  RowFormats formats = {};
  std::shared_ptr<ColumnOption> columns = std::make_shared<ColumnOption>();
  EmptyRows empty_rows = EmptyRows::skipped;
  bool wants_boxes = false; ///< only they come as KITTI labels, in folders, or with a bare class

  /// Is told what the reader had to assume.
  std::function<void(const std::string&)> note = [](const std::string& /*message*/) {};
};

} // namespace torsor::detail::io
