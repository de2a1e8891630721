#include "support/files.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

namespace torsor::test {

namespace fs = std::filesystem;

fs::path source_file(const std::string& relative) {
  return fs::path(TORSOR_SOURCE_DIR) / relative;
}

fs::path reference_data() {
  return TORSOR_REFERENCE_DATA;
}

std::string contents_of(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    throw std::runtime_error("cannot open " + file.string());
  }
  return {std::istreambuf_iterator<char>(stream), {}};
}

std::vector<std::vector<std::string>> words_of(const std::string& text) {
  std::vector<std::vector<std::string>> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with('#')) {
      std::ranges::replace(line, ',', ' ');
      std::istringstream words(line);
      lines.emplace_back(std::istream_iterator<std::string>(words),
                         std::istream_iterator<std::string>());
    }
  }
  return lines;
}

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::temp_directory_path() / "torsor-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::runtime_error("cannot make " + pattern);
  }
  folder_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path(name), std::ios::binary) << contents;
  return path(name);
}

void ScratchFolder::copy_data(const std::string& name) const {
  fs::copy(source_file("unit_tests/data") / name, folder_, fs::copy_options::recursive);
}

} // namespace torsor::test
