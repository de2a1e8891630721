#pragma once

#include <torsor/box/detail/pair.hpp>
#include <torsor/box/forms.hpp>

namespace torsor {

template <class T>
class Box;

namespace box {
template <class T>
KOKKOS_FUNCTION Overlap<T> overlap(const Box<T>& a, const Box<T>& b);
}

/// A box of any form, checked and ready for overlaps. Make one to test it against many others.
template <class T>
class Box {
public:
  /// A point at the origin.
  Box() = default;

  KOKKOS_FUNCTION explicit Box(const CornerBox<T>& box)
      : solid_(detail::prepare(box)), corners_(box) {}
  KOKKOS_FUNCTION explicit Box(const PoseBox<T>& box) : solid_(detail::prepare(box)) {}
  KOKKOS_FUNCTION explicit Box(const YawBox<T>& box) : solid_(detail::prepare(box)) {}

  KOKKOS_FUNCTION BoxStatus status() const { return solid_.kind.status; }

  /// NaN for an invalid box.
  KOKKOS_FUNCTION T volume() const { return static_cast<T>(solid_.volume); }

private:
  friend KOKKOS_FUNCTION Overlap<T> box::overlap<>(const Box& a, const Box& b);

  detail::Solid solid_{{}, 0, {BoxStatus::flat, false}};
  CornerBox<T> corners_{};
};

namespace box {

/// The intersection volume and the IoU of two boxes, or NaNs if either is invalid.
template <class T>
KOKKOS_FUNCTION Overlap<T> overlap(const Box<T>& a, const Box<T>& b) {
  if (a.solid_.kind.ordinary() && b.solid_.kind.ordinary()) {
    return detail::ordinary_overlap<T>(a.solid_, b.solid_);
  }
  return detail::unusual_overlap(a.solid_, a.corners_, b.solid_, b.corners_);
}

/// These three take a Box, or any of the forms that one is made from.
template <template <class> class A, template <class> class B, class T>
KOKKOS_FUNCTION Overlap<T> overlap(const A<T>& a, const B<T>& b) {
  return overlap(Box<T>(a), Box<T>(b));
}

template <template <class> class Form, class T>
KOKKOS_FUNCTION T volume(const Form<T>& form) {
  return Box<T>(form).volume();
}

template <template <class> class Form, class T>
KOKKOS_FUNCTION BoxStatus validate(const Form<T>& form) {
  return Box<T>(form).status();
}

} // namespace box
} // namespace torsor
