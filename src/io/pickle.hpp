#pragma once

#include <optional>
#include <string>
#include <vector>

/// The text in the two kinds of Python pickle that pandas leaves in HDF5 files. These only look for
/// strings: nothing is executed, and no object is built.
namespace torsor::detail::io {

/// The strings and integers in a pickle of protocol 0, in which PyTables stores attributes.
std::vector<std::string> words_in_pickle(const std::string& pickle);

/// The elements of a NumPy array of strings in protocol 4 or 5, in row-major order. There are none
/// if it holds other objects. They point into `pickle`.
std::optional<std::vector<std::string_view>> strings_in_pickled_array(std::string_view pickle);

} // namespace torsor::detail::io
