#include "tensor/access.hpp"
#include "tensor/exchange.hpp"

#include <torsor/core/error_kinds.hpp>
#include <torsor/tensor/dlpack.hpp>

#include <dlpack/dlpack.h>

namespace torsor {

using detail::fail;

namespace {

DLDataType dlpack_type(DType dtype) {
  constexpr std::uint8_t codes[] = {kDLBool, kDLInt, kDLUInt, kDLFloat};
  detail::require_numeric("to_dlpack", dtype);
  return {codes[static_cast<int>(dtype.kind())], static_cast<std::uint8_t>(8 * dtype.size()), 1};
}

template <class Managed>
Managed* exported(const Tensor& tensor) {
  struct Holder {
    Tensor tensor;
    Managed managed{};
  };
  const DLDataType type = dlpack_type(tensor.dtype());
  auto* const holder = new Holder{tensor};
  const Tensor& held = holder->tensor;
  holder->managed.dl_tensor = {
      .data = held.data(),
      .device = {static_cast<DLDeviceType>(detail::dlpack_device_type(held.device())),
                 held.device().index},
      .ndim = held.rank(),
      .dtype = type,
      .shape = const_cast<std::int64_t*>(held.shape().begin()),
      .strides = const_cast<std::int64_t*>(held.strides().begin()),
      .byte_offset = 0};
  holder->managed.manager_ctx = holder;
  holder->managed.deleter = [](Managed* self) { delete static_cast<Holder*>(self->manager_ctx); };
  return &holder->managed;
}

template <class Managed>
std::shared_ptr<Managed> owned(Managed* managed) {
  if (managed == nullptr) {
    fail("from_dlpack: the pointer is null");
  }
  return {managed, [](Managed* self) {
            if (self->deleter != nullptr) {
              self->deleter(self);
            }
          }};
}

Tensor imported(const DLTensor& given, bool read_only, std::shared_ptr<const void> owner) {
  const auto* const dtype = std::ranges::find_if(numeric_dtypes, [&](DType candidate) {
    return dlpack_type(candidate).code == given.dtype.code &&
           dlpack_type(candidate).bits == given.dtype.bits;
  });
  if (dtype == std::end(numeric_dtypes) || given.dtype.lanes != 1) {
    const bool is_float = given.dtype.code == kDLFloat || given.dtype.code == kDLBfloat;
    detail::fail_with<DTypeError>("from_dlpack: there is no dtype for ",
                                  given.dtype.lanes != 1 ? "vectors of " : "", +given.dtype.bits,
                                  "-bit ",
                                  is_float                         ? "floats"
                                  : given.dtype.code == kDLComplex ? "complex numbers"
                                                                   : "values of this kind",
                                  ". Convert them to one of ", detail::join(numeric_dtypes));
  }
  const int kind = given.device.device_type;
  const detail::Platform& gpu = detail::gpu_platform();
  const bool on_host = kind == kDLCPU || kind == kDLCUDAHost || kind == kDLROCMHost;
  if (!on_host && kind != gpu.dlpack_device) {
    fail("from_dlpack: DLPack's device type ", kind, " is neither the CPU nor that of ",
         Device::gpu());
  }
  const Executor where(on_host ? Device::cpu() : Device::gpu(given.device.device_id));
  const Dims shape(std::span(given.shape, given.ndim));
  Dims strides(std::span(given.strides, given.strides != nullptr ? given.ndim : 0));
  for (std::int64_t& stride : strides) { // CuPy divides a negative count of bytes as if unsigned
    stride = static_cast<std::int64_t>(static_cast<std::uint64_t>(stride) * dtype->size()) /
             dtype->size();
  }
  void* const data = static_cast<std::byte*>(given.data) + given.byte_offset;
  return read_only ? Tensor::wrap(static_cast<const void*>(data), *dtype, shape, strides, where,
                                  std::move(owner))
                   : Tensor::wrap(data, *dtype, shape, strides, where, std::move(owner));
}

} // namespace

int detail::dlpack_device_type(Device device) {
  return device.is_cpu() ? int{kDLCPU} : gpu_platform().dlpack_device;
}

DLManagedTensorVersioned* to_dlpack(const Tensor& tensor) {
  tensor.executor().fence();
  auto* const managed = exported<DLManagedTensorVersioned>(tensor);
  managed->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  managed->flags = tensor.is_read_only() ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  return managed;
}

DLManagedTensor* to_legacy_dlpack(const Tensor& tensor) {
  tensor.executor().fence();
  if (tensor.is_read_only()) {
    fail("to_legacy_dlpack: the tensor is read-only, which only versioned DLPack can say");
  }
  return exported<DLManagedTensor>(tensor);
}

Tensor detail::from_dlpack_in_order(DLManagedTensor* managed, const Executor& queue) {
  auto storage = std::make_shared<Storage>(queue);
  storage->owner = owned(managed);
  const Tensor view = imported(managed->dl_tensor, false, nullptr);
  if (view.device() != queue.device()) {
    fail("the devices ", queue.device(), " and ", view.device(), " differ");
  }
  if (view.size() > 0) {
    std::tie(storage->begin, storage->end) = byte_range(view);
  }
  return TensorAccess::make(std::move(storage), view.data(), view.dtype(), view.shape(),
                            view.strides());
}

Tensor from_dlpack(DLManagedTensorVersioned* managed) {
  auto owner = owned(managed);
  if (managed->version.major != DLPACK_MAJOR_VERSION) {
    fail("from_dlpack: DLPack ", managed->version.major, " is not supported, only ",
         DLPACK_MAJOR_VERSION);
  }
  return imported(managed->dl_tensor, (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0,
                  std::move(owner));
}

Tensor from_dlpack(DLManagedTensor* managed) {
  auto owner = owned(managed);
  return imported(managed->dl_tensor, false, std::move(owner));
}

} // namespace torsor
