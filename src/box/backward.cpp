#include "box/overlap.hpp"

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

  TORSOR_FUNCTION double differentiable_iou(Index row, Index column, Index partner) const {
    return has_gradient(row) && has_gradient(partner) ? iou(row, column) : not_a_number<T>;
  }

  TORSOR_FUNCTION Gradients<SolidGradient> gradients(const OverlapWeights<T>& grad, Index row,
                                                     Index column, Index partner) const {
    const auto weight = [&](const Rows<const T>& rows) TORSOR_INLINE {
      return rows.given() ? static_cast<double>(rows(row, column)) : 0;
    };
    return pair_gradients<ClipInLanes<ScalarOn<ExecutionSpace, double>>>(
        {weight(grad.volume), weight(grad.iou)}, weight(grad.loss),
        differentiable_iou(row, column, partner), boxes.solid(row), boxes.solid(partner));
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
      Kernels::listed(exec, forward_.boxes, nullptr, shape[0], {{}, forward_.iou});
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
    const auto gradients = forward.gradients(grad, row, 0, a.boxes.count() + row);
    TORSOR_KEEP_ROLLED
    for (int side = 0; side < 2; ++side) {
      (side == 0 ? a : b).store(row, side == 0 ? gradients.first : gradients.second);
    }
  }
};

/// A task sums one box's gradient over a block of its partners. The blocks are fixed, so the bits
/// do not depend on the threads.
template <class ExecutionSpace, class T>
struct BlockGradients {
  static constexpr int block = 32;

  Forward<ExecutionSpace, T> forward;
  OverlapWeights<T> grad;
  bool of_a;
  SolidGradient* sums;

  KOKKOS_FUNCTION void operator()(Index task) const {
    const Index own = task % forward.iou.extent[of_a ? 0 : 1];
    const Index first = task / forward.iou.extent[of_a ? 0 : 1] * block;
    const Index partners = Kokkos::min<Index>(+block, forward.iou.extent[of_a ? 1 : 0] - first);
    const auto row = [&](int i) { return of_a ? own : first + i; };
    const auto column = [&](int i) { return of_a ? first + i : own; };
    const auto has_weight = [&](const Rows<const T>& rows, int i) {
      return rows.given() && rows(row(i), column(i)) != 0;
    };

    // Choosing first lets the threads of a warp work on their live pairs together.
    unsigned live = 0;
    for (int i = 0; i < partners; ++i) {
      if (forward.iou(row(i), column(i)) > 0 &&
          (has_weight(grad.volume, i) || has_weight(grad.iou, i))) {
        live |= 1U << i;
      }
    }
    SolidGradient sum{};
    for (; live != 0; live &= live - 1) {
      const int i = Kokkos::Experimental::countr_zero_builtin(live);
      const auto gradients =
          forward.gradients(grad, row(i), column(i), forward.boxes.a.count() + column(i));
      sum += of_a ? gradients.first : gradients.second;
    }
    sums[task] = sum;
  }
};

template <class ExecutionSpace, class T>
struct SumBlocks {
  Forward<ExecutionSpace, T> forward;
  const SolidGradient* sums;
  Index sum_count, first_box;
  GradientRows<T> rows;

  KOKKOS_FUNCTION void operator()(Index row) const {
    SolidGradient total{};
    total.volume = forward.has_gradient(first_box + row) ? 0 : not_a_number<double>;
    for (Index i = row; i < sum_count; i += rows.boxes.count()) {
      total += sums[i];
    }
    rows.store(row, total);
  }
};

template <class ExecutionSpace, class T>
void sum_over_partners(const ExecutionSpace& exec, const Forward<ExecutionSpace, T>& forward,
                       const OverlapWeights<T>& grad, bool of_a, const GradientRows<T>& rows) {
  using Blocks = BlockGradients<ExecutionSpace, T>;
  const Index count = rows.output.count();
  const Temporary<SolidGradient, ExecutionSpace> sums(
      exec, count * divide_up(forward.iou.extent[of_a ? 1 : 0], Blocks::block));
  for_each_uneven_index("torsor::box::block_gradients", exec, sums.size(),
                        Blocks{forward, grad, of_a, sums.data()});
  for_each_index("torsor::box::sum_gradients", exec, count,
                 SumBlocks<ExecutionSpace, T>{forward, sums.data(), sums.size(),
                                              of_a ? 0 : forward.boxes.a.count(), rows});
}

template <class ExecutionSpace, class T>
struct Loss {
  Forward<ExecutionSpace, T> forward;
  Rows<T> loss;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index partner = loss.count() + row;
    loss(row) = static_cast<T>(distance_iou_loss(forward.differentiable_iou(row, 0, partner),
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
    sum_over_partners(exec, forward.result(), grad, true, of_a);
    sum_over_partners(exec, forward.result(), grad, false, of_b);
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
