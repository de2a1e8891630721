#pragma once

#include <torsor/box/precision.hpp>

#include <array>
#include <map>
#include <string>
#include <string_view>

namespace torsor::score {

/// Figures under the names that a protocol's own tool gives them. They are fractions, not percent,
/// and NaN where they are not defined.
using Figures = std::map<std::string, double>;

/// One class under one metric, subset and threshold. `ap` and `curve` follow the protocol's own
/// sampling of the recall.
struct Result : box::ClassScore {
  std::string metric = {}; ///< bbox, bev, 3d, aos or distance
  std::string subset = {}; ///< KITTI's difficulty, Omni3D's range of depths, or empty
  Figures figures = {};
};

enum class Outcome : std::uint8_t {
  matched,
  duplicate,       ///< its label was near enough, but another detection has it
  below_threshold, ///< its label is not near enough
  no_label,        ///< no label of its class and frame overlaps it, or for a distance, exists
  ignored,         ///< it took an ignored label, and does not count
  excused,         ///< it took no label, where the protocol does not count that against it
  left_out,        ///< the protocol's filters removed it
};

inline constexpr std::array<std::string_view, 7> outcome_names{
    "matched", "duplicate", "below_threshold", "no_label", "ignored", "excused", "left_out"};

/// What became of each detection under one metric, subset and threshold.
struct Matches {
  std::string name; ///< such as "3d moderate" or "distance 2"
  std::vector<Outcome> outcomes;
  std::vector<std::int64_t> labels; ///< the row that it took, or else its nearest, or -1
  std::vector<double> measures;     ///< its IoU with that label or its distance, or NaN
  std::vector<std::int64_t> missed; ///< the labels that count and that no detection took
};

struct Scores {
  std::vector<Result> results; ///< class by class
  Figures summary;
  std::vector<Matches> matches; ///< if they were asked for
};

struct Options {
  bool with_matches = false;
};

} // namespace torsor::score
