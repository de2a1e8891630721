#pragma once

#include "backend/platform.hpp"
#include "support/errors.hpp"
#include "tensor/visit.hpp"

#include <torsor/tensor/tensor.hpp>

#include <cmath>
#include <limits>
#include <numeric>
#include <random>

/// An evaluator that shares nothing with the library: every value is a long double, which holds
/// all of them exactly, and every element is found from its whole index.
namespace torsor::test {

using detail::Index;
using detail::Shape;
using Value = long double;
using Values = std::vector<Value>;

/// Calls visit(index) in row-major order.
template <class Visit>
void for_each_position(const Shape& shape, const Visit& visit) {
  Shape index(shape.size());
  for (Index remaining = detail::element_count(shape); remaining > 0; --remaining) {
    visit(index);
    for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
      index[axis] = (index[axis] + 1) % shape[axis];
      if (index[axis] != 0) {
        break;
      }
    }
  }
}

struct Naive {
  DType dtype;
  Shape shape;
  Values values;

  /// Broadcasts.
  Index position(const Shape& index) const {
    Index flat = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      flat =
          flat * shape[axis] + (shape[axis] == 1 ? 0 : index[index.size() - shape.size() + axis]);
    }
    return flat;
  }
  Value at(const Shape& index) const { return values[position(index)]; }

  template <class Entry>
  static Naive of(DType dtype, const Shape& shape, const Entry& entry) {
    Naive result{dtype, shape, {}};
    for_each_position(shape, [&](const Shape& index) { result.values.push_back(entry(index)); });
    return result;
  }
};

/// The low 64 bits of a whole number.
inline std::uint64_t low_bits(Value x) {
  const auto magnitude = static_cast<std::uint64_t>(std::abs(x));
  return x < 0 ? 0 - magnitude : magnitude;
}

inline Value wrapped(std::uint64_t bits, DType dtype) {
  return dtype == bool_
             ? bits != 0
             : detail::visit_number(dtype, [&]<class T>(T) { return Value(static_cast<T>(bits)); });
}

inline Value rounded(Value x, DType dtype) {
  return dtype == float32 ? static_cast<float>(x) : dtype == float64 ? static_cast<double>(x) : x;
}

inline Values values_of(const Tensor& tensor) {
  const auto read = [&]<class T>(T) {
    const std::vector<T> values = tensor.to_vector<T>();
    return Values(values.begin(), values.end());
  };
  return tensor.dtype() == bool_ ? read(bool{}) : detail::visit_number(tensor.dtype(), read);
}

/// `tolerance` is relative to each value, or to `floor` if that is greater.
inline testing::AssertionResult matches(const Tensor& found, const Naive& expected,
                                        double tolerance = 0, double floor = 0) {
  if (found.dtype() != expected.dtype || found.shape() != Dims(expected.shape)) {
    return testing::AssertionFailure() << "got " << found.dtype() << found.shape() << " for "
                                       << expected.dtype << Dims(expected.shape);
  }
  const Values values = values_of(found);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Value want = expected.values[i];
    const bool near = std::isfinite(want) && std::abs(values[i] - want) <=
                                                 tolerance * std::max<Value>(std::abs(want), floor);
    if (values[i] != want && !near && !(std::isnan(want) && std::isnan(values[i]))) {
      return testing::AssertionFailure() << found.dtype() << found.shape() << " has " << values[i]
                                         << " for " << want << " at " << i;
    }
  }
  return testing::AssertionSuccess();
}

inline double epsilon_of(DType dtype) {
  return dtype == float32 ? 0x1p-23 : dtype == float64 ? 0x1p-52 : 0;
}

/// Its tests run on the host and, where there is one, on the GPU.
class TensorTest : public testing::TestWithParam<bool> {
protected:
  Index integer(Index low, Index high) {
    return std::uniform_int_distribution<Index>(low, high)(random_);
  }
  bool chance(int percent) { return integer(0, 99) < percent; }
  DType any_dtype() { return numeric_dtypes[integer(0, 10)]; }

