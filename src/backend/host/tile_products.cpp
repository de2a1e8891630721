#include "backend/host/tile_products.hpp"

#include "backend/bits.hpp"
#include "backend/host/partial_lanes.hpp"

#include <algorithm>

namespace torsor::detail {
namespace {

using DoubleLanes = Lanes<double>;
constexpr int double_lanes = lane_count<DoubleLanes>;

/// Six rows of so many registers, and one more row for b, fill the processor's 32 or 16.
constexpr int most_strips = double_lanes == 8 ? 4 : 2;

/// a^T times some columns of b, which lie side by side in the target too.
struct TileBand {
  const double* a;
  const double* b;
  double* target;
  Index a_stride, b_stride, target_stride;
  int depth, columns;
  std::uint64_t rows; ///< of the target, that are still to come
  double sign;

  template <int Rows, int Strips>
  TORSOR_INLINE void add_rows() {
    const int last = columns - (Strips - 1) * double_lanes;
    DoubleLanes total[Rows][Strips] = {};
    TORSOR_KEEP_ROLLED
    for (int k = 0; k < depth; ++k) {
      DoubleLanes right[Strips];
      TORSOR_UNROLL
      for (int j = 0; j < Strips; ++j) {
        const double* const from = b + k * b_stride + Index{j} * double_lanes;
        right[j] =
            j < Strips - 1 ? load_lanes<DoubleLanes>(from) : load_first<DoubleLanes>(from, last);
      }
      TORSOR_UNROLL
      for (int i = 0; i < Rows; ++i) {
        const DoubleLanes left(a[k * a_stride + i]);
        TORSOR_UNROLL
        for (int j = 0; j < Strips; ++j) {
          total[i][j] = total[i][j] + left * right[j];
        }
      }
    }
    TORSOR_UNROLL
    for (int i = 0; i < Rows; ++i, rows &= rows - 1) {
      TORSOR_UNROLL
      for (int j = 0; j < Strips; ++j) {
        double* const to = target + lowest_bit(rows) * target_stride + Index{j} * double_lanes;
        const DoubleLanes change = DoubleLanes(sign) * total[i][j];
        if (j < Strips - 1) {
          store_lanes(load_lanes<DoubleLanes>(to) + change, to);
        } else {
          store_first(load_first<DoubleLanes>(to, last) + change, to, last);
        }
      }
    }
    a += Rows;
  }
};

template <int Strips = most_strips>
void add_band(TileBand band) {
  if constexpr (Strips > 1) {
    if (band.columns <= (Strips - 1) * double_lanes) {
      return add_band<Strips - 1>(band);
    }
  }
  while (bit_count(band.rows) >= 6) {
    band.add_rows<6, Strips>();
  }
  if (bit_count(band.rows) >= 3) {
    band.add_rows<3, Strips>();
  }
  while (band.rows != 0) {
    band.add_rows<1, Strips>();
  }
}

} // namespace

void HostTileProducts::operator()(Index sum) const {
  const Tile& target = products.target_tiles[products.sums[sum].target];
  for (int pair = products.sums[sum].first_pair; pair < products.sums[sum + 1].first_pair; ++pair) {
    const Tile& a = products.source_tiles[products.pairs[pair].a];
    const Tile& b = products.source_tiles[products.pairs[pair].b];
    for (std::uint64_t left = b.columns; left != 0;) {
      // A band ends at the first column that the target has and b lacks.
      const int first = lowest_bit(left);
      const std::uint64_t gaps = (target.columns & ~b.columns) >> first << first;
      const std::uint64_t run = left & ((gaps & (0 - gaps)) - 1);
      left &= ~run;
      constexpr int widest = most_strips * double_lanes;
      for (int done = 0; done < bit_count(run); done += widest) {
        add_band({products.source + a.offset,
                  products.source + b.offset + bits_below(b.columns, first) + done,
                  products.target + target.offset + bits_below(target.columns, first) + done,
                  a.stride, b.stride, target.stride, a.rows,
                  std::min(bit_count(run) - done, widest), a.columns, products.sign});
      }
    }
  }
}

} // namespace torsor::detail
