#pragma once

#include <torsor/box/batch.hpp>
#include <torsor/box/bounds.hpp>
#include <torsor/box/detail/cuboid.hpp>
#include <torsor/box/detail/footprint.hpp>
#include <torsor/core/detail/rows.hpp>
#include <torsor/core/error.hpp>

#include <string_view>

namespace torsor::detail {

/// These two write a row, unless the output was left out.
template <class T>
TORSOR_FUNCTION void store_row(const Rows<T>& to, Index row, const T& value) {
  if (to.given()) {
    to(row) = value;
  }
}

template <class T, int N>
TORSOR_FUNCTION void store_row(const Rows<T>& to, Index row, const Vec<T, N>& values,
                               int first = 0) {
  if (to.given()) {
    TORSOR_UNROLL
    for (int i = 0; i < N; ++i) {
      to(row, first + i) = values[i];
    }
  }
}

/// Rows of boxes, in the form that their shape tells. T is const for an input.
template <class T>
class BoxRows {
public:
  using Value = std::remove_const_t<T>;

  /// No boxes.
  BoxRows() = default;

  BoxRows(std::string_view call, std::string_view argument, const Rows<T>& rows) : rows_(rows) {
    const Index n = rows.count();
    if (rows.has_shape({n, 8, 3}) || rows.has_shape({n, 24})) {
      form_ = BoxForm::corners;
      rows_.split_columns(3);
      is_packed_ = rows_.stride[1] == 3 && rows_.stride[2] == 1 &&
                   rows_.stride[0] * sizeof(T) % alignof(Packed) == 0 &&
                   reinterpret_cast<std::uintptr_t>(rows.data) % alignof(Packed) == 0;
    } else if (rows.has_shape({n, 10})) {
      form_ = BoxForm::pose;
    } else if (rows.has_shape({n, 7})) {
      form_ = BoxForm::yaw;
    } else {
      fail(call, ": ", argument, " must have shape (N, 8, 3), (N, 24), (N, 10) or (N, 7), but has ",
           rows.shape_text());
    }
  }

  TORSOR_FUNCTION Index count() const { return rows_.count(); }
  TORSOR_FUNCTION BoxForm form() const { return form_; }
  TORSOR_FUNCTION const Rows<T>& values() const { return rows_; }
  std::string shape_text() const { return rows_.shape_text(); }

  TORSOR_FUNCTION CornerBox<Value> corners(Index row) const {
    if (is_packed_) {
      const Packed packed = *reinterpret_cast<const Packed*>(&rows_(row));
      return packed.box;
    }
    CornerBox<Value> box;
    TORSOR_UNROLL
    for (int k = 0; k < 8; ++k) {
      box.corners[k] = {rows_(row, k, 0), rows_(row, k, 1), rows_(row, k, 2)};
    }
    return box;
  }

  /// For the form that the rows have.
  template <class Form>
  TORSOR_FUNCTION Form as(Index row) const {
    if constexpr (std::is_same_v<Form, CornerBox<Value>>) {
      return corners(row);
    } else if constexpr (std::is_same_v<Form, PoseBox<Value>>) {
      return {triple(row, 0), triple(row, 3), {triple(row, 6), rows_(row, 9)}};
    } else {
      return {triple(row, 0), triple(row, 3), rows_(row, 6)};
    }
  }

  /// Returns function(box), with the box in its own form.
  template <class Function>
  TORSOR_FUNCTION auto visit(Index row, const Function& function) const {
    if (form_ == BoxForm::corners) {
      return function(corners(row));
    }
    if (form_ == BoxForm::pose) {
      return function(as<PoseBox<Value>>(row));
    }
    return function(as<YawBox<Value>>(row));
  }

  TORSOR_FUNCTION Solid solid(Index row, BoxNeeds needs) const {
    return suited(visit(row, [](const auto& box) TORSOR_INLINE { return prepare(box); }), row,
                  needs);
  }

  /// The same from the row's own Solid.
  TORSOR_FUNCTION Solid suited(const Solid& whole, Index row, BoxNeeds needs) const {
    if (needs.birds_eye != BirdsEye::off && is_valid(whole.kind.status)) {
      const int up = up_axis(needs.birds_eye);
      return form_ == BoxForm::corners ? footprint(corners(row), up) : footprint(whole.fit, up);
    }
    if (whole.kind.needs_hull && needs.parallelepiped && !is_near_its_fit(corners(row))) {
      return invalid_solid(BoxStatus::not_parallelepiped);
    }
    if (needs.rectangular && form_ == BoxForm::corners && is_valid(whole.kind.status) &&
        !is_rectangular(corners(row), nearest_cuboid(corners(row)))) {
      return invalid_solid(BoxStatus::not_rectangular);
    }
    return whole;
  }

  /// Of solid(row), which must be valid. A flat one does not say whether its corners miss its fit.
  TORSOR_FUNCTION Enclosure<Value> enclosure(Index row, const Solid& prepared) const {
    Enclosure<Value> result(prepared.fit);
    if (form_ == BoxForm::corners && !prepared.kind.ordinary()) {
      result.admit(corners(row));
    }
    return result;
  }

  /// The corners of solid(row), where that needs its hull.
  TORSOR_FUNCTION CornerBox<Value> hull_corners(Index row, BirdsEye birds_eye) const {
    return birds_eye == BirdsEye::off ? corners(row) : prism(corners(row), up_axis(birds_eye));
  }

  TORSOR_FUNCTION void store(Index row, const CornerBox<Value>& box) const {
    for (int k = 0; k < 24; ++k) {
      rows_(row, k / 3, k % 3) = box.corners[k / 3][k % 3];
    }
  }

  TORSOR_FUNCTION void store(Index row, const PoseBox<Value>& box) const {
    store_row(rows_, row, box.centre, 0);
    store_row(rows_, row, box.size, 3);
    store_row(rows_, row, box.rotation.values(), 6);
  }

  TORSOR_FUNCTION void store(Index row, const YawBox<Value>& box) const {
    store_row(rows_, row, box.centre, 0);
    store_row(rows_, row, box.size, 3);
    rows_(row, 6) = box.yaw;
  }

private:
  /// A GPU reads this in a quarter of the loads.
  struct alignas(16) Packed {
    CornerBox<Value> box;
  };

  TORSOR_FUNCTION Vec3<Value> triple(Index row, int first) const {
    return {rows_(row, first), rows_(row, first + 1), rows_(row, first + 2)};
  }

  Rows<T> rows_;
  BoxForm form_ = BoxForm::yaw;
  bool is_packed_ = false;
};

} // namespace torsor::detail
