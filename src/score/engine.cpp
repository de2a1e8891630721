#include "score/engine.hpp"

#include "box/search.hpp"

namespace torsor::detail {
namespace {

using score::Outcome;

/// MatchProblem::Members, as a kernel sees them.
struct MemberTable {
  SegmentTable scenes;
  const Index* rows;
  const Role* roles;
  const ImageBox* image_boxes;
  const GroundPoint* positions;
};

template <class ExecutionSpace>
struct UploadedMembers {
  Segments<ExecutionSpace> scenes;
  Temporary<Index, ExecutionSpace> rows;
  Temporary<Role, ExecutionSpace> roles;
  Temporary<ImageBox, ExecutionSpace> image_boxes;
  Temporary<GroundPoint, ExecutionSpace> positions;

  UploadedMembers(const ExecutionSpace& exec, const MatchProblem::Members& members)
      : scenes(exec, members.offsets), rows(decltype(rows)::copy_of(exec, members.rows)),
        roles(decltype(roles)::copy_of(exec, members.roles)),
        image_boxes(decltype(image_boxes)::copy_of(exec, members.image_boxes)),
        positions(decltype(positions)::copy_of(exec, members.positions)) {}

  Index count() const { return scenes.offsets().back(); }
  MemberTable table() const {
    return {scenes.table(), rows.data(), roles.data(), image_boxes.data(), positions.data()};
  }
};

/// The detection that is matched to a label at present.
struct AssignedDetection {
  Index detection;
  double affinity;
};

template <class T>
struct MatchTables {
  MemberTable labels, detections;
  const Rule* rules;
  const double* thresholds;
  Index rule_count, first_label;
  bool explains;
  AssignedDetection* assigned; ///< (labels, rules)
  Match* matches;

  /// For the IoU of boxes, the pairs that a search found.
  PairRanks pairs = {};
  const T* iou = nullptr;
};

/// One scene under one rule.
template <class T>
class SceneMatching {
public:
  TORSOR_FUNCTION SceneMatching(const MatchTables<T>& tables, Index scene, Index rule)
      : tables_(tables), scene_(scene), column_(rule), rule_(tables.rules[rule]),
        fresh_{rule_, least_affinity(tables.thresholds[at(scene)])} {}

  TORSOR_FUNCTION void run() const {
    const SegmentTable& labels = tables_.labels.scenes;
    const SegmentTable& detections = tables_.detections.scenes;
    for (Index label = labels.begin(scene_); label < labels.end(scene_); ++label) {
      assigned_to(label) = {-1, 0};
    }
    for (Index next = detections.begin(scene_); next < detections.end(scene_); ++next) {
      match_of(next) = {rule_.sums_orientation ? 0 : not_a_number<double>, -1, Outcome::left_out,
                        Step::none};
      if (detection_role(next) == Role::absent) {
        continue;
      }
      match_of(next).step =
          rule_.matching == Matching::label_by_label ? pass_down(next) : let_choose(next);
    }
  }

private:
  TORSOR_FUNCTION Index at(Index row) const { return row * tables_.rule_count + column_; }
  TORSOR_FUNCTION AssignedDetection& assigned_to(Index label) const {
    return tables_.assigned[at(label)];
  }
  TORSOR_FUNCTION Match& match_of(Index detection) const { return tables_.matches[at(detection)]; }
  TORSOR_FUNCTION Role detection_role(Index row) const { return tables_.detections.roles[at(row)]; }

  /// An IoU in float is compared with the float nearest to the threshold.
  TORSOR_FUNCTION double least_affinity(double threshold) const {
    return rule_.cost == Cost::distance    ? -threshold
           : rule_.cost == Cost::image_iou ? threshold
                                           : static_cast<T>(threshold);
  }

