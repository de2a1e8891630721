#pragma once

namespace torsor {

struct Skip {};

/// Stands in for an output that the caller does not want.
inline constexpr Skip skip;

} // namespace torsor
