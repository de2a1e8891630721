#pragma once

#include <torsor/math/matrix.hpp>

/// The polar decomposition M = P R of a matrix with a positive determinant: R is the rotation
/// nearest to M in the Frobenius norm, and P is symmetric and positive definite.
///
/// With the singular value decomposition M = U diag(a, b, c) V^T, the rotation is U V^T, and
/// cofactors(M) = U diag(b c, c a, a b) V^T. So adding cofactors to M changes only its singular
/// values, and evens them out: the smallest gains most. This is Newton's iteration M + M^-T, with
/// both terms brought to one length, and without the division by the determinant.
namespace torsor::detail {

/// Whether a condition holds for a scalar, or in any lane of a register.
template <class Mask>
TORSOR_FUNCTION bool holds_anywhere(const Mask& condition) {
  if constexpr (std::same_as<Mask, bool>) {
    return condition;
  } else {
    return lane_bits(condition) != 0;
  }
}

/// The Frobenius inner product.
template <class S>
TORSOR_FUNCTION S inner(const Mat3<S>& a, const Mat3<S>& b) {
  return dot(flattened(a), flattened(b));
}

/// m at the Frobenius norm of a rotation, which is sqrt(3). Its squares must be in range.
template <class S>
TORSOR_FUNCTION Mat3<S> at_norm_of_rotation(const Mat3<S>& m) {
  return sqrt(S(3) / inner(m, m)) * m;
}

/// For a matrix of norm sqrt(3), whose singular values are 1 + e, the determinant is about
/// 1 - |e|^2. The fit of a quaternion leaves an error of |e|^3 / 8 at most, which these limits
/// keep to about 1e-7 in float and 1e-13 in double. Never true of NaN.
template <class S>
TORSOR_FUNCTION auto is_far_from_rotation(const Mat3<S>& m) {
  return det(m) < S(by_precision<S>(1 - 1e-4F, 1 - 1e-8));
}

/// Whether det(m) is positive by more than its rounding, for m of norm sqrt(3). Either of two
/// formulas may prove it. Eight roundings of half an epsilon lie on the way to a term, three of
/// them from the scaling of m.
template <class S>
TORSOR_FUNCTION auto has_positive_determinant(const Mat3<S>& m) {
  // The triple product is sure where it stands out from its six terms. That holds however much
  // the rows or the columns differ in length.
  S terms = S(0);
  TORSOR_UNROLL
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    terms = terms + abs(m[0][i]) * (abs(m[1][j] * m[2][k]) + abs(m[1][k] * m[2][j]));
  }
  const auto by_triple_product = det(m) > S(4 * epsilon<S>) * terms;

  // The terms cancel if m stretches much along one slanting direction. Then use that the cofactors
  // of the cofactors are det(m) m, whose rounding shrinks with the first cofactors.
  const Mat3<S> minors = cofactors(m);
  const S rounding = S(4 * epsilon<S>) * (sqrt(inner(minors, minors)) + S(4 * epsilon<S>));
  const auto by_cofactors = inner(cofactors(minors), m) > rounding;
  return by_triple_product | by_cofactors;
}

/// One step of the iteration, for m of norm sqrt(3).
template <class S>
TORSOR_FUNCTION Mat3<S> polar_step(const Mat3<S>& m) {
  const Mat3<S> minors = cofactors(m);
  return at_norm_of_rotation(m + at_norm_of_rotation(safe_scale(flattened(minors)) * minors));
}

/// A matrix near to a rotation that has the polar factor of m, for m of norm sqrt(3). NaN if m
/// mirrors, or is singular to within its rounding. A lane that has arrived is left as it is, so its
/// bits do not depend on the others.
template <class S>
TORSOR_FUNCTION Mat3<S> without_stretch(Mat3<S> m) {
  auto far = is_far_from_rotation(m);
  if (!holds_anywhere(far)) [[likely]] {
    return m;
  }
  m = select(has_positive_determinant(m), S(1), S(not_a_number<S>)) * m;

  // Two steps bring any singular values within a factor of about two, and from there each step
  // squares their spread. Five suffice. The bound only makes it plain that the loop ends.
  constexpr int most_steps = 8;
  TORSOR_KEEP_ROLLED
  for (int step = 0; step < most_steps; ++step) {
    const Mat3<S> next = polar_step(m);
    TORSOR_UNROLL
    for (int i = 0; i < 3; ++i) {
      m[i] = select(far, next[i], m[i]);
    }
    far = far & is_far_from_rotation(m);
    if (!holds_anywhere(far)) {
      break;
    }
  }
  return m;
}

} // namespace torsor::detail
