#include "backend/sort.hpp"
#include "box/listed_boxes.hpp"
#include "box/pair_order.hpp"

#include <torsor/box/backward.hpp>
#include <torsor/box/batch_backward.hpp>

namespace torsor::detail {
namespace {

template <class S>
struct ClipInLanes {
  TORSOR_FUNCTION static void clip(const Vec3<double>& centre, const Mat3<double>& half_edges,
                                   const Vec3<double>& rounding, PlaneMoments<double>* parts) {
    constexpr int lanes = lane_count<S>;
    TORSOR_KEEP_ROLLED
    for (int first = 0; first < 6; first += lanes) {
      Face<double> each[lanes];
      TORSOR_UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        each[lane] = face_of(centre, half_edges, (first + lane) % 6);
      }
      Face<S> faces;
      TORSOR_UNROLL
      for (int i = 0; i < 3; ++i) {
        faces.centre[i] =
            make_lanes<S>([&](int lane) TORSOR_INLINE { return each[lane].centre[i]; });
        faces.u[i] = make_lanes<S>([&](int lane) TORSOR_INLINE { return each[lane].u[i]; });
        faces.v[i] = make_lanes<S>([&](int lane) TORSOR_INLINE { return each[lane].v[i]; });
      }
      const auto [area, moment] = part_in_cube(faces, rounding.cast<S>());
      for (int lane = 0; lane < lanes && first + lane < 6; ++lane) {
        parts[first + lane] = {get_lane(area, lane),
                               {get_lane(moment[0], lane), get_lane(moment[1], lane)}};
      }
    }
  }
};

/// Prepared boxes with the IoU of their pairs, which every backward pass starts from.
template <class ExecutionSpace, class T>
struct Forward {
  PreparedBoxes<ExecutionSpace, T> boxes;
  Rows<T> iou;

  TORSOR_FUNCTION bool has_gradient(Index box) const {
    const BoxClass kind = boxes.kinds[box];
    return is_valid(kind.status) && (!kind.needs_hull || is_near_its_fit(boxes.corners(box)));
  }

  /// `row` and `column` are the pair's place in a result.
  TORSOR_FUNCTION double differentiable_iou(Index row, Index column, BoxPair pair) const {
    return has_gradient(pair.first) && has_gradient(pair.second) ? iou(row, column)
                                                                 : not_a_number<T>;
  }

  TORSOR_FUNCTION Gradients<SolidGradient> gradients(const OverlapWeights<T>& grad, Index row,
                                                     Index column, BoxPair pair) const {
    const auto weight = [&](const Rows<const T>& rows) TORSOR_INLINE {
      return rows.given() ? static_cast<double>(rows(row, column)) : 0;
    };
    return pair_gradients<ClipInLanes<ScalarOn<ExecutionSpace, double>>>(
        {weight(grad.volume), weight(grad.iou)}, weight(grad.loss),
        differentiable_iou(row, column, pair), boxes.solid(pair.first), boxes.solid(pair.second));
  }
};

template <class ExecutionSpace, class T>
class ForwardPass {
public:
  ForwardPass(const ExecutionSpace& exec, const BoxRows<const T>& a, const BoxRows<const T>& b,
              const Shape& shape)
      : prepared_(exec, a, b, {}), iou_(exec, element_count(shape)),
        forward_{prepared_.boxes(), iou_.rows(shape)} {
    using Kernels = OverlapKernels<ExecutionSpace, T>;
    if (shape.size() == 1) {
      Kernels::listed(exec, forward_.boxes, {nullptr, shape[0]}, shape[0], {{}, forward_.iou});
    } else {
      Kernels::all_pairs(exec, forward_.boxes, {{}, forward_.iou});
    }
  }

  const Forward<ExecutionSpace, T>& result() const { return forward_; }

private:
  Preparation<ExecutionSpace, T> prepared_;
  Temporary<T, ExecutionSpace> iou_;
  Forward<ExecutionSpace, T> forward_;
};

/// Where the gradients of one set of boxes go.
template <class T>
struct GradientRows {
  BoxRows<const T> boxes;
  BoxRows<T> output;

