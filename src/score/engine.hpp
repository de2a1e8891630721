#pragma once

#include "score/problem.hpp"

#include <torsor/core/detail/rows.hpp>

namespace torsor::detail {

template <class ExecutionSpace, class T>
struct MatchEngine {
  /// The boxes are those of the problem's members, and are read only for an IoU in space or from
  /// above. Returns (detections, rules). Waits for `exec`, and throws TooManyPairs.
  static std::vector<Match> run(const ExecutionSpace& exec, const MatchProblem& problem,
                                Rows<const T> label_boxes, Rows<const T> detection_boxes,
                                std::optional<Index> max_pairs);
};

} // namespace torsor::detail
