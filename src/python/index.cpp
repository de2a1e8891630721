#include "python/box_arguments.hpp"

#include <torsor/dispatch/box_index.hpp>

#include <nanobind/stl/array.h>

namespace torsor::detail::python {
namespace {

using box::TensorIndex;

/// Runs a query on the index's own boxes, or on others. make(boxes) gives its predicate.
template <class Make>
auto queried(const TensorIndex& index, const std::optional<List>& others,
             const std::pair<bool, Limit>& options, const Make& make) {
  return counting_invalid([&](Index* invalid) {
    const box::QueryOptions given{options.first, options.second, invalid};
    const auto [pairs, offsets, shifts, volume, iou] =
        others ? index.query(make(list_of(*others)), given) : index.query(make(skip), given);
    return std::vector<Optional>{pairs, offsets, shifts, volume, iou};
  });
}

} // namespace

void bind_index(nb::module_& core) {
  using Options = std::pair<bool, Limit>;
  nb::class_<TensorIndex>(core, "_Index")
      .def(
          "__init__",
          [](TensorIndex* self, const List& boxes, const box::Period& period, Limit owned) {
            new (self) TensorIndex(list_of(boxes), {period, owned});
          },
          "boxes"_a, "period"_a, "owned"_a.none(), Released())
      .def(
          "refit", [](TensorIndex& self, const List& boxes) { self.refit(list_of(boxes)); },
          Released())
      .def(
          "overlapping",
          [](const TensorIndex& self, const std::optional<List>& others, const Options& options,
             double min_iou, std::uint8_t ratio) {
            return queried(self, others, options, [&](const auto& boxes) {
              return box::overlapping(boxes, min_iou, Ratio{ratio});
            });
          },
          "others"_a.none(), "options"_a, "min_iou"_a, "ratio"_a, Released())
      .def(
          "within",
          [](const TensorIndex& self, const std::optional<List>& others, const Options& options,
             double margin) {
            return queried(self, others, options,
                           [&](const auto& boxes) { return box::within(boxes, margin); });
          },
          "others"_a.none(), "options"_a, "margin"_a, Released())
      .def(
          "containing",
          [](const TensorIndex& self, const List& points, const Options& options) {
            return queried(self, points, options,
                           [&](const auto& /*boxes*/) { return box::containing(list_of(points)); });
          },
          Released())
      .def(
          "locate",
          [](const TensorIndex& self, const List& points) {
            return std::pair(both(self.locate(list_of(points))), self.invalid_count());
          },
          Released())
      .def(
          "bounds",
          [](const TensorIndex& self) {
            const auto [low, high] = self.bounds();
            return std::array{low[0], low[1], low[2], high[0], high[1], high[2]};
          },
          Released())
      .def("size", &TensorIndex::size);
  // Without the count of invalid boxes, it need not wait.
  core.def(
      "_first_boxes",
      [](const Tensor& boxes, const Tensor& points) {
        return TensorIndex(boxes, {}).locate(points).first;
      },
      Released());
}

} // namespace torsor::detail::python
