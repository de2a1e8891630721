#pragma once

#include "io/annotations.hpp"
#include "io/result.hpp"

#include <torsor/core/config.hpp>

#include <strings.h>

#include <algorithm>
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

using Attributes = std::vector<std::pair<std::string, std::string>>;

// The rest exists only if TORSOR_HAS_HDF5.

/// For a program, before it starts MPI. Otherwise HDF5 tidies up at the end, and crashes over any
/// file that it failed to write.
void never_shut_down_hdf5();

/// `dataset` may be empty or a group, if that holds one dataset or one named `boxes`. Fields are
/// the datasets beside it.
BoxTable open_hdf5(const std::filesystem::path& path, const std::string& dataset,
                   const Request& request);

/// Creates a file that is whole except for its datasets' values, and returns where those belong.
/// Each is one run of bytes, so any process can write its part without HDF5.
std::vector<Index> lay_out_hdf5(const std::filesystem::path& file,
                                const std::vector<Dataset>& datasets, const Attributes& attributes);

/// A text attribute of the root group. Empty if the file or the attribute cannot be read.
std::string hdf5_attribute(const std::filesystem::path& file, const char* name);

} // namespace torsor::detail::io
