#pragma once

#include "backend/pass.hpp"

#include <torsor/backend/detail/macros.hpp>

#include <Kokkos_Pair.hpp>

namespace torsor::detail {

/// Where a fold starts in the input, and where its result goes.
TORSOR_FUNCTION Kokkos::pair<Index, Index> offsets_of(const Pass& pass, Index kept) {
  Kokkos::pair<Index, Index> offsets{0, 0};
  TORSOR_KEEP_ROLLED
  for (int i = 0; i < pass.rank; ++i) {
    const Index outer = i + 1 < pass.rank ? kept / pass.kept[i].extent : 0;
    const Index position = kept - outer * pass.kept[i].extent;
    offsets.first += position * pass.kept[i].input_stride;
    offsets.second += position * pass.kept[i].output_stride;
    kept = outer;
  }
  return offsets;
}

template <class Fold>
TORSOR_FUNCTION void store_fold(const typename Fold::Accumulator& value, Index offset,
                                const Pass& pass) {
  if (pass.is_last) {
    reinterpret_cast<typename Fold::Result*>(pass.output)[offset] = Fold::finish(value, pass);
  } else {
    reinterpret_cast<typename Fold::Accumulator*>(pass.output)[offset] = value;
  }
}

} // namespace torsor::detail
