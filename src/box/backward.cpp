#include "box/listed_boxes.hpp"
#include "box/pairs_by_box.hpp"

#include <torsor/box/backward.hpp>
#include <torsor/box/batch_backward.hpp>

namespace torsor::detail {
namespace {

template <class S>
struct ClipInLanes {
  TORSOR_FUNCTION static void clip(const InCube& solid, PlaneMoments<double>* parts) {
    constexpr int lanes = lane_count<S>;
    TORSOR_KEEP_ROLLED
    for (int first = 0; first < 6; first += lanes) {
      Face<double> each[lanes];
      TORSOR_UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        each[lane] = face_of(solid.centre, solid.half_edges, (first + lane) % 6);
      }
      Face<S> faces;
      TORSOR_UNROLL
      for (int i = 0; i < 3; ++i) {
        faces.centre[i] =
            make_lanes<S>([&](int lane) TORSOR_INLINE { return each[lane].centre[i]; });
        faces.u[i] = make_lanes<S>([&](int lane) TORSOR_INLINE { return each[lane].u[i]; });
        faces.v[i] = make_lanes<S>([&](int lane) TORSOR_INLINE { return each[lane].v[i]; });
      }
      const auto [area, moment] = part_in_cube(faces, solid.rounding.cast<S>());
      for (int lane = 0; lane < lanes && first + lane < 6; ++lane) {
        parts[first + lane] = {get_lane(area, lane),
                               {get_lane(moment[0], lane), get_lane(moment[1], lane)}};
      }
    }
  }
};

template <class T>
TORSOR_FUNCTION double weight_at(const Rows<const T>& weights, Index row, Index column = 0) {
  return weights.given() ? static_cast<double>(weights(row, column)) : 0;
}

/// Prepared boxes with the IoU of their pairs, which every backward pass starts from.
template <class ExecutionSpace, class T>
struct Forward {
  PreparedBoxes<ExecutionSpace, T> boxes;
  Rows<T> iou;

  TORSOR_FUNCTION bool has_gradient(Index box) const {
    const BoxClass kind = boxes.kinds[box];
    return kind.needs_hull ? detail::has_gradient(kind, boxes.corners(box)) : is_valid(kind.status);
  }

  TORSOR_FUNCTION EnclosurePenalty enclosure(Index row, BoxPair pair) const {
    return enclosure_penalty(iou(row), boxes.solid(pair.first), boxes.corners(pair.first),
                             boxes.solid(pair.second), boxes.corners(pair.second));
  }

  /// `row` and `column` are the pair's place in a result.
  TORSOR_FUNCTION Gradients<SolidGradient> gradients(const PairWeights& weights, Index row,
                                                     Index column, BoxPair pair) const {
    const auto [a, b] = pair;
    if (!has_gradient(a) || !has_gradient(b)) {
      return unusual_gradients(weights, iou(row, column), boxes.solid(a), boxes.corners(a),
                               boxes.solid(b), boxes.corners(b));
    }
    return parallelepiped_gradients(weights, row, column, pair);
  }

  /// The same where neither box needs its hull. The IoU of an invalid one makes both gradients NaN.
  TORSOR_FUNCTION Gradients<SolidGradient> parallelepiped_gradients(const PairWeights& weights,
                                                                    Index row, Index column,
                                                                    BoxPair pair) const {
    return pair_gradients(
        weights, boxes.solid(pair.first), boxes.solid(pair.second),
        ClipFaces<ClipInLanes<ScalarOn<ExecutionSpace, double>>>{iou(row, column)});
  }
};

template <class ExecutionSpace, class T>
class ForwardPass {
public:
  ForwardPass(const ExecutionSpace& exec, const BoxRows<const T>& a, const BoxRows<const T>& b,
              const Shape& shape, BirdsEye birds_eye)
      : prepared_(exec, a, b, {Ratio::over_union, birds_eye},
                  shape.size() == 1 ? Pairing::row_by_row : Pairing::all_pairs),
        iou_(exec, element_count(shape)), forward_{prepared_.boxes(), iou_.rows(shape)} {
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
  PairTerms terms;

  GradientRows(const char* call, const char* argument, const BoxRows<const T>& of, Rows<T> rows,
               PairTerms measured = {})
      : boxes(of), output(rows.given() ? BoxRows<T>(call, argument, rows) : BoxRows<T>()),
        terms(measured) {
    if (rows.given() && (output.form() != of.form() || output.count() != of.count())) {
      fail(call, ": ", argument, " must have the shape of its boxes, ", of.shape_text(),
           ", but has ", rows.shape_text());
    }
  }

  TORSOR_FUNCTION void store(Index row, const SolidGradient& gradient) const {
    if (row >= output.count()) {
      return;
    }
    boxes.visit(row, [&](const auto& box) TORSOR_INLINE {
      const Mat3<double> edges = fit(box).half_edges;
      const FitGradient by_edges =
          terms.birds_eye == BirdsEye::off
              ? by_fit(gradient, edges)
              : by_fit_from_above(gradient, edges, up_axis(terms.birds_eye));
      const bool is_dropped = terms.zero_invalid && Kokkos::isnan(gradient.volume);
      output.store(row, is_dropped ? std::decay_t<decltype(box)>{} : form_gradient(by_edges, box));
    });
  }
};

template <class T>
TORSOR_FUNCTION T loss_from(double iou, double penalty, PairTerms terms) {
  return terms.zero_invalid && Kokkos::isnan(iou) ? 0 : static_cast<T>(1 - iou + penalty);
}

/// Without `IsGeneral`, it has no code for hulls or for the enclosure penalty. Calls to those take
/// registers from the clipping even where they are never made, which costs a GPU a tenth of its
/// time.
template <class ExecutionSpace, class T, bool IsGeneral>
struct PairedGradients {
  Forward<ExecutionSpace, T> forward;
  OverlapWeights<T> grad;
  GradientRows<T> a, b;
  double by_every_loss; ///< an incoming gradient that all the pairs share
  Rows<T> plain_loss;   ///< if given, this gets 1 - IoU, which saves a launch

