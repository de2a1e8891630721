#include "python/bindings.hpp"

#include <Kokkos_Core.hpp>

#include <map>

namespace torsor::detail::python {

void start_kokkos() {
  if (Kokkos::is_finalized()) {
    throw nb::import_error("Kokkos has been finalised, and cannot start again");
  }
  if (!Kokkos::is_initialized()) {
    Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
    // This runs after the interpreter's last object has had its chance to read a tensor.
    Py_AtExit([] {
      if (Kokkos::is_initialized()) {
        Kokkos::finalize();
      }
    });
  }
}

void stop_threads_before_forks() {
#ifdef KOKKOS_ENABLE_OPENMP
  // With GNU's OpenMP a child would wait for ever for threads that only its parent has.
  nb::module_::import_("os").attr("register_at_fork")(
      "before"_a = nb::cpp_function([] { omp_pause_resource_all(omp_pause_soft); }));
#endif
}

void fence_all() {
  if (Kokkos::is_initialized()) {
    Kokkos::fence("torsor::python::release");
  }
}

#ifdef KOKKOS_ENABLE_CUDA

Executor executor_on_stream(std::uintptr_t stream) {
  static std::map<std::uintptr_t, Executor> known; // PyTorch never destroys a stream
  const auto place = known.find(stream);
  return place != known.end()
             ? place->second
             : known[stream] = Kokkos::Cuda(reinterpret_cast<cudaStream_t>(stream));
}

std::uintptr_t default_stream() {
  return reinterpret_cast<std::uintptr_t>(Kokkos::Cuda().cuda_stream());
}

#else

// Both throw, as there is no GPU.

Executor executor_on_stream(std::uintptr_t /*stream*/) {
  return Device::cuda();
}

std::uintptr_t default_stream() {
  Device::cuda();
  return 0;
}

#endif

} // namespace torsor::detail::python
