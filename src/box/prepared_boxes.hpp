#pragma once

#include "box/box_rows.hpp"
#include "core/launch.hpp"
#include "core/pool.hpp"

#include <limits>

namespace torsor::detail {

/// An axis-aligned box that surely holds a solid. It is empty for a flat one, and NaN, which is
/// apart from nothing, for an invalid one.
template <class T>
struct alignas(16) Bounds {
  Vec3<T> low, high;
  BoxClass kind;

  TORSOR_FUNCTION friend bool apart(const Bounds& a, const Bounds& b) {
    bool gap = false;
    for (int k = 0; k < 3; ++k) {
      gap |= (a.low[k] > b.high[k]) | (b.low[k] > a.high[k]);
    }
    return gap;
  }
};

/// Two sets of boxes with their Solids and Bounds, as kernels see them. The boxes are numbered
/// through: those of b follow those of a.
template <class ExecutionSpace, class T>
struct PreparedBoxes {
  /// A Solid's anchor, offset and half-edges, then its volume.
  static constexpr int values_per_box = 16;

  BoxRows<const T> a, b;
  double* values;
  Bounds<T>* bounds;

  TORSOR_FUNCTION Index count() const { return a.count() + b.count(); }

  /// Side by side for a cache line, and box by box for a warp.
  TORSOR_FUNCTION double& value(Index box, int k) const {
    return values[is_host<ExecutionSpace> ? box * values_per_box + k : k * count() + box];
  }

  TORSOR_FUNCTION double& volume(Index box) const { return value(box, values_per_box - 1); }

  template <class Fit>
  TORSOR_FUNCTION static auto& member(Fit& fit, int k) {
    return k < 3 ? fit.anchor[k] : k < 6 ? fit.offset[k - 3] : fit.half_edges[k / 3 - 2][k % 3];
  }

  TORSOR_FUNCTION Parallelepiped<double> fit(Index box) const {
    Parallelepiped<double> result;
    for (int k = 0; k < values_per_box - 1; ++k) {
      member(result, k) = value(box, k);
    }
    return result;
  }

  TORSOR_FUNCTION Solid solid(Index box) const { return {fit(box), volume(box), bounds[box].kind}; }

  /// Only for boxes that need their hull.
  TORSOR_FUNCTION CornerBox<T> corners(Index box) const {
    if (!bounds[box].kind.needs_hull) {
      return {};
    }
    return box < a.count() ? a.corners(box) : b.corners(box - a.count());
  }

  /// Prepares one box.
  KOKKOS_FUNCTION void operator()(Index box) const {
    const BoxRows<const T> rows = box < a.count() ? a : b;
    const Index row = box < a.count() ? box : box - a.count();
    const Solid prepared = rows.solid(row);
    for (int k = 0; k < values_per_box - 1; ++k) {
      value(box, k) = member(prepared.fit, k);
    }
    volume(box) = prepared.volume;

    Vec3<double> extent = reach(prepared.fit.half_edges);
    if (prepared.kind.needs_hull) {
      const CornerBox<T> given = rows.corners(row);
      extent += Vec3<double>::filled(misfit(detail::fit(given), given));
    }
    const Vec3<double> centre = prepared.fit.anchor + prepared.fit.offset;
    extent += Vec3<double>::filled(corner_rounding<T>(prepared.fit) + least_normal);
    if (prepared.kind.status != BoxStatus::valid) {
      extent = Vec3<double>::filled(is_valid(prepared.kind.status) ? -infinity<double>
                                                                   : not_a_number<double>);
    }
    bounds[box] = {(centre - extent).cast<T>(), (centre + extent).cast<T>(), prepared.kind};
  }

private:
  static constexpr double least_normal = std::numeric_limits<T>::min();
};

/// Owns the memory of a PreparedBoxes, and queues the kernel that fills it.
template <class ExecutionSpace, class T>
class Preparation {
public:
  using Boxes = PreparedBoxes<ExecutionSpace, T>;

  Preparation(const ExecutionSpace& exec, const BoxRows<const T>& a, const BoxRows<const T>& b)
      : values_(exec, Boxes::values_per_box * (a.count() + b.count())),
        bounds_(exec, a.count() + b.count()), boxes_{a, b, values_.data(), bounds_.data()} {
    for_each_index("torsor::box::prepare", exec, boxes_.count(), boxes_);
  }

  const Boxes& boxes() const { return boxes_; }

private:
  Temporary<double, ExecutionSpace> values_;
  Temporary<Bounds<T>, ExecutionSpace> bounds_;
  Boxes boxes_;
};

} // namespace torsor::detail
