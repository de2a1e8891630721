#include "box/search.hpp"

namespace torsor::detail {
namespace {

template <class T>
struct UnpackPairs {
  const SortItem* items;
  Index box_count, first_of_b;
  Rows<Index> pairs;
  Outputs<T> outputs;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto [boxes, overlap] = FoundPair::from(items[i], box_count);
    pairs(i, 0) = boxes.first;
    pairs(i, 1) = boxes.second - first_of_b;
    outputs.store(i, 0, {static_cast<T>(overlap.volume), static_cast<T>(overlap.iou)});
  }
};

/// The segments' matrices, one after the other.
template <class ExecutionSpace, class T>
struct Blocks {
  PreparedBoxes<ExecutionSpace, T> boxes;
  SegmentTable a, b;
  const Index* starts;
  Outputs<T> outputs;

  /// Column j of this row of a is at that plus j.
  TORSOR_FUNCTION Index row_start(Index segment, Index row) const {
    return starts[segment] + (row - a.begin(segment)) * (b.end(segment) - b.begin(segment)) -
           b.begin(segment);
  }

  /// Clears a row, and emits its pairs whose bounds meet.
  template <class Emit>
  TORSOR_FUNCTION void operator()(Index row, const Emit& emit) const {
    const Index segment = a.of_row(row);
    const Index start = row_start(segment, row);
    const Bounds<T> bounds = boxes.template bounds<T>(row);
    for (Index column = b.begin(segment); column < b.end(segment); ++column) {
      outputs.store(start + column, 0, {0, 0});
      if (!apart(bounds, boxes.template bounds<T>(boxes.a.count() + column))) {
        emit(row, boxes.a.count() + column);
      }
    }
  }
};

template <class ExecutionSpace, class T>
struct FillBlocks {
  Blocks<ExecutionSpace, T> blocks;
  const BoxPair* pairs;
  const T* volume;
  const T* iou;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto [row, other] = pairs[i];
    const Index start = blocks.row_start(blocks.a.of_row(row), row);
    blocks.outputs.store(start + other - blocks.boxes.a.count(), 0, {volume[i], iou[i]});
  }
};

} // namespace

template <class ExecutionSpace, class T>
void BoxSearch<ExecutionSpace, T>::ragged(const ExecutionSpace& exec, RaggedRows<T> a,
                                          RaggedRows<T> b, Measure measure,
                                          const OutputOfLength<Overlap<Rows<T>>>& output) {
  const char* const call = "torsor::box::overlap_ragged";
  const Region region(call);
  const BoxRows<const T> a_boxes(call, "a", a.boxes);
  const BoxRows<const T> b_boxes(call, "b", b.boxes);
  const Segments a_segments(exec, call, "a", a.offsets, a_boxes.count());
  const Segments b_segments(exec, call, "b", b.offsets, b_boxes.count());
  b_segments.require_as_many_as(call, a_segments);
  std::vector<Index> starts{0};
  for (Index s = 0; s < a_segments.count(); ++s) {
    starts.push_back(starts.back() + a_segments.size(s) * b_segments.size(s));
  }
  const Overlap<Rows<T>> result = output(starts.back());
  result.volume.require_shape(call, "volume", {starts.back()});
  result.iou.require_shape(call, "iou", {starts.back()});

  const Preparation<ExecutionSpace, T> prepared(exec, a_boxes, b_boxes, measure);
  const auto start_table = Temporary<Index, ExecutionSpace>::copy_of(exec, starts);
  const Blocks<ExecutionSpace, T> blocks{prepared.boxes(),
                                         a_segments.table(),
                                         b_segments.table(),
                                         start_table.data(),
                                         {result.volume, result.iou}};
  if (const auto found =
          find_candidates(exec, prepared.boxes(), a_boxes.count(), blocks, no_budget)) {
    for_each_index(call, exec, found->pairs.size(),
                   FillBlocks<ExecutionSpace, T>{blocks, found->pairs.data(), found->volume.data(),
                                                 found->iou.data()});
  }
}

template <class ExecutionSpace, class T>
void BoxSearch<ExecutionSpace, T>::sparse(const ExecutionSpace& exec, RaggedRows<T> a,
                                          RaggedRows<T> b, const box::SparseOptions& options,
                                          const OutputOfLength<Pairs>& output) {
  const bool within = !b.boxes.given();
  const char* const call = within ? "torsor::box::overlap_within" : "torsor::box::overlap_sparse";
  const Region region(call);
  require_threshold(call, "min_iou", options.min_iou);
  const BoxRows<const T> a_boxes(call, "a", a.boxes);
  const BoxRows<const T> b_boxes =
      within ? BoxRows<const T>() : BoxRows<const T>(call, "b", b.boxes);
  const Segments a_segments(exec, call, "a", a.offsets, a_boxes.count());
  const Segments b_segments(exec, call, "b", b.offsets, b_boxes.count());
  if (!within) {
    b_segments.require_as_many_as(call, a_segments);
  }

  const Preparation<ExecutionSpace, T> prepared(exec, a_boxes, b_boxes, options.measure);
  prepared.count_invalid(exec, options.invalid_count);
  const auto items =
      PairSearch<ExecutionSpace, T>::all(exec, call, prepared.boxes(), a_segments.table(),
                                         within ? SegmentTable{} : b_segments.table(),
                                         static_cast<T>(options.min_iou), options.max_pairs);
  const Pairs result = output(items.size());
  for_each_index(call, exec, items.size(),
                 UnpackPairs<T>{items.data(),
                                prepared.boxes().count(),
                                within ? 0 : a_boxes.count(),
                                result.pairs,
                                {result.volume, result.iou}});
}

TORSOR_INSTANTIATE_FOR_REALS(BoxSearch)

} // namespace torsor::detail
