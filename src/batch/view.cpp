#include "batch/boxes.hpp"
#include "batch/output.hpp"
#include "io/drawing.hpp"
#include "io/file_kind.hpp"
#include "io/names.hpp"
#include "io/numbering.hpp"

#include <torsor/dispatch/score.hpp>

namespace torsor::detail::batch {
namespace {

using io::BoxRole;
using io::Field;

/// One frame's labels and detections, matched by the plain rule.
class FrameView {
public:
  FrameView(Workspace& workspace, const ViewJob& given)
      : workspace_(workspace), given_(given), tables_(open_tables()),
        frames_(Field::frame, pointers()), classes_(Field::class_name, pointers()) {
    choose_frame();
    choose_classes();
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      sets_.push_back(chosen_rows(table));
    }
  }

  BirdsEye up() const {
    const io::Origin origin = tables_[0].boxes->origin;
    return given_.up != BirdsEye::off                                    ? given_.up
           : origin == io::Origin::kitti || origin == io::Origin::omni3d ? BirdsEye::y_up
                                                                         : BirdsEye::z_up;
  }

  io::Drawing drawing() const {
    io::Drawing result{frames_.names().empty() ? "" : "frame " + frames_.names()[frame_],
                       classes_.names(), drawn(0, BoxRole::label)};
    if (sets_.size() > 1) {
      const score::Matches matches = match();
      for (const Index label : matches.missed) {
        result.boxes[label].role = BoxRole::missed_label;
      }
      for (std::size_t i = 0; io::DrawnBox box : drawn(1, BoxRole::detection)) {
        const score::Outcome outcome = matches.outcomes[i];
        box.role = outcome == score::Outcome::matched   ? BoxRole::detection
                   : outcome == score::Outcome::ignored ? BoxRole::ignored_detection
                                                        : BoxRole::false_detection;
        box.remark = text(
            ", ", score::outcome_names[static_cast<int>(outcome)],
            matches.labels[i] < 0 ? "" : text(", IoU ", std::setprecision(3), matches.measures[i]));
        result.boxes.push_back(box);
        ++i;
      }
      result.title +=
          text(result.title.empty() ? "" : ", ", "matched at an IoU of ", given_.threshold);
    }
    return result;
  }

private:
  struct Set {
    std::vector<Index> rows, classes;
    std::vector<double> scores;
    std::vector<std::int8_t> ignored;
    Tensor boxes;
  };

  std::vector<io::BoxTable> open_tables() const {
    std::vector<io::BoxTable> tables;
    for (const std::string& input : {given_.labels, given_.detections}) {
      if (!input.empty()) {
        tables.push_back(workspace_.open_boxes(input, RowOrder::free,
                                               {io::all_fields.begin(), io::all_fields.end()}));
      }
    }
    for (const io::BoxTable& table : tables) {
      if (tables.front().find(Field::frame) != nullptr ||
          tables.back().find(Field::frame) != nullptr || !given_.frame.empty()) {
        require_field(table, Field::frame);
      }
      if (!given_.classes.empty()) {
        require_field(table, Field::class_name);
      }
    }
    if (given_.min_score) {
      require_field(tables.back(), Field::score);
    }
    return tables;
  }

  std::vector<const io::BoxTable*> pointers() const {
    std::vector<const io::BoxTable*> all(tables_.size());
    std::ranges::transform(tables_, all.begin(), [](const io::BoxTable& table) { return &table; });
    return all;
  }

  void choose_frame() {
    const std::vector<std::string>& names = frames_.names();
    if (!given_.frame.empty()) {
      const auto found = std::ranges::find(names, io::plain_frame(given_.frame));
      if (found == names.end()) {
        fail("no input has rows in the frame '", given_.frame, "'",
             names.empty() ? "" : ". Their frames are named like " + names.front());
      }
      frame_ = found - names.begin();
    } else if (names.size() > 1) {
      workspace_.note(text("this is frame ", names.front(), ", the first of ", names.size(),
                           ". --frame chooses another"));
    }
  }

  void choose_classes() {
    is_drawn_.assign(std::max<std::size_t>(classes_.names().size(), 1), given_.classes.empty());
    for (const std::string& name : given_.classes) {
      const std::optional<Index> id = classes_.find(name);
      if (!id) {
        fail("no input has the class '", name, "'. They have: ", join(classes_.names()));
      }
      is_drawn_[*id] = true;
    }
    if (const auto placeholder = classes_.find(io::placeholder_class)) {
      is_drawn_[*placeholder] = false;
    }
  }

