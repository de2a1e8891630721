#include "backend/element_kernel.hpp"
#include "tensor/loop.hpp"
#include "tensor/scalar_ops.hpp"
#include "tensor/visit.hpp"

namespace torsor::detail {
namespace {

template <BinaryOp Op>
struct Predicate {
  template <class T>
  TORSOR_FUNCTION static bool apply(T a, T b) {
    const int nonzero = static_cast<int>(a != 0) + static_cast<int>(b != 0);
    switch (Op) {
    case BinaryOp::logical_and:
      return nonzero == 2;
    case BinaryOp::logical_or:
      return nonzero > 0;
    case BinaryOp::logical_xor:
      return nonzero == 1;
    case BinaryOp::lt:
      return a < b;
    case BinaryOp::le:
      return a <= b;
    case BinaryOp::eq:
      return a == b;
    default:
      return a != b;
    }
  }
};

template <class Function>
struct ArithmeticOn {
  template <class T>
  ElementKernel operator()(T /*type*/) const {
    return element_kernel<Function, T, T, T>();
  }
};

template <BinaryOp Op>
struct PredicateOn {
  template <class T>
  ElementKernel operator()(T /*type*/) const {
    return element_kernel<Predicate<Op>, std::uint8_t, T, T>();
  }
};

} // namespace

ElementKernel binary_kernel(BinaryOp op, DType dtype) {
  switch (op) {
  case BinaryOp::add:
    return visit_signless(dtype, ArithmeticOn<Add>{});
  case BinaryOp::sub:
    return visit_signless(dtype, ArithmeticOn<Subtract>{});
  case BinaryOp::mul:
    return visit_signless(dtype, ArithmeticOn<Multiply>{});
  case BinaryOp::div:
    return visit_number(dtype, ArithmeticOn<Divide>{});
  case BinaryOp::maximum:
    return visit_number(dtype, ArithmeticOn<Maximum>{});
  case BinaryOp::minimum:
    return visit_number(dtype, ArithmeticOn<Minimum>{});
  case BinaryOp::logical_and:
    return visit_signless(dtype, PredicateOn<BinaryOp::logical_and>{});
  case BinaryOp::logical_or:
    return visit_signless(dtype, PredicateOn<BinaryOp::logical_or>{});
  case BinaryOp::logical_xor:
    return visit_signless(dtype, PredicateOn<BinaryOp::logical_xor>{});
  case BinaryOp::lt:
  case BinaryOp::gt:
    return visit_number(dtype, PredicateOn<BinaryOp::lt>{});
  case BinaryOp::le:
  case BinaryOp::ge:
    return visit_number(dtype, PredicateOn<BinaryOp::le>{});
  case BinaryOp::eq:
    return visit_signless(dtype, PredicateOn<BinaryOp::eq>{});
  default:
    return visit_signless(dtype, PredicateOn<BinaryOp::ne>{});
  }
}

} // namespace torsor::detail
