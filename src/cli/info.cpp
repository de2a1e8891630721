#include "cli/compute.hpp"

#include <torsor/core/version.hpp>

namespace torsor::detail::cli {

void run_info() {
  const BuildInfo build = build_info();
  std::cout << "torsor        " << build.version << '\n'
            << "Kokkos        " << build.kokkos_version << '\n'
            << "back ends     " << build.back_ends << '\n'
            << "compiler      " << build.compiler << '\n'
            << "vector width  " << build.vector_bits << " bits\n"
            << "options       native " << (build.native ? "on" : "off") << ", HDF5 "
            << (TORSOR_HAS_HDF5 != 0 ? "on" : "off") << '\n'
            << std::flush; // a CUDA build ends in the next line if there is no GPU

  const Kokkos::ScopeGuard kokkos = start_kokkos();
  std::cout << "host threads  " << Kokkos::DefaultHostExecutionSpace().concurrency() << '\n';
#ifdef KOKKOS_ENABLE_CUDA
  std::cout << "GPU           " << Kokkos::Cuda().cuda_device_prop().name << '\n';
#endif
}

} // namespace torsor::detail::cli
