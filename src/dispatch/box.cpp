#include "dispatch/list_call.hpp"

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
  const Dims row = detail::row_of(form);
  Tensor converted = Tensor::empty(rows.leading() + row, boxes.dtype(), boxes.executor());
  detail::for_each_slab(
      {rows, {converted, row.size()}}, rows.leading(), 1, [&](const std::vector<Tensor>& views) {
        detail::visit_real(boxes, [&]<class Exec, class T>(const Exec& exec, T) {
          BoxProperties<Exec, T>::convert(exec, {lower<const T>(views[0])}, lower<T>(views[1]));
        });
      });
  return converted;
}

Tensor convert(const Separate<Tensor, Tensor, Tensor>& boxes, BoxForm form) {
  detail::ListCall call("torsor::box::convert", boxes.centres);
  Tensor converted;
  detail::visit_real(boxes.centres, [&]<class Exec, class T>(const Exec& exec, T) {
    const detail::GivenRows<T> given{call.input<T>("centres", std::optional(boxes.centres)),
                                     {},
                                     call.input<T>("sizes", std::optional(boxes.sizes)),
                                     call.input<T>("quaternions", std::optional(boxes.quaternions)),
                                     boxes.order};
    BoxProperties<Exec, T>::convert(
        exec, given, call.output<T>(converted, Dims{given.rows.count()} + detail::row_of(form)));
  });
  return converted;
}

Tensor bounds(const Tensor& boxes) {
  const detail::Region region("torsor::box::bounds");
  const detail::RowTensor rows = detail::box_rows("torsor::box::bounds", boxes);
  Tensor limits = Tensor::empty(rows.leading() + Dims{6}, boxes.dtype(), boxes.executor());
  detail::for_each_slab(
      {rows, {limits, 1}}, rows.leading(), 1, [&](const std::vector<Tensor>& views) {
        detail::visit_real(boxes, [&]<class Exec, class T>(const Exec& exec, T) {
          BoxProperties<Exec, T>::bounds(exec, lower<const T>(views[0]), lower<T>(views[1]));
        });
      });
  return limits;
}

Overlap<Tensor> overlap_listed(const Tensor& a, const Tensor& b, const TensorList& pairs,
                               Measure measure) {
  detail::ListCall call("torsor::box::overlap_listed", a);
  Overlap<Tensor> result;
  detail::visit_real(a, [&]<class Exec, class T>(const Exec& exec, T) {
    const detail::ListedRows list = call.input(pairs);
    const Dims shape{list.pairs.count()};
    detail::BoxOverlap<Exec, T>::listed(
        exec, call.input<T>("a", std::optional(a)), call.input<T>("b", std::optional(b)), list,
        call.output<T>(result.volume, shape), call.output<T>(result.iou, shape), measure);
  });
  return result;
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
  return nms(boxes, scores, std::nullopt, threshold, options);
}

Tensor nms(const BoxList& boxes, const Tensor& scores, const std::optional<Tensor>& classes,
           double threshold, const box::SearchOptions& options) {
  detail::ListCall call("torsor::box::nms", boxes.boxes);
  Tensor keep;
  detail::visit_real(boxes.boxes, [&]<class Exec, class T>(const Exec& exec, T) {
    detail::BoxSuppression<Exec, T>::run(
        exec, call.input<T>("boxes", boxes), call.input<T>("scores", std::optional(scores)),
        call.input<std::int64_t>("classes", classes), threshold, options,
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
