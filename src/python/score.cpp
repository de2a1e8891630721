#include "python/box_arguments.hpp"

#include <torsor/dispatch/score.hpp>

#include <nanobind/stl/map.h>

namespace torsor::detail::python {
namespace {

/// The arrays are in the order of the protocol's members.
score::TensorProtocol protocol_of(std::string_view name, const std::vector<Tensor>& arrays,
                                  const std::vector<double>& thresholds, bool loose, BirdsEye up) {
  if (name == "Kitti") {
    return score::Kitti{arrays.at(0), arrays.at(1), loose, up};
  }
  if (name == "NuScenes") {
    return score::NuScenes{arrays.at(0), arrays.at(1), arrays.at(2), arrays.at(3), arrays.at(4)};
  }
  if (name == "Omni3d") {
    return score::Omni3d{arrays.at(0), arrays.at(1), arrays.at(2), arrays.at(3)};
  }
  return name == "Indoor" ? score::TensorProtocol(score::Indoor{thresholds})
                          : score::Plain{thresholds, up};
}

template <class Value>
Tensor list_from(const std::vector<Value>& values) {
  return Tensor(values.data(), Dims{std::ssize(values)});
}

auto as_tuples(const score::Scores& scores) {
  const auto result_of = [](const score::Result& r) {
    return std::tuple(r.class_id, r.metric, r.subset, r.threshold, r.labels, r.detections,
                      r.matches, r.set_aside, r.ap, r.figures, curve_of(r));
  };
  const auto matches_of = [](const score::Matches& m) {
    const Tensor outcomes(reinterpret_cast<const std::int8_t*>(m.outcomes.data()),
                          Dims{std::ssize(m.outcomes)});
    return std::tuple(m.name, outcomes, list_from(m.labels), list_from(m.measures),
                      list_from(m.missed));
  };
  std::vector<decltype(result_of({}))> results;
  std::vector<decltype(matches_of({}))> matches;
  std::ranges::transform(scores.results, std::back_inserter(results), result_of);
  std::ranges::transform(scores.matches, std::back_inserter(matches), matches_of);
  return std::tuple(results, scores.summary, matches);
}

} // namespace

void bind_score(nb::module_& core) {
  using Settings = std::tuple<std::vector<double>, bool, std::uint8_t>;
  core.attr("_kitti_classes") = score::kitti_classes;
  core.attr("_nuscenes_classes") = score::nuscenes_classes;
  core.def(
      "_score",
      [](std::string_view name, const std::vector<Tensor>& arrays, const Settings& settings,
         const Labelled& truth, const Labelled& found, bool with_matches) {
        const auto& [thresholds, loose, up] = settings;
        return as_tuples(score::evaluate(protocol_of(name, arrays, thresholds, loose, BirdsEye{up}),
                                         truth_of(truth), detections_of(found), {with_matches}));
      },
      Released());
}

} // namespace torsor::detail::python
