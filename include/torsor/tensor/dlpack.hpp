#pragma once

#include <torsor/tensor/tensor.hpp>

struct DLManagedTensor;
struct DLManagedTensorVersioned;

/// Exchange with other libraries, without a copy.
namespace torsor {

/// The caller must call the result's deleter. These wait for the tensor's executor, so that the
/// consumer may use any stream. The legacy form cannot say read-only, and refuses such a tensor.
DLManagedTensorVersioned* to_dlpack(const Tensor& tensor);
DLManagedTensor* to_legacy_dlpack(const Tensor& tensor);

/// Takes ownership, also if it throws. The producer's work must be done, or be ordered before the
/// device's default instance.
Tensor from_dlpack(DLManagedTensorVersioned* managed);
Tensor from_dlpack(DLManagedTensor* managed);

} // namespace torsor
