#pragma once

#include "io/array.hpp"
#include "io/records.hpp"

namespace torsor::detail::io {

/// Whether a row is a KITTI object or tracking label, with or without a score.
bool is_kitti(const Record& row);

/// Boxes in the pose form, in camera coordinates. A DontCare line becomes a box without volume,
/// so that rows keep their numbers.
Array read_kitti(Records& records);

} // namespace torsor::detail::io
