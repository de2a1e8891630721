#include "backend/launch.hpp"
#include "box/row_forms.hpp"

#include <torsor/box/batch_transform.hpp>
#include <torsor/box/transform.hpp>
#include <torsor/box/upright.hpp>

namespace torsor::detail {
namespace {

/// One element of SE3 or Sim3 for each box, or one for all.
template <class T>
class MotionRows {
public:
  MotionRows(const char* call, const char* argument, const Rows<const T>& rows, Index boxes,
             bool may_scale)
      : rows_(rows) {
    const Index count = rows.count() == 1 ? 1 : boxes;
    if (!rows.has_shape({count, 7}) && !(may_scale && rows.has_shape({count, 8}))) {
      fail(call, ": ", argument, " must have ", boxes, " rows or one, each of 7 values for SE3",
           may_scale ? " or 8 for Sim3" : "", ", but has shape ", rows.shape_text());
    }
    rows_.stride[0] = count == 1 ? 0 : rows.stride[0];
  }

  TORSOR_FUNCTION int dof() const { return static_cast<int>(rows_.width()) - 1; }

  /// A rigid motion is a similarity of scale 1, whose products are exact.
  template <class G = Sim3<T>>
  TORSOR_FUNCTION G at(Index row) const {
    typename G::Values values;
    for (int k = 0; k < G::size; ++k) {
      values[k] = k < rows_.width() ? rows_(row, k) : 1;
    }
    return G::from_values(values);
  }

private:
  Rows<const T> rows_;
};

BoxForm form_when_moved(BoxForm form) {
  return form == BoxForm::corners ? form : BoxForm::pose;
}

template <class T>
struct MoveBoxes {
  MotionRows<T> motions;
  BoxRows<const T> boxes;
  BoxRows<T> moved;

  KOKKOS_FUNCTION void operator()(Index row) const {
    boxes.visit(row, [&](const auto& box) { moved.store(row, motions.at(row) * box); });
  }
};

template <class T>
struct MoveGradients {
  BoxRows<const T> grad;
  MotionRows<T> motions;
  BoxRows<const T> boxes;
  Rows<T> grad_motions;
  BoxRows<T> grad_boxes;

  KOKKOS_FUNCTION void operator()(Index row) const {
    boxes.visit(row, [&](const auto& box) {
      const Sim3<T> motion = motions.at(row);
      const auto [by_motion, by_box] =
          box::transform_backward(grad[row].template as<decltype(motion * box)>(), motion, box);
      for (int k = 0; grad_motions.given() && k < motions.dof(); ++k) {
        grad_motions(row, k) = by_motion[k];
      }
      if (grad_boxes.values().given()) {
        grad_boxes.store(row, by_box);
      }
    });
  }
};

template <class T>
struct StandUpright {
  BoxRows<const T> boxes;
  BoxRows<T> result;
  BirdsEye up;

  KOKKOS_FUNCTION void operator()(Index row) const {
    if (result.form() == BoxForm::pose) {
      result.store(row, box::upright(pose_of_row(boxes[row]), up));
    } else if (boxes.form() == BoxForm::yaw) {
      result.store(row, yaw_of_row(boxes[row]));
    } else {
      result.store(row, box::upright(pose_of_row(boxes[row])));
    }
  }
};

template <class T>
struct ChangeSensor {
  MotionRows<T> calibrations;
  BoxRows<const T> boxes;
  BoxRows<T> result;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const auto calibration = calibrations.template at<SE3<T>>(row);
    if (result.form() == BoxForm::yaw) {
      result.store(row, box::camera_to_lidar(calibration, pose_of_row(boxes[row])));
    } else {
      result.store(row, box::lidar_to_camera(calibration, yaw_of_row(boxes[row])));
    }
  }
};

} // namespace

template <class ExecutionSpace, class T>
void BoxMotions<ExecutionSpace, T>::transform(const ExecutionSpace& exec, Rows<const T> motions,
                                              Rows<const T> boxes, Rows<T> moved) {
  const char* const call = "torsor::box::transform";
  const Region region(call);
  const BoxRows<const T> given(call, "boxes", boxes);
  for_each_index(call, exec, given.count(),
                 MoveBoxes<T>{{call, "motions", motions, given.count(), true},
                              given,
                              rows_in_form(call, "moved", moved, form_when_moved(given.form()),
                                           given.count())});
}

template <class ExecutionSpace, class T>
void BoxMotions<ExecutionSpace, T>::backward(const ExecutionSpace& exec, Rows<const T> grad,
                                             Rows<const T> motions, Rows<const T> boxes,
                                             Rows<T> grad_motions, Rows<T> grad_boxes) {
  const char* const call = "torsor::box::transform_backward";
  const Region region(call);
  const BoxRows<const T> given(call, "boxes", boxes);
  const Index count = given.count();
  const MoveGradients<T> kernel{
      rows_in_form(call, "grad", grad, form_when_moved(given.form()), count),
      {call, "motions", motions, count, true},
      given,
      grad_motions,
      grad_boxes.given() ? rows_in_form(call, "grad_boxes", grad_boxes, given.form(), count)
                         : BoxRows<T>()};
  grad_motions.require_shape(call, "grad_motions", {count, kernel.motions.dof()});
  for_each_index(call, exec, count, kernel);
}

template <class ExecutionSpace, class T>
void BoxMotions<ExecutionSpace, T>::upright(const ExecutionSpace& exec, Rows<const T> boxes,
                                            Rows<T> result, BirdsEye up) {
  const char* const call = "torsor::box::upright";
  const Region region(call);
  if (up == BirdsEye::off) {
    fail(call, " needs to know which axis is up");
  }
  const BoxForm form = up == BirdsEye::z_up && result.width() == 7 ? BoxForm::yaw : BoxForm::pose;
  for_each_index(call, exec, boxes.count(),
                 StandUpright<T>{{call, "boxes", boxes},
                                 rows_in_form(call, "result", result, form, boxes.count()),
                                 up});
}

template <class ExecutionSpace, class T>
void BoxMotions<ExecutionSpace, T>::to_sensor(const ExecutionSpace& exec, Sensor sensor,
                                              Rows<const T> calibrations, Rows<const T> boxes,
                                              Rows<T> result) {
  const bool is_lidar = sensor == Sensor::lidar;
  const char* const call =
      is_lidar ? "torsor::box::camera_to_lidar" : "torsor::box::lidar_to_camera";
  const Region region(call);
  for_each_index(
      call, exec, boxes.count(),
      ChangeSensor<T>{{call, "the calibration", calibrations, boxes.count(), false},
                      {call, "boxes", boxes},
                      rows_in_form(call, "result", result, is_lidar ? BoxForm::yaw : BoxForm::pose,
                                   boxes.count())});
}

TORSOR_INSTANTIATE_FOR_REALS(BoxMotions)

} // namespace torsor::detail
