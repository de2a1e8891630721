#include "box/box_rows.hpp"
#include "core/invalid_rows.hpp"
#include "core/launch.hpp"

#include <torsor/box/batch.hpp>
#include <torsor/box/convert.hpp>

namespace torsor::detail {
namespace {

template <class T>
struct Measure {
  BoxRows<const T> boxes;
  Rows<T> volume;
  Rows<BoxStatus> status;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Solid solid = boxes.solid(row);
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
  const Measure<T> measure{{call, "boxes", boxes}, volume, {}};
  volume.require_shape(call, "volumes", {boxes.count()});
  for_each_index(call, exec, boxes.count(), measure);
}

template <class ExecutionSpace, class T>
void BoxProperties<ExecutionSpace, T>::status(const ExecutionSpace& exec, Rows<const T> boxes,
                                              Rows<BoxStatus> status) {
  const char* const call = "torsor::box::validate";
  const Measure<T> measure{{call, "boxes", boxes}, {}, status};
  status.require_shape(call, "status", {boxes.count()});
  for_each_index(call, exec, boxes.count(), measure);
}

template <class ExecutionSpace, class T>
std::vector<InvalidBox> BoxProperties<ExecutionSpace, T>::invalid(const ExecutionSpace& exec,
                                                                  Rows<const T> boxes) {
  return invalid_rows<InvalidBox>(exec, boxes.count(),
                                  [&](const Rows<BoxStatus>& rows) { status(exec, boxes, rows); });
}

template <class ExecutionSpace, class T>
void BoxProperties<ExecutionSpace, T>::convert(const ExecutionSpace& exec, Rows<const T> from,
                                               Rows<T> to) {
  const char* const call = "torsor::box::convert";
  const Convert<T> convert{{call, "from", from}, {call, "to", to}};
  if (to.count() != from.count()) {
    fail(call, ": to must have ", from.count(), " rows, as from has, but has ", to.count());
  }
  for_each_index(call, exec, from.count(), convert);
}

#define TORSOR_INSTANTIATE(Space)                                                                  \
  template struct BoxProperties<Space, float>;                                                     \
  template struct BoxProperties<Space, double>;
TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE)

} // namespace torsor::detail
