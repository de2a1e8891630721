#pragma once

#include <torsor/box/precision.hpp>
#include <torsor/core/detail/shape.hpp>

namespace torsor::detail {

struct MatchTable {
  std::vector<Index> label_classes, ignored, detection_classes;
  std::vector<double> scores, thresholds;
  std::vector<Index> matches; ///< (thresholds, detections)
};

/// For each class that occurs, in rising order, at each threshold.
std::vector<box::ClassScore> scores_by_class(const MatchTable& table);

} // namespace torsor::detail