  GradientRows(const char* call, const char* argument, const BoxRows<const T>& of, Rows<T> rows)
      : boxes(of), output(rows.given() ? BoxRows<T>(call, argument, rows) : BoxRows<T>()) {
    if (rows.given() && (output.form() != of.form() || output.count() != of.count())) {
      fail(call, ": ", argument, " must have the shape of its boxes, ", of.shape_text(),
           ", but has ", rows.shape_text());
    }
  }

  TORSOR_FUNCTION void store(Index row, const SolidGradient& gradient) const {
    if (row < output.count()) {
      boxes.visit(row, [&](const auto& box)
                           TORSOR_INLINE { output.store(row, form_gradient(gradient, box)); });
    }
  }
};

template <class ExecutionSpace, class T>
struct PairedGradients {
  Forward<ExecutionSpace, T> forward;
  OverlapWeights<T> grad;
  GradientRows<T> a, b;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const auto gradients = forward.gradients(grad, row, 0, {row, a.boxes.count() + row});
    TORSOR_KEEP_ROLLED
    for (int side = 0; side < 2; ++side) {
      (side == 0 ? a : b).store(row, side == 0 ? gradients.first : gradients.second);
    }
  }
};

/// The pairs of each box of one set, in blocks. The blocks are fixed, so the bits of a sum do not
/// depend on the threads.
struct Partners {
  static constexpr int block = 32;

  /// A pair's place in a result, and its boxes.
  struct Pair {
    Index row, column;
    BoxPair boxes;
  };

  bool of_a;
  Index boxes;
  NumberedPairs numbered;
  Index dense_count = 0;            ///< of each box's pairs, if there is no list
  const Index* offsets = nullptr;   ///< of each box's positions
  const Place* positions = nullptr; ///< in the list, box by box

  TORSOR_FUNCTION Index count(Index box) const {
    return offsets != nullptr ? offsets[box + 1] - offsets[box] : dense_count;
  }

  TORSOR_FUNCTION Pair pair(Index box, Index i) const {
    if (offsets != nullptr) {
      const Index position = positions[offsets[box] + i];
      return {position, 0, numbered[position]};
    }
    const Index row = of_a ? box : i;
    const Index column = of_a ? i : box;
    return {row, column, {row, numbered.first_of_b + column}};
  }

  /// The task that takes a box's block k. In a list, each box may have one task to spare.
  TORSOR_FUNCTION Index task(Index box, Index k) const {
    return offsets != nullptr ? box + offsets[box] / block + k : k * boxes + box;
  }

  TORSOR_FUNCTION Index box_of(Index number) const {
    return offsets != nullptr
               ? first_not(0, boxes, [&](Index box) { return task(box + 1, 0) <= number; })
               : number % boxes;
  }

  TORSOR_FUNCTION Index block_of(Index number, Index box) const {
    return offsets != nullptr ? number - task(box, 0) : number / boxes;
  }
};

/// A task sums one box's gradient over a block of its pairs.
template <class ExecutionSpace, class T>
struct BlockGradients {
  Forward<ExecutionSpace, T> forward;
  OverlapWeights<T> grad;
  Partners partners;
  SolidGradient* sums;

  KOKKOS_FUNCTION void operator()(Index task) const {
    const Index own = partners.box_of(task);
    const Index first = partners.block_of(task, own) * Partners::block;
    const Index count = Kokkos::min<Index>(+Partners::block, partners.count(own) - first);

    // Choosing first lets the threads of a warp work on their live pairs together.
    unsigned live = 0;
    for (int i = 0; i < count; ++i) {
      const Partners::Pair pair = partners.pair(own, first + i);
      const auto has_weight = [&](const Rows<const T>& rows) {
        return rows.given() && rows(pair.row, pair.column) != 0;
      };
      if (forward.iou(pair.row, pair.column) > 0 &&
          (has_weight(grad.volume) || has_weight(grad.iou))) {
        live |= 1U << i;
      }
    }
    SolidGradient sum{};
    for (; live != 0; live &= live - 1) {
      const auto [row, column, boxes] =
          partners.pair(own, first + Kokkos::Experimental::countr_zero_builtin(live));
      const auto gradients = forward.gradients(grad, row, column, boxes);
      sum += partners.of_a ? gradients.first : gradients.second;
    }
    sums[task] = sum;
  }
};

