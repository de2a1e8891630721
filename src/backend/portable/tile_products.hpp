#pragma once

#include "backend/bits.hpp"
#include "backend/launch.hpp"
#include "backend/tiles.hpp"

namespace torsor::detail {

/// A thread keeps a square of a target in registers while it goes through that target's pairs.
struct PortableTileProducts {
  /// The variables of geometry mostly have 3, 6 or 9 columns, so few squares are partly empty.
  static constexpr int side = 3;

  TileProducts products;
  int squares; ///< along each side of a target

  template <class ExecutionSpace>
  static void run(const char* label, const ExecutionSpace& exec, const TileProducts& products) {
    const auto squares = static_cast<int>(divide_up(products.extent, side));
    for_each_index(label, exec, products.count * squares * squares,
                   PortableTileProducts{products, squares});
  }

  /// Where a tile stores `side` consecutive columns, or -1.
  struct Columns {
    int place[side];

    TORSOR_FUNCTION Columns(const Tile& tile, int first) {
      TORSOR_UNROLL
      for (int i = 0; i < side; ++i) {
        place[i] =
            (tile.columns >> (first + i) & 1) != 0 ? bits_below(tile.columns, first + i) : -1;
      }
    }
  };

  TORSOR_FUNCTION static bool has_any(const Tile& tile, int first) {
    return (tile.columns >> first & ((1U << side) - 1)) != 0;
  }

  KOKKOS_FUNCTION void operator()(Index index) const {
    const ProductSum* const sum = products.sums + index / (Index{squares} * squares);
    const auto square = static_cast<int>(index % (Index{squares} * squares));
    const int row = square / squares * side;
    const int column = square % squares * side;

    double total[side][side] = {};
    bool is_touched = false;
    for (int pair = sum[0].first_pair; pair < sum[1].first_pair; ++pair) {
      const Tile a = products.source_tiles[products.pairs[pair].a];
      const Tile b = products.source_tiles[products.pairs[pair].b];
      if (has_any(a, row) && has_any(b, column)) {
        is_touched = true;
        accumulate(a, Columns(a, row), b, Columns(b, column), total);
      }
    }
    if (!is_touched) {
      return;
    }
    const Tile target = products.target_tiles[sum->target];
    const Columns own(target, column);
    TORSOR_UNROLL
    for (int i = 0; i < side; ++i) {
      TORSOR_UNROLL
      for (int j = 0; j < side; ++j) {
        if (row + i < target.rows && own.place[j] >= 0) {
          products.target.at(target)[Index{row + i} * target.stride + own.place[j]] +=
              products.sign * total[i][j];
        }
      }
    }
  }

  TORSOR_FUNCTION void accumulate(const Tile& a, const Columns& of_a, const Tile& b,
                                  const Columns& of_b, double (&total)[side][side]) const {
    const double* from_a = products.source.at(a);
    const double* from_b = products.source.at(b);
    for (int k = 0; k < a.rows; ++k, from_a += a.stride, from_b += b.stride) {
      double left[side];
      double right[side];
      TORSOR_UNROLL
      for (int i = 0; i < side; ++i) {
        left[i] = of_a.place[i] >= 0 ? from_a[of_a.place[i]] : 0;
        right[i] = of_b.place[i] >= 0 ? from_b[of_b.place[i]] : 0;
      }
      TORSOR_UNROLL
      for (int i = 0; i < side; ++i) {
        TORSOR_UNROLL
        for (int j = 0; j < side; ++j) {
          total[i][j] += left[i] * right[j];
        }
      }
    }
  }
};

} // namespace torsor::detail
