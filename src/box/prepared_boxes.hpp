#pragma once

#include "backend/lanes.hpp"
#include "backend/launch.hpp"
#include "backend/pool.hpp"

#include <torsor/box/detail/box_rows.hpp>

namespace torsor::detail {

/// The fits and volumes of many Solids. A box's values lie side by side, in one or two cache lines,
/// unless a GPU's threads are to read the boxes in order.
template <class ExecutionSpace>
struct SolidTable {
  /// A fit's 15 values, and the volume.
  static constexpr int values_per_box = 16;

  double* values;

  /// 1, or `block`. In the second case the boxes come in blocks of 32, and each value is stored
  /// side by side for a block's boxes, so that a warp's loads coalesce.
  int value_stride;
  static constexpr int block = 32;

  static constexpr Index values_for(Index boxes) {
    return divide_up(boxes, block) * block * values_per_box;
  }

  TORSOR_FUNCTION double& volume(Index box) const { return value(box, values_per_box - 1); }

  /// Lane i holds the fit of box box_of(i).
  template <class S, class Function>
  TORSOR_FUNCTION Parallelepiped<S> fits(const Function& box_of) const {
    Parallelepiped<S> result;
    TORSOR_UNROLL
    for (int k = 0; k < values_per_box - 1; ++k) {
      member(result, k) = column<S>(box_of, k);
    }
    return result;
  }

  template <class S, class Function>
  TORSOR_FUNCTION S volumes(const Function& box_of) const {
    return column<S>(box_of, values_per_box - 1);
  }

  TORSOR_FUNCTION Parallelepiped<double> fit(Index box) const {
    return fits<double>([box](int /*lane*/) { return box; });
  }

  TORSOR_FUNCTION Solid solid(Index box, BoxClass kind) const {
    return {fit(box), volume(box), kind};
  }

  TORSOR_FUNCTION void store(Index box, const Solid& solid) const {
    TORSOR_UNROLL
    for (int k = 0; k < values_per_box - 1; ++k) {
      value(box, k) = member(solid.fit, k);
    }
    volume(box) = solid.volume;
  }

  TORSOR_FUNCTION void move(Index box, const Vec3<double>& by) const {
    for (int k = 0; k < 3; ++k) {
      value(box, k) += by[k];
    }
  }

private:
  TORSOR_FUNCTION double& value(Index box, int k) const {
    const int stride = is_host<ExecutionSpace> ? 1 : value_stride;
    const Index in_block = box & (stride - 1);
    const int offset = k * stride; // in 32 bits, which spares a GPU half its work on addresses
    return (values + ((box - in_block) * values_per_box + in_block))[offset];
  }

  template <class S, class Function>
  TORSOR_FUNCTION S column(const Function& box_of, int k) const {
    return gather_column<S>(
        [&](int lane, int j) TORSOR_INLINE -> const double& { return value(box_of(lane), j); }, k);
  }

  template <class Fit>
  TORSOR_FUNCTION static auto& member(Fit& fit, int k) {
    return k < 3 ? fit.anchor[k] : k < 6 ? fit.offset[k - 3] : fit.half_edges[k / 3 - 2][k % 3];
  }
};

/// These two put a row's Solid into a table. Every kernel calls them, so that a box gets the same
/// bits in all. The first suffices for a box that needs no hull and is not seen from above.
template <class ExecutionSpace, class T>
TORSOR_COMPILED_ONCE BoxClass start_row(BoxRow<T> row, SolidTable<ExecutionSpace> solids,
                                        Index box) {
  const Solid solid =
      row.visit([](const auto& given) TORSOR_INLINE { return prepare_unless_hull(given); });
  solids.store(box, solid);
  return solid.kind;
}

template <class ExecutionSpace, class T>
TORSOR_COMPILED_ONCE BoxClass finish_row(BoxRows<const T> rows, Index row, BirdsEye birds_eye,
                                         SolidTable<ExecutionSpace> solids, Index box,
                                         BoxClass kind) {
  const Solid whole = kind.needs_hull ? prepare_hull(rows.corners(row)) : solids.solid(box, kind);
  const Solid solid = rows.suited(whole, row, {false, birds_eye});
  solids.store(box, solid);
  return solid.kind;
}

/// A box that is moved across a periodic cell.
struct BoxImage {
  Index box;
  Vec3<double> move;
};

struct BoxImages {
  const BoxImage* images;
  Index count;
};

/// Two sets of boxes, each prepared once, as kernels see them. They share one numbering: those of
/// a, then those of b, then any periodic images.
template <class ExecutionSpace, class T>
struct PreparedBoxes {
  BoxRows<const T> a, b;
  SolidTable<ExecutionSpace> solids;
  BoxClass* kinds;
  T* limits; ///< Bounds as six arrays, or null. They are empty for a flat box, NaN for an invalid
             ///< one
  Measure measure;
  const BoxImage* images;

