#include "io/file.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace torsor::detail::io {

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  require(descriptor_ >= 0, "open");
}

File::~File() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

File File::temporary() {
  std::string name = std::filesystem::temp_directory_path() / "torsor-XXXXXX";
  File file;
  file.descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  file.path_ = name;
  file.require(file.descriptor_ >= 0 && unlink(name.c_str()) == 0, "create");
  return file;
}

void File::read(Index position, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    errno = ENODATA;
    const Index count = pread(descriptor_, bytes.data(), bytes.size(), position);
    require(count > 0, "read");
    position += count;
    bytes = bytes.subspan(count);
  }
}

void File::write(Index position, Bytes bytes) const {
  while (!bytes.empty()) {
    const Index count = pwrite(descriptor_, bytes.data(), bytes.size(), position);
    require(count > 0, "write");
    position += count;
    bytes = bytes.subspan(count);
  }
}

void File::resize(Index size) const {
  require(ftruncate(descriptor_, size) == 0, "write");
}

void File::sync() const {
  require(fdatasync(descriptor_) == 0, "write");
}

File::Lock File::try_lock(Sharing sharing) const {
  if (flock(descriptor_, (sharing == shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) {
    return Lock::taken;
  }
  return errno == EWOULDBLOCK ? Lock::held_by_another : Lock::unsupported;
}

void File::require(bool succeeded, const char* action) const {
  if (const int cause = errno; !succeeded) {
    throw std::system_error(cause, std::generic_category(),
                            text("cannot ", action, ' ', path_.string()));
  }
}

} // namespace torsor::detail::io
