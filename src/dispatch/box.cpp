#include "dispatch/box_tensors.hpp"

#include <list>

namespace torsor {
namespace detail {
namespace {

Overlap<Tensor> box_overlap(const char* call, Pairing pairing, const Tensor& a, const Tensor& b,
                            Measure measure) {
  const Region region(call);
  const BoxOperands operands(call, pairing, a, b);
  const RowTensor volume = operands.output(operands.pairs);
  const RowTensor iou = operands.output(operands.pairs);
  operands.run({volume, iou}, [&]<class Exec, class T>(const Exec& exec, T,
                                                       const std::vector<Tensor>& views) {
    BoxOverlap<Exec, T>::run(exec, pairing, lower<const T>(views[0]), lower<const T>(views[1]),
                             lower<T>(views[2]), lower<T>(views[3]), measure);
  });
  return {volume.tensor, iou.tensor};
}

/// Checks and lowers the arguments of a call on lists, and orders it after their work.
class ListCall {
public:
  ListCall(const char* call, const Tensor& first) : region_(call), call_(call), first_(first) {
    require_real(call, first, first);
  }

  template <class T>
  Rows<const T> input(const char* name, const std::optional<Tensor>& tensor) {
    if (!tensor) {
      return {};
    }
    require_same_device(call_, first_, *tensor);
    if (tensor->dtype() != DType::of<T>() || tensor->rank() < 1 || tensor->rank() > 3) {
      fail(call_, ": ", name, " must be a list of ", DType::of<T>(), ", but has shape ",
           tensor->shape(), " and dtype ", tensor->dtype());
    }
    orderings_.emplace_back(first_.executor(), std::initializer_list<const Tensor*>{&*tensor});
    return lower<const T>(*tensor);
  }

  template <class T>
  RaggedRows<T> input(const char* name, const box::BoxList& list) {
    return {input<T>(name, std::optional(list.boxes)), input<Index>("offsets", list.offsets)};
  }

