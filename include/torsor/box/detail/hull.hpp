#pragma once

#include <torsor/box/detail/parallelepiped.hpp>

/// The convex hull of eight corners that are not a parallelepiped's: frustums, and boxes whose
/// corners were rounded more coarsely than their type.
namespace torsor::detail {

class Hull {
public:
  static constexpr int triangle_count = 12;

  /// A face may sag by this share of the solid's depth behind it and still count as flat.
  static constexpr double greatest_warp = 0.02;

  struct Triangle {
    Vec3<double> a, b, c;

    TORSOR_FUNCTION Vec3<double> normal() const { return cross(b - a, c - a); }

    /// With fused multiply-adds the normal is not zero even where two of the corners coincide.
    TORSOR_FUNCTION double normal_rounding() const {
      return 4 * epsilon<double> * max(magnitudes(b - a)) * max(magnitudes(c - a));
    }
  };

  Vec3<double> corners[8]; ///< indexed by sides, as in corner_index

  template <class Solid>
  TORSOR_FUNCTION explicit Hull(const Solid& solid) {
    for (int sides = 0; sides < 8; ++sides) {
      corners[sides] = corner_from_anchor(solid, sides);
    }
    triangulate();
  }

  /// Needed again after the corners are mirrored.
  KOKKOS_FUNCTION void triangulate() {
    double six_volumes = 0;
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int base = (face % 2) << axis;
      const int u = 1 << ((axis + 2 - face % 2) % 3);
      const int v = 1 << ((axis + 1 + face % 2) % 3);
      set_face(face, base, base + u, base + u + v, base + v);
      six_volumes += cone(2 * face) + cone(2 * face + 1) + twist(face) / 2;
    }
    for (int face = 0; face < 6; ++face) {
      const std::uint8_t* loop = faces_[face];
      if (six_volumes < 0) {
        set_face(face, loop[0], loop[3], loop[2], loop[1]);
      }
      // Of a face's two diagonals, the hull has the one that encloses more.
      if (twist(face) > 0) {
        set_face(face, loop[1], loop[2], loop[3], loop[0]);
      }
    }
  }

  /// Anticlockwise from outside. Triangles 2 f and 2 f + 1 make up face f.
  TORSOR_FUNCTION Triangle triangle(int i) const {
    const std::uint8_t* loop = faces_[i / 2];
    return {corners[loop[0]], corners[loop[1 + i % 2]], corners[loop[2 + i % 2]]};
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
      const double normal_rounding = t.normal_rounding();
      double depth = 0;
      double sag = 0;
      for (int k = 0; k < 8; ++k) {
        const Vec3<double> p = corners[k] - t.a;
        const double height = dot(normal, p);
        const double noise = 2 * rounding *
                                 sum(magnitudes(normal) + magnitudes(cross(t.b - t.a, p)) +
                                     magnitudes(cross(t.c - t.a, p))) +
                             normal_rounding * sum(magnitudes(p));
        if (height > noise) {
          return BoxStatus::bad_corners;
        }
        depth = greater(depth, -height - noise);
        if (k == faces_[i / 2][i % 2 == 0 ? 3 : 1]) {
          sag = -height - noise;
        }
      }
      if (sag > greatest_warp * depth) {
        return BoxStatus::bad_corners;
      }
      has_depth = has_depth || depth > 0;
    }
    return has_depth ? BoxStatus::valid : BoxStatus::flat;
  }

private:
  TORSOR_FUNCTION void set_face(int face, int a, int b, int c, int d) {
    const int loop[] = {a, b, c, d};
    for (int k = 0; k < 4; ++k) {
      faces_[face][k] = static_cast<std::uint8_t>(loop[k]);
    }
  }

  /// Six times the signed volume between corner 0 and a triangle.
  TORSOR_FUNCTION double cone(int i) const {
    const Triangle t = triangle(i);
    return dot(t.a - corners[0], t.normal());
  }

  /// Six times the volume that the face's other diagonal would add.
  TORSOR_FUNCTION double twist(int face) const {
    const Triangle t = triangle(2 * face);
    return dot(corners[faces_[face][3]] - t.a, t.normal());
  }

  std::uint8_t faces_[6][4] = {};
};

} // namespace torsor::detail
