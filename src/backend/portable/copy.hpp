#pragma once

#include <torsor/backend/detail/macros.hpp>

#include <cstdint>

namespace torsor::detail {

/// The widest access that a GPU thread has, and the unit in which a team moves rows.
struct __attribute__((may_alias, aligned(16))) Chunk {
  std::uint32_t words[4];
};

/// How a team fills its scratch memory. What it copies is there after wait() and a barrier.
struct PortableCopy {
  template <class T>
  TORSOR_FUNCTION static void value(T& staged, const T& from) {
    staged = from;
  }

  /// Copies from[i] to staged(i) for i = first, first + step and so on, below `end`.
  template <class Staged>
  TORSOR_FUNCTION static void chunks(const Staged& staged, const Chunk* from, int first, int step,
                                     int end) {
    // A thread stalls at its first store, so several loads go out before it.
    constexpr int at_once = 4;
    TORSOR_KEEP_ROLLED
    for (; first < end; first += at_once * step) {
      Chunk held[at_once];
      TORSOR_UNROLL
      for (int i = 0; i < at_once; ++i) {
        held[i] = from[first + i * step < end ? first + i * step : first];
      }
      TORSOR_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (first + i * step < end) {
          staged(first + i * step) = held[i];
        }
      }
    }
  }

  TORSOR_FUNCTION static void wait() {}

  /// Tells the compiler that this is a team's scratch memory.
  TORSOR_FUNCTION static void assume_scratch(const void* /*address*/) {}
};

/// A back end with a quicker way specialises this.
template <class ExecutionSpace>
struct ScratchCopy : PortableCopy {};

} // namespace torsor::detail
