#pragma once

#include <torsor/math/quaternion.hpp>

#include <cstdint>
#include <string_view>

namespace torsor {

/// A convex solid with six flat four-sided faces. For the unit cube the order is
/// 000 100 110 010 001 101 111 011, in either handedness.
template <class T>
struct CornerBox {
  using RowOf = T;

  Vec3<T> corners[8];
};

template <class T>
struct PoseBox {
  using RowOf = T;

  Vec3<T> centre;
  Vec3<T> size;           ///< full side lengths
  Quaternion<T> rotation; ///< normalised when read
};

template <class T>
struct YawBox {
  using RowOf = T;

  Vec3<T> centre;
  Vec3<T> size; ///< full side lengths
  T yaw;        ///< radians about z
};

enum class BoxForm : std::uint8_t { corners, pose, yaw };

enum class BoxStatus : std::uint8_t {
  valid,
  flat, ///< valid but without volume: its IoU with every box is 0
  not_finite,
  negative_size,
  zero_quaternion,
  bad_corners,        ///< out of order, not convex, or with a face that is not flat
  not_parallelepiped, ///< only for gradients, which a frustum does not have
  tilted,             ///< only for a bird's-eye view
};

/// Results that involve an invalid box are NaN.
TORSOR_FUNCTION constexpr bool is_valid(BoxStatus status) {
  return status == BoxStatus::valid || status == BoxStatus::flat;
}

constexpr std::string_view describe(BoxStatus status) {
  switch (status) {
  case BoxStatus::valid:
    return "valid";
  case BoxStatus::flat:
    return "no volume";
  case BoxStatus::not_finite:
    return "a value, or the volume, is not finite";
  case BoxStatus::negative_size:
    return "a size is negative";
  case BoxStatus::zero_quaternion:
    return "the quaternion is zero";
  case BoxStatus::bad_corners:
    return "the corners are out of order, or bound no convex solid with six flat faces";
  case BoxStatus::not_parallelepiped:
    return "gradients are not supported for frustums, only for parallelepipeds";
  case BoxStatus::tilted:
    return "the box is not upright, as a bird's-eye view needs";
  }
  return "unknown status";
}

template <class T>
struct Overlap {
  T volume; ///< of the intersection
  T iou;
};

} // namespace torsor
