#include "python/box_arguments.hpp"

#include <torsor/dispatch/contact.hpp>

namespace torsor::detail::python {
namespace {

using Others = std::pair<Tensor, std::uint8_t>; ///< and their kind
using Pairs = std::optional<Listed>;            ///< none, for row with row

box::Shapes shapes_of(const Others& others) {
  return {others.first, box::Shapes::Kind{others.second}};
}

} // namespace

void bind_contact(nb::module_& core) {
  core.def(
      "_contact",
      [](const Tensor& a, const Others& b, const Pairs& pairs) {
        const auto [distance, normal, point_a, point_b, state] =
            pairs ? box::contact_listed(a, shapes_of(b), list_of(*pairs))
                  : box::contact_paired(a, shapes_of(b));
        return std::vector{distance, normal, point_a, point_b, state};
      },
      "a"_a, "b"_a, "pairs"_a.none(), Released());
  core.def(
      "_patch",
      [](const Tensor& a, const Others& b, const Pairs& pairs, double margin) {
        const auto [normal, count, points, depths] =
            pairs ? box::patch_listed(a, shapes_of(b), list_of(*pairs), margin)
                  : box::patch_paired(a, shapes_of(b), margin);
        return std::vector{normal, count, points, depths};
      },
      "a"_a, "b"_a, "pairs"_a.none(), "margin"_a, Released());
  core.def(
      "_intersection",
      [](const Tensor& a, const Tensor& b, const Pairs& pairs) {
        return both(pairs ? box::intersection_listed(a, b, list_of(*pairs))
                          : box::intersection_paired(a, b));
      },
      "a"_a, "b"_a, "pairs"_a.none(), Released());
  core.def(
      "_distance_backward",
      [](const Tensor& grad, const Tensor& a, const Others& b, const Pairs& pairs) {
        return both(pairs ? box::distance_listed_backward(grad, a, shapes_of(b), list_of(*pairs))
                          : box::distance_paired_backward(grad, a, shapes_of(b)));
      },
      "grad"_a, "a"_a, "b"_a, "pairs"_a.none(), Released());
  core.def(
      "_wrench",
      [](const Tensor& gradient, const Tensor& boxes) { return box::wrench(gradient, boxes); },
      Released());
  core.def("_fit", [](const Tensor& boxes) { return both(box::fit(boxes)); }, Released());
  core.def(
      "_validate_contact",
      [](const Tensor& boxes) { return described(box::validate_contact(boxes)); }, Released());
}

} // namespace torsor::detail::python
