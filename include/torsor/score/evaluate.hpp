#pragma once

#include <torsor/box/evaluate.hpp>
#include <torsor/score/detail/arrays.hpp>
#include <torsor/score/scores.hpp>

namespace torsor {
namespace detail {

template <class ExecutionSpace, class T>
struct Scoring {
  static score::Scores evaluate(const ExecutionSpace& exec,
                                const AnyProtocol<Rows<const T>, Rows<const Index>>& protocol,
                                const MatchInput<T>& input, const score::Options& options);
};

template <class Exec, class T>
struct LowerArray {
  template <class View>
  Rows<const T> operator()(const View& view, RealArray /*info*/) const {
    return lower<const T, Exec>(view);
  }

  template <class View>
  Rows<const Index> operator()(const View& view, IntegerArray /*info*/) const {
    return lower<const Index, Exec>(view);
  }
};

} // namespace detail

namespace score {

/// Scores detections by one of the protocols in protocols.hpp. Boxes are Ragged by frame, or one
/// frame's View. A row with a negative class takes no part, and any other must have a valid box and
/// a score that is not NaN, or the call throws Error. Waits for `exec`.
template <class Exec, class Protocol, class... Labels, class... Found>
Scores evaluate(const Exec& exec, const Protocol& protocol, const box::Truth<Labels...>& truth,
                const box::Detections<Found...>& detections, const Options& options = {}) {
  using T = detail::RealOfBoxes<Exec, decltype(truth.boxes)>;
  return detail::Scoring<Exec, T>::evaluate(
      exec, detail::mapped(protocol, detail::LowerArray<Exec, T>{}),
      detail::lower_matching<Exec>(truth, detections, {}, {}), options);
}

} // namespace score
} // namespace torsor
