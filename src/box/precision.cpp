#include "box/class_scores.hpp"
#include "box/score_order.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace torsor::box {

ClassScore average_precision(std::span<const double> scores, std::span<const std::int64_t> matches,
                             std::int64_t labels) {
  const auto matched = std::ranges::count_if(matches, [](auto match) { return match >= 0; });
  if (scores.size() != matches.size() || matched > labels) {
    detail::fail("torsor::box::average_precision: there are ", scores.size(), " scores for ",
                 matches.size(), " detections, and ", matched, " matches for ", labels, " labels");
  }
  std::vector<std::pair<std::uint64_t, std::size_t>> order(scores.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    order[i] = {detail::falling_key(scores[i]), i};
  }
  std::ranges::sort(order);

  constexpr int steps = 40;
  const auto ratio = [](std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  double best[steps + 1] = {}; // among the points whose recall is in one step
  ClassScore score{.labels = labels, .detections = std::ssize(scores), .curve = {}};
  score.curve.reserve(order.size());
  for (const auto& [key, i] : order) {
    if (matches[i] == set_aside) {
      ++score.set_aside;
      continue;
    }
    score.matches += matches[i] >= 0 ? 1 : 0;
    const double precision = ratio(score.matches, std::ssize(score.curve) + 1);
    score.curve.push_back({scores[i], precision, ratio(score.matches, labels)});
    double& entry = best[steps * score.matches / std::max<std::int64_t>(labels, 1)];
    entry = std::max(entry, precision);
  }
  double highest = 0;
  for (int step = steps; step > 0; --step) {
    highest = std::max(highest, best[step]);
    score.ap += highest;
  }
  score.ap = labels > 0 ? score.ap / steps : std::nan("");
  return score;
}

} // namespace torsor::box

namespace torsor::detail {

std::vector<box::ClassScore> scores_by_class(const MatchTable& table, Index class_count) {
  struct Members {
    Index labels = 0;
    std::vector<std::size_t> detections;
  };
  std::map<Index, Members> classes;
  for (Index id = 0; id < class_count; ++id) {
    classes.try_emplace(id);
  }
  for (std::size_t i = 0; i < table.label_classes.size(); ++i) {
    classes[table.label_classes[i]].labels += table.ignored[i] == 0 ? 1 : 0;
  }
  for (std::size_t i = 0; i < table.scores.size(); ++i) {
    classes[table.detection_classes[i]].detections.push_back(i);
  }

  std::vector<box::ClassScore> results;
  for (const auto& [id, members] : classes) {
    std::vector<double> scores(members.detections.size());
    std::vector<Index> matches(scores.size());
    for (std::size_t k = 0; k < table.thresholds.size(); ++k) {
      for (std::size_t i = 0; i < scores.size(); ++i) {
        scores[i] = table.scores[members.detections[i]];
        matches[i] = table.matches[k * table.scores.size() + members.detections[i]];
      }
      results.push_back(box::average_precision(scores, matches, members.labels));
      results.back().class_id = id;
      results.back().threshold = table.thresholds[k];
    }
  }
  return results;
}

} // namespace torsor::detail
