#pragma once

#include "backend/platform.hpp"
#include "backend/portable/runtime.hpp"

#ifdef KOKKOS_ENABLE_SYCL
namespace torsor::detail {

template <>
struct Runtime<Kokkos::SYCL> : PortableRuntime<Kokkos::SYCL> {
  using Space = Kokkos::SYCL;

  static constexpr Platform platform{"sycl", "ONEAPI_DEVICE_SELECTOR", 14, false};

  static std::string device_name(const Space& exec) {
    return exec.sycl_queue().get_device().get_info<sycl::info::device::name>();
  }
  static std::size_t memory_size(const Space& exec) {
    return exec.sycl_queue().get_device().get_info<sycl::info::device::global_mem_size>();
  }

  static void* queue_of(const Space& exec) { return &exec.sycl_queue(); }
};

} // namespace torsor::detail
#endif
