#pragma once

#include <Kokkos_Core.hpp>

#include <memory>

namespace torsor::detail {

/// Holds a copy of a View or an instance. Destroying one after Kokkos::finalize would abort, so a
/// copy that lives that long is left alone.
template <class Handle>
std::shared_ptr<const void> own_until_finalize(const Handle& handle) {
  return {new Handle(handle), [](const Handle* copy) {
            if (!Kokkos::is_finalized()) {
              delete copy;
            }
          }};
}

} // namespace torsor::detail
