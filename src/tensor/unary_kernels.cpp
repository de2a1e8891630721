#include "backend/element_kernel.hpp"
#include "tensor/loop.hpp"
#include "tensor/scalar_ops.hpp"
#include "tensor/visit.hpp"

namespace torsor::detail {
namespace {

template <UnaryOp Op>
struct Elementary : TakesLanes {
  template <class S>
  TORSOR_FUNCTION static S apply(S x) {
    if constexpr (Op == UnaryOp::sqrt) {
      return sqrt(x);
    } else if constexpr (Op == UnaryOp::exp) {
      return exp(x);
    } else if constexpr (Op == UnaryOp::log) {
      return log(x);
    } else {
      return Op == UnaryOp::sin ? unit_complex(x).im : unit_complex(x).re;
    }
  }
};

struct Absolute {
  template <class T>
  TORSOR_FUNCTION static T apply(T x) {
    if constexpr (std::is_floating_point_v<T>) {
      return abs(x);
    } else if constexpr (std::is_signed_v<T>) {
      return x < 0 ? Negate::apply(x) : x;
    } else {
      return x;
    }
  }
};

struct IsZero {
  template <class T>
  TORSOR_FUNCTION static bool apply(T x) {
    return x == 0;
  }
};

struct IsFinite {
  template <class T>
  TORSOR_FUNCTION static bool apply(T x) {
    if constexpr (std::is_floating_point_v<T>) {
      return abs(x) < infinity<T>;
    } else {
      return true;
    }
  }
};

template <class Function, bool GivesBool = false>
struct UnaryOn {
  template <class T>
  ElementKernel operator()(T /*type*/) const {
    return element_kernel<Function, std::conditional_t<GivesBool, std::uint8_t, T>, T>();
  }
};

} // namespace

ElementKernel unary_kernel(UnaryOp op, DType dtype) {
  switch (op) {
  case UnaryOp::sqrt:
    return visit_floating(dtype, UnaryOn<Elementary<UnaryOp::sqrt>>{});
  case UnaryOp::sin:
    return visit_floating(dtype, UnaryOn<Elementary<UnaryOp::sin>>{});
  case UnaryOp::cos:
    return visit_floating(dtype, UnaryOn<Elementary<UnaryOp::cos>>{});
  case UnaryOp::exp:
    return visit_floating(dtype, UnaryOn<Elementary<UnaryOp::exp>>{});
  case UnaryOp::log:
    return visit_floating(dtype, UnaryOn<Elementary<UnaryOp::log>>{});
  case UnaryOp::neg:
    return visit_signless(dtype, UnaryOn<Negate>{});
  case UnaryOp::abs:
    return visit_number(dtype, UnaryOn<Absolute>{});
  case UnaryOp::logical_not:
    return visit_signless(dtype, UnaryOn<IsZero, true>{});
  default:
    return visit_signless(dtype, UnaryOn<IsFinite, true>{});
  }
}

} // namespace torsor::detail
