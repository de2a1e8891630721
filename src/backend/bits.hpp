#pragma once

#include <torsor/backend/detail/macros.hpp>

#include <Kokkos_BitManipulation.hpp>

#include <cstdint>

/// Sets of up to 64 small numbers, with a bit for each.
namespace torsor::detail {

TORSOR_FUNCTION int bit_count(std::uint64_t set) {
  return Kokkos::Experimental::popcount_builtin(set);
}

TORSOR_FUNCTION int lowest_bit(std::uint64_t set) {
  return Kokkos::Experimental::countr_zero_builtin(set);
}

/// How many members are less than `bit`.
TORSOR_FUNCTION int bits_below(std::uint64_t set, int bit) {
  return bit_count(set & ((std::uint64_t{1} << bit) - 1));
}

/// The member that has `rank` smaller ones.
TORSOR_FUNCTION int nth_bit(std::uint64_t set, int rank) {
  for (; rank > 0; --rank) {
    set &= set - 1;
  }
  return lowest_bit(set);
}

} // namespace torsor::detail
