#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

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

/// For gigabytes, where a value that differs between builds will do.
template <class Range>
std::string quick_hash(const Range& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return std::to_string(
      std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

} // namespace torsor::detail::io
