#pragma once

#include "core/row_map.hpp"

#include <torsor/lie/ops.hpp>

namespace torsor::detail {

/// Defined in kernel_table.hpp. Each group has a source file, so that they compile side by side.
template <class ExecutionSpace, class T, Group Id>
RowKernel<ExecutionSpace, T> lie_kernel(Op op);

} // namespace torsor::detail
