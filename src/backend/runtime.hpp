#pragma once

/// Runtime<ExecutionSpace> has what Kokkos leaves to each back end. A new one must give its
/// `platform`, `memory_size` and `queue_of`, and takes the rest from PortableRuntime.
#include "backend/cuda/runtime.hpp"
#include "backend/hip/runtime.hpp"
#include "backend/host/runtime.hpp"
#include "backend/sycl/runtime.hpp"