  KOKKOS_FUNCTION void operator()(Index row) const {
    if (plain_loss.given()) {
      plain_loss(row) = loss_from<T>(forward.iou(row), 0, a.terms);
    }
    const BoxPair pair{row, a.boxes.count() + row};
    const bool encloses = IsGeneral && a.terms.penalty == Penalty::enclosure;
    const double by_loss = weight_at(grad.loss, row) + by_every_loss;
    PairWeights weights{weight_at(grad.volume, row), weight_at(grad.iou, row), 0};
    if (a.terms.penalty == Penalty::distance) {
      weights.loss = by_loss;
    } else {
      weights.iou += by_loss * (encloses ? forward.enclosure(row, pair).by_iou - 1 : -1);
    }
    auto gradients = IsGeneral ? forward.gradients(weights, row, 0, pair)
                               : forward.parallelepiped_gradients(weights, row, 0, pair);
    if (encloses) { // found again, since the clipping needs all the registers
      forward.enclosure(row, pair).add_gradients(by_loss, gradients);
    }
    TORSOR_KEEP_ROLLED
    for (int side = 0; side < 2; ++side) {
      (side == 0 ? a : b).store(row, side == 0 ? gradients.first : gradients.second);
    }
  }
};

template <class ExecutionSpace, class T>
struct OverlapTerms {
  using Sum = SolidGradient;

  Forward<ExecutionSpace, T> forward;
  OverlapWeights<T> grad;

  TORSOR_FUNCTION bool is_live(const PairsByBox::Pair& pair) const {
    return forward.iou(pair.row, pair.column) > 0 &&
           (weights(pair).volume != 0 || weights(pair).iou != 0);
  }

  TORSOR_FUNCTION PairWeights weights(const PairsByBox::Pair& pair) const {
    return {weight_at(grad.volume, pair.row, pair.column),
            weight_at(grad.iou, pair.row, pair.column), 0};
  }

  TORSOR_FUNCTION Sum operator()(const PairsByBox::Pair& pair, bool of_a) const {
    const auto gradients = forward.gradients(weights(pair), pair.row, pair.column, pair.boxes);
    return of_a ? gradients.first : gradients.second;
  }
};

template <class ExecutionSpace, class T>
struct StoreSum {
  Forward<ExecutionSpace, T> forward;
  GradientRows<T> rows;
  Index first_box;

  TORSOR_FUNCTION void operator()(Index row, SolidGradient sum) const {
    sum.volume += forward.has_gradient(first_box + row) ? 0 : not_a_number<double>;
    rows.store(row, sum);
  }
};

/// Turns the IoU into the loss, in place.
template <class T>
struct PlainLoss {
  Rows<T> loss;
  PairTerms terms;

  KOKKOS_FUNCTION void operator()(Index row) const {
    loss(row) = loss_from<T>(loss(row), 0, terms);
  }
};

template <class ExecutionSpace, class T>
struct PenalisedLoss {
  Forward<ExecutionSpace, T> forward;
  Rows<T> loss;
  PairTerms terms;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const BoxPair pair{row, loss.count() + row};
    const double penalty = terms.penalty == Penalty::enclosure ? forward.enclosure(row, pair).value
                                                               : distance(pair).value();
    loss(row) = loss_from<T>(forward.iou(row), penalty, terms);
  }

