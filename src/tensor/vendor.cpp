#include "tensor/vendor.hpp"

#include "tensor/spaces.hpp"
#include "tensor/vendor_libraries.hpp"
#include "tensor/visit.hpp"

namespace torsor::detail::vendor {
namespace {

int narrow(Index value) {
  if (!std::in_range<int>(value)) {
    fail("a matrix has an extent or a stride of ", value,
         ", but BLAS and LAPACK take at most 2^31 - 1");
  }
  return static_cast<int>(value);
}

/// Calls job(library, T{}).
template <class Job>
void with_library(const Tensor& tensor, const Job& job) {
  visit_floating(tensor.dtype(), [&]<class T>(T) {
#ifdef KOKKOS_ENABLE_CUDA
    if (!tensor.device().is_cpu()) {
      return job(CudaLibrary<T>(tensor.executor()), T{});
    }
#endif
    return job(HostLibrary<T>(), T{});
  });
}

template <class T>
T* matrix(const Tensor& batch, Index i) {
  return batch.data<T>() + i * batch.stride(0);
}

bool has_plain_rows(const Tensor& m) {
  return (m.stride(2) == 1 || m.shape(2) == 1) && (m.stride(1) >= m.shape(2) || m.shape(1) == 1) &&
         m.stride(0) >= 0;
}

/// What BLAS sees is the transpose, since it reads by columns.
template <class T>
Factor<T> factor_of(Tensor& m) {
  const bool transposed = !has_plain_rows(m) && has_plain_rows(m.transpose());
  m = transposed ? m.transpose() : has_plain_rows(m) ? m : m.clone();
  return {m.data<T>(), transposed, narrow(m.shape(1) == 1 ? m.shape(2) : m.stride(1)), m.stride(0)};
}

} // namespace

void multiply(const Tensor& a, const Tensor& b, const Tensor& c) {
  with_library(c, [&]<class T>(const auto& library, T) {
    Tensor left = b;
    Tensor right = a;
    library.gemm(narrow(c.shape(2)), narrow(c.shape(1)), narrow(a.shape(2)), factor_of<T>(left),
                 factor_of<T>(right), c.data<T>(), narrow(c.shape(0)));
  });
}

void factor(const Tensor& a, const Tensor& pivots) {
  with_library(a, [&]<class T>(const auto& library, T) {
    for (Index i = 0; i < a.shape(0); ++i) {
      library.getrf(narrow(a.shape(1)), matrix<T>(a, i), matrix<int>(pivots, i));
    }
  });
}

void solve_factored(const Tensor& lu, const Tensor& pivots, const Tensor& b) {
  with_library(lu, [&]<class T>(const auto& library, T) {
    for (Index i = 0; i < lu.shape(0); ++i) {
      library.getrs(narrow(b.shape(1)), narrow(b.shape(2)), matrix<T>(lu, i),
                    matrix<int>(pivots, i), matrix<T>(b, i));
    }
  });
}

void svd(const Tensor& a, const Tensor& u, const Tensor& s, const Tensor& vt,
         const Tensor& failed) {
  with_library(a, [&]<class T>(const auto& library, T) {
    for (Index i = 0; i < a.shape(0); ++i) {
      library.gesvd(u.shape(2) == a.shape(1) ? 'A' : 'S', narrow(a.shape(1)), narrow(a.shape(2)),
                    matrix<T>(a, i), matrix<T>(s, i), matrix<T>(u, i), matrix<T>(vt, i),
                    matrix<int>(failed, i));
    }
  });
}

} // namespace torsor::detail::vendor
