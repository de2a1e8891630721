#pragma once

#include <torsor/core/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace torsor::detail {

inline void require_threshold(const char* call, const char* name, double threshold) {
  if (std::isnan(threshold) || threshold < 0 || threshold > 1) {
    fail(call, ": ", name, " must lie in [0, 1], but is ", threshold);
  }
}

inline void require_margin(const char* call, double margin) {
  if (!std::isfinite(margin) || margin < 0) {
    fail(call, ": the margin must be finite and not negative, but is ", margin);
  }
}

inline void require_period(const char* call, const std::array<double, 3>& period) {
  if (!std::ranges::all_of(period, [](double side) { return std::isfinite(side) && side >= 0; })) {
    fail(call, ": a period must be finite and positive, or 0 for an open axis, but they are (",
         join(period), ')');
  }
}

inline void require_match_thresholds(const char* call, const std::vector<double>& thresholds) {
  const auto is_usable = [&](double threshold) {
    return threshold > 0 && threshold <= 1 && std::ranges::count(thresholds, threshold) == 1;
  };
  if (thresholds.empty() || !std::ranges::all_of(thresholds, is_usable)) {
    fail(call, " needs distinct thresholds above 0 and up to 1, but got (", join(thresholds), ')');
  }
}

} // namespace torsor::detail
