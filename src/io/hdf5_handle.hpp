#pragma once

#include <hdf5.h>

#include <utility>

namespace torsor::detail::io {

/// Owns an HDF5 identifier of any kind. A failed call leaves it false.
class Handle {
public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() { close(); }

  explicit operator bool() const { return id_ >= 0; }
  hid_t get() const { return id_; }

  /// Whether that succeeded, which matters where closing writes.
  bool close() { return id_ < 0 || H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)) >= 0; }

private:
  hid_t id_;
};

/// We report failures ourselves. Nor should HDF5 close files at exit: for one that could not be
/// written it would try again, and crash.
inline void silence_hdf5() {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

} // namespace torsor::detail::io
