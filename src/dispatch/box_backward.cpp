#include "dispatch/list_call.hpp"

namespace torsor {
namespace detail {
namespace {

/// `weights` holds the incoming gradients of the volume, the IoU and the loss.
Gradients<Tensor> box_gradients(const char* call, Pairing pairing, PairTerms terms,
                                const std::array<std::optional<Tensor>, 3>& weights,
                                const Tensor& a, const Tensor& b) {
  const Region region(call);
  const BoxOperands operands(call, pairing, a, b);
  std::vector<RowTensor> others{operands.output(operands.a.row()),
                                operands.output(operands.b.row())};
  for (const auto& weight : weights) {
    if (weight) {
      require_alike(call, a, *weight);
      others.push_back({weight->expand(operands.leading + operands.pairs), operands.pairs.size()});
    }
  }
  operands.run(
      others, [&]<class Exec, class T>(const Exec& exec, T, const std::vector<Tensor>& views) {
        auto next = views.begin() + 4;
        const auto weight = [&](int k) {
          return weights[k] ? lower<const T>(*next++) : Rows<const T>();
        };
        BoxBackward<Exec, T>::overlap(exec, call, pairing, terms, {weight(0), weight(1), weight(2)},
                                      lower<const T>(views[0]), lower<const T>(views[1]),
                                      lower<T>(views[2]), lower<T>(views[3]));
      });
  return {summed_to(operands.a.leading(), others[0]), summed_to(operands.b.leading(), others[1])};
}

const char* loss_call(Penalty penalty) {
  constexpr const char* calls[] = {"torsor::box::iou_loss", "torsor::box::diou_loss",
                                   "torsor::box::giou_loss"};
  return calls[static_cast<int>(penalty)];
}

} // namespace

Tensor box_loss(const Tensor& a, const Tensor& b, PairTerms terms) {
  const char* const call = loss_call(terms.penalty);
  const Region region(call);
  const BoxOperands operands(call, Pairing::row_by_row, a, b);
  const RowTensor loss = operands.output({});
  operands.run({loss},
               [&]<class Exec, class T>(const Exec& exec, T, const std::vector<Tensor>& views) {
                 BoxBackward<Exec, T>::loss(exec, call, terms, lower<const T>(views[0]),
                                            lower<const T>(views[1]), lower<T>(views[2]));
               });
  return loss.tensor;
}

std::vector<Tensor> box_total_loss(const Tensor& a, const Tensor& b, PairTerms terms, bool is_mean,
                                   Gradients<bool> wanted) {
  const char* const call = loss_call(terms.penalty);
  const Region region(call);
  const BoxOperands operands(call, Pairing::row_by_row, a, b);
  const Index count = element_count(operands.leading);
  is_mean = is_mean && count > 0;
  std::vector<RowTensor> outputs{operands.output({})};
  if (wanted.first) {
    outputs.push_back(operands.output(operands.a.row()));
  }
  if (wanted.second) {
    outputs.push_back(operands.output(operands.b.row()));
  }
  operands.run(outputs,
               [&]<class Exec, class T>(const Exec& exec, T, const std::vector<Tensor>& views) {
                 BoxBackward<Exec, T>::overlap(
                     exec, call, Pairing::row_by_row, terms, {}, lower<const T>(views[0]),
                     lower<const T>(views[1]), wanted.first ? lower<T>(views[3]) : Rows<T>(),
                     wanted.second ? lower<T>(views.back()) : Rows<T>(),
                     {lower<T>(views[2]), is_mean ? 1 / static_cast<double>(count) : 1});
               });

  const Tensor& loss = outputs[0].tensor;
  std::vector<Tensor> results{is_mean ? loss.mean() : loss.sum()};
  if (wanted.first) {
    results.push_back(summed_to(operands.a.leading(), outputs[1]));
  }
  if (wanted.second) {
    results.push_back(summed_to(operands.b.leading(), outputs.back()));
  }
  return results;
}

Gradients<Tensor> box_loss_backward(const Tensor& grad, const Tensor& a, const Tensor& b,
                                    PairTerms terms) {
  constexpr const char* calls[] = {"torsor::box::iou_loss_backward",
                                   "torsor::box::diou_loss_backward",
                                   "torsor::box::giou_loss_backward"};
  return box_gradients(calls[static_cast<int>(terms.penalty)], Pairing::row_by_row, terms,
                       {std::nullopt, std::nullopt, grad}, a, b);
}

} // namespace detail

namespace box {

using detail::BoxBackward;
using detail::lower;
using detail::Pairing;
using detail::Penalty;

Gradients<Tensor> overlap_backward(const Overlap<std::optional<Tensor>>& grad, const Tensor& a,
                                   const Tensor& b, BirdsEye birds_eye) {
  return detail::box_gradients("torsor::box::overlap_backward", Pairing::all_pairs, {birds_eye},
                               {grad.volume, grad.iou}, a, b);
}

Gradients<Tensor> overlap_paired_backward(const Overlap<std::optional<Tensor>>& grad,
                                          const Tensor& a, const Tensor& b, BirdsEye birds_eye) {
  return detail::box_gradients("torsor::box::overlap_paired_backward", Pairing::row_by_row,
                               {birds_eye}, {grad.volume, grad.iou}, a, b);
}

Gradients<Tensor> overlap_listed_backward(const Overlap<std::optional<Tensor>>& grad,
                                          const Tensor& a, const Tensor& b, const TensorList& pairs,
                                          BirdsEye birds_eye) {
  detail::ListCall call("torsor::box::overlap_listed_backward", a);
  Gradients<Tensor> result;
  detail::visit_real(a, [&]<class Exec, class T>(const Exec& exec, T) {
    const detail::ListedRows list = call.input(pairs);
    const auto weight = [&](const char* name, const std::optional<Tensor>& given) {
      return call.input<T>(name, given ? given->expand({list.pairs.count()}) : given);
    };
    const auto a_rows = call.input<T>("a", std::optional(a));
    const auto b_rows = call.input<T>("b", std::optional(b));
    BoxBackward<Exec, T>::listed(
        exec, birds_eye, {weight("grad_volume", grad.volume), weight("grad_iou", grad.iou), {}},
        a_rows, b_rows, list, call.output<T>(result.first, a.shape()),
        call.output<T>(result.second, b.shape()));
  });
  return result;
}

Tensor diou_loss(const Tensor& a, const Tensor& b) {
  return detail::box_loss(a, b, {BirdsEye::off, Penalty::distance});
}

Gradients<Tensor> diou_loss_backward(const Tensor& grad, const Tensor& a, const Tensor& b) {
  return detail::box_loss_backward(grad, a, b, {BirdsEye::off, Penalty::distance});
}

Tensor giou_loss(const Tensor& a, const Tensor& b, BirdsEye birds_eye) {
  return detail::box_loss(a, b, {birds_eye, Penalty::enclosure});
}

Gradients<Tensor> giou_loss_backward(const Tensor& grad, const Tensor& a, const Tensor& b,
                                     BirdsEye birds_eye) {
  return detail::box_loss_backward(grad, a, b, {birds_eye, Penalty::enclosure});
}

Tensor volume_backward(const Tensor& grad, const Tensor& boxes) {
  const char* const call = "torsor::box::volume_backward";
  const detail::Region region("torsor::box::volume_backward");
  const detail::BoxOperands operands(call, Pairing::row_by_row, boxes, boxes);
  detail::require_alike(call, boxes, grad);
  const detail::RowTensor result = operands.output(operands.a.row());
  operands.run({{grad, 0}, result},
               [&]<class Exec, class T>(const Exec& exec, T, const std::vector<Tensor>& views) {
                 BoxBackward<Exec, T>::volume(exec, lower<const T>(views[2]),
                                              lower<const T>(views[0]), lower<T>(views[3]));
               });
  return result.tensor;
}

std::vector<InvalidBox> validate_backward(const Tensor& boxes, BirdsEye birds_eye) {
  const detail::Region region("torsor::box::validate_backward");
  return detail::invalid_boxes(boxes, {true, birds_eye});
}

} // namespace box
} // namespace torsor
