#include "python/bindings.hpp"
#include "python/docs.hpp"

namespace torsor::detail::python {
namespace {

using Function = Tensor (*)(const TensorOrScalar&, const TensorOrScalar&);
using IntoFunction = void (*)(const TensorOrScalar&, const TensorOrScalar&, const Tensor&);
using InPlace = const Tensor& (Tensor::*)(const TensorOrScalar&) const;

Tensor call(Function function, nb::handle a, nb::handle b) {
  const Operand first(a);
  const Operand second(b);
  return without_gil([&] { return function(first, second); });
}

auto in_place(InPlace method) {
  return [method](const nb::object& self, nb::handle other) {
    const Tensor target = as_tensor(self);
    const Operand operand(other);
    without_gil([&] { (target.*method)(operand); });
    return self;
  };
}

struct Binder {
  nb::module_& core;
  nb::class_<Tensor>& tensor;

  void binary(const char* name, Function function, IntoFunction into, InPlace method) const {
    tensor.def(
        name, [function](nb::handle self, nb::handle other) { return call(function, self, other); },
        "other"_a, method_doc(name));
    tensor.def((std::string(name) + '_').c_str(), in_place(method), "other"_a,
               method_doc(std::string(name) + '_'));
    core.def(
        name,
        [=](nb::handle a, nb::handle b, const nb::object& out) {
          if (out.is_none()) {
            return nb::cast(call(function, a, b));
          }
          const Operand operands[] = {Operand(a), Operand(b)};
          const Tensor target = as_output(out);
          without_gil([&] { into(operands[0], operands[1], target); });
          return out;
        },
        "a"_a, "b"_a, "out"_a = nb::none(), doc(name));
  }

  void unary(const char* name, Tensor (*function)(const Tensor&),
             void (*into)(const Tensor&, const Tensor&)) const {
    const auto apply = [=](nb::handle a, const nb::object& out) {
      const Tensor input = as_tensor(a);
      if (out.is_none()) {
        return nb::cast(without_gil([&] { return function(input); }));
      }
      const Tensor target = as_output(out);
      without_gil([&] { into(input, target); });
      return out;
    };
    core.def(name, apply, "a"_a, "out"_a = nb::none(), doc(name));
    tensor.def(name, [=](nb::handle self) { return apply(self, nb::none()); }, method_doc(name));
    tensor.def((std::string(name) + '_').c_str(),
               [=](const nb::object& self) { return apply(self, self); },
               method_doc(std::string(name) + '_'));
  }

  void arithmetic(const std::string& name, Function function, InPlace method) const {
    tensor.def(("__" + name + "__").c_str(),
               [=](nb::handle self, nb::handle other) { return call(function, self, other); });
    tensor.def(("__r" + name + "__").c_str(),
               [=](nb::handle self, nb::handle other) { return call(function, other, self); });
    tensor.def(("__i" + name + "__").c_str(), in_place(method));
  }
};

} // namespace

void bind_elementwise(nb::module_& core, nb::class_<Tensor>& tensor) {
  const Binder bind{core, tensor};
#define TORSOR_BIND_BINARY(name) bind.binary(#name, torsor::name, torsor::name, &Tensor::name##_);
#define TORSOR_BIND_UNARY(name) bind.unary(#name, torsor::name, torsor::name);
  TORSOR_BINARY_OPS(TORSOR_BIND_BINARY)
  TORSOR_UNARY_OPS(TORSOR_BIND_UNARY)
  bind.arithmetic("add", add, &Tensor::add_);
  bind.arithmetic("sub", sub, &Tensor::sub_);
  bind.arithmetic("mul", mul, &Tensor::mul_);

  core.def(
      "where",
      [](nb::handle condition, nb::handle a, nb::handle b) {
        const Tensor mask = as_tensor(condition);
        const Operand operands[] = {Operand(a), Operand(b)};
        return without_gil([&] { return where(mask, operands[0], operands[1]); });
      },
      "condition"_a, "a"_a, "b"_a, doc("where"));
  tensor.def(
      "isclose",
      [](const Tensor& self, nb::handle other, double rtol, double atol, bool equal_nan) {
        const Operand operand(other);
        return without_gil([&] { return self.isclose(operand, rtol, atol, equal_nan); });
      },
      "other"_a, "rtol"_a = 1e-5, "atol"_a = 1e-8, "equal_nan"_a = false, method_doc("isclose"));
}

} // namespace torsor::detail::python
