#pragma once

#include <torsor/box/convert.hpp>
#include <torsor/box/detail/pair_gradient.hpp>

/// From a SolidGradient to the gradient of a form's stored values, which has the form's own type.
/// A NaN for the volume spoils all of it.
namespace torsor::detail {

TORSOR_FUNCTION Mat3<double> by_half_edges(const SolidGradient& grad, const Mat3<double>& edges) {
  const Mat3<double> normals = cofactors(edges);
  const double determinant = dot(edges[0], normals[0]);
  const Mat3<double> by_normal =
      plus_diagonal((abs(determinant) > 1e-305 ? 1 / determinant : 0) * grad.strain,
                    (determinant < 0 ? -8 : 8) * grad.volume);
  Mat3<double> result;
  TORSOR_UNROLL
  for (int k = 0; k < 3; ++k) {
    const Vec3<int> signs{compare(edges[k][0], 0), compare(edges[k][1], 0),
                          compare(edges[k][2], 0)};
    result[k] = by_normal * normals[k] + grad.reach * signs.cast<double>();
  }
  return result;
}

TORSOR_FUNCTION Vec3<double> by_centre(const SolidGradient& grad) {
  return grad.centre + Vec3<double>::filled(0 * grad.volume);
}

template <class T>
struct CuboidGradient {
  Vec3<T> centre, size{};
  Vec3<double> turn{}; ///< for a small rotation about the world's axes

  template <class Form>
  TORSOR_FUNCTION CuboidGradient(const SolidGradient& grad, const Form& box)
      : centre(by_centre(grad).template cast<T>()) {
    const Mat3<double> axes = unit_axes(box);
    const Mat3<double> edges = fit(box.centre, box.size, axes).half_edges;
    const Mat3<double> by_edges = by_half_edges(grad, edges);
    TORSOR_UNROLL
    for (int k = 0; k < 3; ++k) {
      size[k] = static_cast<T>(dot(axes[k], by_edges[k]) / 2);
      turn += cross(edges[k], by_edges[k]);
    }
  }
};

template <class T>
TORSOR_FUNCTION PoseBox<T> form_gradient(const SolidGradient& grad, const PoseBox<T>& box) {
  const CuboidGradient<T> cuboid(grad, box);
  const Quaternion<double> unit = unit_rotation(box);
  const double length = dot(unit.values(), box.rotation.values().template cast<double>());
  const Vec4<double> by_rotation =
      (Quaternion<double>{cuboid.turn, 0} * unit).values() * (2 / length);
  return {cuboid.centre, cuboid.size, Quaternion<T>::from_values(by_rotation.cast<T>())};
}

template <class T>
TORSOR_FUNCTION YawBox<T> form_gradient(const SolidGradient& grad, const YawBox<T>& box) {
  const CuboidGradient<T> cuboid(grad, box);
  return {cuboid.centre, cuboid.size, static_cast<T>(cuboid.turn[2])};
}

template <class T>
TORSOR_FUNCTION CornerBox<T> by_corners(const SolidGradient& grad, const Mat3<double>& half_edges) {
  // The fit is an eighth of the transpose of the map from a parallelepiped to its corners.
  const Parallelepiped<double> by_fit{{}, grad.centre, by_half_edges(grad, half_edges)};
  CornerBox<T> result;
  TORSOR_UNROLL
  for (int sides = 0; sides < 8; ++sides) {
    result.corners[corner_index(sides)] = (corner_from_anchor(by_fit, sides) / 8).cast<T>();
  }
  return result;
}

template <class T>
TORSOR_FUNCTION CornerBox<T> form_gradient(const SolidGradient& grad, const CornerBox<T>& box) {
  return by_corners<T>(grad, fit(box).half_edges);
}

} // namespace torsor::detail
