#pragma once

#include "io/text_table.hpp"

namespace torsor::detail::io {

/// Whether a row is meant as a KITTI object or tracking label, with or without a score.
bool is_kitti(const Record& row);

/// Reads the labels of one or more files as boxes in the pose form, in camera coordinates. A
/// DontCare line becomes a box without volume, so that rows keep their numbers.
class KittiReader {
public:
  /// What KITTI's protocol needs besides the table.
  struct ForScoring {
    std::vector<double> columns; ///< as score::Kitti has them
    std::optional<bool> is_tracking;
  };

  explicit KittiReader(TextTable& table, ForScoring* rest = nullptr) : table_(table), rest_(rest) {}

  void read(Records& records);

  /// Only now is it known whether there are scores.
  void finish();

private:
  void append_score(Records& records, std::size_t column, bool is_box);
  void append_for_scoring(Records& records, std::size_t type, std::span<double, 7> box);

  TextTable& table_;
  ForScoring* rest_;
  std::optional<bool> has_scores_;
  bool has_noted_lengths_ = false;
};

} // namespace torsor::detail::io
