#include "tensor/exchange.hpp"

#include "python/bindings.hpp"

#include <torsor/core/error_kinds.hpp>
#include <torsor/tensor/dlpack.hpp>

#include <dlpack/dlpack.h>

namespace torsor::detail::python {
namespace {

template <class Managed>
constexpr const char* used_name =
    std::is_same_v<Managed, DLManagedTensor> ? "used_dltensor" : "used_dltensor_versioned";
template <class Managed>
constexpr const char* fresh_name = used_name<Managed> + 5;

template <class Managed>
nb::object in_capsule(Managed* managed) {
  return nb::steal(PyCapsule_New(managed, fresh_name<Managed>, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, fresh_name<Managed>) != 0) { // nobody took it
      const nb::error_scope pending;
      auto* const own = static_cast<Managed*>(PyCapsule_GetPointer(capsule, fresh_name<Managed>));
      own->deleter(own);
    }
  }));
}

/// Null if the capsule holds something else.
template <class Managed>
Managed* taken_from(nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), fresh_name<Managed>) == 0) {
    return nullptr;
  }
  void* const managed = PyCapsule_GetPointer(capsule.ptr(), fresh_name<Managed>);
  PyCapsule_SetName(capsule.ptr(), used_name<Managed>);
  return static_cast<Managed*>(managed);
}

Tensor from_capsule(nb::handle capsule) {
  if (auto* const managed = taken_from<DLManagedTensorVersioned>(capsule)) {
    return from_dlpack(managed);
  }
  if (auto* const managed = taken_from<DLManagedTensor>(capsule)) {
    return from_dlpack(managed);
  }
  fail_with<DTypeError>(
      "expected an array with __dlpack__, or a DLPack capsule that is not yet used");
}

Tensor from_producer(nb::handle producer) {
  if (!nb::hasattr(producer, "__dlpack__")) {
    return from_capsule(producer);
  }
  nb::dict arguments;
  const Platform& gpu = gpu_platform();
  if (nb::cast<int>(nb::int_(producer.attr("__dlpack_device__")()[0])) == gpu.dlpack_device &&
      gpu.has_streams) {
    arguments["stream"] = default_stream();
  }
  const nb::object give = producer.attr("__dlpack__");
  try {
    return from_capsule(give(
        "max_version"_a = nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION), **arguments));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) { // by which older producers say that they are
      throw;
    }
  }
  return from_capsule(give(**arguments));
}

nb::tuple dlpack_device(const Tensor& tensor) {
  return nb::make_tuple(dlpack_device_type(tensor.device()), tensor.device().index);
}

/// The pool cannot see a consumer's own stream, so the memory returns only once the GPU is idle.
Tensor released_when_idle(const Tensor& tensor) {
  const std::shared_ptr<const void> owner(new Tensor(tensor), [](const Tensor* held) {
    fence_all();
    delete held;
  });
  const auto wrap = [&](auto* data) {
    return Tensor::wrap(data, tensor.dtype(), tensor.shape(), tensor.strides(), tensor.executor(),
                        owner);
  };
  return tensor.is_read_only() ? wrap(static_cast<const void*>(tensor.data()))
                               : wrap(tensor.data());
}

nb::object to_capsule(Tensor tensor, nb::handle /*stream*/, nb::handle max_version,
                      nb::handle device, std::optional<bool> copy) {
  const bool moves = !device.is_none() && !nb::tuple(device).equal(dlpack_device(tensor));
  const bool versioned = !max_version.is_none() && nb::cast<int>(max_version[0]) >= 1;
  if (moves && (copy == false || nb::cast<int>(nb::int_(device[0])) != kDLCPU)) {
    throw nb::buffer_error("the tensor is on another device");
  }
  if (tensor.is_read_only() && !versioned && !moves && copy != true) {
    throw nb::buffer_error("the tensor is read-only, which only DLPack 1.0 and later can say");
  }
  without_gil([&] {
    tensor = moves ? tensor.to(Device::cpu()) : copy == true ? tensor.clone() : tensor;
    tensor.executor().fence();
  });
  if (!tensor.device().is_cpu()) {
    tensor = released_when_idle(tensor);
  }
  return versioned ? in_capsule(to_dlpack(tensor)) : in_capsule(to_legacy_dlpack(tensor));
}

nb::object to_numpy(nb::handle self, nb::handle dtype, std::optional<bool> copy) {
  const nb::module_ numpy = nb::module_::import_("numpy");
  const auto& tensor = nb::cast<const Tensor&>(self);
  if (!tensor.device().is_cpu() && copy == false) {
    fail("a tensor on ", tensor.device(), " cannot become a NumPy array without a copy");
  }
  const Tensor on_host = without_gil([&] { return tensor.to(Device::cpu()); });
  return numpy.attr("asarray")(numpy.attr("from_dlpack")(on_host), dtype, "copy"_a = copy);
}

} // namespace

Tensor as_tensor(nb::handle object) {
  if (nb::isinstance<Tensor>(object)) {
    return nb::cast<const Tensor&>(object);
  }
  if (nb::hasattr(object, "__dlpack__")) {
    return from_producer(object);
  }
  const nb::object array = nb::module_::import_("numpy").attr("asarray")(object);
  as_dtype(array.attr("dtype"));
  return from_producer(array);
}

Tensor borrow(nb::handle capsule, std::optional<std::uintptr_t> stream) {
  if (!stream) {
    return from_capsule(capsule);
  }
  const Executor queue = executor_on_stream(*stream);
  return from_dlpack_in_order(taken_from<DLManagedTensor>(capsule), queue);
}

nb::object lend(const Tensor& tensor) {
  return in_capsule(to_legacy_dlpack_in_order(tensor));
}

void bind_exchange(nb::module_& core, nb::class_<Tensor>& tensor) {
  core.def("from_dlpack", from_producer, "array"_a, "A tensor over the array's memory.");
  tensor.def("__dlpack_device__", dlpack_device)
      .def("__dlpack__", to_capsule, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none())
      .def("__array__", to_numpy, "dtype"_a = nb::none(), "copy"_a = nb::none());
  core.def("_borrow", borrow, "capsule"_a, "stream"_a.none());
  core.def("_lend", lend);
}

} // namespace torsor::detail::python
