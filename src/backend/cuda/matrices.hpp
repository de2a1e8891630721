#pragma once

#include "backend/host/matrices.hpp"
#include "backend/platform.hpp"
#include "backend/spaces.hpp"

#if defined(KOKKOS_ENABLE_CUDA) && !TORSOR_PORTABLE_KERNELS
#define TORSOR_HAS_GPU_LIBRARY

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <map>
#include <mutex>

namespace torsor::detail::vendor {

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
class GpuLibrary {
public:
  explicit GpuLibrary(const Executor& executor)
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
    if (count < 0) {
      fail("a matrix needs more workspace than cuSOLVER can count in 32 bits");
    }
    return std::static_pointer_cast<Value>(allocate_on(executor_, count * sizeof(Value)));
  }

  const Executor& executor_;
  cudaStream_t stream_;
  CudaHandles& handles_;
  std::scoped_lock<std::mutex> lock_;
};

} // namespace torsor::detail::vendor
#endif
