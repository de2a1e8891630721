#include "backend/invalid_rows.hpp"
#include "backend/launch.hpp"
#include "box/box_rows.hpp"

#include <torsor/box/batch.hpp>
#include <torsor/box/convert.hpp>

namespace torsor::detail {
namespace {

template <class T>
struct Inspect {
  BoxRows<const T> boxes;
  Rows<T> volume;
  Rows<BoxStatus> status;
  BoxNeeds needs;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Solid solid = boxes.solid(row, needs);
    if (volume.given()) {
      volume(row) = static_cast<T>(solid.volume);
    }
    if (status.given()) {
      status(row) = solid.kind.status;
    }
  }
};

template <class T>
struct Convert {
  BoxRows<const T> from;
  BoxRows<T> to;

  KOKKOS_FUNCTION void operator()(Index row) const {
    from.visit(row, [&](const auto& given) {
      if (to.form() == BoxForm::corners) {
        to.store(row, box::to_corners(given));
      } else if (to.form() == BoxForm::pose) {
        to.store(row, box::to_pose(given));
      } else {
        to.store(row, box::to_yaw(given));
      }
    });
  }
};

} // namespace

template <class ExecutionSpace, class T>
void BoxProperties<ExecutionSpace, T>::volume(const ExecutionSpace& exec, Rows<const T> boxes,
                                              Rows<T> volume) {
  const char* const call = "torsor::box::volume";
  const Region region(call);
  const Inspect<T> inspect{{call, "boxes", boxes}, volume, {}, {}};
  volume.require_shape(call, "volumes", Shape{boxes.count()});
  for_each_index(call, exec, boxes.count(), inspect);
}

template <class ExecutionSpace, class T>
void BoxProperties<ExecutionSpace, T>::status(const ExecutionSpace& exec, Rows<const T> boxes,
                                              Rows<BoxStatus> status, BoxNeeds needs) {
  const char* const call = "torsor::box::validate";
  const Region region(call);
  const Inspect<T> inspect{{call, "boxes", boxes}, {}, status, needs};
  status.require_shape(call, "status", Shape{boxes.count()});
  for_each_index(call, exec, boxes.count(), inspect);
}

template <class ExecutionSpace, class T>
std::vector<InvalidBox> BoxProperties<ExecutionSpace, T>::invalid(const ExecutionSpace& exec,
                                                                  Rows<const T> boxes,
                                                                  BoxNeeds needs) {
  const Region region("torsor::box::validate");
  return invalid_rows<InvalidBox>(
      exec, boxes.count(), [&](const Rows<BoxStatus>& rows) { status(exec, boxes, rows, needs); });
}

template <class ExecutionSpace, class T>
void BoxProperties<ExecutionSpace, T>::convert(const ExecutionSpace& exec, Rows<const T> from,
                                               Rows<T> to) {
  const char* const call = "torsor::box::convert";
  const Region region(call);
  const Convert<T> convert{{call, "from", from}, {call, "to", to}};
  if (to.count() != from.count()) {
    fail(call, ": to must have ", from.count(), " rows, as from has, but has ", to.count());
  }
  for_each_index(call, exec, from.count(), convert);
}

TORSOR_INSTANTIATE_FOR_REALS(BoxProperties)

} // namespace torsor::detail
