#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace torsor::detail::io {

/// FNV-1a. Files record it, so unlike std::hash it must be the same in every build.
struct Hash {
  std::uint64_t value = 0xCBF29CE484222325U;

  template <class Range>
  Hash& add(const Range& values) {
    for (const std::byte byte : std::as_bytes(std::span(values))) {
      value = (value ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001B3U;
    }
    return *this;
  }
};

} // namespace torsor::detail::io
