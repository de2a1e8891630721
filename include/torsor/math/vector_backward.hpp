#pragma once

#include <torsor/math/vector.hpp>

/// Backward passes: the gradient of a result, then the forward arguments, give the gradients of
/// those arguments.
namespace torsor {

template <class First, class Second = First>
struct Gradients {
  First first;
  Second second;
};

template <class T, int N>
TORSOR_FUNCTION Gradients<Vec<T, N>> dot_backward(const std::type_identity_t<T>& grad,
                                                  const Vec<T, N>& a, const Vec<T, N>& b) {
  return {grad * b, grad * a};
}

template <class T>
TORSOR_FUNCTION Gradients<Vec3<T>> cross_backward(const Vec3<T>& grad, const Vec3<T>& a,
                                                  const Vec3<T>& b) {
  return {cross(b, grad), cross(grad, a)};
}

template <class T>
TORSOR_FUNCTION Gradients<Vec2<T>> cross_backward(const std::type_identity_t<T>& grad,
                                                  const Vec2<T>& a, const Vec2<T>& b) {
  return {grad * Vec2<T>{b[1], -b[0]}, grad * Vec2<T>{-a[1], a[0]}};
}

/// Zero at the zero vector, where the norm has no derivative.
template <class T, int N>
TORSOR_FUNCTION Vec<T, N> norm_backward(const std::type_identity_t<T>& grad, const Vec<T, N>& v) {
  return grad * normalize(v);
}

/// Zero at the zero vector, where normalize has no derivative.
template <class T, int N>
TORSOR_FUNCTION Vec<T, N> normalize_backward(const Vec<T, N>& grad, const Vec<T, N>& v) {
  const Vec<T, N> unit = normalize(v);
  return detail::divide_or_zero(grad - dot(grad, unit) * unit, norm(v));
}

} // namespace torsor
