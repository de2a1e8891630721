#include "backend/region.hpp"

#include <Kokkos_Core.hpp>

namespace torsor::detail {
namespace {

thread_local bool in_region = false;

} // namespace

Region::Region(const char* name) : pushed_(Kokkos::Tools::profileLibraryLoaded() && !in_region) {
  if (pushed_) {
    Kokkos::Profiling::pushRegion(name);
    in_region = true;
  }
}

Region::~Region() {
  if (pushed_) {
    in_region = false;
    Kokkos::Profiling::popRegion();
  }
}

} // namespace torsor::detail
