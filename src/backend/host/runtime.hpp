#pragma once

#include "backend/host/memory.hpp"
#include "backend/platform.hpp"
#include "backend/portable/runtime.hpp"

namespace torsor::detail {

template <class ExecutionSpace>
  requires is_host<ExecutionSpace>
struct Runtime<ExecutionSpace> : PortableRuntime<ExecutionSpace> {
  static constexpr Platform platform{"gpu", "", 0, false};

  static Index memory_size(const ExecutionSpace& /*exec*/) { return host_memory_size(); }
  static void* queue_of(const ExecutionSpace& /*exec*/) { return nullptr; }

  static void stop_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
    omp_pause_resource_all(omp_pause_soft);
#endif
  }
};

} // namespace torsor::detail
