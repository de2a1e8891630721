#include "io/benchmark_files.hpp"

#include "io/held_rows.hpp"
#include "io/json_boxes.hpp"

namespace torsor::detail::io {

std::string BenchmarkFiles::fingerprint() const {
  std::string parts = quick_hash(join(frame_names) + join(class_names));
  const auto add = [&](const auto& values, auto... /*info*/) {
    parts += ' ' + quick_hash(values);
    return 0;
  };
  for (const Objects* objects : {&benchmark.labels, &benchmark.detections}) {
    add(objects->frames);
    add(objects->classes);
    add(objects->scores);
    add(std::vector<char>(objects->ignored.begin(), objects->ignored.end()));
  }
  mapped(benchmark.protocol, add);
  return parts;
}

BoxTable read_json_boxes(const std::filesystem::path& file, const Request& request) {
  if (!request.columns->list().empty()) {
    fail(file.string(), " is JSON, which has no columns for --columns to name");
  }
  BoxTable table;
  std::shared_ptr<HeldRows> rows;
  const auto add = [&](const JsonRecord& record, std::span<const double> box,
                       std::string_view frame, const char* class_member, const char* score_member) {
    if (rows == nullptr) {
      rows = std::make_shared<HeldRows>(file, box.size() == 10 ? Shape{10} : Shape{8, 3}, 0,
                                        request.budget);
      for (const Field field : request.fields) {
        if (field != Field::ignored && (field != Field::score || record.has(score_member))) {
          table[field].emplace(field, rows->name, request.budget);
        }
      }
    }
    if (rows->width() != std::ssize(box)) {
      record.refuse("this box is not in the format of those before it");
    }
    rows->append(box);
    for (const auto& [field, word] :
         {std::pair(Field::frame, frame), {Field::class_name, record.word(class_member)}}) {
      if (auto& annotation = table[field]) {
        if (const char* const problem = annotation->append(word)) {
          record.refuse("the ", names_of(field).front(), ' ', problem);
        }
      }
    }
    if (auto& scores = table[Field::score]) {
      scores->append(record.number(score_member));
    }
  };
  const auto add_nuscenes = [&](const JsonRecord& record) {
    add(record, nuscenes_pose(record), record.key(), "detection_name", "detection_score");
  };
  const auto add_omni3d = [&](const JsonRecord& record) {
    add(record, omni3d_corners(record), record.word("image_id"), "category_id", "score");
  };
  read_json(file, {{{"results", "*", "[]"}, add_nuscenes},
                   {{"annotations", "[]"}, add_omni3d},
                   {{"[]"}, add_omni3d}});
  if (rows == nullptr) {
    fail(file.string(), " holds no boxes in the formats of nuScenes or Omni3D");
  }
  rows->finish();
  rows->origin = rows->width() == 10 ? Origin::nuscenes : Origin::omni3d;
  table.boxes = rows;
  return table;
}

} // namespace torsor::detail::io
