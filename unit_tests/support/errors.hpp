#pragma once

#include <torsor/core/error.hpp>

#include <gmock/gmock.h>

namespace torsor::test {

/// The message of the Error that a call throws.
template <class Call>
std::string error_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

using testing::HasSubstr;

} // namespace torsor::test