  TORSOR_FUNCTION DistancePenalty distance(BoxPair pair) const {
    const auto& boxes = forward.boxes;
    const auto [a, b] = pair;
    return boxes.kinds[a].needs_hull || boxes.kinds[b].needs_hull
               ? distance_penalty(boxes.solid(a), boxes.corners(a), boxes.solid(b),
                                  boxes.corners(b))
               : DistancePenalty(boxes.solids.fit(a), boxes.solids.fit(b));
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
                                             Pairing pairing, PairTerms terms,
                                             const OverlapWeights<T>& grad, Rows<const T> a,
                                             Rows<const T> b, Rows<T> grad_a, Rows<T> grad_b,
                                             const SummedLoss<T>& summed) {
  const Region region(call);
  const GradientRows<T> of_a(call, "grad_a", {call, "a", a}, grad_a, terms);
  const GradientRows<T> of_b(call, "grad_b", {call, "b", b}, grad_b, terms);
  const Shape shape = result_shape(call, pairing, of_a.boxes, of_b.boxes);
  grad.volume.require_shape(call, "grad_volume", shape);
  grad.iou.require_shape(call, "grad_iou", shape);
  grad.loss.require_shape(call, "grad", shape);
  summed.loss.require_shape(call, "loss", shape);

  const ForwardPass<ExecutionSpace, T> forward(exec, of_a.boxes, of_b.boxes, shape,
                                               terms.birds_eye);
  if (pairing == Pairing::row_by_row) {
    const bool is_plain = terms.penalty == Penalty::none;
    if (summed.loss.given() && !is_plain) {
      for_each_index(call, exec, shape[0],
                     PenalisedLoss<ExecutionSpace, T>{forward.result(), summed.loss, terms});
    }
    const auto run = [&](auto is_general) {
      // A CPU gains nothing from a second kernel.
      using Kernel = PairedGradients<ExecutionSpace, T,
                                     is_host<ExecutionSpace> || decltype(is_general)::value>;
      for_each_index(call, exec, shape[0],
                     Kernel{forward.result(), grad, of_a, of_b, summed.weight,
                            is_plain ? summed.loss : Rows<T>()});
    };
    const bool has_corners =
        of_a.boxes.form() == BoxForm::corners || of_b.boxes.form() == BoxForm::corners;
    if (has_corners || terms.penalty == Penalty::enclosure) {
      run(std::true_type{});
    } else {
      run(std::false_type{});
    }
  } else {
    const NumberedPairs numbered{nullptr, shape[0]};
    const OverlapTerms<ExecutionSpace, T> summands{forward.result(), grad};
    using Store = StoreSum<ExecutionSpace, T>;
    sum_over_pairs(exec, {true, of_a.output.count(), numbered, shape[1]}, summands,
                   Store{forward.result(), of_a, 0});
    sum_over_pairs(exec, {false, of_b.output.count(), numbered, shape[0]}, summands,
                   Store{forward.result(), of_b, shape[0]});
  }
}

template <class ExecutionSpace, class T>
void BoxBackward<ExecutionSpace, T>::listed(const ExecutionSpace& exec, BirdsEye birds_eye,
                                            const OverlapWeights<T>& grad, Rows<const T> a,
                                            Rows<const T> b, const ListedRows& list, Rows<T> grad_a,
                                            Rows<T> grad_b) {
  using Listed = ListedBoxes<ExecutionSpace, T>;
  const char* const call = "torsor::box::overlap_listed_backward";
  const Region region(call);
  const GradientRows<T> sets[] = {{call, "grad_a", {call, "a", a}, grad_a, {birds_eye}},
                                  {call, "grad_b", {call, "b", b}, grad_b, {birds_eye}}};
  const auto pairs = Listed::checked(exec, call, list, a.count(), b.count());
  grad.volume.require_shape(call, "grad_volume", {pairs.count});
  grad.iou.require_shape(call, "grad_iou", {pairs.count});

  const Listed prepared(exec, sets[0].boxes, sets[1].boxes, {Ratio::over_union, birds_eye}, pairs,
                        list.period);
  const auto overlaps = prepared.overlaps(exec, pairs);
  const Forward<ExecutionSpace, T> forward{prepared.boxes(), overlaps.iou.rows()};
  for (const bool of_a : {true, false}) {
    const GradientRows<T>& rows = sets[of_a ? 0 : 1];
    const NumberedPairs numbered = prepared.numbered(pairs);
    sum_over_list(exec, pairs, numbered, of_a, rows.output.count(),
                  OverlapTerms<ExecutionSpace, T>{forward, grad},
                  StoreSum<ExecutionSpace, T>{forward, rows, of_a ? 0 : numbered.first_of_b});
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
void BoxBackward<ExecutionSpace, T>::loss(const ExecutionSpace& exec, const char* call,
                                          PairTerms terms, Rows<const T> a, Rows<const T> b,
                                          Rows<T> loss) {
  const Region region(call);
  const BoxRows<const T> a_boxes(call, "a", a);
  const BoxRows<const T> b_boxes(call, "b", b);
  const Shape shape = result_shape(call, Pairing::row_by_row, a_boxes, b_boxes);
  loss.require_shape(call, "loss", shape);
  if (terms.penalty == Penalty::none) {
    BoxOverlap<ExecutionSpace, T>::run(exec, Pairing::row_by_row, a, b, {}, loss,
                                       {Ratio::over_union, terms.birds_eye});
    return for_each_index(call, exec, loss.count(), PlainLoss<T>{loss, terms});
  }
  const ForwardPass<ExecutionSpace, T> forward(exec, a_boxes, b_boxes, shape, terms.birds_eye);
  for_each_index(call, exec, loss.count(),
                 PenalisedLoss<ExecutionSpace, T>{forward.result(), loss, terms});
}

TORSOR_INSTANTIATE_FOR_REALS(BoxBackward)

} // namespace torsor::detail