  /// Without the images.
  TORSOR_FUNCTION Index count() const { return a.count() + b.count(); }

  TORSOR_FUNCTION Solid solid(Index box) const { return solids.solid(box, kinds[box]); }

  /// Only for boxes that need their hull. A periodic image's corners are not shifted, since a hull
  /// takes its position from its fit.
  TORSOR_FUNCTION CornerBox<T> corners(Index box) const {
    if (!kinds[box].needs_hull) {
      return {};
    }
    box = source(box);
    return box < a.count() ? a.hull_corners(box, measure.birds_eye)
                           : b.hull_corners(box - a.count(), measure.birds_eye);
  }

  /// The bounds of as many boxes from `first` on as S has lanes. Lanes past the last box mean
  /// nothing.
  template <class S>
  TORSOR_FUNCTION Bounds<S> bounds(Index first) const {
    return bounds_from([&](int k) TORSOR_INLINE { return load_lanes<S>(&limit(first, k)); });
  }

  /// Prepares one box.
  KOKKOS_FUNCTION void operator()(Index box) const {
    const BoxRows<const T> rows = source(box) < a.count() ? a : b;
    const Index row = source(box) < a.count() ? source(box) : source(box) - a.count();
    const BoxClass kind = start_row(rows[row], solids, box);
    kinds[box] = kind.needs_hull || measure.birds_eye != BirdsEye::off
                     ? finish_row(rows, row, measure.birds_eye, solids, box, kind)
                     : kind;
    if (box >= count()) {
      const Vec3<double>& move = images[box - count()].move;
      solids.move(box, measure.birds_eye == BirdsEye::off
                           ? move
                           : shadow(move, up_axis(measure.birds_eye)));
    }
    if (limits == nullptr) {
      return;
    }
    const Solid prepared = solid(box);
    Enclosure<T> enclosure = rows.enclosure(row, prepared);
    if (prepared.kind.status != BoxStatus::valid) {
      enclosure.slack = is_valid(prepared.kind.status) ? -infinity<double> : +not_a_number<double>;
    }
    const auto [low, high] = enclosure.bounds();
    TORSOR_UNROLL
    for (int k = 0; k < 3; ++k) {
      limit(box, k) = low[k];
      limit(box, k + 3) = high[k];
    }
  }

private:
  TORSOR_FUNCTION Index source(Index box) const {
    return box < count() ? box : images[box - count()].box;
  }

  TORSOR_FUNCTION T& limit(Index box, int k) const { return limits[k * count() + box]; }
};

/// Owns the memory of a PreparedBoxes, and queues the kernel that fills it.
template <class ExecutionSpace, class T>
struct Preparation {
  using Boxes = PreparedBoxes<ExecutionSpace, T>;

  /// Boxes that are paired row by row get no bounds.
  Preparation(const ExecutionSpace& exec, const BoxRows<const T>& a, const BoxRows<const T>& b,
              Measure measure, Pairing pairing = Pairing::all_pairs)
      : Preparation(exec, a, b, measure, {}, true, pairing == Pairing::all_pairs) {}

  /// For a list of pairs, which reads the boxes in any order and needs no bounds.
  Preparation(const ExecutionSpace& exec, const BoxRows<const T>& a, const BoxRows<const T>& b,
              Measure measure, BoxImages images)
      : Preparation(exec, a, b, measure, images, false, false) {}

  const Boxes& boxes() const { return boxes_; }

  /// Does nothing for a null `count`, and otherwise waits for `exec`.
  void count_invalid(const ExecutionSpace& exec, Index* count) const;

private:
  Preparation(const ExecutionSpace& exec, const BoxRows<const T>& a, const BoxRows<const T>& b,
              Measure measure, BoxImages images, bool in_order, bool with_bounds);

  /// Spare entries, so that a SIMD load of bounds may start at the last box.
  static constexpr int padding = lane_count<ScalarOn<ExecutionSpace, T>> - 1;

  Index count_;
  Temporary<double, ExecutionSpace> values_;
  Temporary<BoxClass, ExecutionSpace> kinds_;
  Temporary<T, ExecutionSpace> limits_;
  Boxes boxes_;
};

} // namespace torsor::detail
