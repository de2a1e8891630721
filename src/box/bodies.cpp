#include "box/row_pairs.hpp"

#include <torsor/box/batch_contact.hpp>
#include <torsor/box/contact.hpp>

namespace torsor::detail {
namespace {

template <class T>
TORSOR_COMPILED_ONCE BoxContents<T> exact_contents_of_row(BoxRows<const T> rows, Index row) {
  return rows.visit(row, [](const auto& box) TORSOR_INLINE { return exact_contents(box); });
}

template <class T>
struct Intersect {
  BoxRows<const T> a, b;
  RowPairs pairs;
  Rows<T> volume, centroid;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const RowPairs::Pair pair = pairs[i];
    BoxContents<T> second = exact_contents_of_row(b, pair.b);
    second.solid.fit.anchor += pair.move;
    const Intersection<T> shared = intersection_of(exact_contents_of_row(a, pair.a), second);
    store_row(volume, i, shared.volume);
    store_row(centroid, i, shared.centroid);
  }
};

template <class T>
struct FindWrenches {
  BoxRows<const T> gradient, boxes;
  Rows<T> wrenches;

  KOKKOS_FUNCTION void operator()(Index row) const {
    boxes.visit(row, [&](const auto& box) {
      using Form = std::remove_cvref_t<decltype(box)>;
      const auto [force, torque] = box::wrench(gradient[row].template as<Form>(), box);
      store_row(wrenches, row,
                Vec<T, 6>{force[0], force[1], force[2], torque[0], torque[1], torque[2]});
    });
  }
};

} // namespace

template <class ExecutionSpace, class T>
void BoxBodies<ExecutionSpace, T>::intersection(const ExecutionSpace& exec, const char* call,
                                                Rows<const T> a, Rows<const T> b,
                                                const ListedRows& list, Rows<T> volume,
                                                Rows<T> centroid) {
  const Region region(call);
  const BoxRows<const T> a_boxes(call, "a", a);
  const BoxRows<const T> b_boxes(call, "b", b);
  const CheckedPairs<ExecutionSpace, T> checked(exec, call, list, a.count(), b.count());
  volume.require_shape(call, "volume", {checked.pairs.count});
  centroid.require_shape(call, "centroid", {checked.pairs.count, 3});
  for_each_index(call, exec, checked.pairs.count,
                 Intersect<T>{a_boxes, b_boxes, checked.pairs, volume, centroid});
}

template <class ExecutionSpace, class T>
void BoxBodies<ExecutionSpace, T>::wrench(const ExecutionSpace& exec, Rows<const T> gradient,
                                          Rows<const T> boxes, Rows<T> wrenches) {
  const char* const call = "torsor::box::wrench";
  const Region region(call);
  const FindWrenches<T> find{{call, "gradient", gradient}, {call, "boxes", boxes}, wrenches};
  if (find.gradient.form() != find.boxes.form() || gradient.count() != boxes.count()) {
    fail(call, ": gradient must have the shape of its boxes, ", boxes.shape_text(), ", but has ",
         gradient.shape_text());
  }
  wrenches.require_input(call, "wrenches", {boxes.count(), 6});
  for_each_index(call, exec, boxes.count(), find);
}

TORSOR_INSTANTIATE_FOR_REALS(BoxBodies)

} // namespace torsor::detail
