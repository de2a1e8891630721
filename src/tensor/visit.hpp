#pragma once

#include <torsor/tensor/dtype.hpp>

/// From a run-time dtype to a type: each of these returns function(T{}). A bool is a std::uint8_t.
namespace torsor::detail {

template <class Function>
auto visit_floating(DType dtype, const Function& function) {
  return dtype.size() == 4 ? function(float{}) : function(double{});
}

/// The unsigned integer of this size.
template <class Function>
auto visit_word(DType dtype, const Function& function) {
  switch (dtype.size()) {
  case 1:
    return function(std::uint8_t{});
  case 2:
    return function(std::uint16_t{});
  case 4:
    return function(std::uint32_t{});
  default:
    return function(std::uint64_t{});
  }
}

/// For ops that do the same to the bits of signed and unsigned integers, and so need one kernel.
template <class Function>
auto visit_signless(DType dtype, const Function& function) {
  return dtype.is_floating() ? visit_floating(dtype, function) : visit_word(dtype, function);
}

template <class Function>
auto visit_number(DType dtype, const Function& function) {
  if (dtype.kind() != DType::Kind::signed_integer) {
    return visit_signless(dtype, function);
  }
  return visit_word(dtype, [&]<class T>(T) { return function(std::make_signed_t<T>{}); });
}

} // namespace torsor::detail
