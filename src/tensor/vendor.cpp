#include "tensor/vendor.hpp"

#include "backend/matrices.hpp"
#include "tensor/visit.hpp"

#include <array>
#include <tuple>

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
void with_library_for(const Tensor& tensor, const Job& job) {
  visit_floating(tensor.dtype(), [&]<class T>(T) {
    with_library<T>(tensor.executor(), [&](const auto& library) { job(library, T{}); });
  });
}

/// A tensor without gaps, copied to the host in its own layout.
class Mirror : public Tensor {
public:
  explicit Mirror(const Tensor& source)
      : Tensor(Tensor::empty({source.size()}, source.dtype(), Device::cpu())
                   .as_strided(source.shape(), source.strides(), 0)),
        source_(source) {
    copy_to_host(source.executor(), data(), source.data(), bytes());
  }

  void copy_back() const { copy_to_device(source_.executor(), source_.data(), data(), bytes()); }

private:
  std::size_t bytes() const { return size() * dtype().size(); }

  Tensor source_;
};

/// Calls call(copies on the host...), and copies back those from `first_output` on.
template <class... Tensors>
void through_host(void (*call)(const Tensors&...), int first_output, const Tensors&... tensors) {
  const std::array mirrors{Mirror(tensors)...};
  std::apply(call, mirrors);
  for (const Mirror& mirror : std::span(mirrors).subspan(first_output)) {
    mirror.copy_back();
  }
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
  if (!has_library(c.executor())) {
    return through_host(multiply, 2, a.contiguous(), b.contiguous(), c);
  }
  with_library_for(c, [&]<class T>(const auto& library, T) {
    Tensor left = b;
    Tensor right = a;
    library.gemm(narrow(c.shape(2)), narrow(c.shape(1)), narrow(a.shape(2)), factor_of<T>(left),
                 factor_of<T>(right), c.data<T>(), narrow(c.shape(0)));
  });
}

void factor(const Tensor& a, const Tensor& pivots) {
  if (!has_library(a.executor())) {
    return through_host(factor, 0, a, pivots);
  }
  with_library_for(a, [&]<class T>(const auto& library, T) {
    for (Index i = 0; i < a.shape(0); ++i) {
      library.getrf(narrow(a.shape(1)), matrix<T>(a, i), matrix<int>(pivots, i));
    }
  });
}

void solve_factored(const Tensor& lu, const Tensor& pivots, const Tensor& b) {
  if (!has_library(lu.executor())) {
    return through_host(solve_factored, 2, lu, pivots, b);
  }
  with_library_for(lu, [&]<class T>(const auto& library, T) {
    for (Index i = 0; i < lu.shape(0); ++i) {
      library.getrs(narrow(b.shape(1)), narrow(b.shape(2)), matrix<T>(lu, i),
                    matrix<int>(pivots, i), matrix<T>(b, i));
    }
  });
}

void require_svd_fits(const Executor& executor, Index m, Index n) {
  if (executor.device().is_cpu() || !has_library(executor)) {
    require_host_svd_fits(m, n);
  }
}

void svd(const Tensor& a, const Tensor& u, const Tensor& s, const Tensor& vt,
         const Tensor& failed) {
  if (!has_library(a.executor())) {
    return through_host(svd, 1, a, u, s, vt, failed);
  }
  with_library_for(a, [&]<class T>(const auto& library, T) {
    for (Index i = 0; i < a.shape(0); ++i) {
      library.gesvd(u.shape(2) == a.shape(1) ? 'A' : 'S', narrow(a.shape(1)), narrow(a.shape(2)),
                    matrix<T>(a, i), matrix<T>(s, i), matrix<T>(u, i), matrix<T>(vt, i),
                    matrix<int>(failed, i));
    }
  });
}

} // namespace torsor::detail::vendor
