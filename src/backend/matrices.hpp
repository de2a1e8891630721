#pragma once

#include "backend/cuda/matrices.hpp"
#include "backend/host/matrices.hpp"

/// Libraries for large matrices. Each has HostLibrary's members.
namespace torsor::detail::vendor {

/// Where there is none, the caller takes its matrices to the host.
inline bool has_library([[maybe_unused]] const Executor& executor) {
#ifdef TORSOR_HAS_GPU_LIBRARY
  return true;
#else
  return executor.device().is_cpu();
#endif
}

/// Calls job(the library of this executor).
template <class T, class Job>
void with_library([[maybe_unused]] const Executor& executor, const Job& job) {
#ifdef TORSOR_HAS_GPU_LIBRARY
  if (!executor.device().is_cpu()) {
    return job(GpuLibrary<T>(executor));
  }
#endif
  job(HostLibrary<T>());
}

} // namespace torsor::detail::vendor
