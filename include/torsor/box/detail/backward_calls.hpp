#pragma once

#include <torsor/box/batch.hpp>

/// What the calls of batch_backward.hpp pass their Views to.
namespace torsor::detail {

/// What a loss adds to 1 - IoU.
enum class Penalty : std::uint8_t { none, distance, enclosure };

/// What a backward pass or a loss measures of each pair.
struct PairTerms {
  BirdsEye birds_eye = BirdsEye::off;
  Penalty penalty = Penalty::none;
  bool zero_invalid = false; ///< in a paired call, a loss or a gradient that would be NaN is 0
};

/// The incoming gradients. One that is left out is zero.
template <class T>
struct OverlapWeights {
  Rows<const T> volume, iou, loss;
};

/// Lets a paired backward pass find the loss too, from one preparation of the boxes.
template <class T>
struct SummedLoss {
  Rows<T> loss;
  double weight = 0; ///< the incoming gradient of the loss's sum
};

template <class ExecutionSpace, class T>
struct BoxBackward {
  static void overlap(const ExecutionSpace& exec, const char* call, Pairing pairing,
                      PairTerms terms, const OverlapWeights<T>& grad, Rows<const T> a,
                      Rows<const T> b, Rows<T> grad_a, Rows<T> grad_b,
                      const SummedLoss<T>& summed = {});
  static void listed(const ExecutionSpace& exec, BirdsEye birds_eye, const OverlapWeights<T>& grad,
                     Rows<const T> a, Rows<const T> b, const ListedRows& list, Rows<T> grad_a,
                     Rows<T> grad_b);
  static void volume(const ExecutionSpace& exec, Rows<const T> grad, Rows<const T> boxes,
                     Rows<T> grad_boxes);
  static void loss(const ExecutionSpace& exec, const char* call, PairTerms terms, Rows<const T> a,
                   Rows<const T> b, Rows<T> loss);
};

template <class Exec, class Volume, class Iou, class Loss, class A, class B, class DA, class DB>
void lower_backward(const Exec& exec, const char* call, Pairing pairing, PairTerms terms,
                    const Volume& volume, const Iou& iou, const Loss& loss, const A& a, const B& b,
                    const DA& grad_a, const DB& grad_b) {
  using T = RealOf<A>;
  BoxBackward<Exec, T>::overlap(
      exec, call, pairing, terms,
      {lower<const T, Exec>(volume), lower<const T, Exec>(iou), lower<const T, Exec>(loss)},
      lower<const T, Exec>(a), lower<const T, Exec>(b), lower<T, Exec>(grad_a),
      lower<T, Exec>(grad_b));
}

template <class Exec, class A, class B, class Loss>
void lower_loss(const Exec& exec, const char* call, PairTerms terms, const A& a, const B& b,
                const Loss& loss) {
  using T = RealOf<A>;
  BoxBackward<Exec, T>::loss(exec, call, terms, lower<const T, Exec>(a), lower<const T, Exec>(b),
                             lower<T, Exec>(loss));
}

} // namespace torsor::detail
