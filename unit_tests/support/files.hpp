#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace torsor::test {

/// A file of the source tree.
std::filesystem::path source_file(const std::string& relative);

/// Empty unless the build was given TORSOR_REFERENCE_DATA.
std::filesystem::path reference_data();

std::string contents_of(const std::filesystem::path& file);

/// The lines that are not comments, split at spaces and commas.
std::vector<std::vector<std::string>> words_of(const std::string& text);

/// Removed, with all that it holds, when the test ends.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path(const std::string& name) const { return folder_ / name; }
  std::string write(const std::string& name, const std::string& contents) const;

  /// Copies in all that a folder of unit_tests/data holds.
  void copy_data(const std::string& name) const;

private:
  std::filesystem::path folder_;
};

} // namespace torsor::test
