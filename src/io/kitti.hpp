#pragma once

#include "io/text_table.hpp"

namespace torsor::detail::io {

/// Whether a row is meant as a KITTI object or tracking label, with or without a score.
bool is_kitti(const Record& row);

/// Reads the labels of one or more files as boxes in the pose form, in camera coordinates. A
/// DontCare line becomes a box without volume, so that rows keep their numbers.
class KittiReader {
public:
  explicit KittiReader(TextTable& table) : table_(table) {}

  void read(Records& records);

  /// Only now is it known whether there are scores.
  void finish();

private:
  void append_score(Records& records, std::size_t column, bool is_box);

  TextTable& table_;
  std::optional<bool> has_scores_;
  bool has_noted_lengths_ = false;
};

} // namespace torsor::detail::io
