#pragma once

#include <torsor/box/detail/parallelepiped.hpp>

/// The convex hull of eight corners that are not a parallelepiped's: frustums, and boxes whose
/// corners were rounded more coarsely than their type.
namespace torsor::detail {

/// Seen from outside, the face on its left lies to the left of the way from one vertex to the
/// other. Its four numbers are the bytes of one word, which stays in a register.
struct Edge {
  std::uint32_t bytes;

  TORSOR_FUNCTION static Edge of(unsigned from, unsigned to, unsigned left, unsigned right) {
    return {from | (left << 8) | (to << 16) | (right << 24)};
  }

  /// One of a cube's twelve. Bit k of a corner says on which side of axis k it lies, and faces 2 k
  /// and 2 k + 1 are the low and the high one across that axis.
  TORSOR_FUNCTION static Edge of_cube(int i) {
    const int k = i / 4;
    const int u = (k + 1) % 3;
    const int v = (k + 2) % 3;
    const int u_side = i & 1;
    const int v_side = (i >> 1) & 1;
    const int from = (u_side << u) | (v_side << v);
    const int u_face = 2 * u + u_side;
    const int v_face = 2 * v + v_side;
    return of(from, from | (1 << k), u_side == v_side ? u_face : v_face,
              u_side == v_side ? v_face : u_face);
  }

  TORSOR_FUNCTION unsigned from() const { return bytes & 0xFF; }
  TORSOR_FUNCTION unsigned left() const { return (bytes >> 8) & 0xFF; }
  TORSOR_FUNCTION unsigned to() const { return (bytes >> 16) & 0xFF; }
  TORSOR_FUNCTION unsigned right() const { return bytes >> 24; }

  /// For a condition of 0 or 1.
  TORSOR_FUNCTION Edge reversed_if(unsigned condition) const {
    return {(bytes << (16 * condition)) | (bytes >> (16 * condition))};
  }
};

class Hull {
public:
  static constexpr int triangle_count = 12;
  static constexpr int edge_count = 18;

  /// A face may sag by this share of the solid's depth behind it and still count as flat.
  static constexpr double greatest_warp = 0.02;

  struct Triangle {
    const Vec3<double>&a, &b, &c;

    TORSOR_FUNCTION Vec3<double> normal() const { return cross(b - a, c - a); }

    /// With fused multiply-adds the normal is not zero even where two of the corners coincide.
    TORSOR_FUNCTION double normal_rounding() const {
      return 4 * epsilon<double> * max(magnitudes(b - a)) * max(magnitudes(c - a));
    }
  };

  Vec3<double> corners[8]; ///< indexed by sides, as in corner_index

  /// From corner(sides).
  template <std::invocable<int> Corner>
  TORSOR_FUNCTION explicit Hull(const Corner& corner) {
    TORSOR_UNROLL
    for (int sides = 0; sides < 8; ++sides) {
      corners[sides] = corner(sides);
    }
    triangulate();
  }

  template <class T>
  TORSOR_FUNCTION explicit Hull(const CornerBox<T>& box)
      : Hull([&](int sides) TORSOR_INLINE { return corner_from_anchor(box, sides); }) {}

  /// Anticlockwise from outside. Triangles 2 f and 2 f + 1 make up face f.
  TORSOR_FUNCTION Vec3<int> triangle_corners(int i) const {
    return {loop_corner(i / 2, 0), loop_corner(i / 2, 1 + i % 2), loop_corner(i / 2, 2 + i % 2)};
  }

  TORSOR_FUNCTION Triangle triangle(int i) const {
    const Vec3<int> loop = triangle_corners(i);
    return {corners[loop[0]], corners[loop[1]], corners[loop[2]]};
  }

  /// The twelve edges of a box, and then the diagonal of each face. They lie between triangles.
  TORSOR_FUNCTION Edge edge(int i) const {
    if (i >= 12) {
      const int face = i - 12;
      return Edge::of(loop_corner(face, 0), loop_corner(face, 2), 2 * face + 1, 2 * face);
    }
    const Edge plain = Edge::of_cube(i);
    // A face's second triangle has the two sides that meet at its last corner.
    const auto triangle_in = [&](unsigned face) TORSOR_INLINE {
      const auto last = static_cast<unsigned>(loop_corner(static_cast<int>(face), 3));
      return 2 * face + (last == plain.from() || last == plain.to() ? 1 : 0);
    };
    const unsigned left = triangle_in(plain.left());
    const unsigned right = triangle_in(plain.right());
    return Edge::of(plain.from(), plain.to(), is_mirrored_ ? right : left,
                    is_mirrored_ ? left : right);
  }