  /// Scenes are small, so the cheap costs are worked out for all of their pairs.
  template <class Take>
  TORSOR_FUNCTION void for_each_candidate(Index detection, const Take& take) const {
    const MemberTable& labels = tables_.labels;
    const MemberTable& detections = tables_.detections;
    const bool is_listed = rule_.cost == Cost::iou || rule_.cost == Cost::birds_eye_iou;
    const Index begin = is_listed ? tables_.pairs.offsets[detection] : labels.scenes.begin(scene_);
    const Index end = is_listed ? tables_.pairs.offsets[detection + 1] : labels.scenes.end(scene_);
    for (Index k = begin; k < end; ++k) {
      const Index label = is_listed ? tables_.pairs.pairs[tables_.pairs.members[k]].second : k;
      const Role role = labels.roles[at(label)];
      if (role == Role::absent ||
          (rule_.needs_proximity &&
           !in_proximity(labels.image_boxes[label], detections.image_boxes[detection]))) {
        continue;
      }
      double affinity = 0;
      if (is_listed) {
        affinity = tables_.iou[tables_.pairs.members[k]];
      } else if (rule_.cost == Cost::image_iou) {
        affinity = image_iou(labels.image_boxes[label], detections.image_boxes[detection]);
      } else {
        const double x = detections.positions[detection].x - labels.positions[label].x;
        const double y = detections.positions[detection].y - labels.positions[label].y;
        affinity = -sqrt(x * x + y * y);
      }
      if (affinity > 0 || rule_.cost == Cost::distance) {
        take(Candidate{label, affinity, role == Role::ignored, assigned_to(label).detection >= 0});
      }
    }
  }

  TORSOR_FUNCTION Step let_choose(Index detection) const {
    Choice choice = fresh_;
    for_each_candidate(detection, [&](const Candidate& next) { choice.offer(next); });
    return choice.has_label() ? give(detection, choice.best) : leave_unmatched(detection);
  }

  /// KITTI matches afresh at each score threshold, label by label, but the matching can be updated
  /// instead. When one more detection is let in, nothing changes before the first label that
  /// prefers it to what it has. That label's old detection is then the only new one to the labels
  /// after it, and so on. The chain ends at a label that had none, or with a detection that none
  /// prefers.
  TORSOR_FUNCTION Step pass_down(Index arrival) const {
    Index offered = arrival;
    for (Index last = -1;;) {
      Candidate first;
      for_each_candidate(offered, [&](const Candidate& next) {
        const AssignedDetection& held = assigned_to(next.label);
        const bool is_preferred = !next.is_taken || next.affinity > held.affinity ||
                                  (next.affinity == held.affinity && is_earlier(offered, held));
        if (next.label > last && fresh_.is_near_enough(next.affinity) && is_preferred &&
            (first.label < 0 || next.label < first.label)) {
          first = next;
        }
      });
      if (first.label < 0) {
        return leave_unmatched(offered);
      }
      const Index released = assigned_to(first.label).detection;
      const Step step = give(offered, first);
      if (rule_.sums_orientation && !first.is_ignored) {
        match_of(arrival).value += similarity(offered, first.label) -
                                   (first.is_taken ? similarity(released, first.label) : 0);
      }
      if (!first.is_taken) {
        return step;
      }
      offered = released;
      last = first.label;
    }
  }

  TORSOR_FUNCTION bool is_earlier(Index detection, const AssignedDetection& held) const {
    return tables_.detections.rows[detection] < tables_.detections.rows[held.detection];
  }

  TORSOR_FUNCTION double similarity(Index detection, Index label) const {
    return (1 + Kokkos::cos(tables_.labels.image_boxes[label].alpha -
                            tables_.detections.image_boxes[detection].alpha)) /
           2;
  }

  /// These two record the outcome, and return the step that it makes.
  TORSOR_FUNCTION Step give(Index detection, const Candidate& label) const {
    assigned_to(label.label) = {detection, label.affinity};
    const bool counts = !label.is_ignored && detection_role(detection) != Role::ignored;
    record(detection, label, counts ? Outcome::matched : Outcome::ignored);
    return counts ? Step::true_positive : Step::none;
  }

