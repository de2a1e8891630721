#pragma once

#include <cstdint>
#include <span>
#include <vector>

/// From matches to average precision, on the host.
namespace torsor::box {

/// What a detection's match may be, besides the row of a label.
inline constexpr std::int64_t unmatched = -1;
inline constexpr std::int64_t set_aside = -2; ///< it took an ignored label, and does not count

/// After all detections down to one with this score.
struct CurvePoint {
  double score, precision, recall;
};

struct ClassScore {
  std::int64_t class_id = 0;
  double threshold = 0;
  std::int64_t labels = 0;     ///< without the ignored ones
  std::int64_t detections = 0; ///< with those set aside
  std::int64_t matches = 0;
  std::int64_t set_aside = 0;
  /// The mean, over r = 1/40 to 40/40, of the best precision at a recall of r or more. NaN if
  /// there is no label.
  double ap = 0;
  std::vector<CurvePoint> curve; ///< one point for each detection that counts
};

/// For matches that were found in several calls: the score of one class at one threshold. The
/// detections may be in any order, which breaks ties.
ClassScore average_precision(std::span<const double> scores, std::span<const std::int64_t> matches,
                             std::int64_t labels);

} // namespace torsor::box
