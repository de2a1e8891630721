#pragma once

#include <strings.h>

#include <cstdint>
#include <filesystem>

namespace torsor::detail::io {

inline bool has_extension(const std::filesystem::path& file, const char* extension) {
  return strcasecmp(file.extension().c_str(), extension) == 0;
}

inline bool has_hdf5_extension(const std::filesystem::path& file) {
  return has_extension(file, ".h5") || has_extension(file, ".hdf5");
}

/// The first bytes of a file, without which no reader takes it.
inline constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1A\n";

enum class FileKind : std::uint8_t { text, hdf5, npy };

/// By its first bytes, and otherwise by its name. Throws for a format that people keep tables in
/// but that has no reader here, and says what to do.
FileKind kind_of(const std::filesystem::path& file);

} // namespace torsor::detail::io
