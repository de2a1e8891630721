#include "backend/lanes.hpp"

#include <torsor/core/error.hpp>
#include <torsor/core/version.hpp>

namespace torsor {

BuildInfo build_info() {
  std::vector<std::string> back_ends;
#define TORSOR_APPEND_NAME(Space) back_ends.emplace_back(Space::name());
  TORSOR_FOR_EACH_SPACE(TORSOR_APPEND_NAME)
  return {.version = TORSOR_VERSION_STRING,
          .kokkos_version = detail::text(KOKKOS_VERSION_MAJOR, '.', KOKKOS_VERSION_MINOR, '.',
                                         KOKKOS_VERSION_PATCH),
          .back_ends = detail::join(back_ends),
          .compiler = TORSOR_COMPILER,
          .vector_bits = detail::has_host_paths ? 8 * detail::vector_bytes : 0,
          .native = TORSOR_NATIVE != 0,
          .portable_kernels = TORSOR_PORTABLE_KERNELS != 0};
}

} // namespace torsor
