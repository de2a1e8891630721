#pragma once

#include "cli/json_text.hpp"

#include <torsor/batch/jobs.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>

/// What `eval` prints under the plain protocol.
namespace torsor::detail::cli {

/// All classes at one threshold: the sums of the counts, and the mean AP of those with labels.
inline box::ClassScore overall(const batch::Evaluation& evaluation, double threshold) {
  box::ClassScore total{.threshold = threshold, .curve = {}};
  int scored = 0;
  for (const box::ClassScore& score : evaluation.scores) {
    if (score.threshold == threshold) {
      total.labels += score.labels;
      total.detections += score.detections;
      total.matches += score.matches;
      total.set_aside += score.set_aside;
      total.ap += score.labels > 0 ? score.ap : 0;
      scored += score.labels > 0 ? 1 : 0;
    }
  }
  total.ap = scored > 0 ? total.ap / scored : std::nan("");
  return total;
}

inline std::string as_table(const batch::Evaluation& evaluation,
                            const std::vector<double>& thresholds) {
  const std::string all = "(all classes)";
  std::size_t width = evaluation.class_names.size() > 1 ? all.size() : 5;
  for (const std::string& name : evaluation.class_names) {
    width = std::max(width, io::escaped(name).size());
  }
  std::ostringstream table;
  const auto line = [&](const std::string& name, const auto&... cells) {
    table << name << std::string(width - name.size(), ' ');
    ((table << std::setw(12) << cells), ...) << '\n';
  };
  const auto add = [&](const std::string& name, const box::ClassScore& score) {
    line(name, score.threshold, score.labels, score.detections, score.set_aside, score.matches,
         score.labels > 0 ? text(std::fixed, score.ap) : "-");
  };
  line("class", "threshold", "labels", "detections", "set_aside", "matches", "ap");
  for (const box::ClassScore& score : evaluation.scores) {
    add(io::escaped(evaluation.class_names[score.class_id]), score);
  }
  for (const double threshold : thresholds) {
    if (evaluation.class_names.size() > 1) {
      add(all, overall(evaluation, threshold));
    }
  }
  return table.str();
}

inline std::string as_json(const batch::Evaluation& evaluation,
                           const std::vector<double>& thresholds) {
  const auto members = [](const box::ClassScore& score) {
    return Json::Members{{"threshold", score.threshold},   {"labels", score.labels},
                         {"detections", score.detections}, {"set_aside", score.set_aside},
                         {"matches", score.matches},       {"ap", score.ap}};
  };
  std::vector<Json> results;
  for (const box::ClassScore& score : evaluation.scores) {
    Json::Members own = members(score);
    own.emplace(own.begin(), "class", evaluation.class_names[score.class_id]);
    results.push_back(Json::object(own));
  }
  Json::Members all = members(overall(evaluation, thresholds.front()));
  if (evaluation.progress.invalid > 0) {
    all.emplace_back("invalid", evaluation.progress.invalid);
  }
  all.emplace_back("results", Json::list(results));
  return Json::object(all).line();
}

} // namespace torsor::detail::cli
