#pragma once

#include "backend/platform.hpp"
#include "backend/portable/runtime.hpp"

#ifdef KOKKOS_ENABLE_HIP
namespace torsor::detail {

template <>
struct Runtime<Kokkos::HIP> : PortableRuntime<Kokkos::HIP> {
  using Space = Kokkos::HIP;

  static constexpr Platform platform{"hip", "ROCR_VISIBLE_DEVICES", 10, true};

  static int device_index(const Space& exec) { return exec.hip_device(); }
  static std::string device_name(const Space& exec) { return exec.hip_device_prop().name; }
  static std::size_t memory_size(const Space& exec) {
    return exec.hip_device_prop().totalGlobalMem;
  }

  /// Null would mean the default instance, so the null stream gets an address that no stream has.
  static void* queue_of(const Space& exec) {
    static char null_stream = 0;
    return exec.hip_stream() == nullptr ? static_cast<void*>(&null_stream) : exec.hip_stream();
  }

  template <class Launch>
  static void check_launch(const char* label, const Launch& launch) {
    // An earlier error is left for the application to find. A failed allocation has told it
    // already.
    if (hipPeekAtLastError() == hipErrorOutOfMemory) {
      (void)hipGetLastError();
    }
    const hipError_t before = hipPeekAtLastError();
    launch();
    if (const hipError_t status = hipPeekAtLastError(); status != before) {
      (void)hipGetLastError();
      fail_to_launch(label, hipGetErrorString(status), status == hipErrorOutOfMemory);
    }
  }

  static std::uintptr_t stream_of(const Space& exec) {
    return reinterpret_cast<std::uintptr_t>(exec.hip_stream());
  }
  static Space on_stream(std::uintptr_t stream) {
    return Space(reinterpret_cast<hipStream_t>(stream));
  }
};

} // namespace torsor::detail
#endif
