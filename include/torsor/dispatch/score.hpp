#pragma once

#include <torsor/dispatch/tensor.hpp>
#include <torsor/score/detail/arrays.hpp>
#include <torsor/score/scores.hpp>

namespace torsor::score {

/// Plain, Indoor, Kitti<Tensor>, NuScenes<Tensor, Tensor, Tensor> or Omni3d<Tensor, Tensor>.
/// Omni3D's rectangles are left out by leaving them without values.
using TensorProtocol = detail::AnyProtocol<Tensor, Tensor>;

/// As in score/evaluate.hpp.
Scores evaluate(const TensorProtocol& protocol, const box::TensorTruth& truth,
                const box::TensorDetections& detections, const Options& options = {});

} // namespace torsor::score
