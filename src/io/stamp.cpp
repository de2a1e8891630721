#include "io/stamp.hpp"

#include "io/file.hpp"
#include "io/hash.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace torsor::detail::io {

Stamp::State Stamp::state_of(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) { // a pipe is read only once
    return {};
  }
  return {file.st_size,
          static_cast<Index>(file.st_ino),
          {file.st_mtim.tv_sec, file.st_mtim.tv_nsec},
          {file.st_ctim.tv_sec, file.st_ctim.tv_nsec}};
}

std::string Stamp::fingerprint() const {
  // Files from one archive often share their size and time. A few pages tell them apart.
  constexpr Index samples = 64;
  constexpr Index page = 4096;
  const File file(path_, O_RDONLY);
  const Index step = std::max(page, state_.size / samples);
  Hash hash;
  std::vector<std::byte> bytes;
  for (Index end = state_.size; end > 0; end -= step) {
    bytes.resize(std::min(page, end));
    file.read(end - std::ssize(bytes), bytes);
    hash.add(bytes);
  }
  return text(state_.size, ' ', join(state_.modified, " "), ' ', hash.value);
}

void Stamp::require_unchanged() const {
  if (state_of(path_) != state_) {
    fail(path_, " changed while the job ran, so there is no result");
  }
}

} // namespace torsor::detail::io