template <class ExecutionSpace, class T>
struct SumBlocks {
  Forward<ExecutionSpace, T> forward;
  Partners partners;
  const SolidGradient* sums;
  GradientRows<T> rows;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index box = partners.of_a ? row : partners.numbered.first_of_b + row;
    SolidGradient total{};
    total.volume = forward.has_gradient(box) ? 0 : not_a_number<double>;
    for (Index k = 0; k * Partners::block < partners.count(row); ++k) {
      total += sums[partners.task(row, k)];
    }
    rows.store(row, total);
  }
};

template <class ExecutionSpace, class T>
void sum_over_partners(const ExecutionSpace& exec, const Forward<ExecutionSpace, T>& forward,
                       const OverlapWeights<T>& grad, const Partners& partners,
                       const GradientRows<T>& rows) {
  const Index tasks = partners.offsets != nullptr
                          ? partners.boxes + forward.iou.count() / Partners::block
                          : partners.boxes * divide_up(partners.dense_count, Partners::block);
  const Temporary<SolidGradient, ExecutionSpace> sums(exec, tasks);
  for_each_uneven_index("torsor::box::block_gradients", exec, tasks,
                        BlockGradients<ExecutionSpace, T>{forward, grad, partners, sums.data()});
  for_each_index("torsor::box::sum_gradients", exec, partners.boxes,
                 SumBlocks<ExecutionSpace, T>{forward, partners, sums.data(), rows});
}

/// Pairs each position in a list with its box of one set.
struct ListPositions {
  const RowPair* pairs;
  bool of_a;
  RowPair* positions;

  KOKKOS_FUNCTION void operator()(Index i) const {
    positions[i] = {of_a ? pairs[i].first : pairs[i].second, static_cast<Place>(i)};
  }
};

template <class ExecutionSpace, class T>
struct Loss {
  Forward<ExecutionSpace, T> forward;
  Rows<T> loss;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index partner = loss.count() + row;
    loss(row) = static_cast<T>(distance_iou_loss(forward.differentiable_iou(row, 0, {row, partner}),
                                                 forward.boxes.solids.fit(row),
                                                 forward.boxes.solids.fit(partner)));
  }
};

template <class T>
struct VolumeGradients {
  Rows<const T> grad;
  GradientRows<T> rows;

  KOKKOS_FUNCTION void operator()(Index row) const {
    rows.boxes.visit(row, [&](const auto& box) {
      rows.output.store(row, box::volume_backward(grad(row), box));
    });
  }
};

} // namespace

template <class ExecutionSpace, class T>
void BoxBackward<ExecutionSpace, T>::overlap(const ExecutionSpace& exec, const char* call,
                                             Pairing pairing, const OverlapWeights<T>& grad,
                                             Rows<const T> a, Rows<const T> b, Rows<T> grad_a,
                                             Rows<T> grad_b) {
  const Region region(call);
  const GradientRows<T> of_a(call, "grad_a", {call, "a", a}, grad_a);
  const GradientRows<T> of_b(call, "grad_b", {call, "b", b}, grad_b);
  const Shape shape = result_shape(call, pairing, of_a.boxes, of_b.boxes);
  grad.volume.require_shape(call, "grad_volume", shape);
  grad.iou.require_shape(call, "grad_iou", shape);
  grad.loss.require_shape(call, "grad", shape);

  const ForwardPass<ExecutionSpace, T> forward(exec, of_a.boxes, of_b.boxes, shape);
  if (pairing == Pairing::row_by_row) {
    for_each_index(call, exec, shape[0],
                   PairedGradients<ExecutionSpace, T>{forward.result(), grad, of_a, of_b});
  } else {
    const NumberedPairs numbered{nullptr, shape[0]};
    sum_over_partners(exec, forward.result(), grad, {true, of_a.output.count(), numbered, shape[1]},
                      of_a);
    sum_over_partners(exec, forward.result(), grad,
                      {false, of_b.output.count(), numbered, shape[0]}, of_b);
  }
}

