#include "batch/scene_job.hpp"
#include "box/class_scores.hpp"

#include <numeric>

namespace torsor::detail::batch {
namespace {

using io::Field;

constexpr std::size_t truth = 0;
constexpr std::size_t found = 1;

/// A scene is one class in one frame. A chunk returns, for each of its detections in turn, whether
/// it matched at each threshold.
class EvaluationJob : public SceneJob {
public:
  EvaluationJob(Workspace& space, const EvalJob& given, Evaluation& result)
      : SceneJob(space, given.birds_eye), given_(given), result_(result),
        tables_{space.open_boxes(given.truth, RowOrder::free,
                                 {Field::frame, Field::class_name, Field::ignored}),
                space.open_boxes(given.detections, RowOrder::free,
                                 {Field::frame, Field::class_name, Field::score})},
        frames_(Field::frame, {&tables_[truth], &tables_[found]}),
        classes_(Field::class_name, {&tables_[truth], &tables_[found]}) {
    check_fields();
    choose_classes();
    result.class_names = chosen_;
    reports = true;
    labels_ = std::make_unique<Scenes>(members(truth), std::span<const double>());
    detections_ = std::make_unique<Scenes>(members(found), scores());
    std::vector<Index> scenes;
    std::ranges::set_union(labels_->occupied(), detections_->occupied(),
                           std::back_inserter(scenes));
    labels_->renumber(scenes);
    detections_->renumber(scenes);
    units = std::ssize(scenes);
    add_check(tables_[truth].boxes, *labels_);
    add_check(tables_[found].boxes, *detections_);

    // The root holds every outcome, and every point of the curves twice.
    space.budget().claim(tables_[found].boxes->rows() * thresholds(), 80,
                         "the precision-recall curves of " + tables_[found].boxes->name);
    note_classes_without_labels();
    describe_output();
    plan_chunks(*std::max(tables_[truth].boxes, tables_[found].boxes,
                          [](const auto& a, const auto& b) { return a->width() < b->width(); }),
                64 + 32 * thresholds());
  }

  Index work(Chunk chunk) const final { return labels_->size(chunk) + detections_->size(chunk); }

  Tensors load(Chunk chunk) const override {
    const Tensor ignored = Tensor::empty({labels_->size(chunk)}, bool_);
    std::ranges::transform(labels_->rows(chunk), ignored.data<bool>(),
                           [&](Index row) { return is_ignored(row); });
    return {workspace.read(*tables_[truth].boxes, labels_->rows(chunk)), labels_->offsets(chunk),
            ignored, workspace.read(*tables_[found].boxes, detections_->rows(chunk)),
            detections_->offsets(chunk)};
  }

  Tensors compute(Chunk /*chunk*/, const Tensors& inputs) const override {
    checks[truth].require_valid(inputs[0]);
    checks[found].require_valid(inputs[3]);
    const Tensor matches =
        box::match({{inputs[0], inputs[1]}, {}, inputs[2]},
                   {{inputs[3], inputs[4]}, equal_scores(inputs[3])}, given_.thresholds, search);
    return {minimum(matches.T(), 0).to(int8)};
  }

  Tensors refine(Chunk /*chunk*/, Tensors outputs) const override {
    outputs.resize(routes.size());
    return outputs;
  }

  void collect(int /*dataset*/, std::string_view bytes) override { outcomes_ += bytes; }

  std::vector<std::string> conclude() override {
    result_.scores = scores_by_class(match_table(), std::ssize(chosen_));
    return curves();
  }

private:
  static constexpr Index unscored = -1;
  static constexpr Index ignored_by_all = -2;

  Index thresholds() const { return std::ssize(given_.thresholds); }
  std::span<const double> scores() const { return scores_of(tables_[found]); }
  bool has(std::size_t table, Field field) const { return tables_[table].find(field) != nullptr; }

  void check_fields() const {
    require_field(tables_[found], Field::score);
    check_scores(workspace, *tables_[found].boxes, scores());
    for (const std::size_t table : {truth, found}) {
      if (has(1 - table, Field::frame)) {
        require_field(tables_[table], Field::frame);
      }
      // A file without classes can hold the one that is asked for.
      if ((has(1 - table, Field::class_name) && given_.classes.size() != 1) ||
          given_.classes.size() > 1) {
        require_field(tables_[table], Field::class_name);
      }
    }
  }

  void choose_classes() {
    const auto known = [&](const std::string& name) {
      const std::optional<Index> id = classes_.find(name);
      if (!id) {
        fail("neither input has the class '", name, "'. They have: ", join(classes_.names()));
      }
      return *id;
    };
    if (classes_.names().empty()) {
      chosen_ = given_.classes.empty() ? std::vector<std::string>{"all"} : given_.classes;
      return;
    }
    roles_.assign(classes_.names().size(), given_.classes.empty() ? 0 : unscored);
    for (const std::string& name : given_.classes) {
      roles_[known(name)] = 0;
    }
    if (const auto placeholder = classes_.find(io::placeholder_class)) {
      roles_[*placeholder] = unscored;
    }
    for (const std::string& name : given_.ignored_classes) {
      if (const auto id = classes_.find(name)) {
        roles_[*id] = ignored_by_all;
      } else {
        workspace.note(text("neither input has the ignored class '", name, "'"));
      }
    }
    for (std::size_t id = 0; id < roles_.size(); ++id) {
      if (roles_[id] == 0) {
        roles_[id] = std::ssize(chosen_);
        chosen_.push_back(classes_.names()[id]);
      }
    }
  }

