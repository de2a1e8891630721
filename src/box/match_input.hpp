#pragma once

#include <torsor/box/evaluate.hpp>

namespace torsor::detail {

/// Throws unless the classes, scores and flags suit their boxes.
template <class T>
void require_columns(const char* call, const MatchInput<T>& input) {
  const Index labels = input.truth.boxes.boxes.count();
  const Index detections = input.detections.boxes.boxes.count();
  input.truth.classes.require_shape(call, "the truth's classes", {labels});
  input.truth.ignored.require_shape(call, "ignored", {labels});
  input.detections.scores.require_input(call, "scores", {detections});
  input.detections.classes.require_shape(call, "the detections' classes", {detections});
  if (input.truth.classes.given() != input.detections.classes.given()) {
    fail(call, ": the truth and the detections must both have classes, or neither");
  }
}

} // namespace torsor::detail