  KOKKOS_FUNCTION double volume() const {
    double six_volumes = 0;
    for (int i = 0; i < triangle_count; ++i) {
      six_volumes += cone(i);
    }
    return six_volumes / 6;
  }

  /// `rounding` is how far each corner may be from where it was meant to be.
  KOKKOS_FUNCTION BoxStatus status(double rounding) const {
    bool has_depth = false;
    for (int i = 0; i < triangle_count; ++i) {
      const Triangle t = triangle(i);
      const Vec3<double> normal = t.normal();
      const auto height = [&](int k) TORSOR_INLINE { return dot(normal, corners[k] - t.a); };
      const auto noise = [&](int k) {
        const Vec3<double> p = corners[k] - t.a;
        return 2 * rounding *
                   sum(magnitudes(normal) + magnitudes(cross(t.b - t.a, p)) +
                       magnitudes(cross(t.c - t.a, p))) +
               t.normal_rounding() * sum(magnitudes(p));
      };
      // The first term of every corner's noise, which spares most of them the rest.
      const double least_noise = 2 * rounding * sum(magnitudes(normal));
      int deepest = 0;
      double lowest = 0;
      for (int k = 0; k < 8; ++k) {
        if (height(k) > least_noise && height(k) > noise(k)) {
          return BoxStatus::bad_corners;
        }
        deepest = height(k) < lowest ? k : deepest;
        lowest = lesser(lowest, height(k));
      }
      const int fourth = loop_corner(i / 2, i % 2 == 0 ? 3 : 1);
      const double depth = greater(-lowest - noise(deepest), 0.0);
      const double sag =
          -height(fourth) > greatest_warp * depth ? -height(fourth) - noise(fourth) : 0;
      if (sag > greatest_warp * depth) {
        return BoxStatus::bad_corners;
      }
      has_depth = has_depth || depth > 0;
    }
    return has_depth ? BoxStatus::valid : BoxStatus::flat;
  }

private:
  /// Corner k of a face, anticlockwise from outside if the box is right-handed.
  TORSOR_FUNCTION static constexpr int face_corner(int face, int k) {
    const int axis = face / 2;
    const int u = 1 << ((axis + 2 - face % 2) % 3);
    const int v = 1 << ((axis + 1 + face % 2) % 3);
    return ((face % 2) << axis) + (k == 1 || k == 2 ? u : 0) + (k >= 2 ? v : 0);
  }

  /// Its four corners as the bytes of a word, in steps of so many.
  TORSOR_FUNCTION static constexpr std::uint32_t face_loop(int face, int step) {
    std::uint32_t loop = 0;
    TORSOR_UNROLL
    for (int k = 0; k < 4; ++k) {
      loop |= face_corner(face, k * step % 4) << (8 * k);
    }
    return loop;
  }

  TORSOR_FUNCTION int loop_corner(int face, int k) const {
    return static_cast<int>((loops_[face] >> (8 * k)) & 7);
  }

  KOKKOS_FUNCTION void triangulate() {
    double twists[6]; // six times the volume that a face's second diagonal adds to its first
    double twelve_volumes = 0;
    TORSOR_UNROLL
    for (int face = 0; face < 6; ++face) {
      const auto at = [&](int k) TORSOR_INLINE { return corners[face_corner(face, k)]; };
      const Vec3<double> twice_area = cross(at(2) - at(0), at(3) - at(1));
      twists[face] = dot(at(1) - at(0), twice_area);
      twelve_volumes += dot(at(0) - corners[0] + (at(1) - corners[0]), twice_area);
    }
    is_mirrored_ = copysign(1.0, twelve_volumes) < 0;
    TORSOR_UNROLL
    for (int face = 0; face < 6; ++face) {
      // Of a face's two diagonals, the hull has the one that encloses more.
      const auto is_twisted =
          static_cast<unsigned>(copysign(1.0, twelve_volumes) * twists[face] > 0);
      const std::uint32_t loop = is_mirrored_ ? face_loop(face, 3) : face_loop(face, 1);
      loops_[face] = (loop >> (8 * is_twisted)) | (loop << (24 * is_twisted));
    }
  }

  /// Six times the signed volume between corner 0 and a triangle.
  TORSOR_FUNCTION double cone(int i) const {
    const Triangle t = triangle(i);
    return dot(t.a - corners[0], t.normal());
  }

  std::uint32_t loops_[6]; ///< anticlockwise from outside, from an end of the face's diagonal
  bool is_mirrored_;
};

} // namespace torsor::detail
