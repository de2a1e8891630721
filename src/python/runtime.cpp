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
  // With GNU's OpenMP a child would wait for ever for threads that only its parent has.
  nb::module_::import_("os").attr("register_at_fork")("before"_a =
                                                          nb::cpp_function(&stop_host_threads));
}

void fence_all() {
  if (Kokkos::is_initialized()) {
    Kokkos::fence("torsor::python::release");
  }
}

Executor executor_on_stream(std::uintptr_t stream) {
  static std::map<std::uintptr_t, Executor> known; // PyTorch never destroys a stream
  const auto place = known.find(stream);
  return place != known.end() ? place->second : known[stream] = executor_on(stream);
}

} // namespace torsor::detail::python
