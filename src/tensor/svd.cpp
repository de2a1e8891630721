#include "tensor/matrices.hpp"
#include "tensor/spaces.hpp"
#include "tensor/vendor.hpp"
#include "tensor/visit.hpp"

#include <torsor/math/detail/scalar.hpp>
#include <torsor/tensor/linalg.hpp>

#include <KokkosBatched_SVD_Decl.hpp>

namespace torsor {
namespace detail {
namespace {

constexpr const char* call = "svd";

/// Works in the thread's own memory, on matrices with at most Size rows and no more columns.
template <class T, int Size>
struct SmallSvd {
  Rows<const T> a;
  Rows<T> u, s, vt;
  Rows<int> failed;

  KOKKOS_FUNCTION void operator()(Index batch) const {
    using Matrix =
        Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>;
    using Vector = Kokkos::View<T*, Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>;
    const int m = static_cast<int>(a.extent[1]);
    const int n = static_cast<int>(a.extent[2]);
    T memory[5][Size * Size];
    const Matrix scaled(memory[0], m, n);
    const Matrix left(memory[1], m, m);
    const Matrix right(memory[2], n, n);
    const Vector values(memory[3], n);

    // The iteration takes fourth powers, and needs an absolute tolerance to end on a singular
    // matrix.
    T scale = 0;
    for_each_entry(m, n, [&](int i, int j) { scale = greater(scale, abs(a(batch, i, j))); });
    for_each_entry(m, n,
                   [&](int i, int j) { scaled(i, j) = scale == 0 ? 0 : a(batch, i, j) / scale; });
    failed(batch) =
        KokkosBatched::SerialSVD::invoke(KokkosBatched::SVD_USV_Tag{}, scaled, left, values, right,
                                         Vector(memory[4], m), epsilon<T>, 1000 * n);
    orthonormalise(left.data(), m, 1, m);
    orthonormalise(right.data(), n, n, 1);
    for_each_entry(m, static_cast<int>(u.extent[2]),
                   [&](int i, int j) { u(batch, i, j) = left(i, j); });
    for_each_entry(n, n, [&](int i, int j) { vt(batch, i, j) = right(i, j); });
    for_each_entry(n, 1, [&](int i, int /*j*/) { s(batch, i) = scale * values(i); });
  }

  /// Where a matrix is exactly singular, Kokkos Kernels' reflections underflow and skew the vectors
  /// whose singular values are zero. Those come last, so Gram-Schmidt mends them alone.
  TORSOR_FUNCTION static void orthonormalise(T* vectors, int size, int vector_stride, int stride) {
    const auto entry = [=](int vector, int i) -> T& {
      return vectors[vector * vector_stride + i * stride];
    };
    const auto product = [&](int first, int second) {
      T sum = 0;
      for (int i = 0; i < size; ++i) {
        sum += entry(first, i) * entry(second, i);
      }
      return sum;
    };
    for (int k = 0; k < size; ++k) {
      for_each_entry(2, k, [&](int /*round*/, int earlier) {
        const T along = product(k, earlier);
        for (int i = 0; i < size; ++i) {
          entry(k, i) -= along * entry(earlier, i);
        }
      });
      const T length = sqrt(product(k, k));
      for (int i = 0; i < size; ++i) {
        entry(k, i) /= length;
      }
    }
  }

  template <class Visit>
  TORSOR_FUNCTION static void for_each_entry(int rows, int columns, const Visit& visit) {
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j) {
        visit(i, j);
      }
    }
  }
};

linalg::Svd tall_svd(const Tensor& matrices, bool full_matrices) {
  const Dims batch = batch_of(matrices);
  const Tensor a = flat_batch(matrices, batch);
  const Executor& where = a.executor();
  const Index count = a.shape(0);
  const Index m = a.shape(1);
  const Index n = a.shape(2);
  const Index k = full_matrices ? m : n;
  refuse_flagged(call, !matrices.isfinite().all({-2, -1}), "is not finite");

  const bool small = m <= small_matrix;
  const auto output = [&](Index rows, Index columns) {
    return small ? Tensor::empty({count, rows, columns}, a.dtype(), where)
                 : Tensor::empty({count, columns, rows}, a.dtype(), where).transpose();
  };
  const Tensor u = output(m, k);
  const Tensor vt = output(n, n);
  const Tensor s = Tensor::empty({count, n}, a.dtype(), where);
  const Tensor failed = Tensor::zeros({count}, int32, where);
  if (n == 0) {
    u.copy_from(Tensor::eye(m, a.dtype(), where).slice(1, 0, k));
  } else if (small) {
    visit_floating(a.dtype(), [&]<class T>(T) {
      const auto run = [&]<int Size>(std::integral_constant<int, Size>) {
        for_each_index_on("torsor::linalg::svd", where, count,
                          SmallSvd<T, Size>{lower<const T>(a), lower<T>(u), lower<T>(s),
                                            lower<T>(vt), lower<int>(failed)});
      };
      m <= 4 ? run(std::integral_constant<int, 4>{})
             : run(std::integral_constant<int, small_matrix>{});
    });
  } else {
    vendor::svd(copy_by_columns(a), u, s, vt, failed);
  }
  refuse_flagged(call, failed.view(batch) != 0, "did not converge");
  return {u.view(batch + Dims{m, k}), s.view(batch + Dims{n}), vt.view(batch + Dims{n, n})};
}

} // namespace
} // namespace detail

namespace linalg {

Svd svd(const Tensor& a, bool full_matrices) {
  detail::require_matrices(detail::call, a);
  if (a.shape(-2) >= a.shape(-1)) {
    return detail::tall_svd(detail::as_floating(a), full_matrices);
  }
  const auto [v, s, ut] = svd(a.transpose(), full_matrices);
  return {ut.transpose(), s, v.transpose()};
}

Tensor lstsq(const Tensor& a, const Tensor& b) {
  detail::require_matrices("lstsq", a);
  detail::require_alike("lstsq", a, b);
  if (b.rank() == 1) {
    return lstsq(a, b.unsqueeze(1)).squeeze(-1);
  }
  if (b.rank() == 0 || b.shape(-2) != a.shape(-2)) {
    detail::fail("lstsq: the shapes ", a.shape(), " and ", b.shape(), " do not fit");
  }
  const auto [u, s, vt] = svd(a, false);
  const double epsilon = s.dtype() == float32 ? detail::epsilon<float> : detail::epsilon<double>;
  const Tensor cutoff =
      s.slice(-1, 0, 1) * (epsilon * static_cast<double>(std::max(a.shape(-2), a.shape(-1))));
  const Tensor weights = where(s > cutoff, 1 / s, 0).unsqueeze(-1);
  return matmul(vt.transpose(), weights * matmul(u.transpose(), detail::as_floating(b)));
}

} // namespace linalg
} // namespace torsor
