#pragma once

#include "backend/host/memory.hpp"
#include "backend/platform.hpp"
#include "backend/portable/runtime.hpp"

#include <sched.h>

namespace torsor::detail {

template <class ExecutionSpace>
  requires is_host<ExecutionSpace>
struct Runtime<ExecutionSpace> : PortableRuntime<ExecutionSpace> {
  static constexpr Platform platform{"gpu", "", 0, false};

  static Index memory_size(const ExecutionSpace& /*exec*/) { return host_memory_size(); }
  static void* queue_of(const ExecutionSpace& /*exec*/) { return nullptr; }

  static int cores() {
#ifdef KOKKOS_ENABLE_OPENMP
    return omp_get_num_procs(); // OMP_PROC_BIND has narrowed this thread's own affinity
#else
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof(allowed), &allowed);
    return CPU_COUNT(&allowed);
#endif
  }

  static void stop_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
    omp_pause_resource_all(omp_pause_soft);
#endif
  }
};

} // namespace torsor::detail
