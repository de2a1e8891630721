#pragma once

#include "backend/row_map.hpp"

#include <torsor/lie/ops.hpp>

namespace torsor::detail {

/// All the ops of a group, in the order of Op. Defined in kernel_table.hpp. Each group has a source
/// file, so that they compile side by side.
template <class ExecutionSpace, class T, Group Id>
RowKernel<ExecutionSpace, T> lie_kernel();

} // namespace torsor::detail