  /// Mostly small, now and then with one or two long axes, or empty.
  Shape any_shape() {
    Shape shape(integer(0, chance(10) ? 8 : 4));
    std::ranges::generate(shape,
                          [&] { return chance(2) ? 0 : integer(1, shape.size() > 4 ? 2 : 4); });
    if (!shape.empty() && shape.size() < 4 && chance(25)) {
      shape[integer(0, std::ssize(shape) - 1)] = integer(16, 150);
      shape[integer(0, std::ssize(shape) - 1)] = integer(16, 150);
    }
    return shape;
  }

  /// One that broadcasts to it.
  Shape shape_within(const Shape& whole) {
    Shape shape(whole.begin() + (chance(30) ? integer(0, std::ssize(whole)) : 0), whole.end());
    std::ranges::for_each(shape, [&](Index& extent) { extent = chance(20) ? 1 : extent; });
    return shape;
  }

  /// With many ties, and `special` percent of extremes.
  Naive any_values(DType dtype, const Shape& shape, int special = 10) {
    return Naive::of(dtype, shape, [&](const Shape& /*index*/) -> Value {
      if (dtype == bool_) {
        return integer(0, 1);
      }
      if (dtype.is_floating()) {
        constexpr double extremes[] = {std::numeric_limits<double>::quiet_NaN(),
                                       HUGE_VAL,
                                       -HUGE_VAL,
                                       -0.0,
                                       1e30,
                                       -1e-30,
                                       5000.5};
        return rounded(chance(special) ? extremes[integer(0, 6)] : integer(-40, 40) / 7.0L, dtype);
      }
      const std::uint64_t sign = std::uint64_t{1} << (8 * dtype.size() - 1);
      return wrapped(chance(special) ? sign - integer(0, 1) : integer(-4, 4), dtype);
    });
  }

  /// Half the time with shuffled axes, gaps, negative strides and an offset.
  Tensor in_any_layout(const Naive& naive) {
    const bool plain = chance(50);
    Shape order(naive.shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    if (!plain) {
      std::ranges::shuffle(order, random_);
    }
    Shape strides(order.size());
    Index offset = plain ? 0 : integer(0, 3);
    Index span = 1;
    for (const Index axis : order) {
      const Index step = span * (!plain && chance(25) ? 2 : 1);
      span = step * std::max<Index>(naive.shape[axis], 1);
      strides[axis] = !plain && chance(25) ? -step : step;
      offset += strides[axis] < 0 ? span - step : 0;
    }
    return detail::visit_number(naive.dtype, [&]<class T>(T) {
      std::vector<T> memory(span + 3, 1);
      for_each_position(naive.shape, [&](const Shape& index) {
        memory[std::inner_product(index.begin(), index.end(), strides.begin(), offset)] =
            static_cast<T>(naive.at(index));
      });
      return Tensor::wrap(memory.data(), naive.dtype, Dims{std::ssize(memory)})
          .clone()
          .to(device)
          .as_strided(naive.shape, strides, offset);
    });
  }

  template <class T>
  Tensor of(const detail::NestedList<T>& list) const {
    return Tensor::of<T>(list, device);
  }
  Tensor counting(const Dims& shape, DType dtype = int64) const {
    return Tensor::arange(0, detail::element_count(shape), 1, dtype, device).view(shape);
  }

  Device device = GetParam() ? Device::kokkos_default() : Device::cpu();

private:
  std::mt19937 random_{1};
};

inline std::vector<bool> on_gpu_or_not() {
  return detail::gpu_platform().dlpack_device != 0 ? std::vector{false, true} : std::vector{false};
}

#define TORSOR_ON_EACH_DEVICE(Name)                                                                \
  INSTANTIATE_TEST_SUITE_P(Tensor, Name, testing::ValuesIn(on_gpu_or_not()),                       \
                           [](const auto& on) { return on.param ? "Gpu" : "Host"; })

#define TORSOR_TENSOR_SUITE(Name)                                                                  \
  class Name : public TensorTest {};                                                               \
  TORSOR_ON_EACH_DEVICE(Name)

} // namespace torsor::test
