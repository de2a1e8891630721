#pragma once

#include <torsor/box/batch.hpp>

namespace torsor {
namespace detail {

/// What a loss adds to 1 - IoU.
enum class Penalty : std::uint8_t { none, distance, enclosure };

/// How pairs are measured.
struct PairTerms {
  BirdsEye birds_eye = BirdsEye::off;
  Penalty penalty = Penalty::none;
  bool zero_invalid = false; ///< row by row, a loss or a gradient is zero where it would be NaN
};

/// The incoming gradients. One that is left out is zero.
template <class T>
struct OverlapWeights {
  Rows<const T> volume, iou, loss;
};

template <class ExecutionSpace, class T>
struct BoxBackward {
  static void overlap(const ExecutionSpace& exec, const char* call, Pairing pairing,
                      PairTerms terms, const OverlapWeights<T>& grad, Rows<const T> a,
                      Rows<const T> b, Rows<T> grad_a, Rows<T> grad_b);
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

} // namespace detail

/// Backward passes on Views, by the rules in backward.hpp. A gradient has the form of its boxes.
/// Any gradient, incoming or outgoing, may be torsor::skip. With `birds_eye` they are those of the
/// footprints' overlap.
namespace box {

/// The incoming gradients are (N, M), and a box's gradient sums over its pairs.
template <class Exec, class DVolume, class DIou, class A, class B, class DA, class DB>
void overlap_backward(const Exec& exec, const DVolume& grad_volume, const DIou& grad_iou,
                      const A& a, const B& b, const DA& grad_a, const DB& grad_b,
                      BirdsEye birds_eye = BirdsEye::off) {
  detail::lower_backward(exec, "torsor::box::overlap_backward", detail::Pairing::all_pairs,
                         {birds_eye}, grad_volume, grad_iou, skip, a, b, grad_a, grad_b);
}

template <class Exec, class DVolume, class DIou, class A, class B, class DA, class DB>
void overlap_paired_backward(const Exec& exec, const DVolume& grad_volume, const DIou& grad_iou,
                             const A& a, const B& b, const DA& grad_a, const DB& grad_b,
                             BirdsEye birds_eye = BirdsEye::off) {
  detail::lower_backward(exec, "torsor::box::overlap_paired_backward", detail::Pairing::row_by_row,
                         {birds_eye}, grad_volume, grad_iou, skip, a, b, grad_a, grad_b);
}

/// The incoming gradients are (P), and a box's gradient sums over its pairs in the list's order. If
/// a and b are one set, add the two results. Waits for `exec`.
template <class Exec, class DVolume, class DIou, class A, class B, class List, class DA, class DB>
void overlap_listed_backward(const Exec& exec, const DVolume& grad_volume, const DIou& grad_iou,
                             const A& a, const B& b, const List& pairs, const DA& grad_a,
                             const DB& grad_b, BirdsEye birds_eye = BirdsEye::off) {
  using T = detail::RealOf<A>;
  using detail::lower;
  detail::BoxBackward<Exec, T>::listed(
      exec, birds_eye, {lower<const T, Exec>(grad_volume), lower<const T, Exec>(grad_iou), {}},
      lower<const T, Exec>(a), lower<const T, Exec>(b), detail::lower_listed<Exec>(pairs),
      lower<T, Exec>(grad_a), lower<T, Exec>(grad_b));
}

template <class Exec, class Grad, class Boxes, class DBoxes>
void volume_backward(const Exec& exec, const Grad& grad, const Boxes& boxes,
                     const DBoxes& grad_boxes) {
  using T = detail::RealOf<Boxes>;
  detail::BoxBackward<Exec, T>::volume(exec, detail::lower<const T, Exec>(grad),
                                       detail::lower<const T, Exec>(boxes),
                                       detail::lower<T, Exec>(grad_boxes));
}

/// Row i of a against row i of b.
template <class Exec, class A, class B, class Loss>
void diou_loss(const Exec& exec, const A& a, const B& b, const Loss& loss) {
  detail::lower_loss(exec, "torsor::box::diou_loss", {BirdsEye::off, detail::Penalty::distance}, a,
                     b, loss);
}

template <class Exec, class Grad, class A, class B, class DA, class DB>
void diou_loss_backward(const Exec& exec, const Grad& grad, const A& a, const B& b,
                        const DA& grad_a, const DB& grad_b) {
  detail::lower_backward(exec, "torsor::box::diou_loss_backward", detail::Pairing::row_by_row,
                         {BirdsEye::off, detail::Penalty::distance}, skip, skip, grad, a, b, grad_a,
                         grad_b);
}

template <class Exec, class A, class B, class Loss>
void giou_loss(const Exec& exec, const A& a, const B& b, const Loss& loss,
               BirdsEye birds_eye = BirdsEye::off) {
  detail::lower_loss(exec, "torsor::box::giou_loss", {birds_eye, detail::Penalty::enclosure}, a, b,
                     loss);
}

template <class Exec, class Grad, class A, class B, class DA, class DB>
void giou_loss_backward(const Exec& exec, const Grad& grad, const A& a, const B& b,
                        const DA& grad_a, const DB& grad_b, BirdsEye birds_eye = BirdsEye::off) {
  detail::lower_backward(exec, "torsor::box::giou_loss_backward", detail::Pairing::row_by_row,
                         {birds_eye, detail::Penalty::enclosure}, skip, skip, grad, a, b, grad_a,
                         grad_b);
}

/// The rows that have no gradient: the invalid ones, and frustums. Waits for `exec`.
template <class Exec, class Boxes>
  requires Kokkos::is_execution_space_v<Exec>
std::vector<InvalidBox> validate_backward(const Exec& exec, const Boxes& boxes,
                                          BirdsEye birds_eye = BirdsEye::off) {
  using T = detail::RealOf<Boxes>;
  return detail::BoxProperties<Exec, T>::invalid(exec, detail::lower<const T, Exec>(boxes),
                                                 {true, birds_eye});
}

} // namespace box
} // namespace torsor
