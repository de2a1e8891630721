#pragma once

#include <torsor/core/error.hpp>

/// Errors that a caller may want to tell from the rest.
namespace torsor {

/// An index or an axis is out of range.
class IndexError : public Error {
public:
  using Error::Error;
};

/// An op does not take this dtype, or these two together.
class DTypeError : public Error {
public:
  using Error::Error;
};

/// A dtype cannot hold a scalar.
class OverflowError : public Error {
public:
  using Error::Error;
};

class MemoryError : public Error {
public:
  using Error::Error;
};

namespace detail {

template <class Kind, class... Parts>
[[noreturn]] void fail_with(const Parts&... parts) {
  throw Kind(text(parts...));
}

} // namespace detail
} // namespace torsor
