#pragma once

#include "backend/spaces.hpp"

#include <torsor/core/error_kinds.hpp>

#include <cstdint>
#include <string>

namespace torsor::detail {

/// What Kokkos alone can say of a space. A back end's Runtime starts from this, and replaces what
/// it knows better.
template <class ExecutionSpace>
struct PortableRuntime {
  static int device_index(const ExecutionSpace& /*exec*/) { return Kokkos::device_id(); }
  static std::string device_name(const ExecutionSpace& /*exec*/) { return ExecutionSpace::name(); }

  /// Calls launch(), and throws if its kernel did not start and Kokkos said nothing.
  template <class Launch>
  static void check_launch(const char* /*label*/, const Launch& launch) {
    launch();
  }

  /// Has the work queued on `exec` from now on wait for that queued on `other` so far.
  static void order_after(const ExecutionSpace& /*exec*/, const ExecutionSpace& other) {
    other.fence("torsor::backend::order");
  }

  /// Other libraries name a stream by a number, if the back end has streams.
  static std::uintptr_t stream_of(const ExecutionSpace& /*exec*/) { return 0; }
  static ExecutionSpace on_stream(std::uintptr_t /*stream*/) { return {}; }
};

[[noreturn]] inline void fail_to_launch(const char* label, const char* reason, bool lacks_memory) {
  if (lacks_memory) {
    fail_with<MemoryError>(label, ": the GPU has no memory left for this kernel's stack");
  }
  fail(label, ": the GPU reports: ", reason);
}

template <class ExecutionSpace>
struct Runtime;

} // namespace torsor::detail
