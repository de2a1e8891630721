#pragma once

#include "backend/portable/sort.hpp"

#if defined(KOKKOS_ENABLE_CUDA) && !TORSOR_PORTABLE_KERNELS
#include <cub/version.cuh>

// CUDA 13.0's merge sort races with itself when its launches overlap (NVIDIA/cccl pull 5456). The
// header that switches that off is there from CUDA 12.9.
#if CUB_VERSION < 300003 && __has_include(<cuda/std/__cccl/cuda_capabilities.h>)
#include <cuda/std/__cccl/cuda_capabilities.h>
#undef _CCCL_HAS_PDL
#define _CCCL_HAS_PDL 0
#endif
#include <cub/device/device_merge_sort.cuh>

namespace torsor::detail {

struct ItemsInOrder {
  TORSOR_FUNCTION bool operator()(const SortItem& a, const SortItem& b) const { return a < b; }
};

inline void sort_on_device(const Kokkos::Cuda& exec, SortItem* items, Index count) {
  std::size_t bytes = 0;
  const auto sort_with = [&](void* scratch) {
    const cudaError_t status = cub::DeviceMergeSort::SortKeys(scratch, bytes, items, count,
                                                              ItemsInOrder(), exec.cuda_stream());
    if (status != cudaSuccess) {
      fail_to_launch("torsor::core::sort", cudaGetErrorString(status),
                     status == cudaErrorMemoryAllocation);
    }
  };
  sort_with(nullptr);
  sort_with(allocate(exec, bytes).get());
}

} // namespace torsor::detail
#endif
