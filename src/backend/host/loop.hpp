#pragma once

#include "backend/loop.hpp"

namespace torsor::detail {

/// Deals the loop to the threads in blocks, and gives those to the kernel's `on_host`.
void run_on_host(const char* label, const Executor& executor, const ElementKernel& kernel,
                 const Loop& loop);

} // namespace torsor::detail