  /// A position among the chosen classes, `unscored` or `ignored_by_all`.
  Index class_of(std::size_t table, Index row) const {
    return has(table, Field::class_name) ? roles_[classes_.of_row(table, row)]
           : chosen_.empty()             ? unscored
                                         : 0;
  }

  bool is_ignored(Index label) const {
    const io::Annotation* flags = tables_[truth].find(Field::ignored);
    return class_of(truth, label) == ignored_by_all ||
           (flags != nullptr && flags->values()[label] != 0);
  }

  std::vector<Scenes::Member> members(std::size_t table) const {
    const Index count = std::ssize(chosen_);
    std::vector<Scenes::Member> list;
    std::vector<bool> has_frame(frames_.names().size() + 1);
    for (Index row = 0; row < tables_[table].boxes->rows(); ++row) {
      const Index frame = frames_.of_row(table, row);
      const Index id = class_of(table, row);
      has_frame[frame] = true;
      if (id >= 0) {
        list.push_back({frame * count + id, row});
      } else if (id == ignored_by_all && table == truth) {
        workspace.budget().claim(count, io::Annotation::bytes_per_row, "the ignored labels");
        for (Index each = 0; each < count; ++each) {
          list.push_back({frame * count + each, row});
        }
      }
    }
    if (const Index frames = std::ranges::count(has_frame, true);
        frames < std::ssize(frames_.names())) {
      workspace.note(text(tables_[table].boxes->name, " has rows in ", frames, " of the ",
                          frames_.names().size(), " frames"));
    }
    return list;
  }

  /// They may be other spellings of the labels' classes.
  void note_classes_without_labels() const {
    std::vector<bool> has_label(chosen_.size());
    for (const Index row : labels_->rows({0, units})) {
      if (const Index id = class_of(truth, row); id >= 0) {
        has_label[id] = true;
      }
    }
    if (const auto first = std::ranges::find(has_label, false); first != has_label.end()) {
      workspace.note(text(tables_[truth].boxes->name, " has no labels for ",
                          std::ranges::count(has_label, false), " of the ", chosen_.size(),
                          " classes, such as '", chosen_[first - has_label.begin()],
                          "'. Their detections count in no AP"));
    }
  }

  void describe_output() {
    settings = "eval" + settings_of(given_.birds_eye);
    for (const double threshold : given_.thresholds) {
      settings += " --threshold " + io::shortest(threshold);
    }
    for (const std::string& name : chosen_) {
      settings += text(" --class ", std::quoted(name));
    }
    for (std::size_t id = 0; id < roles_.size(); ++id) {
      settings +=
          roles_[id] == ignored_by_all ? text(" --ignore ", std::quoted(classes_.names()[id])) : "";
    }
    add({"class", io::ValueType::int64, {0}, {"class"}, chosen_}, Route::concluded);
    for (const char* name : {"threshold", "score", "precision", "recall"}) {
      add({name, io::ValueType::float64, {0}, {name}}, Route::concluded);
    }
  }

  MatchTable match_table() const {
    MatchTable table;
    table.thresholds = given_.thresholds;
    for (const Index row : labels_->rows({0, units})) {
      if (!is_ignored(row)) {
        table.label_classes.push_back(class_of(truth, row));
      }
    }
    table.ignored.resize(table.label_classes.size());

    // Ties across frames go by the order of the file.
    const std::span<const Index> rows = detections_->rows({0, units});
    std::vector<Index> places(rows.size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::sort(places, {}, [&](Index place) { return rows[place]; });
    table.detection_classes.reserve(rows.size());
    table.scores.reserve(rows.size());
    table.matches.reserve(outcomes_.size());
    for (const Index place : places) {
      table.detection_classes.push_back(class_of(found, rows[place]));
      table.scores.push_back(scores()[rows[place]]);
    }
    for (Index k = 0; k < thresholds(); ++k) {
      for (const Index place : places) {
        table.matches.push_back(static_cast<std::int8_t>(outcomes_[place * thresholds() + k]));
      }
    }
    return table;
  }

  std::vector<std::string> curves() const {
    std::vector<std::string> columns(routes.size());
    const auto append = [&](int column, auto value) {
      columns[column].append(reinterpret_cast<const char*>(&value), sizeof(value));
    };
    for (const box::ClassScore& score : result_.scores) {
      for (const box::CurvePoint& point : score.curve) {
        append(0, score.class_id);
        append(1, score.threshold);
        append(2, point.score);
        append(3, point.precision);
        append(4, point.recall);
      }
    }
    return columns;
  }

  const EvalJob& given_;
  Evaluation& result_;
  std::array<io::BoxTable, 2> tables_;
  Numbering frames_, classes_;
  std::vector<Index> roles_; ///< what class_of gives for each of classes_
  std::vector<std::string> chosen_;
  std::unique_ptr<Scenes> labels_, detections_;
  std::string outcomes_;
};

} // namespace
} // namespace torsor::detail::batch

namespace torsor::batch {

Evaluation eval(const Communicator& ranks, const EvalJob& job, const Options& options) {
  using namespace detail::batch;
  Evaluation result;
  Options quiet = options;
  quiet.print = nullptr;
  result.progress = run(ranks, quiet, {job.truth, job.detections}, [&](Workspace& workspace) {
    detail::require_match_thresholds("eval", job.thresholds);
    return std::make_unique<EvaluationJob>(workspace, job, result);
  });
  return result;
}

} // namespace torsor::batch