template <class ExecutionSpace, class T>
void BoxBackward<ExecutionSpace, T>::listed(const ExecutionSpace& exec,
                                            const OverlapWeights<T>& grad, Rows<const T> a,
                                            Rows<const T> b, const ListedRows& list, Rows<T> grad_a,
                                            Rows<T> grad_b) {
  using Listed = ListedBoxes<ExecutionSpace, T>;
  const char* const call = "torsor::box::overlap_listed_backward";
  const Region region(call);
  const GradientRows<T> sets[] = {{call, "grad_a", {call, "a", a}, grad_a},
                                  {call, "grad_b", {call, "b", b}, grad_b}};
  const auto pairs = Listed::checked(exec, call, list, a.count(), b.count());
  grad.volume.require_shape(call, "grad_volume", {pairs.count});
  grad.iou.require_shape(call, "grad_iou", {pairs.count});

  const Listed prepared(exec, sets[0].boxes, sets[1].boxes, {}, pairs, list.period);
  const auto overlaps = prepared.overlaps(exec, pairs);
  const Forward<ExecutionSpace, T> forward{prepared.boxes(), overlaps.iou.rows()};
  for (const bool of_a : {true, false}) {
    const GradientRows<T>& rows = sets[of_a ? 0 : 1];
    if (rows.output.count() == 0) {
      continue;
    }
    FoundPairs<ExecutionSpace> by_box(exec, pairs.count, false);
    by_box.count = pairs.count;
    for_each_index(call, exec, pairs.count,
                   ListPositions{pairs.pairs.data(), of_a, by_box.pairs.data()});
    const PairOrder<ExecutionSpace> order(exec, by_box, rows.output.count());
    const auto positions = order.seconds(exec);
    sum_over_partners(exec, forward, grad,
                      {of_a, rows.output.count(), prepared.numbered(pairs), 0,
                       order.offsets().data(), positions.data()},
                      rows);
  }
}

template <class ExecutionSpace, class T>
void BoxBackward<ExecutionSpace, T>::volume(const ExecutionSpace& exec, Rows<const T> grad,
                                            Rows<const T> boxes, Rows<T> grad_boxes) {
  const char* const call = "torsor::box::volume_backward";
  const Region region(call);
  const GradientRows<T> rows(call, "grad_boxes", {call, "boxes", boxes}, grad_boxes);
  grad.require_input(call, "grad", {boxes.count()});
  for_each_index(call, exec, rows.output.count(), VolumeGradients<T>{grad, rows});
}

template <class ExecutionSpace, class T>
void BoxBackward<ExecutionSpace, T>::loss(const ExecutionSpace& exec, Rows<const T> a,
                                          Rows<const T> b, Rows<T> loss) {
  const char* const call = "torsor::box::diou_loss";
  const Region region(call);
  const BoxRows<const T> a_boxes(call, "a", a);
  const BoxRows<const T> b_boxes(call, "b", b);
  const Shape shape = result_shape(call, Pairing::row_by_row, a_boxes, b_boxes);
  loss.require_shape(call, "loss", shape);
  const ForwardPass<ExecutionSpace, T> forward(exec, a_boxes, b_boxes, shape);
  for_each_index(call, exec, loss.count(), Loss<ExecutionSpace, T>{forward.result(), loss});
}

TORSOR_INSTANTIATE_FOR_REALS(BoxBackward)

} // namespace torsor::detail
