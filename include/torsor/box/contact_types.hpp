#pragma once

#include <torsor/box/forms.hpp>

/// What the calls of contact.hpp take and give.
namespace torsor {

/// The points x where dot(normal, x) <= offset. The normal points out of it, and may have any
/// length but zero. A floor at z = 0 is {{0, 0, 1}, 0}.
template <class T>
struct HalfSpace {
  using RowOf = T;

  Vec3<T> normal;
  T offset;
};

enum class ContactState : std::uint8_t {
  apart,
  touching, ///< the distance is within a few roundings of the coordinates
  overlapping,
  nested, ///< one lies wholly in the other
  invalid,
};

constexpr std::string_view describe(ContactState state) {
  constexpr std::string_view names[] = {"apart", "touching", "overlapping", "nested", "invalid"};
  return names[static_cast<int>(state)];
}

/// Moving b by -distance * normal makes the two touch, at point_a. No shorter move does.
template <class T>
struct Contact {
  T distance;      ///< negative where they overlap
  Vec3<T> normal;  ///< of unit length, from a to b
  Vec3<T> point_a; ///< on the surface of a
  Vec3<T> point_b; ///< on that of b: point_a + distance * normal
  ContactState state;
};

/// The corners of the region in which two solids face each other along the contact's normal.
template <class T>
struct ContactPatch {
  static constexpr int capacity = 8;

  Vec3<T> normal;
  int count;
  Vec3<T> points[capacity]; ///< midway between the two surfaces. Those past `count` are zero
  T depths[capacity];       ///< along the normal, and negative across a gap
};

template <class T>
struct Intersection {
  T volume;
  Vec3<T> centroid; ///< NaN if there is no volume
};

/// In the world's axes. The torque is about the box's centre.
template <class T>
struct Wrench {
  using RowOf = T;

  Vec3<T> force, torque;
};

template <class... Stream>
std::basic_ostream<Stream...>& operator<<(std::basic_ostream<Stream...>& out, ContactState state) {
  return out << describe(state);
}

template <class... Stream, class T>
std::basic_ostream<Stream...>& operator<<(std::basic_ostream<Stream...>& out,
                                          const HalfSpace<T>& space) {
  return out << "{normal " << space.normal << ", offset " << space.offset << '}';
}

template <class... Stream, class T>
std::basic_ostream<Stream...>& operator<<(std::basic_ostream<Stream...>& out,
                                          const Contact<T>& contact) {
  return out << '{' << contact.state << ", distance " << contact.distance << ", normal "
             << contact.normal << ", from " << contact.point_a << " to " << contact.point_b << '}';
}

template <class... Stream, class T>
std::basic_ostream<Stream...>& operator<<(std::basic_ostream<Stream...>& out,
                                          const Wrench<T>& wrench) {
  return out << "{force " << wrench.force << ", torque " << wrench.torque << '}';
}

} // namespace torsor
