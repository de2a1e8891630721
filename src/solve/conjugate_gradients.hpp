#pragma once

#include "solve/linear_system.hpp"

#include <memory>

namespace torsor::detail {

/// Conjugate gradients, preconditioned by the blocks on the diagonal. They need no more memory than
/// H, and few steps on the well-connected graphs whose Cholesky factors fill in.
template <class ExecutionSpace>
std::unique_ptr<LinearSystem> conjugate_gradients(const ExecutionSpace& exec,
                                                  const Structure& structure,
                                                  const BlockGraph& graph);

} // namespace torsor::detail
