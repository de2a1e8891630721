#include "backend/element_kernel.hpp"
#include "tensor/loop.hpp"
#include "tensor/visit.hpp"

namespace torsor::detail {
namespace {

struct Same {
  template <class T>
  TORSOR_FUNCTION static T apply(T x) {
    return x;
  }
};

struct IsNonzero {
  template <class T>
  TORSOR_FUNCTION static bool apply(T x) {
    return x != 0;
  }
};

/// Towards zero, and then wrapped by the store. NaN and what 64 bits cannot hold give 0.
struct Truncated {
  template <class T>
  TORSOR_FUNCTION static std::uint64_t apply(T x) {
    if (!(x >= T(-0x1p63) && x < T(0x1p64))) {
      return 0;
    }
    return x < T(0x1p63) ? static_cast<std::uint64_t>(static_cast<std::int64_t>(x))
                         : static_cast<std::uint64_t>(x);
  }
};

struct Choose {
  template <class T>
  TORSOR_FUNCTION static T apply(std::uint8_t condition, T a, T b) {
    return condition != 0 ? a : b;
  }
};

template <class Word>
TORSOR_FUNCTION Word& word_at(Index address) {
  return *reinterpret_cast<Word*>(address); // NOLINT(performance-no-int-to-ptr)
}

template <class Word>
struct Gather {
  TORSOR_FUNCTION static Word apply(Index address, Index offset) {
    return word_at<Word>(address + offset);
  }
};

struct Scatter {
  template <class Word>
  TORSOR_FUNCTION static bool apply(Index address, Index offset, Word value) {
    if (offset != skipped_write) {
      word_at<Word>(address + offset) = value;
    }
    return false;
  }
};

template <class From>
struct CastFrom {
  template <class To>
  ElementKernel operator()(To /*type*/) const {
    if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
      return element_kernel<Truncated, To, From>();
    } else if constexpr (std::is_integral_v<To> && sizeof(To) <= sizeof(From)) {
      return element_kernel<Same, To, std::make_unsigned_t<From>>();
    } else {
      return element_kernel<Same, To, From>();
    }
  }
};

} // namespace

ElementKernel cast_kernel(DType from, DType to) {
  if (from == to) {
    return visit_word(to, []<class T>(T) { return element_kernel<Same, T, T>(); });
  }
  if (to == bool_) {
    return visit_signless(from,
                          []<class T>(T) { return element_kernel<IsNonzero, std::uint8_t, T>(); });
  }
  return visit_number(from, [&]<class T>(T) { return visit_signless(to, CastFrom<T>{}); });
}

ElementKernel where_kernel(DType dtype) {
  return visit_word(dtype,
                    []<class T>(T) { return element_kernel<Choose, T, std::uint8_t, T, T>(); });
}

ElementKernel gather_kernel(DType dtype) {
  return visit_word(dtype, []<class T>(T) { return element_kernel<Gather<T>, T, Index, Index>(); });
}

ElementKernel scatter_kernel(DType dtype) {
  return visit_word(
      dtype, []<class T>(T) { return element_kernel<Scatter, std::uint8_t, Index, Index, T>(); });
}

} // namespace torsor::detail
