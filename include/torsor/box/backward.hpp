#pragma once

#include <torsor/box/box.hpp>
#include <torsor/box/detail/form_gradient.hpp>

/// Backward passes on single boxes. A gradient is by the stored values, and has its box's type. A
/// prepared Box has no values to show, so its gradient is by its corners, in the order that
/// to_corners gives them for the form it was made from. A gradient is all NaN if a box is invalid
/// or is not a parallelepiped.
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
  const BoxClass kind = contents(box).solid.kind;
  return is_valid(kind.status) && (!kind.needs_hull || is_near_its_fit(contents(box).corners));
}

template <class T>
TORSOR_FUNCTION CornerBox<T> form_gradient(const SolidGradient& grad, const Box<T>& box) {
  return by_corners<T>(grad, contents(box).half_edges);
}

template <template <class> class Form, class T>
using GradientOf = std::conditional_t<std::is_same_v<Form<T>, Box<T>>, CornerBox<T>, Form<T>>;

template <class A, class B>
TORSOR_FUNCTION double differentiable_iou(const A& a, const B& b) {
  return is_parallelepiped(a) && is_parallelepiped(b) ? box::overlap(a, b).iou
                                                      : not_a_number<double>;
}

template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION Gradients<GradientOf<A, T>, GradientOf<B, T>>
form_gradients(const Overlap<double>& grad, double grad_loss, const A<T>& a, const B<T>& b) {
  const auto [of_a, of_b] =
      pair_gradients(grad, grad_loss, differentiable_iou(a, b), prepare(a), prepare(b));
  return {form_gradient(of_a, a), form_gradient(of_b, b)};
}

} // namespace detail

namespace box {

/// `grad` holds the incoming gradients of the intersection volume and of the IoU.
template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION Gradients<detail::GradientOf<A, T>, detail::GradientOf<B, T>>
overlap_backward(const Overlap<std::type_identity_t<T>>& grad, const A<T>& a, const B<T>& b) {
  return detail::form_gradients({grad.volume, grad.iou}, 0, a, b);
}

template <template <class> class Form, class T>
KOKKOS_FUNCTION detail::GradientOf<Form, T> volume_backward(std::type_identity_t<T> grad,
                                                            const Form<T>& form) {
  const double by_volume = detail::is_parallelepiped(form) ? grad : detail::not_a_number<T>;
  return detail::form_gradient({{}, {}, by_volume, {}}, form);
}

/// 1 - IoU + (d / c)^2, where d is the distance of the centres, and c the diagonal of the
/// axis-aligned box around both. It has a gradient also where the boxes are apart.
template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION T diou_loss(const A<T>& a, const B<T>& b) {
  return static_cast<T>(
      detail::distance_iou_loss(detail::differentiable_iou(a, b), detail::fit(a), detail::fit(b)));
}

template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION Gradients<detail::GradientOf<A, T>, detail::GradientOf<B, T>>
diou_loss_backward(std::type_identity_t<T> grad, const A<T>& a, const B<T>& b) {
  return detail::form_gradients({0, 0}, grad, a, b);
}

} // namespace box
} // namespace torsor
