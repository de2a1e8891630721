#pragma once

#include "solve/panels.hpp"

namespace torsor::detail {

/// The products of tiles that make up a factorisation, level by level. Once the diagonal tiles of a
/// level are inverted, `scalings` turn its other tiles into those of U, and `updates` take their
/// products from the tiles of later panels.
struct EliminationSchedule {
  /// Places among the sums.
  struct Level {
    int scalings, updates, end;
  };

  std::vector<Level> levels;
  std::vector<ProductSum> sums;
  std::vector<TilePair> pairs;

  explicit EliminationSchedule(const PanelPattern& pattern);
};

} // namespace torsor::detail
