#pragma once

#include <torsor/box/batch.hpp>
#include <torsor/box/bounds.hpp>
#include <torsor/box/detail/footprint.hpp>
#include <torsor/core/detail/rows.hpp>
#include <torsor/core/error.hpp>

#include <string_view>

namespace torsor::detail {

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
    CornerBox<Value> box;
    TORSOR_UNROLL
    for (int k = 0; k < 8; ++k) {
      box.corners[k] = {rows_(row, k, 0), rows_(row, k, 1), rows_(row, k, 2)};
    }
    return box;
  }

  /// Returns function(box), with the box in its own form.
  template <class Function>
  TORSOR_FUNCTION auto visit(Index row, const Function& function) const {
    if (form_ == BoxForm::corners) {
      return function(corners(row));
    }
    if (form_ == BoxForm::pose) {
      return function(
          PoseBox<Value>{triple(row, 0), triple(row, 3), {triple(row, 6), rows_(row, 9)}});
    }
    return function(YawBox<Value>{triple(row, 0), triple(row, 3), rows_(row, 6)});
  }

  TORSOR_FUNCTION Solid solid(Index row, BoxNeeds needs) const {
    const Solid whole = visit(row, [](const auto& box) TORSOR_INLINE { return prepare(box); });
    if (needs.birds_eye != BirdsEye::off && is_valid(whole.kind.status)) {
      const int up = up_axis(needs.birds_eye);
      return form_ == BoxForm::corners ? footprint(corners(row), up) : footprint(whole.fit, up);
    }
    if (whole.kind.needs_hull && needs.parallelepiped && !is_near_its_fit(corners(row))) {
      return invalid_solid(BoxStatus::not_parallelepiped);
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
    store(row, 0, box.centre);
    store(row, 3, box.size);
    store(row, 6, box.rotation.values());
  }

  TORSOR_FUNCTION void store(Index row, const YawBox<Value>& box) const {
    store(row, 0, box.centre);
    store(row, 3, box.size);
    rows_(row, 6) = box.yaw;
  }

private:
  TORSOR_FUNCTION Vec3<Value> triple(Index row, int first) const {
    return {rows_(row, first), rows_(row, first + 1), rows_(row, first + 2)};
  }

  template <int N>
  TORSOR_FUNCTION void store(Index row, int first, const Vec<Value, N>& values) const {
    for (int i = 0; i < N; ++i) {
      rows_(row, first + i) = values[i];
    }
  }

  Rows<T> rows_;
  BoxForm form_ = BoxForm::yaw;
};

} // namespace torsor::detail
