#pragma once

#include <torsor/box/detail/clipped_square.hpp>
#include <torsor/box/detail/pair.hpp>
#include <torsor/math/vector_backward.hpp>

/// The shared volume grows at the integral of a face's normal velocity over its part inside the
/// other box. Velocities are affine, so that needs each such part's area and first moment.
namespace torsor::detail {

/// The gradient by all that a result may depend on, whatever the box's form.
struct SolidGradient {
  Vec3<double> centre;
  Mat3<double> strain; ///< by L, where a point x moves by L (x - centre)
  double volume;
  Vec3<double> reach;

  TORSOR_FUNCTION SolidGradient& operator+=(const SolidGradient& other) {
    centre += other.centre;
    strain = strain + other.strain;
    volume += other.volume;
    reach += other.reach;
    return *this;
  }
};

TORSOR_FUNCTION Vec3<double> centre_to_centre(const Parallelepiped<double>& from,
                                              const Parallelepiped<double>& to) {
  return centre_to_anchor(from, to) + to.offset;
}

/// Face 2 k is where a solid's edge k starts, and face 2 k + 1 where it ends.
TORSOR_FUNCTION Face<double> face_of(const Vec3<double>& centre, const Mat3<double>& half_edges,
                                     int face) {
  const int k = face / 2;
  return {centre + (face % 2 == 0 ? -1.0 : 1.0) * half_edges[k], half_edges[(k + 1) % 3],
          half_edges[(k + 2) % 3]};
}

/// The batched calls replace this to clip a face in each SIMD lane.
struct ClipFaceByFace {
  TORSOR_FUNCTION static void clip(const Vec3<double>& centre, const Mat3<double>& half_edges,
                                   const Vec3<double>& rounding, PlaneMoments<double>* parts) {
    TORSOR_KEEP_ROLLED
    for (int face = 0; face < 6; ++face) {
      parts[face] = part_in_cube(face_of(centre, half_edges, face), rounding);
    }
  }
};

/// What the rounding of each component of a turned vector is proportional to. A rotation mixes the
/// components, so that is the largest of them. But an exact zero shows that nothing was mixed in,
/// as for the edges of an upright box.
TORSOR_FUNCTION Vec3<double> rounding_scale(const Vec3<double>& v) {
  const double largest = max(magnitudes(v));
  return {v[0] == 0 ? 0 : largest, v[1] == 0 ? 0 : largest, v[2] == 0 ? 0 : largest};
}

/// How far rounding may have moved a face of `moving` across each pair of walls of `still`, where
/// `map` makes that a cube. Only lengths that cross a wall count, so a slab's width does not blur
/// its top.
TORSOR_FUNCTION Vec3<double> rounding_at_walls(const Mat3<double>& map,
                                               const Parallelepiped<double>& moving,
                                               const Parallelepiped<double>& still) {
  const Vec3<double> positions = magnitudes(moving.anchor) + magnitudes(moving.offset) +
                                 magnitudes(still.anchor) + magnitudes(still.offset);
  const Vec3<double> gap = magnitudes(centre_to_centre(still, moving));
  const Vec3<double> edges = rounding_scale(moving.half_edges[0]) +
                             rounding_scale(moving.half_edges[1]) +
                             rounding_scale(moving.half_edges[2]);

  // The factors count roundings: few in a position, more in a wall's normal, and most in an edge,
  // which has a rotation of its own. The last term is for the wall's own place, at 1.
  Vec3<double> rounding;
  TORSOR_UNROLL
  for (int k = 0; k < 3; ++k) {
    rounding[k] = epsilon<double> * (2 * dot(magnitudes(map[k]), positions) +
                                     dot(rounding_scale(map[k]), 8 * gap + 16 * edges) + 4);
  }
  return rounding;
}

/// Of the shared volume, by the first solid.
template <class Clipper>
TORSOR_FUNCTION SolidGradient shared_volume_gradient(const Parallelepiped<double>& moving,
                                                     const Parallelepiped<double>& still) {
  const Mat3<double> map = map_onto_cube(still.half_edges);
  const Vec3<double> centre = map * centre_to_centre(still, moving);
  const Vec3<double> rounding = rounding_at_walls(map, moving, still);
  const double handedness = copysign(1.0, det(moving.half_edges));

  PlaneMoments<double> parts[6];
  Clipper::clip(centre, moving.half_edges * transpose(map), rounding, parts);

  SolidGradient gradient{};
  TORSOR_UNROLL
  for (int k = 0; k < 6; k += 2) {
    const Face<double> face = face_of({}, moving.half_edges, k + 1);
    const Vec3<double> normal = handedness * cross(face.u, face.v);
    const Vec2<double> first = parts[k + 1].first - parts[k].first;
    gradient.centre += (parts[k + 1].area - parts[k].area) * normal;
    gradient.strain =
        gradient.strain + outer(normal, (parts[k + 1].area + parts[k].area) * face.centre +
                                            first[0] * face.u + first[1] * face.v);
  }
  return gradient;
}

/// Of grad.volume times the shared volume plus grad.iou times the IoU, for solids that overlap.
template <class Clipper>
TORSOR_FUNCTION Gradients<SolidGradient> overlap_gradients(const Overlap<double>& grad, double iou,
                                                           const Solid& a, const Solid& b) {
  const double united = (a.volume + b.volume) / (1 + iou);
  const double by_shared = grad.volume + grad.iou * (1 + iou) / united;
  const double by_own = -grad.iou * iou / united;

  const bool in_order = compare(a, b) <= 0;
  const Parallelepiped<double> smaller = in_order ? a.fit : b.fit;
  const Parallelepiped<double> larger = in_order ? b.fit : a.fit;
  const SolidGradient moved = shared_volume_gradient<Clipper>(smaller, larger);

  // Moving both solids by one field only scales the shared volume, by the field's divergence. So
  // the larger one's faces need no clipping.
  const Mat3<double> remainder = plus_diagonal(
      moved.strain + outer(moved.centre, centre_to_centre(larger, smaller)), -iou * united);
  const SolidGradient of_smaller{by_shared * moved.centre, by_shared * moved.strain, by_own, {}};
  const SolidGradient of_larger{-of_smaller.centre, -by_shared * remainder, by_own, {}};
  return {in_order ? of_smaller : of_larger, in_order ? of_larger : of_smaller};
}

/// The distance of two centres over the diagonal of the axis-aligned box around both solids,
/// squared: what the distance-IoU loss adds to 1 - IoU.
class DistancePenalty {
public:
  TORSOR_FUNCTION DistancePenalty(const Parallelepiped<double>& a, const Parallelepiped<double>& b)
      : gap_(centre_to_centre(a, b)) {
    const Vec3<double> reach_a = reach(a.half_edges);
    const Vec3<double> reach_b = reach(b.half_edges);
    TORSOR_UNROLL
    for (int i = 0; i < 3; ++i) {
      const double high = gap_[i] + reach_b[i];
      const double low = reach_b[i] - gap_[i];
      diagonal_[i] = greater(reach_a[i], high) + greater(reach_a[i], low);
      b_is_highest_[i] = 0.5 + 0.5 * compare(high, reach_a[i]);
      b_is_lowest_[i] = 0.5 + 0.5 * compare(low, reach_a[i]);
    }
    const double square = dot(diagonal_, diagonal_);
    per_square_ = square > 0 ? 1 / square : 0;
  }

