#pragma once

#include "io/records.hpp"
#include "io/spool.hpp"

namespace torsor::detail::io {

/// Whether a row is a KITTI object or tracking label, with or without a score.
bool is_kitti(const Record& row);

/// Collects the rows of one or more files as boxes in the pose form, in camera coordinates. A
/// DontCare line becomes a box without volume, so that rows keep their numbers.
class KittiReader {
public:
  KittiReader(const std::string& source, const Request& request);

  /// In a folder, `frame` is the file's name.
  void read(Records& records, const std::string& frame = "");
  BoxTable finish();

private:
  void annotate(Records& records, std::size_t type, const std::string& frame, bool is_box);

  std::shared_ptr<Spool> boxes_;
  BoxTable table_;
  std::optional<bool> has_scores_;
  bool has_frames_ = false;
};

} // namespace torsor::detail::io
