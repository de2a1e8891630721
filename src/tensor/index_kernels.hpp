#pragma once

#include "tensor/access.hpp"

namespace torsor::detail {

/// start, start + step and so on, as int64 that wraps.
Tensor progression(Index count, Index start, Index step, const Executor& where);

/// The row-major positions at which a boolean tensor is true. Waits for its executor.
Tensor true_positions(const Tensor& mask);

/// Replaces each of these contiguous int64 values by skipped_write if it comes again later.
void keep_last_of_each(const Tensor& offsets);

} // namespace torsor::detail