  template <class T>
  Rows<T> output(Tensor& tensor, const Dims& shape) const {
    tensor = Tensor::empty(shape, DType::of<T>(), first_.executor());
    return lower<T>(tensor);
  }

private:
  Region region_;
  const char* call_;
  const Tensor& first_;
  std::list<Ordering> orderings_;
};

box::SparseOverlap<Tensor, Tensor> sparse(const char* name, const box::BoxList& a,
                                          const box::BoxList* b,
                                          const box::SparseOptions& options) {
  ListCall call(name, a.boxes);
  box::SparseOverlap<Tensor, Tensor> result;
  visit_real(a.boxes, [&]<class Exec, class T>(const Exec& exec, T) {
    BoxSearch<Exec, T>::sparse(
        exec, call.input<T>("a", a), b != nullptr ? call.input<T>("b", *b) : RaggedRows<T>(),
        options, [&](Index count) {
          return typename BoxSearch<Exec, T>::Pairs{
              call.output<Index>(result.pairs, Dims{count, 2}),
              call.output<T>(result.volume, Dims{count}), call.output<T>(result.iou, Dims{count})};
        });
  });
  return result;
}

template <class T>
MatchInput<T>
match_input(ListCall& call, const box::TensorTruth& truth, const box::TensorDetections& detections,
            const std::vector<double>& thresholds, const box::SearchOptions& options) {
  return {{call.input<T>("the truth", truth.boxes), call.input<Index>("classes", truth.classes),
           call.input<bool>("ignored", truth.ignored)},
          {call.input<T>("the detections", detections.boxes),
           call.input<T>("scores", std::optional(detections.scores)),
           call.input<Index>("classes", detections.classes)},
          thresholds,
          options};
}

} // namespace
} // namespace detail

namespace box {

using detail::BoxProperties;
using detail::lower;

Overlap<Tensor> overlap(const Tensor& a, const Tensor& b, Measure measure) {
  return detail::box_overlap("torsor::box::overlap", detail::Pairing::all_pairs, a, b, measure);
}

Overlap<Tensor> overlap_paired(const Tensor& a, const Tensor& b, Measure measure) {
  return detail::box_overlap("torsor::box::overlap_paired", detail::Pairing::row_by_row, a, b,
                             measure);
}

Tensor volume(const Tensor& boxes) {
  const detail::Region region("torsor::box::volume");
  const detail::RowTensor rows = detail::box_rows("torsor::box::volume", boxes);
  Tensor volumes = Tensor::empty(rows.leading(), boxes.dtype(), boxes.executor());
  detail::for_each_slab(
      {rows, {volumes, 0}}, rows.leading(), 1, [&](const std::vector<Tensor>& views) {
        detail::visit_real(boxes, [&]<class Exec, class T>(const Exec& exec, T) {
          BoxProperties<Exec, T>::volume(exec, lower<const T>(views[0]), lower<T>(views[1]));
        });
      });
  return volumes;
}

Tensor convert(const Tensor& boxes, BoxForm form) {
  const detail::Region region("torsor::box::convert");
  const detail::RowTensor rows = detail::box_rows("torsor::box::convert", boxes);
  const Dims row = form == BoxForm::corners ? Dims{8, 3} : Dims{form == BoxForm::pose ? 10 : 7};
  Tensor converted = Tensor::empty(rows.leading() + row, boxes.dtype(), boxes.executor());
  detail::for_each_slab(
      {rows, {converted, row.size()}}, rows.leading(), 1, [&](const std::vector<Tensor>& views) {
        detail::visit_real(boxes, [&]<class Exec, class T>(const Exec& exec, T) {
          BoxProperties<Exec, T>::convert(exec, lower<const T>(views[0]), lower<T>(views[1]));
        });
      });
  return converted;
}

std::vector<InvalidBox> validate(const Tensor& boxes, BirdsEye birds_eye) {
  const detail::Region region("torsor::box::validate");
  return detail::invalid_boxes(boxes, {false, birds_eye});
}

Overlap<Tensor> overlap_ragged(const BoxList& a, const BoxList& b, Measure measure) {
  detail::ListCall call("torsor::box::overlap_ragged", a.boxes);
  Overlap<Tensor> result;
  detail::visit_real(a.boxes, [&]<class Exec, class T>(const Exec& exec, T) {
    detail::BoxSearch<Exec, T>::ragged(
        exec, call.input<T>("a", a), call.input<T>("b", b), measure, [&](std::int64_t count) {
          return Overlap<detail::Rows<T>>{call.output<T>(result.volume, Dims{count}),
                                          call.output<T>(result.iou, Dims{count})};
        });
  });
  return result;
}

SparseOverlap<Tensor, Tensor> overlap_sparse(const BoxList& a, const BoxList& b,
                                             const SparseOptions& options) {
  return detail::sparse("torsor::box::overlap_sparse", a, &b, options);
}

SparseOverlap<Tensor, Tensor> overlap_within(const BoxList& boxes, const SparseOptions& options) {
  return detail::sparse("torsor::box::overlap_within", boxes, nullptr, options);
}

Tensor nms(const BoxList& boxes, const Tensor& scores, double threshold,
           const box::SearchOptions& options) {
  detail::ListCall call("torsor::box::nms", boxes.boxes);
  Tensor keep;
  detail::visit_real(boxes.boxes, [&]<class Exec, class T>(const Exec& exec, T) {
    detail::BoxSuppression<Exec, T>::run(
        exec, call.input<T>("boxes", boxes), call.input<T>("scores", std::optional(scores)),
        threshold, options,
        [&](std::int64_t count) { return call.output<std::int64_t>(keep, Dims{count}); });
  });
  return keep;
}

Tensor match(const TensorTruth& truth, const TensorDetections& detections,
             const std::vector<double>& thresholds, const box::SearchOptions& options) {
  detail::ListCall call("torsor::box::match", truth.boxes.boxes);
  Tensor matches;
  detail::visit_real(truth.boxes.boxes, [&]<class Exec, class T>(const Exec& exec, T) {
    const auto input = detail::match_input<T>(call, truth, detections, thresholds, options);
    const Dims shape{std::ssize(thresholds), detections.boxes.boxes.shape(0)};
    detail::BoxMatching<Exec, T>::match(exec, input, call.output<std::int64_t>(matches, shape));
  });
  return matches;
}

std::vector<ClassScore> evaluate(const TensorTruth& truth, const TensorDetections& detections,
                                 const std::vector<double>& thresholds,
                                 const box::SearchOptions& options) {
  detail::ListCall call("torsor::box::evaluate", truth.boxes.boxes);
  return detail::visit_real(truth.boxes.boxes, [&]<class Exec, class T>(const Exec& exec, T) {
    return detail::BoxMatching<Exec, T>::evaluate(
        exec, detail::match_input<T>(call, truth, detections, thresholds, options));
  });
}

} // namespace box
} // namespace torsor
