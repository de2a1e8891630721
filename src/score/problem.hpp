#pragma once

#include "score/rules.hpp"

#include <torsor/box/measure.hpp>

namespace torsor::detail {

/// Some scenes, to be matched under each of some rules. Detections come best first.
struct MatchProblem {
  struct Members {
    std::vector<Index> offsets, rows;
    std::vector<Role> roles;           ///< (members, rules)
    std::vector<ImageBox> image_boxes; ///< these two only if a rule needs them
    std::vector<GroundPoint> positions;
  };

  std::vector<Rule> rules;
  std::vector<double> thresholds; ///< (scenes, rules)
  Members labels, detections;
  Index first_label; ///< the number of the first of these labels among all members
  BirdsEye up;
  bool explains; ///< a detection that takes no label is to be given its nearest
};

} // namespace torsor::detail
