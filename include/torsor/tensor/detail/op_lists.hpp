#pragma once

#include <cstdint>

// clang-format off
#define TORSOR_UNARY_OPS(row)                                                                      \
  row(sqrt) row(sin) row(cos) row(exp) row(log) row(neg) row(abs) row(logical_not) row(isfinite)

/// Those from logical_and on give bool.
#define TORSOR_BINARY_OPS(row)                                                                     \
  row(add) row(sub) row(mul) row(div) row(maximum) row(minimum)                                    \
  row(logical_and) row(logical_or) row(logical_xor)                                                \
  row(gt) row(lt) row(ge) row(le) row(eq) row(ne)
// clang-format on

namespace torsor::detail {

#define TORSOR_ENUMERATOR(name) name,
enum class UnaryOp : std::uint8_t { TORSOR_UNARY_OPS(TORSOR_ENUMERATOR) };
enum class BinaryOp : std::uint8_t { TORSOR_BINARY_OPS(TORSOR_ENUMERATOR) };
#undef TORSOR_ENUMERATOR

} // namespace torsor::detail