  TORSOR_FUNCTION double value() const { return dot(gap_, gap_) * per_square_; }

  TORSOR_FUNCTION void add_gradients(double grad, Gradients<SolidGradient>& to) const {
    const Vec3<double> by_diagonal = -2 * grad * value() * per_square_ * diagonal_;
    const Vec3<double> by_gap =
        2 * grad * per_square_ * gap_ + by_diagonal * (b_is_highest_ - b_is_lowest_);
    const Vec3<double> by_reach_b = by_diagonal * (b_is_highest_ + b_is_lowest_);
    to.first += {-by_gap, {}, 0, 2 * by_diagonal - by_reach_b};
    to.second += {by_gap, {}, 0, by_reach_b};
  }

private:
  Vec3<double> gap_, diagonal_{};
  Vec3<double> b_is_highest_{}, b_is_lowest_{}; ///< a half at a tie
  double per_square_;
};

/// Of one pair's results, each with its weight. Boxes that are apart or only touch get nothing
/// from their overlap. NaN in `iou` marks an unsupported pair.
template <class Clipper = ClipFaceByFace>
TORSOR_FUNCTION Gradients<SolidGradient> pair_gradients(const Overlap<double>& grad,
                                                        double grad_loss, double iou,
                                                        const Solid& a, const Solid& b) {
  Gradients<SolidGradient> gradients{};
  if (iou > 0) {
    gradients = overlap_gradients<Clipper>({grad.volume, grad.iou - grad_loss}, iou, a, b);
  } else if (iou != 0) {
    gradients.first.volume = gradients.second.volume = not_a_number<double>;
  }
  if (grad_loss != 0) {
    DistancePenalty(a.fit, b.fit).add_gradients(grad_loss, gradients);
  }
  return gradients;
}

TORSOR_FUNCTION double distance_iou_loss(double iou, const Parallelepiped<double>& a,
                                         const Parallelepiped<double>& b) {
  return 1 - iou + DistancePenalty(a, b).value();
}

} // namespace torsor::detail
