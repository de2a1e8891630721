#pragma once

#include "backend/lanes.hpp"
#include "backend/launch.hpp"
#include "backend/pool.hpp"
#include "box/box_rows.hpp"

#include <limits>

namespace torsor::detail {

/// An axis-aligned box that surely holds a solid. It is empty for a flat one, and NaN, which is
/// apart from nothing, for an invalid one.
template <class S>
struct Bounds {
  Vec3<S> low, high;

  TORSOR_FUNCTION friend auto apart(const Bounds& a, const Bounds& b) {
    const auto along = [&](int k) TORSOR_INLINE {
      const auto above = a.low[k] > b.high[k];
      const auto below = b.low[k] > a.high[k];
      return above | below;
    };
    return along(0) | along(1) | along(2);
  }
};

/// From the six limits in turn, the low ones first.
template <class Limit>
TORSOR_FUNCTION auto bounds_from(const Limit& limit) {
  return Bounds<decltype(limit(0))>{{limit(0), limit(1), limit(2)}, {limit(3), limit(4), limit(5)}};
}

/// The fits and volumes of many Solids: side by side for a cache line, or box by box for a GPU.
template <class ExecutionSpace>
struct SolidTable {
  static constexpr int values_per_box = 16;

  double* values;
  Index count;

  TORSOR_FUNCTION double& volume(Index box) const { return value(box, values_per_box - 1); }

  /// Lane i holds the fit of box box_of(i).
  template <class S, class Function>
  TORSOR_FUNCTION Parallelepiped<S> fits(const Function& box_of) const {
    Parallelepiped<S> result;
    TORSOR_UNROLL
    for (int k = 0; k < values_per_box - 1; ++k) {
      member(result, k) = gather_column<S>(
          [&](int lane, int j) TORSOR_INLINE -> const double& { return value(box_of(lane), j); },
          k);
    }
    return result;
  }

  TORSOR_FUNCTION Parallelepiped<double> fit(Index box) const {
    return fits<double>([box](int /*lane*/) { return box; });
  }

  TORSOR_FUNCTION void store(Index box, const Solid& solid) const {
    TORSOR_UNROLL
    for (int k = 0; k < values_per_box - 1; ++k) {
      value(box, k) = member(solid.fit, k);
    }
    volume(box) = solid.volume;
  }

private:
  TORSOR_FUNCTION double& value(Index box, int k) const {
    return values[is_host<ExecutionSpace> ? box * values_per_box + k : k * count + box];
  }

  template <class Fit>
  TORSOR_FUNCTION static auto& member(Fit& fit, int k) {
    return k < 3 ? fit.anchor[k] : k < 6 ? fit.offset[k - 3] : fit.half_edges[k / 3 - 2][k % 3];
  }
};

/// Two sets of boxes, each prepared once, as kernels see them. They are numbered through: those
/// of b follow those of a.
template <class ExecutionSpace, class T>
struct PreparedBoxes {
  BoxRows<const T> a, b;
  SolidTable<ExecutionSpace> solids;
  BoxClass* kinds;
  T* limits; ///< the Bounds, as six arrays
  Measure measure;

  TORSOR_FUNCTION Index count() const { return solids.count; }

  TORSOR_FUNCTION Solid solid(Index box) const {
    return {solids.fit(box), solids.volume(box), kinds[box]};
  }

  /// Only for boxes that need their hull.
  TORSOR_FUNCTION CornerBox<T> corners(Index box) const {
    if (!kinds[box].needs_hull) {
      return {};
    }
    return box < a.count() ? a.hull_corners(box, measure.birds_eye)
                           : b.hull_corners(box - a.count(), measure.birds_eye);
  }

  /// Of as many boxes from `first` on as S has lanes. Lanes past the last box mean nothing.
  template <class S>
  TORSOR_FUNCTION Bounds<S> bounds(Index first) const {
    return bounds_from([&](int k) TORSOR_INLINE { return load_lanes<S>(&limit(first, k)); });
  }

  /// Prepares one box.
  KOKKOS_FUNCTION void operator()(Index box) const {
    const BoxRows<const T>& rows = box < a.count() ? a : b;
    const Index row = box < a.count() ? box : box - a.count();
    const Solid prepared = rows.solid(row, {false, measure.birds_eye});
    solids.store(box, prepared);
    kinds[box] = prepared.kind;

    double margin = corner_rounding<T>(prepared.fit) + least_normal;
    if (prepared.kind.status != BoxStatus::valid) {
      margin = is_valid(prepared.kind.status) ? -infinity<double> : not_a_number<double>;
    } else if (prepared.kind.needs_hull) {
      margin += misfit(fit(rows.corners(row)), rows.corners(row));
    }
    const Vec3<double> centre = prepared.fit.anchor + prepared.fit.offset;
    const Vec3<double> extent = reach(prepared.fit.half_edges);
    TORSOR_UNROLL
    for (int k = 0; k < 3; ++k) {
      limit(box, k) = static_cast<T>(centre[k] - extent[k] - margin);
      limit(box, k + 3) = static_cast<T>(centre[k] + extent[k] + margin);
    }
  }

private:
  static constexpr double least_normal = std::numeric_limits<T>::min();

  TORSOR_FUNCTION T& limit(Index box, int k) const { return limits[k * count() + box]; }
};

/// Owns the memory of a PreparedBoxes, and queues the kernel that fills it.
template <class ExecutionSpace, class T>
struct Preparation {
  using Boxes = PreparedBoxes<ExecutionSpace, T>;

  Preparation(const ExecutionSpace& exec, const BoxRows<const T>& a, const BoxRows<const T>& b,
              Measure measure);

  const Boxes& boxes() const { return boxes_; }

  /// Does nothing for a null `count`, and otherwise waits for `exec`.
  void count_invalid(const ExecutionSpace& exec, Index* count) const;

private:
  /// Lets a register of bounds start at the last box.
  static constexpr int padding = lane_count<ScalarOn<ExecutionSpace, T>> - 1;

  Index count_;
  Temporary<double, ExecutionSpace> values_;
  Temporary<BoxClass, ExecutionSpace> kinds_;
  Temporary<T, ExecutionSpace> limits_;
  Boxes boxes_;
};

} // namespace torsor::detail
