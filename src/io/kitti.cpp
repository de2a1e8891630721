#include "io/kitti.hpp"

#include <strings.h>

#include <cmath>

namespace torsor::detail::io {
namespace {

// A label is: type truncated occluded alpha left top right bottom h w l x y z rotation_y [score].
// Tracking files put the frame and the track before it.
constexpr std::size_t label_fields = 15;
constexpr std::size_t tracking_fields = 2;
constexpr std::size_t type_to_height = 8;

std::size_t type_column(const Record& row) {
  return row.fields.size() >= label_fields + tracking_fields ? tracking_fields : 0;
}

} // namespace

bool is_kitti(const Record& row) {
  const std::size_t count = row.fields.size() - type_column(row);
  return (count == label_fields || count == label_fields + 1) &&
         !parse_number(row.fields[type_column(row)]);
}

Array read_kitti(Records& records) {
  Array boxes{records.source(), {0, 10}, {}};
  std::size_t type = 0;
  for (; const auto& row = records.row(); records.advance()) {
    if (boxes.rows() == 0) {
      type = type_column(*row);
    }
    if (!is_kitti(*row) || type_column(*row) != type) {
      records.fail_at(*row, "expected a KITTI label of ", type + label_fields, " fields, or one ",
                      "more with a score, with the class in column ", type + 1, ", but found ",
                      row->fields.size(), " fields");
    }
    ++boxes.shape.front();
    if (strcasecmp(row->fields[type].c_str(), "DontCare") == 0) {
      boxes.values.insert(boxes.values.end(), {0, 0, 0, 0, 0, 0, 0, 0, 0, 1});
      continue;
    }
    double values[7];
    for (std::size_t i = 0; i < std::size(values); ++i) {
      values[i] = records.number(type + type_to_height + i);
    }
    // y points down, and the position is the centre of the bottom face.
    const auto [height, width, length, x, y, z, angle] = values;
    boxes.values.insert(boxes.values.end(), {x, y - height / 2, z, length, height, width, 0,
                                             std::sin(angle / 2), 0, std::cos(angle / 2)});
  }
  return boxes;
}

} // namespace torsor::detail::io
