#include "dispatch/list_call.hpp"

#include <torsor/dispatch/score.hpp>
#include <torsor/score/evaluate.hpp>

namespace torsor {
namespace detail {
namespace {

template <class T>
struct LowerTensor {
  ListCall& call;

  Rows<const T> operator()(const Tensor& tensor, RealArray info) const {
    return info.is_optional && tensor.size() == 0 ? Rows<const T>()
                                                  : call.input<T>(info.name, std::optional(tensor));
  }

  Rows<const Index> operator()(const Tensor& tensor, IntegerArray info) const {
    return call.input<Index>(info.name, std::optional(tensor));
  }
};

} // namespace
} // namespace detail

score::Scores score::evaluate(const TensorProtocol& protocol, const box::TensorTruth& truth,
                              const box::TensorDetections& detections, const Options& options) {
  detail::ListCall call("torsor::score::evaluate", truth.boxes.boxes);
  return detail::visit_real(truth.boxes.boxes, [&]<class Exec, class T>(const Exec& exec, T) {
    return detail::Scoring<Exec, T>::evaluate(
        exec, detail::mapped(protocol, detail::LowerTensor<T>{call}),
        detail::match_input<T>(call, truth, detections, {}, {}), options);
  });
}

} // namespace torsor
