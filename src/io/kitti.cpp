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

KittiReader::KittiReader(const std::string& source, const Request& request)
    : boxes_(std::make_shared<Spool>(source, Shape{10}, request.budget)) {
  for (const Field field : request.fields) {
    if (field != Field::ignored) {
      table_[field].emplace(field, source, request.budget);
    }
  }
}

void KittiReader::read(Records& records, const std::string& frame) {
  const auto& row = records.row();
  if (!row && !std::ranges::all_of(records.preamble(), &Record::comment)) {
    fail(records.source(), " holds no KITTI label");
  }
  const std::size_t type = row ? type_column(*row) : 0;
  has_frames_ = type > 0 || !frame.empty();
  for (; row; records.advance()) {
    if (!is_kitti(*row) || type_column(*row) != type) {
      records.fail_at(*row, "expected a KITTI label of ", type + label_fields, " fields, or one ",
                      "more with a score, with the class in column ", type + 1, ", but found ",
                      row->fields.size(), " fields");
    }
    const bool is_box = strcasecmp(row->fields[type].c_str(), placeholder_class) != 0;
    double values[7] = {};
    for (std::size_t i = 0; is_box && i < std::size(values); ++i) {
      values[i] = records.number(type + type_to_height + i);
    }
    // y points down, and the position is the centre of the bottom face.
    const auto [height, width, length, x, y, z, angle] = values;
    boxes_->append(std::array{x, y - height / 2, z, length, height, width, 0.0, std::sin(angle / 2),
                              0.0, std::cos(angle / 2)});
    annotate(records, type, frame, is_box);
  }
}

void KittiReader::annotate(Records& records, std::size_t type, const std::string& frame,
                           bool is_box) {
  const Record& row = records.current();
  if (auto& classes = table_[Field::class_name]) {
    records.annotate(*classes, type);
  }
  if (auto& frames = table_[Field::frame]; frames && frame.empty() && type > 0) {
    records.annotate(*frames, 0);
  } else if (frames && has_frames_ &&
             frames->append(type > 0 ? text(frame, '/', records.number(0)) : frame) != nullptr) {
    fail("the name of ", records.source(), " is not printable UTF-8");
  }
  if (auto& scores = table_[Field::score]) {
    const bool has_score = row.fields.size() > type + label_fields;
    if (is_box && has_scores_.value_or(has_score) != has_score) {
      records.fail_at(row, has_score ? "this row has a score, but those before it have none"
                                     : "this row has no score, but those before it have one");
    }
    has_scores_ = is_box ? has_score : has_scores_;
    scores->append(has_score ? records.number(type + label_fields) : 0);
  }
}

BoxTable KittiReader::finish() {
  if (!has_frames_) {
    table_[Field::frame].reset();
  }
  if (has_scores_ == false) {
    table_[Field::score].reset();
  }
  boxes_->finish();
  table_.boxes = boxes_;
  return std::move(table_);
}

} // namespace torsor::detail::io
