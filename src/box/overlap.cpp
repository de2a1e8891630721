#include "box/listed_boxes.hpp"
#include "box/overlap_lists.hpp"
#include "box/overlap_tiles.hpp"

#include <torsor/box/batch.hpp>

#include <algorithm>

namespace torsor::detail {
namespace {

struct CountInvalid {
  const BoxClass* kinds;

  KOKKOS_FUNCTION void operator()(Index box, Index& count) const {
    count += is_valid(kinds[box].status) ? 0 : 1;
  }
};

} // namespace

template <class ExecutionSpace, class T>
Preparation<ExecutionSpace, T>::Preparation(const ExecutionSpace& exec, const BoxRows<const T>& a,
                                            const BoxRows<const T>& b, Measure measure,
                                            BoxImages images, bool in_order, bool with_bounds)
    : count_(a.count() + b.count() + images.count),
      values_(exec, SolidTable<ExecutionSpace>::values_for(count_)), kinds_(exec, count_),
      limits_(exec, with_bounds ? 6 * count_ + padding : 0),
      boxes_{a,
             b,
             {values_.data(), in_order ? SolidTable<ExecutionSpace>::block : 1},
             kinds_.data(),
             limits_.data(),
             measure,
             images.images} {
  if (is_host<ExecutionSpace> && with_bounds) {
    std::fill_n(limits_.data() + 6 * count_, padding, T(0));
  }
  for_each_index("torsor::box::prepare", exec, count_, boxes_);
}

template <class ExecutionSpace, class T>
void Preparation<ExecutionSpace, T>::count_invalid(const ExecutionSpace& exec, Index* count) const {
  if (count != nullptr) {
    Kokkos::parallel_reduce("torsor::box::count_invalid",
                            light(Range<ExecutionSpace>(exec, 0, count_)),
                            CountInvalid{kinds_.data()}, *count);
  }
}

template <class ExecutionSpace, class T>
void OverlapKernels<ExecutionSpace, T>::all_pairs(const ExecutionSpace& exec, const Boxes& boxes,
                                                  const Outputs<T>& outputs) {
  if (boxes.a.count() > 0 && boxes.b.count() > 0) {
    AllPairs<ExecutionSpace, T>(exec, boxes, outputs).run(exec);
  }
}

template <class ExecutionSpace, class T>
void OverlapKernels<ExecutionSpace, T>::listed(const ExecutionSpace& exec, const Boxes& boxes,
                                               NumberedPairs pairs, Index count,
                                               const Outputs<T>& outputs) {
  PairShares<ExecutionSpace, T>::run("torsor::box::overlap_listed", exec, count, 0,
                                     ListedPairs<ExecutionSpace, T>{boxes, pairs, count, outputs});
}

template <class ExecutionSpace, class T>
void OverlapKernels<ExecutionSpace, T>::on_this_thread(const Boxes& boxes, NumberedPairs pairs,
                                                       Index count, const Outputs<T>& outputs) {
  if constexpr (takes_host_paths<ExecutionSpace>) {
    const ListedPairs<ExecutionSpace, T> kernel{boxes, pairs, count, outputs};
    for (Index first = 0; first < count; first += pairs_at_once<ExecutionSpace, T>) {
      if (kernel.ordinary(first)) {
        kernel.unusual(first);
      }
    }
  }
}

template <class ExecutionSpace, class T>
void BoxOverlap<ExecutionSpace, T>::listed(const ExecutionSpace& exec, Rows<const T> a,
                                           Rows<const T> b, const ListedRows& list, Rows<T> volume,
                                           Rows<T> iou, Measure measure) {
  using Listed = ListedBoxes<ExecutionSpace, T>;
  const char* const call = "torsor::box::overlap_listed";
  const Region region(call);
  const BoxRows<const T> a_boxes(call, "a", a);
  const BoxRows<const T> b_boxes(call, "b", b);
  const auto pairs = Listed::checked(exec, call, list, a.count(), b.count());
  volume.require_shape(call, "volume", {pairs.count});
  iou.require_shape(call, "iou", {pairs.count});
  const Listed prepared(exec, a_boxes, b_boxes, measure, pairs, list.period);
  OverlapKernels<ExecutionSpace, T>::listed(exec, prepared.boxes(), prepared.numbered(pairs),
                                            pairs.count, {volume, iou});
}

template <class ExecutionSpace, class T>
void BoxOverlap<ExecutionSpace, T>::run(const ExecutionSpace& exec, Pairing pairing,
                                        Rows<const T> a, Rows<const T> b, Rows<T> volume,
                                        Rows<T> iou, Measure measure) {
  const bool paired = pairing == Pairing::row_by_row;
  const char* const call = paired ? "torsor::box::overlap_paired" : "torsor::box::overlap";
  const Region region(call);
  const BoxRows<const T> a_boxes(call, "a", a);
  const BoxRows<const T> b_boxes(call, "b", b);
  const Shape shape = result_shape(call, pairing, a_boxes, b_boxes);
  volume.require_shape(call, "volume", shape);
  iou.require_shape(call, "iou", shape);
  if (element_count(shape) == 0 || (!volume.given() && !iou.given())) {
    return;
  }
  using Kernels = OverlapKernels<ExecutionSpace, T>;
  if (paired && measure.birds_eye == BirdsEye::off) {
    using Kernel = PairedRows<ExecutionSpace, T>;
    return Kernel::Shares::run(call, exec, a.count(), Kernel::scratch_bytes,
                               Kernel{a_boxes, b_boxes, measure.ratio, {volume, iou}});
  }
  const Preparation<ExecutionSpace, T> prepared(exec, a_boxes, b_boxes, measure, pairing);
  if (paired) {
    Kernels::listed(exec, prepared.boxes(), {nullptr, a.count()}, a.count(), {volume, iou});
  } else {
    Kernels::all_pairs(exec, prepared.boxes(), {volume, iou});
  }
}

TORSOR_INSTANTIATE_FOR_REALS(Preparation)
TORSOR_INSTANTIATE_FOR_REALS(OverlapKernels)
TORSOR_INSTANTIATE_FOR_REALS(BoxOverlap)

} // namespace torsor::detail
