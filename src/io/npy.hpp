#pragma once

#include "io/request.hpp"

#include <filesystem>

namespace torsor::detail::io {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// An array of numbers, or a structured one whose fields are the columns, as numpy.save writes it.
BoxTable open_npy(const std::filesystem::path& path, const Request& request);

} // namespace torsor::detail::io