  TORSOR_FUNCTION Step leave_unmatched(Index detection) const {
    Choice nearest{{rule_.cost, Matching::best_of_all}, -Kokkos::Experimental::infinity_v<double>};
    if (tables_.explains) {
      for_each_candidate(detection, [&](const Candidate& next) { nearest.offer(next); });
    }
    const bool counts = detection_role(detection) == Role::counted;
    record(detection, nearest.best,
           !counts                                        ? Outcome::excused
           : nearest.best.label < 0                       ? Outcome::no_label
           : fresh_.is_near_enough(nearest.best.affinity) ? Outcome::duplicate
                                                          : Outcome::below_threshold);
    return counts ? Step::false_positive : Step::none;
  }

  TORSOR_FUNCTION void record(Index detection, const Candidate& label, Outcome outcome) const {
    Match& match = match_of(detection);
    match.label =
        static_cast<std::int32_t>(label.label < 0 ? -1 : tables_.first_label + label.label);
    match.outcome = outcome;
    if (!rule_.sums_orientation) {
      match.value = label.label < 0 ? not_a_number<double> : abs(label.affinity);
    }
  }

  const MatchTables<T>& tables_;
  Index scene_, column_;
  Rule rule_;
  Choice fresh_; ///< to which nothing has been offered
};

template <class T>
struct MatchScenes {
  MatchTables<T> tables;
  Index first_rule, rules;

  KOKKOS_FUNCTION void operator()(Index task) const {
    SceneMatching<T>(tables, task / rules, first_rule + task % rules).run();
  }
};

} // namespace

template <class ExecutionSpace, class T>
std::vector<Match>
MatchEngine<ExecutionSpace, T>::run(const ExecutionSpace& exec, const MatchProblem& problem,
                                    Rows<const T> label_boxes, Rows<const T> detection_boxes,
                                    std::optional<Index> max_pairs) {
  const char* const call = "torsor::score::match";
  const Region region(call);
  const Index count = std::ssize(problem.rules);
  const UploadedMembers<ExecutionSpace> labels(exec, problem.labels);
  const UploadedMembers<ExecutionSpace> detections(exec, problem.detections);
  const auto rules = Temporary<Rule, ExecutionSpace>::copy_of(exec, problem.rules);
  const auto thresholds = Temporary<double, ExecutionSpace>::copy_of(exec, problem.thresholds);
  const Temporary<AssignedDetection, ExecutionSpace> assigned(exec, labels.count() * count);
  const Temporary<Match, ExecutionSpace> matches(exec, detections.count() * count);
  MatchTables<T> tables{labels.table(), detections.table(),  rules.data(),     thresholds.data(),
                        count,          problem.first_label, problem.explains, assigned.data(),
                        matches.data()};

  // Neighbouring rules of one cost share a search and a launch.
  for (Index first = 0, last = 0; first < count && labels.scenes.count() > 0; first = last) {
    const Cost cost = problem.rules[first].cost;
    while (last < count && problem.rules[last].cost == cost) {
      ++last;
    }
    const auto match = [&] {
      for_each_uneven_index(call, exec, labels.scenes.count() * (last - first),
                            MatchScenes<T>{tables, first, last - first});
    };
    if (cost == Cost::image_iou || cost == Cost::distance) {
      match();
      continue;
    }
    const BoxRows<const T> truth(call, "the truth", label_boxes);
    // NOLINTNEXTLINE(modernize-use-ranges): nvcc 12.1 cannot resolve that
    const auto lowest = std::min_element(problem.thresholds.begin(), problem.thresholds.end());
    const double min_iou = problem.explains ? 0 : *lowest;
    const PairSearch<ExecutionSpace, T> search{
        call, overlapping_from<T>(min_iou, cost == Cost::iou ? BirdsEye::off : problem.up),
        max_pairs};
    const auto pairs =
        search.of_rows(exec, {call, "the detections", detection_boxes}, detections.scenes.table(),
                       &truth, labels.scenes.table(), nullptr);
    tables.pairs = pairs.order.ranks();
    tables.iou = pairs.overlaps.iou.data();
    match();
  }
  return matches.to_host(exec);
}

TORSOR_INSTANTIATE_FOR_REALS(MatchEngine)

} // namespace torsor::detail
