#include "box/class_scores.hpp"
#include "box/match_input.hpp"
#include "box/ranking.hpp"
#include "box/search.hpp"
#include "score/rules.hpp"

namespace torsor::detail {
namespace {

/// A task is one segment at one threshold. The detections are the first set of boxes.
template <class T>
struct MatchGreedily {
  SegmentTable segments;
  const SortItem* ranked;
  PairRanks pairs;
  const T* iou;
  Index label_count;
  Rows<const Index> label_classes, detection_classes;
  Rows<const bool> ignored;
  const double* thresholds;
  bool* taken;
  Rows<Index> matches;

  KOKKOS_FUNCTION void operator()(Index task) const {
    const Index segment = task / matches.count();
    const Index k = task % matches.count();
    bool* const is_taken = taken + k * label_count;
    for (Index place = segments.begin(segment); place < segments.end(segment); ++place) {
      const auto detection = static_cast<Index>(ranked[place].value);
      const Index label = best_label(detection, static_cast<T>(thresholds[k]), is_taken);
      matches(k, detection) = label >= 0 && is_ignored(label) ? box::set_aside : label;
      if (label >= 0) {
        is_taken[label] = true;
      }
    }
  }

  TORSOR_FUNCTION bool is_ignored(Index label) const { return ignored.given() && ignored(label); }

  TORSOR_FUNCTION Index best_label(Index detection, T threshold, const bool* is_taken) const {
    Choice choice{{Cost::iou, Matching::best_free}, threshold};
    for (Index k = pairs.offsets[detection]; k < pairs.offsets[detection + 1]; ++k) {
      const Index label = pairs.pairs[pairs.members[k]].second;
      if (!label_classes.given() || label_classes(label) == detection_classes(detection)) {
        choice.offer({label, iou[pairs.members[k]], is_ignored(label), is_taken[label]});
      }
    }
    return choice.best.label;
  }
};

} // namespace

template <class ExecutionSpace, class T>
void BoxMatching<ExecutionSpace, T>::match(const ExecutionSpace& exec, const MatchInput<T>& input,
                                           Rows<Index> matches) {
  const char* const call = "torsor::box::match";
  const Region region(call);
  const auto& [truth, found, thresholds, options] = input;
  const BoxRows<const T> labels(call, "the truth", truth.boxes.boxes);
  const BoxRows<const T> detections(call, "the detections", found.boxes.boxes);
  require_columns(call, input);
  if (options.max_taken || options.max_kept) {
    fail(call, ": max_taken and max_kept are only for suppression");
  }
  require_match_thresholds(call, thresholds);
  matches.require_input(call, "matches", {std::ssize(thresholds), detections.count()});
  const Segments label_segments(exec, call, "the truth", truth.boxes.offsets, labels.count());
  const Segments segments(exec, call, "the detections", found.boxes.offsets, detections.count());
  segments.require_as_many_as(call, label_segments);

  const PairSearch<ExecutionSpace, T> search{
      call, overlapping_from<T>(std::ranges::min(thresholds), options.birds_eye),
      options.max_pairs};
  const auto pairs = search.of_rows(exec, detections, segments.table(), &labels,
                                    label_segments.table(), options.invalid_count);
  const auto ranked = ranking(exec, segments.table(), found.scores);
  const auto threshold_table = Temporary<double, ExecutionSpace>::copy_of(exec, thresholds);
  const Temporary<bool, ExecutionSpace> taken(exec, matches.count() * labels.count());
  Kokkos::deep_copy(exec, taken.view(), false);
  for_each_uneven_index(call, exec, segments.count() * matches.count(),
                        MatchGreedily<T>{segments.table(), ranked.data(), pairs.order.ranks(),
                                         pairs.overlaps.iou.data(), labels.count(), truth.classes,
                                         found.classes, truth.ignored, threshold_table.data(),
                                         taken.data(), matches});
}

template <class ExecutionSpace, class T>
std::vector<box::ClassScore> BoxMatching<ExecutionSpace, T>::evaluate(const ExecutionSpace& exec,
                                                                      const MatchInput<T>& input) {
  const Region region("torsor::box::evaluate");
  const Index detections = input.detections.boxes.boxes.count();
  const Index labels = input.truth.boxes.boxes.count();
  const Temporary<Index, ExecutionSpace> table(exec, std::ssize(input.thresholds) * detections);
  match(exec, input, table.rows({std::ssize(input.thresholds), detections}));

  const auto or_zeros = [&](const auto& column, Index count) {
    return column.given() ? gathered<Index>(exec, column) : std::vector<Index>(count);
  };
  return scores_by_class(
      {or_zeros(input.truth.classes, labels), or_zeros(input.truth.ignored, labels),
       or_zeros(input.detections.classes, detections),
       gathered<double>(exec, input.detections.scores), input.thresholds, table.to_host(exec)});
}

TORSOR_INSTANTIATE_FOR_REALS(BoxMatching)

} // namespace torsor::detail
