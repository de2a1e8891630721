#pragma once

#include "tensor/spaces.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#include <cusolverDn.h>

#include <map>
#endif

/// The Fortran interface, which every BLAS and LAPACK has. Each character comes with its length.
#define TORSOR_DECLARE_LAPACK(prefix, T)                                                           \
  extern "C" void prefix##gemm_(const char*, const char*, const int*, const int*, const int*,      \
                                const T*, const T*, const int*, const T*, const int*, const T*,    \
                                T*, const int*, std::size_t, std::size_t);                         \
  extern "C" void prefix##getrf_(const int*, const int*, T*, const int*, int*, int*);              \
  extern "C" void prefix##getrs_(const char*, const int*, const int*, const T*, const int*,        \
                                 const int*, T*, const int*, int*, std::size_t);                   \
  extern "C" void prefix##gesdd_(const char*, const int*, const int*, T*, const int*, T*, T*,      \
                                 const int*, T*, const int*, T*, const int*, int*, int*,           \
                                 std::size_t);
TORSOR_DECLARE_LAPACK(s, float)
TORSOR_DECLARE_LAPACK(d, double)
#undef TORSOR_DECLARE_LAPACK

namespace torsor::detail::vendor {

template <class T, class ForFloat, class ForDouble>
constexpr auto routine(ForFloat for_float, ForDouble for_double) {
  return std::get<std::is_same_v<T, float> ? 0 : 1>(std::pair(for_float, for_double));
}

/// A batch of column-major matrices.
template <class T>
struct Factor {
  const T* data;
  bool transposed;
  int leading;
  Index batch_stride;
};

template <class T>
struct HostLibrary {
  void gemm(int m, int n, int k, Factor<T> a, Factor<T> b, T* c, int batches) const {
    const T one = 1;
    const T zero = 0;
    for (Index i = 0; i < batches; ++i) {
      routine<T>(sgemm_, dgemm_)(a.transposed ? "T" : "N", b.transposed ? "T" : "N", &m, &n, &k,
                                 &one, a.data + i * a.batch_stride, &a.leading,
                                 b.data + i * b.batch_stride, &b.leading, &zero, c + i * m * n, &m,
                                 1, 1);
    }
  }

  void getrf(int n, T* a, int* pivots) const {
    int info = 0;
    routine<T>(sgetrf_, dgetrf_)(&n, &n, a, &n, pivots, &info);
  }

  void getrs(int n, int columns, const T* lu, const int* pivots, T* b) const {
    int info = 0;
    routine<T>(sgetrs_, dgetrs_)("N", &n, &columns, lu, &n, pivots, b, &n, &info, 1);
  }

  void gesvd(char job, int m, int n, T* a, T* s, T* u, T* vt, int* info) const {
    std::vector<int> integers(std::size_t{8} * n);
    const auto call = [&](T* work, int size) {
      routine<T>(sgesdd_, dgesdd_)(&job, &m, &n, a, &m, s, u, &m, vt, &n, work, &size,
                                   integers.data(), info, 1);
    };
    T wanted = 0;
    call(&wanted, -1);
    // A float may have rounded the size down.
    std::vector<T> work(static_cast<std::size_t>(1.001 * wanted));
    call(work.data(), static_cast<int>(work.size()));
  }
};

#ifdef KOKKOS_ENABLE_CUDA

template <class Status>
void check(Status status) {
  if (status != Status{}) {
    fail("cuBLAS or cuSOLVER failed with status ", static_cast<int>(status));
  }
}

/// One pair for each stream, since a handle has a workspace. They last until Kokkos ends.
struct CudaHandles {
  std::mutex in_use;
  cublasHandle_t blas = nullptr;
  cusolverDnHandle_t solver = nullptr;

  static CudaHandles& of(cudaStream_t stream) {
    static std::mutex mutex;
    static std::map<cudaStream_t, CudaHandles> all;
    const std::scoped_lock lock(mutex);
    const auto [entry, is_new] = all.try_emplace(stream);
    if (is_new) {
      Kokkos::push_finalize_hook([&handles = entry->second] {
        if (handles.blas != nullptr) {
          cublasDestroy(handles.blas);
        }
        if (handles.solver != nullptr) {
          cusolverDnDestroy(handles.solver);
        }
      });
    }
    return entry->second;
  }
};

template <class T>
class CudaLibrary {
public:
  explicit CudaLibrary(const Executor& executor)
      : executor_(executor), stream_(executor.instance<Kokkos::Cuda>().cuda_stream()),
        handles_(CudaHandles::of(stream_)), lock_(handles_.in_use) {}

  void gemm(int m, int n, int k, Factor<T> a, Factor<T> b, T* c, int batches) const {
    if (handles_.blas == nullptr) {
      check(cublasCreate(&handles_.blas));
    }
    check(cublasSetStream(handles_.blas, stream_));
    const T one = 1;
    const T zero = 0;
    check(routine<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched)(
        handles_.blas, a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
        b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, m, n, k, &one, a.data, a.leading, a.batch_stride,
        b.data, b.leading, b.batch_stride, &zero, c, m, Index{m} * n, batches));
  }

  void getrf(int n, T* a, int* pivots) const {
    int size = 0;
    check(routine<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize)(solver(), n, n, a, n,
                                                                               &size));
    check(routine<T>(cusolverDnSgetrf, cusolverDnDgetrf)(
        solver(), n, n, a, n, scratch<T>(size).get(), pivots, scratch<int>(1).get()));
  }

  void getrs(int n, int columns, const T* lu, const int* pivots, T* b) const {
    check(routine<T>(cusolverDnSgetrs, cusolverDnDgetrs)(solver(), CUBLAS_OP_N, n, columns, lu, n,
                                                         pivots, b, n, scratch<int>(1).get()));
  }

  void gesvd(char job, int m, int n, T* a, T* s, T* u, T* vt, int* info) const {
    int size = 0;
    check(routine<T>(cusolverDnSgesvd_bufferSize, cusolverDnDgesvd_bufferSize)(solver(), m, n,
                                                                               &size));
    check(routine<T>(cusolverDnSgesvd, cusolverDnDgesvd)(solver(), job, job, m, n, a, m, s, u, m,
                                                         vt, n, scratch<T>(size).get(), size,
                                                         nullptr, info));
  }

private:
  cusolverDnHandle_t solver() const {
    if (handles_.solver == nullptr) {
      check(cusolverDnCreate(&handles_.solver));
    }
    check(cusolverDnSetStream(handles_.solver, stream_));
    return handles_.solver;
  }

  template <class Value>
  std::shared_ptr<Value> scratch(int count) const {
    return std::static_pointer_cast<Value>(allocate_on(executor_, count * sizeof(Value)));
  }

  const Executor& executor_;
  cudaStream_t stream_;
  CudaHandles& handles_;
  std::scoped_lock<std::mutex> lock_;
};

#endif

} // namespace torsor::detail::vendor
