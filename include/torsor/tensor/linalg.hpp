#pragma once

#include <torsor/tensor/tensor.hpp>

/// Matrices are the last two axes. Leading axes are batches, and broadcast. Except in matmul,
/// integers become float64.
namespace torsor::linalg {

/// A tensor of rank 1 is a row on the left and a column on the right.
Tensor matmul(const Tensor& a, const Tensor& b);

/// x with a x = b, where b holds matrices or is one vector. These two wait for the executor, and
/// throw, naming its batch index, if a matrix is singular.
Tensor solve(const Tensor& a, const Tensor& b);
Tensor inverse(const Tensor& a);

struct Solution {
  Tensor value;    ///< NaN where the matrix is singular
  Tensor singular; ///< bool, one for each matrix: a pivot was exactly zero
};

Solution try_solve(const Tensor& a, const Tensor& b);
Solution try_inverse(const Tensor& a);

Tensor det(const Tensor& a);

/// a = u diag(s) vt, with s falling.
struct Svd {
  Tensor u, s, vt;
};

/// Without `full_matrices`, u and vt keep only the vectors that have a singular value. Waits for
/// the executor, and throws if a matrix is not finite.
Svd svd(const Tensor& a, bool full_matrices = true);

/// The shortest x that minimises |a x - b|. Singular values below epsilon * max(rows, columns)
/// times the largest count as zero.
Tensor lstsq(const Tensor& a, const Tensor& b);

} // namespace torsor::linalg