  Set chosen_rows(std::size_t number) const {
    const io::BoxTable& table = tables_[number];
    const Objects objects = objects_of(table, number, frames_);
    const bool has_classes = table.find(Field::class_name) != nullptr;
    const bool is_cut = given_.min_score && number + 1 == tables_.size();
    Set set;
    for (Index row = 0; row < objects.count(); ++row) {
      const Index id = has_classes ? classes_.of_row(number, row) : -1;
      const double score = objects.scores.empty() ? std::nan("") : objects.scores[row];
      if (objects.frames[row] == frame_ && (id < 0 || is_drawn_[id]) &&
          (!is_cut || score >= given_.min_score)) {
        set.rows.push_back(row);
        set.classes.push_back(id);
        set.scores.push_back(score);
        set.ignored.push_back(objects.ignored[row] ? 1 : 0);
      }
    }
    constexpr Index bytes_per_box = 2048; // its corners, its text and its matching
    workspace_.budget().claim(std::ssize(set.rows), bytes_per_box,
                              "the picture of " + table.boxes->name);
    set.boxes = workspace_.read(*table.boxes, set.rows);
    if (const std::vector<InvalidBox> invalid = box::validate(set.boxes); !invalid.empty()) {
      fail(table.boxes->name, ", ",
           table.boxes->about_row(set.rows[invalid[0].row], describe(invalid[0].status)));
    }
    return set;
  }

  /// Detections without scores are taken in the order of their file.
  score::Matches match() const {
    const auto list = [](const auto& values) {
      return Tensor(values.data(), Dims{std::ssize(values)});
    };
    const Set& labels = sets_[0];
    const Set& found = sets_[1];
    std::vector<double> scores = found.scores;
    std::ranges::replace_if(scores, [](double score) { return std::isnan(score); }, -HUGE_VAL);
    box::TensorTruth truth{labels.boxes, std::nullopt, list(labels.ignored).to(bool_)};
    box::TensorDetections detections{found.boxes, list(scores).to(found.boxes.dtype())};
    if (tables_[0].find(Field::class_name) != nullptr &&
        tables_[1].find(Field::class_name) != nullptr) {
      truth.classes = list(labels.classes);
      detections.classes = list(found.classes);
    }
    return score::evaluate(score::Plain{{given_.threshold}}, truth, detections,
                           {.with_matches = true})
        .matches.front();
  }

  std::vector<io::DrawnBox> drawn(std::size_t number, BoxRole role) const {
    const Set& set = sets_[number];
    const auto corners = box::convert(set.boxes, BoxForm::corners).to(float64).to_vector<double>();
    std::vector<io::DrawnBox> boxes;
    for (std::size_t i = 0; i < set.rows.size(); ++i) {
      boxes.push_back({{},
                       set.ignored[i] != 0 ? BoxRole::ignored_label : role,
                       set.rows[i],
                       set.classes[i],
                       set.scores[i]});
      std::memcpy(&boxes.back().corners, &corners[24 * i], sizeof(boxes.back().corners));
    }
    return boxes;
  }

  Workspace& workspace_;
  const ViewJob& given_;
  std::vector<io::BoxTable> tables_; ///< the labels, and then any detections
  io::Numbering frames_, classes_;
  Index frame_ = 0;
  std::vector<bool> is_drawn_; ///< for each class
  std::vector<Set> sets_;
};

} // namespace
} // namespace torsor::detail::batch

namespace torsor::batch {

void view(const Communicator& ranks, const ViewJob& job, const Options& options) {
  using namespace detail::batch;
  const Ranks all(ranks);
  all.from_root([&] {
    const Output output(options);
    output.check_whole({".svg", ".vtk"});
    detail::require_match_thresholds("view", {job.threshold});
    Options reading = options;
    reading.output.clear();
    Workspace workspace(reading, {job.labels, job.detections}, all);
    const FrameView frame(workspace, job);
    workspace.require_columns_met();
    const detail::io::Drawing drawing = frame.drawing();
    output.write_whole(detail::io::has_extension(options.output, ".vtk")
                           ? vtk_of(drawing)
                           : svg_of(drawing, frame.up()));
    return "";
  });
}

} // namespace torsor::batch
