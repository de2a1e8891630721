#pragma once

#include <torsor/box/box.hpp>
#include <torsor/box/detail/enclosure_penalty.hpp>
#include <torsor/box/detail/form_gradient.hpp>

/// Backward passes on single boxes. A gradient is by the stored values, and has its box's type. A
/// prepared Box has no values to show, so its gradient is by its corners, in the order that
/// to_corners gives them for the form it was made from. A box's gradient is all NaN if it is not a
/// parallelepiped, or if either box is invalid.
namespace torsor {
namespace detail {

/// These four let a Box stand wherever a form does.
template <class T>
TORSOR_FUNCTION Solid prepare(const Box<T>& box) {
  return contents(box).solid;
}

template <class T>
TORSOR_FUNCTION Parallelepiped<double> fit(const Box<T>& box) {
  return contents(box).solid.fit;
}

template <class T>
TORSOR_FUNCTION bool is_parallelepiped(const Box<T>& box) {
  return has_gradient(contents(box).solid.kind, contents(box).corners);
}

template <class T>
TORSOR_FUNCTION CornerBox<T> form_gradient(const SolidGradient& grad, const Box<T>& box) {
  return form_gradient(by_fit(grad, contents(box).half_edges), CornerBox<T>{});
}

template <template <class> class Form, class T>
using GradientOf = std::conditional_t<std::is_same_v<Form<T>, Box<T>>, CornerBox<T>, Form<T>>;

template <class T>
KOKKOS_FUNCTION Gradients<SolidGradient>
gradients_of(const PairWeights& grad, const BoxContents<T>& a, const BoxContents<T>& b) {
  KOKKOS_IF_ON_HOST((if (formula_for(a.solid.kind, b.solid.kind) == Formula::flux) {
    return pair_gradients(grad, a.solid, b.solid, CutSolid());
  }))
  const double iou = overlap_of(a, b).iou;
  if (has_gradient(a.solid.kind, a.corners) && has_gradient(b.solid.kind, b.corners)) {
    return pair_gradients(grad, a.solid, b.solid, ClipFaces<ClipFaceByFace>{iou});
  }
  return unusual_gradients(grad, iou, a.solid, a.corners, b.solid, b.corners);
}

template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION Gradients<GradientOf<A, T>, GradientOf<B, T>>
form_gradients(const PairWeights& grad, const A<T>& a, const B<T>& b) {
  const auto [of_a, of_b] = gradients_of(grad, contents(Box<T>(a)), contents(Box<T>(b)));
  return {form_gradient(of_a, a), form_gradient(of_b, b)};
}

template <class T>
KOKKOS_FUNCTION T diou_loss_of(const BoxContents<T>& a, const BoxContents<T>& b) {
  const double iou = overlap_of(a, b).iou;
  return static_cast<T>(1 - iou + distance_penalty(a.solid, a.corners, b.solid, b.corners).value());
}

template <class T>
KOKKOS_FUNCTION T giou_loss_of(const BoxContents<T>& a, const BoxContents<T>& b) {
  const double iou = overlap_of(a, b).iou;
  return static_cast<T>(1 - iou +
                        enclosure_penalty(iou, a.solid, a.corners, b.solid, b.corners).value);
}

template <class T>
KOKKOS_FUNCTION Gradients<SolidGradient> giou_gradients_of(double grad, const BoxContents<T>& a,
                                                           const BoxContents<T>& b) {
  const EnclosurePenalty penalty =
      enclosure_penalty(overlap_of(a, b).iou, a.solid, a.corners, b.solid, b.corners);
  Gradients<SolidGradient> gradients = gradients_of({0, grad * (penalty.by_iou - 1), 0}, a, b);
  penalty.add_gradients(grad, gradients);
  return gradients;
}

} // namespace detail

namespace box {

/// `grad` holds the incoming gradients of the intersection volume and of the IoU.
template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION Gradients<detail::GradientOf<A, T>, detail::GradientOf<B, T>>
overlap_backward(const Overlap<std::type_identity_t<T>>& grad, const A<T>& a, const B<T>& b) {
  return detail::form_gradients({grad.volume, grad.iou, 0}, a, b);
}

template <template <class> class Form, class T>
KOKKOS_FUNCTION detail::GradientOf<Form, T> volume_backward(std::type_identity_t<T> grad,
                                                            const Form<T>& form) {
  const double by_volume = detail::is_parallelepiped(form) ? grad : detail::not_a_number<T>;
  return detail::form_gradient(detail::SolidGradient{{}, {}, by_volume, {}}, form);
}

/// 1 - IoU + (d / c)^2, where d is the distance of the centres, and c the diagonal of the
/// axis-aligned box around both. It has a gradient also where the boxes are apart.
template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION T diou_loss(const A<T>& a, const B<T>& b) {
  return detail::diou_loss_of(detail::contents(Box<T>(a)), detail::contents(Box<T>(b)));
}

template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION Gradients<detail::GradientOf<A, T>, detail::GradientOf<B, T>>
diou_loss_backward(std::type_identity_t<T> grad, const A<T>& a, const B<T>& b) {
  return detail::form_gradients({0, 0, grad}, a, b);
}

/// 1 - IoU + (C - U) / C, where U is the volume of the union, and C that of the smallest box around
/// both that has the axes of one of them. It too has a gradient where the boxes are apart.
template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION T giou_loss(const A<T>& a, const B<T>& b) {
  return detail::giou_loss_of(detail::contents(Box<T>(a)), detail::contents(Box<T>(b)));
}

template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION Gradients<detail::GradientOf<A, T>, detail::GradientOf<B, T>>
giou_loss_backward(std::type_identity_t<T> grad, const A<T>& a, const B<T>& b) {
  const auto [of_a, of_b] =
      detail::giou_gradients_of(grad, detail::contents(Box<T>(a)), detail::contents(Box<T>(b)));
  return {detail::form_gradient(of_a, a), detail::form_gradient(of_b, b)};
}

} // namespace box
} // namespace torsor
