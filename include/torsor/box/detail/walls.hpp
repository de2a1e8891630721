#pragma once

#include <torsor/box/detail/polytope.hpp>

/// One solid's faces as clipping planes, or walls, in the frame where another's fit is the cube
/// [-1, 1]^3.
namespace torsor::detail {

/// What the rounding of each component of a turned vector is proportional to. A rotation mixes the
/// components, so that is the largest of them. But an exact zero shows that nothing was mixed in,
/// as for the edges of an upright box.
TORSOR_FUNCTION Vec3<double> rounding_scale(const Vec3<double>& v) {
  const double largest = max(magnitudes(v));
  return {v[0] == 0 ? 0 : largest, v[1] == 0 ? 0 : largest, v[2] == 0 ? 0 : largest};
}

/// How near two faces must be to count as one.
struct FaceTolerance {
  Vec3<double> positions; ///< what the rounding of the stored positions is proportional to
  double share;           ///< the fraction of the worst-case rounding error that is allowed for

  /// Takes the input as exact, and allows only for typical rounding errors, so that the thinnest
  /// overlaps are found. Where the errors are larger, the volume is off by no more than they are.
  TORSOR_FUNCTION static FaceTolerance for_volumes() { return {{}, 0.25}; }

  /// Allows for the worst case, since a gradient jumps where two faces coincide, and rounding must
  /// not decide which side of that jump a pair gets.
  TORSOR_FUNCTION static FaceTolerance for_gradients(const Parallelepiped<double>& a,
                                                     const Parallelepiped<double>& b) {
    return {magnitudes(a.anchor) + magnitudes(a.offset) + magnitudes(b.anchor) +
                magnitudes(b.offset),
            1};
  }
};

/// The solid `moving`, in the frame where `still` is the cube [-1, 1]^3.
struct InCube {
  Vec3<double> centre;
  Mat3<double> half_edges;

  /// How far rounding may have moved a face across each pair of the cube's walls. Only lengths that
  /// cross a wall count, so a slab's width does not blur its top.
  Vec3<double> rounding;

  TORSOR_FUNCTION InCube(const Parallelepiped<double>& moving, const Parallelepiped<double>& still,
                         const FaceTolerance& blur) {
    const Mat3<double> map = map_onto_cube(still.half_edges);
    const Vec3<double> gap = centre_to_centre(still, moving);
    centre = map * gap;
    half_edges = moving.half_edges * transpose(map);
    const Vec3<double> edges = rounding_scale(moving.half_edges[0]) +
                               rounding_scale(moving.half_edges[1]) +
                               rounding_scale(moving.half_edges[2]);

    // The factors count roundings: few in a position, more in a wall's normal, and most in an edge,
    // which has a rotation of its own. The last term is for the wall's own place, at 1.
    TORSOR_UNROLL
    for (int k = 0; k < 3; ++k) {
      rounding[k] = blur.share * epsilon<double> *
                    (2 * dot(magnitudes(map[k]), blur.positions) +
                     dot(rounding_scale(map[k]), 8 * magnitudes(gap) + 16 * edges) + 4);
    }
  }

  static constexpr int wall_count = 6;

  /// A face of `still`, in the frame where `moving` is the cube.
  TORSOR_FUNCTION Wall wall(int face) const {
    const int k = face / 2;
    const double side = face % 2 == 0 ? -1 : 1;
    return {side * Vec3<double>{half_edges[0][k], half_edges[1][k], half_edges[2][k]},
            1 - side * centre[k], rounding[k]};
  }
};

/// The coordinates in which a solid is the cube [-1, 1]^3.
struct CubeFrame {
  const Parallelepiped<double>& solid;
  Mat3<double> map;

  TORSOR_FUNCTION explicit CubeFrame(const Parallelepiped<double>& cube)
      : solid(cube), map(map_onto_cube(cube.half_edges)) {}

  /// The hull of a box with this fit, in these coordinates. The box is a CornerBox, or the fit.
  template <class Box>
  TORSOR_FUNCTION Hull hull(const Box& box, const Parallelepiped<double>& fit) const {
    const Vec3<double> shift = centre_to_anchor(solid, fit);
    return Hull([&](int sides)
                    TORSOR_INLINE { return map * (corner_from_anchor(box, sides) + shift); });
  }
};

class HullWalls {
public:
  static constexpr int wall_count = Hull::triangle_count;

  template <class T>
  TORSOR_FUNCTION HullWalls(const CornerBox<T>& box, const Parallelepiped<double>& fit,
                            const CubeFrame& frame, const FaceTolerance& blur)
      : hull_(frame.hull(box, fit)) {
    const Mat3<double>& map = frame.map;
    const Vec3<double> lengths =
        magnitudes(centre_to_centre(frame.solid, fit)) + reach(fit.half_edges);
    const Vec3<double> extent = reach(fit.half_edges * transpose(map));
    for (int k = 0; k < 3; ++k) {
      small_normal_[k] = extent[(k + 1) % 3] * extent[(k + 2) % 3] / 16;
      // Eight roundings lie between a corner and its height, and as many in a vertex of the cube.
      rounding_[k] = blur.share * epsilon<double> *
                     (dot(magnitudes(map[k]), 2 * blur.positions + 8 * lengths) + 8);
    }
  }

  /// One triangle of each face comes first. The second then has little left to cut.
  TORSOR_FUNCTION Wall wall(int i) const {
    const Hull::Triangle triangle = hull_.triangle(i < 6 ? 2 * i : 2 * i - 11);
    const Vec3<double> normal = triangle.normal();
    double offset = dot(normal, triangle.a);
    // Where corners nearly coincide, as at a pyramid's tip, their triangle may point anywhere. A
    // wall through the furthest corner cuts nothing from the hull even then.
    if (max(magnitudes(normal) - small_normal_) < 0) {
      if (max(magnitudes(normal)) <= triangle.normal_rounding()) {
        return {{}, 1, 0};
      }
      for (const Vec3<double>& corner : hull_.corners) {
        offset = greater(offset, dot(normal, corner));
      }
    }
    return {normal, offset, dot(magnitudes(normal), rounding_)};
  }

private:
  Hull hull_;
  Vec3<double> rounding_;
  Vec3<double> small_normal_; ///< that of a triangle with a few hundredths of a face's area
};

/// False if nothing is left.
template <class Walls>
TORSOR_FUNCTION bool cut_by(Polytope& polytope, const Walls& walls) {
  // Each wall is found one cut early, so that the cut need not wait for it.
  Wall next = walls.wall(0);
  TORSOR_KEEP_ROLLED
  for (int i = 1; i <= Walls::wall_count; ++i) {
    const Wall wall = next;
    next = i < Walls::wall_count ? walls.wall(i) : wall;
    if (!polytope.cut(wall)) {
      return false;
    }
  }
  return true;
}

} // namespace torsor::detail
