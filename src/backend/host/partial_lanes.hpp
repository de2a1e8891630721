#pragma once

#include "backend/host/lanes.hpp"

/// Loads and stores of the first `count` lanes of doubles, which touch no memory beyond those. The
/// count is at least 1, and may exceed the lanes.
namespace torsor::detail {

#if defined(TORSOR_X86) && defined(__AVX512F__) && !defined(TORSOR_DEVICE_PASS)
#define TORSOR_HAS_MASKED_ACCESS
struct FirstLanes {
  __mmask8 mask;

  explicit FirstLanes(int count) : mask(count < 8 ? (1U << count) - 1 : 0xFF) {}
  __m512d load(const double* from) const { return _mm512_maskz_loadu_pd(mask, from); }
  void store(__m512d x, double* to) const { _mm512_mask_storeu_pd(to, mask, x); }
};
#elif defined(TORSOR_X86) && defined(__AVX__) && !defined(TORSOR_DEVICE_PASS)
#define TORSOR_HAS_MASKED_ACCESS
struct FirstLanes {
  __m256i mask;

  explicit FirstLanes(int count) : mask(__m256i{0, 1, 2, 3} < count) {}
  __m256d load(const double* from) const { return _mm256_maskload_pd(from, mask); }
  void store(__m256d x, double* to) const { _mm256_maskstore_pd(to, mask, x); }
};
#endif

template <class S>
TORSOR_FUNCTION S load_first(const double* from, [[maybe_unused]] int count) {
  if constexpr (lane_count<S> == 1) {
    return load_lanes<S>(from);
  } else {
#ifdef TORSOR_HAS_MASKED_ACCESS
    return S(FirstLanes(count).load(from));
#else
    return make_lanes<S>([&](int lane) TORSOR_INLINE { return lane < count ? from[lane] : 0; });
#endif
  }
}

template <class S>
TORSOR_FUNCTION void store_first(const S& x, double* to, [[maybe_unused]] int count) {
  if constexpr (lane_count<S> == 1) {
    store_lanes(x, to);
  } else {
#ifdef TORSOR_HAS_MASKED_ACCESS
    FirstLanes(count).store(x.values, to);
#else
    for (int lane = 0; lane < lane_count<S> && lane < count; ++lane) {
      to[lane] = get_lane(x, lane);
    }
#endif
  }
}

} // namespace torsor::detail
