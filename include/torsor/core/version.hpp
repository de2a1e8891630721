#pragma once

#include <torsor/core/config.hpp>

#include <string>

namespace torsor {

/// How the linked library was built.
struct BuildInfo {
  std::string version;
  std::string kokkos_version;
  std::string back_ends;
  std::string compiler;
  int vector_bits;               ///< width of the SIMD registers that the host kernels use
  bool native;                   ///< built for the processor of the machine that built it
  bool portable_kernels = false; ///< built without any fast path, so vector_bits is 0
};

BuildInfo build_info();

} // namespace torsor
