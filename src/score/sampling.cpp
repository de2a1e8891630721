#include "score/sampling.hpp"

namespace torsor::detail {

box::ClassScore tally(std::span<const ScoredStep> ranked, Index labels) {
  const auto ratio = [](Index part, Index whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  box::ClassScore result{.labels = labels, .detections = std::ssize(ranked), .curve = {}};
  result.curve.reserve(ranked.size());
  for (const auto& [score, step] : ranked) {
    if (step == Step::none) {
      ++result.set_aside;
      continue;
    }
    result.matches += step == Step::true_positive ? 1 : 0;
    result.curve.push_back({score, ratio(result.matches, std::ssize(result.curve) + 1),
                            ratio(result.matches, labels)});
  }
  return result;
}

double forty_point_ap(const box::ClassScore& tallied) {
  if (tallied.labels == 0) {
    return std::nan("");
  }
  constexpr int steps = 40;
  double best[steps + 1] = {}; // among the points whose recall is in one step
  for (const box::CurvePoint& point : tallied.curve) {
    const Index matches = std::llround(point.recall * static_cast<double>(tallied.labels));
    double& entry = best[steps * matches / tallied.labels];
    entry = std::max(entry, point.precision);
  }
  double highest = 0;
  double sum = 0;
  for (int step = steps; step > 0; --step) {
    highest = std::max(highest, best[step]);
    sum += highest;
  }
  return sum / steps;
}

Curve envelope(Curve curve) {
  for (Index i = std::ssize(curve) - 2; i >= 0; --i) {
    curve[i].precision = std::max(curve[i].precision, curve[i + 1].precision);
  }
  return curve;
}

double area_under(const Curve& curve) {
  double area = 0;
  double recall = 0;
  for (const box::CurvePoint& point : curve) {
    area += (point.recall - recall) * point.precision;
    recall = point.recall;
  }
  return area;
}

} // namespace torsor::detail
