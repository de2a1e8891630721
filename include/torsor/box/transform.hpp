#pragma once

#include <torsor/box/convert.hpp>
#include <torsor/lie/element.hpp>

/// An element of any of the groups moves a box as it moves each of its points.
namespace torsor {

template <class T, Group Id>
TORSOR_FUNCTION PoseBox<T> operator*(const LieGroup<T, Id>& motion, const PoseBox<T>& box) {
  return {motion * box.centre, motion.scale() * box.size, motion.rotation() * box.rotation};
}

/// In the pose form, since it may no longer be upright.
template <class T, Group Id>
TORSOR_FUNCTION PoseBox<T> operator*(const LieGroup<T, Id>& motion, const YawBox<T>& box) {
  return motion * box::to_pose(box);
}

template <class T, Group Id>
TORSOR_FUNCTION CornerBox<T> operator*(const LieGroup<T, Id>& motion, CornerBox<T> box) {
  for (Vec3<T>& corner : box.corners) {
    corner = motion * corner;
  }
  return box;
}

} // namespace torsor
