#pragma once

#include <string>

namespace torsor::test {

/// Gives the bytes to a reader: csv, kitti, folder, array, columns, npy or pickle. Returns whether
/// it took them. It may refuse them with an Error, and anything else that it throws is a fault.
bool fuzz(const std::string& reader, const std::string& bytes);

} // namespace torsor::test
