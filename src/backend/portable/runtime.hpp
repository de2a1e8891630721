#pragma once

#include "backend/spaces.hpp"

#include <cstdint>
#include <string>

namespace torsor::detail {

/// What Kokkos alone can say of a space. A back end's Runtime starts from this, and replaces what
/// it knows better.
template <class ExecutionSpace>
struct PortableRuntime {
  static int device_index(const ExecutionSpace& /*exec*/) { return Kokkos::device_id(); }
  static std::string device_name(const ExecutionSpace& /*exec*/) { return ExecutionSpace::name(); }

  /// Has the work queued on `exec` from now on wait for that queued on `other` so far.
  static void order_after(const ExecutionSpace& /*exec*/, const ExecutionSpace& other) {
    other.fence("torsor::backend::order");
  }

  /// Other libraries name a stream by a number, if the back end has streams.
  static std::uintptr_t stream_of(const ExecutionSpace& /*exec*/) { return 0; }
  static ExecutionSpace on_stream(std::uintptr_t /*stream*/) { return {}; }
};

template <class ExecutionSpace>
struct Runtime;

} // namespace torsor::detail
