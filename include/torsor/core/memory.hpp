#pragma once

#include <cstddef>

/// Temporaries come from a cache, because freeing a Kokkos allocation synchronises the device.
/// The cache empties itself at Kokkos::finalize. These functions are safe in any host thread.
namespace torsor {

/// Bytes held for reuse and not in use, over all memory spaces.
std::size_t cached_memory();

/// Caps cached_memory(), at first 4 GiB, and returns the previous cap.
std::size_t set_cached_memory_limit(std::size_t bytes);

/// Hands all cached memory back to Kokkos, which may fence.
void release_memory();

} // namespace torsor
