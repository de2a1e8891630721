#pragma once

#include "backend/host/lanes.hpp"
#include "backend/prefetch.hpp"

#include <torsor/core/detail/shape.hpp>

#include <algorithm>

/// Between rows in memory, `pitch` values apart, and registers in which lane i belongs to row i.
namespace torsor::detail {

#if defined(TORSOR_X86) && !defined(TORSOR_DEVICE_PASS)
#define TORSOR_HAS_SQUARES

/// x86 shuffles cheaply only within blocks of 16 bytes. So a register is filled block by block,
/// from rows that are `side` apart, and each square of values is transposed where it lies.
template <class T>
class Squares {
  using Values = typename Lanes<T>::Values;
  using Floats = VectorTypes<float>::Values;
  using Block = float __attribute__((vector_size(16)));

public:
  static constexpr int side = 16 / sizeof(T);

  /// From each row(i), `Count` values: `side` of them, or three floats.
  template <int Count, class Row>
  TORSOR_FUNCTION static void load(const Row& row, Lanes<T>* columns) {
    Squares squares;
    TORSOR_UNROLL
    for (int i = 0; i < side; ++i) {
      const auto block = [&](int b) TORSOR_INLINE { return load_block<Count>(row(i + b * side)); };
#if defined(__AVX512F__)
      Floats joined = _mm512_insertf32x4(_mm512_zextps128_ps512(block(0)), block(1), 1);
      joined = _mm512_insertf32x4(_mm512_insertf32x4(joined, block(2), 2), block(3), 3);
#elif defined(__AVX__)
      const Floats joined = _mm256_set_m128(block(1), block(0));
#else
      const Floats joined = block(0);
#endif
      squares.registers_[i] = __builtin_bit_cast(Values, joined);
    }
    squares = squares.transposed();
    TORSOR_UNROLL
    for (int k = 0; k < Count; ++k) {
      columns[k] = Lanes<T>(squares.registers_[k]);
    }
  }

  template <int Count>
  TORSOR_FUNCTION static void store(const Lanes<T>* columns, T* rows, Index pitch) {
    Squares squares;
    TORSOR_UNROLL
    for (int k = 0; k < side; ++k) {
      squares.registers_[k] = columns[k % Count].values;
    }
    squares = squares.transposed();
    TORSOR_UNROLL
    for (int i = 0; i < side; ++i) {
      const auto f = __builtin_bit_cast(Floats, squares.registers_[i]);
      TORSOR_UNROLL
      for (int b = 0; b < vector_bytes / 16; ++b) {
        store_block<Count>(block_of(f, b), rows + (i + b * side) * pitch);
      }
    }
  }

private:
  TORSOR_FUNCTION Squares transposed() const {
    if constexpr (side == 2) {
      Squares result;
      result.registers_[0] = TORSOR_X86(unpacklo, pd)(registers_[0], registers_[1]);
      result.registers_[1] = TORSOR_X86(unpackhi, pd)(registers_[0], registers_[1]);
      return result;
    } else {
      return riffled().riffled();
    }
  }

  TORSOR_FUNCTION Squares riffled() const {
    Squares result;
    TORSOR_UNROLL
    for (int i = 0; i < 2; ++i) {
      result.registers_[2 * i] = TORSOR_X86(unpacklo, ps)(registers_[i], registers_[i + 2]);
      result.registers_[2 * i + 1] = TORSOR_X86(unpackhi, ps)(registers_[i], registers_[i + 2]);
    }
    return result;
  }

  TORSOR_FUNCTION static __m128 block_of(Floats f, [[maybe_unused]] int b) {
#if defined(__AVX512F__)
    if (b >= 2) {
      return b == 2 ? TORSOR_SHUFFLE(Block, f, f, 8, 9, 10, 11)
                    : TORSOR_SHUFFLE(Block, f, f, 12, 13, 14, 15);
    }
#endif
#if defined(__AVX__)
    if (b == 1) {
      return TORSOR_SHUFFLE(Block, f, f, 4, 5, 6, 7);
    }
#endif
    return TORSOR_SHUFFLE(Block, f, f, 0, 1, 2, 3);
  }

  template <int Count>
  TORSOR_FUNCTION static __m128 load_block(const T* from) {
    if constexpr (Count == side) {
      return _mm_castsi128_ps(_mm_loadu_si128(reinterpret_cast<const __m128i_u*>(from)));
    } else {
      return _mm_movelh_ps(_mm_castsi128_ps(_mm_loadu_si64(from)), _mm_load_ss(from + 2));
    }
  }

  template <int Count>
  TORSOR_FUNCTION static void store_block(__m128 block, T* to) {
    if constexpr (Count == side) {
      _mm_storeu_si128(reinterpret_cast<__m128i_u*>(to), _mm_castps_si128(block));
    } else {
      _mm_storeu_si64(to, _mm_castps_si128(block));
      to[2] = block[2];
    }
  }

  Values registers_[side];
};

#endif

/// Calls move(squares, Count, first value) to cover a row with squares, and says whether that was
/// possible. Where the width is no multiple of a square's side, the last square overlaps the one
/// before.
template <class T, class Move>
TORSOR_INLINE inline bool cover_with_squares([[maybe_unused]] int width,
                                             [[maybe_unused]] const Move& move) {
#ifdef TORSOR_HAS_SQUARES
  constexpr int side = Squares<T>::side;
  if (width >= side) {
    for (int k = 0; k < width; k += side) {
      move(Squares<T>{}, std::integral_constant<int, side>{}, std::min(k, width - side));
    }
    return true;
  }
  if (width == 3) {
    move(Squares<T>{}, std::integral_constant<int, std::min(3, side)>{}, 0);
    return true;
  }
#endif
  return false;
}

/// Fills `groups` groups of `width` registers, which start `group_size` registers apart.
template <class T>
void load_columns(const T* rows, Index pitch, int width, int groups, Lanes<T>* columns,
                  int group_size) {
  for (; groups > 0; --groups, rows += lane_count<Lanes<T>> * pitch, columns += group_size) {
    prefetch(rows, prefetch_distance, Index{width} * vector_bytes);
    const auto load = [&](auto squares, auto count, int k) TORSOR_INLINE {
      const auto row = [&](int i) TORSOR_INLINE { return rows + i * pitch + k; };
      squares.template load<decltype(count)::value>(row, columns + k);
    };
    if (!cover_with_squares<T>(width, load)) {
      for (int k = 0; k < width; ++k) {
        T lanes[lane_count<Lanes<T>>];
        for (int lane = 0; lane < lane_count<Lanes<T>>; ++lane) {
          lanes[lane] = rows[lane * pitch + k];
        }
        columns[k] = load_lanes<Lanes<T>>(lanes);
      }
    }
  }
}

template <class T>
void store_columns(const Lanes<T>* columns, int group_size, int groups, int width, T* rows,
                   Index pitch) {
  for (; groups > 0; --groups, rows += lane_count<Lanes<T>> * pitch, columns += group_size) {
    prefetch(rows, prefetch_distance, Index{width} * vector_bytes);
    const auto store = [&](auto squares, auto count, int k) TORSOR_INLINE {
      squares.template store<decltype(count)::value>(columns + k, rows + k, pitch);
    };
    if (!cover_with_squares<T>(width, store)) {
      for (int lane = 0; lane < lane_count<Lanes<T>>; ++lane) {
        for (int k = 0; k < width; ++k) {
          rows[lane * pitch + k] = get_lane(columns[k], lane);
        }
      }
    }
  }
}

} // namespace torsor::detail
