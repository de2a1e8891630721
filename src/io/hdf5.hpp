#pragma once

#include "io/array.hpp"
#include "io/writer.hpp"

#include <torsor/core/config.hpp>

#include <strings.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace torsor::detail::io {

inline bool has_hdf5_extension(const std::filesystem::path& file) {
  return std::ranges::any_of(std::array{".h5", ".hdf5"}, [&](const char* extension) {
    return strcasecmp(file.extension().c_str(), extension) == 0;
  });
}

#if TORSOR_HAS_HDF5

/// `dataset` may be empty when the file holds just one.
Array read_hdf5(const std::filesystem::path& file, std::string dataset, const RowFormats& formats);

/// Failures to write are thrown as std::ios::failure, with the cause in errno.
template <class T>
std::unique_ptr<Writer<T>> open_hdf5_writer(const std::filesystem::path& file,
                                            const ResultLayout& layout);

#else

inline Array read_hdf5(const std::filesystem::path& file, const std::string& /*dataset*/,
                       const RowFormats& /*formats*/) {
  fail("cannot read ", file.string(), ": this build has no HDF5");
}

template <class T>
std::unique_ptr<Writer<T>> open_hdf5_writer(const std::filesystem::path& /*file*/,
                                            const ResultLayout& /*layout*/) {
  fail("this build has no HDF5. Write a .csv file instead");
}

#endif

} // namespace torsor::detail::io
