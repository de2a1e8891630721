#pragma once

#include "backend/platform.hpp"

#include <torsor/tensor/tensor.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace torsor::detail::python {

namespace nb = nanobind;
using namespace nb::literals;

/// A Tensor as it is, anything with __dlpack__ without a copy, and the rest through NumPy.
Tensor as_tensor(nb::handle object);

/// A torsor, NumPy or PyTorch dtype, or the name of one.
DType as_dtype(nb::handle object);

/// "cpu", or "gpu", "cuda" or the name of Kokkos's GPU back end, with or without ":N".
bool names_a_device(std::string_view name);

/// Such a name, or anything that prints as one. None is the host.
Executor as_executor(nb::handle object);

/// An integer, or a sequence of them.
Dims as_dims(nb::handle object);

nb::tuple as_tuple(const Dims& dims);

/// From and to capsules, for torsor.torch. It works on PyTorch's current stream, so it never waits.
Tensor borrow(nb::handle capsule, std::optional<std::uintptr_t> stream);
nb::object lend(const Tensor& tensor);

/// Every kernel runs in one of these.
template <class Call>
auto without_gil(const Call& call) {
  const nb::gil_scoped_release released;
  return call();
}

void start_kokkos();
void stop_threads_before_forks();
Executor executor_on_stream(std::uintptr_t stream);
void fence_all();

void bind_tensor(nb::module_& core, nb::class_<Tensor>& tensor);
void bind_elementwise(nb::module_& core, nb::class_<Tensor>& tensor);
void bind_exchange(nb::module_& core, nb::class_<Tensor>& tensor);
void bind_geometry(nb::module_& core);
void bind_index(nb::module_& core);
void bind_contact(nb::module_& core);
void bind_score(nb::module_& core);
void bind_transform(nb::module_& core);

/// A tensor, or a Python or NumPy number. A Tensor is not copied, which a small op would feel.
class Operand {
public:
  explicit Operand(nb::handle object);
  operator TensorOrScalar() const { return value_; }

  static std::optional<Scalar> as_scalar(nb::handle object);

private:
  nb::object owner_;
  TensorOrScalar value_ = 0;
};

} // namespace torsor::detail::python
