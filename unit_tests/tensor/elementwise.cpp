#include "tensor/naive.hpp"

namespace torsor::test {
namespace {

using detail::BinaryOp;
using detail::UnaryOp;

TORSOR_TENSOR_SUITE(Elementwise);

Value naive_binary(BinaryOp op, Value a, Value b, DType dtype) {
  // In the type itself, since rounding twice could differ in the last bit.
  const auto arithmetic = [&](auto function) -> Value {
    if (dtype.is_floating()) {
      return detail::visit_floating(dtype, [&]<class T>(T) { return Value(function(T(a), T(b))); });
    }
    return wrapped(function(low_bits(a), low_bits(b)), dtype);
  };
  switch (op) {
  case BinaryOp::add:
    return arithmetic(std::plus());
  case BinaryOp::sub:
    return arithmetic(std::minus());
  case BinaryOp::mul:
    return arithmetic(std::multiplies());
  case BinaryOp::div:
    return dtype.is_floating() ? arithmetic(std::divides())
           : b == 0            ? 0
                               : wrapped(low_bits((a - std::fmod(a, b)) / b), dtype);
  case BinaryOp::maximum:
    return std::isunordered(a, b) ? NAN : std::max(a, b);
  case BinaryOp::minimum:
    return std::isunordered(a, b) ? NAN : std::min(a, b);
  default:
    const bool truths[] = {a != 0 && b != 0,
                           a != 0 || b != 0,
                           (a != 0) != (b != 0),
                           a > b,
                           a < b,
                           a >= b,
                           a <= b,
                           a == b,
                           a != b};
    return truths[static_cast<int>(op) - static_cast<int>(BinaryOp::logical_and)];
  }
}

struct Binary {
  BinaryOp op;
  Tensor (*fresh)(const TensorOrScalar&, const TensorOrScalar&);
  void (*into)(const TensorOrScalar&, const TensorOrScalar&, const Tensor&);
  const Tensor& (Tensor::*in_place)(const TensorOrScalar&) const;
};

#define TORSOR_ROW(name) {BinaryOp::name, name, name, &Tensor::name##_},
constexpr Binary binary_ops[] = {TORSOR_BINARY_OPS(TORSOR_ROW)};
#undef TORSOR_ROW

TEST_P(Elementwise, BinaryOpsInEveryFormAndLayout) {
  for (const Binary& binary : binary_ops) {
    for (int round = 0; round < 44; ++round) {
      const DType dtype = numeric_dtypes[round % 11];
      if (dtype == bool_ && (binary.op == BinaryOp::sub || binary.op == BinaryOp::div)) {
        continue;
      }
      SCOPED_TRACE(detail::text("op ", static_cast<int>(binary.op), ", round ", round));
      const Shape shape = any_shape();
      const Naive a = any_values(dtype, shape);
      const Naive b = any_values(dtype, shape_within(shape));
      const Naive s = any_values(dtype, {});
      const auto expected = [&](const Naive& left, const Naive& right) {
        return Naive::of(binary.op >= BinaryOp::logical_and ? bool_ : dtype, shape,
                         [&](const Shape& i) {
                           return naive_binary(binary.op, left.at(i), right.at(i), dtype);
                         });
      };
      const Tensor x = in_any_layout(a);
      const Tensor y = in_any_layout(b);
      EXPECT_TRUE(matches(binary.fresh(y, x), expected(b, a)));
      EXPECT_TRUE(matches(binary.fresh(s.values[0], x), expected(s, a)));

      Naive result = expected(a, s);
      const Tensor out = in_any_layout(any_values(result.dtype, shape));
      binary.into(x, s.values[0], out);
      EXPECT_TRUE(matches(out, result));

      result = expected(a, b);
      result.dtype = dtype;
      EXPECT_TRUE(matches((x.*binary.in_place)(y), result));
    }
  }
}

Value naive_unary(UnaryOp op, Value x, DType dtype) {
  switch (op) {
  case UnaryOp::neg:
    return dtype.is_floating() ? -x : wrapped(low_bits(-x), dtype);
  case UnaryOp::abs:
    return dtype.is_floating() ? std::abs(x) : wrapped(low_bits(std::abs(x)), dtype);
  case UnaryOp::logical_not:
    return x == 0;
  case UnaryOp::isfinite:
    return std::isfinite(x);
  default:
    const Value results[] = {std::sqrt(x), std::sin(x), std::cos(x), std::exp(x), std::log(x)};
    return rounded(results[static_cast<int>(op)], dtype);
  }
}

TEST_P(Elementwise, UnaryOps) {
#define TORSOR_ROW(name) std::tuple(UnaryOp::name, &Tensor::name, &Tensor::name##_),
  for (const auto& [op, fresh, in_place] : { TORSOR_UNARY_OPS(TORSOR_ROW) }) {
#undef TORSOR_ROW
    for (int round = op == UnaryOp::neg ? 1 : 0; round < 22; ++round) {
      const DType dtype = numeric_dtypes[std::min(round, 9 + round % 2)];
      const Naive a = any_values(dtype, any_shape());
      const DType real = op > UnaryOp::log || dtype.is_floating() ? dtype
                         : dtype.size() <= 2                      ? float32
                                                                  : float64;
      Naive expected = Naive::of(op >= UnaryOp::logical_not ? bool_ : real, a.shape,
                                 [&, which = op](const Shape& i) {
                                   return naive_unary(which, rounded(a.at(i), real), real);
                                 });
      const Tensor x = in_any_layout(a);
      EXPECT_TRUE(matches((x.*fresh)(), expected, 2 * epsilon_of(real), 1e-37))
          << static_cast<int>(op);
      if (real == dtype) {
        expected.dtype = dtype;
        EXPECT_TRUE(matches((x.*in_place)(), expected, 2 * epsilon_of(real), 1e-37))
            << static_cast<int>(op);
      }
    }
  }
}

TEST_P(Elementwise, ElementaryFunctionsAreWithinThreeUlpAcrossTheirRange) {
  for (const DType dtype : {float32, float64}) {
    const Naive a = Naive::of(dtype, {20'000}, [&](const Shape& i) {
      const Value x = i[0] % 2 == 0 ? std::exp2(integer(-20'000, 14'000) / 1000.0L)
                                    : integer(1, 2500) * std::acos(0.0L);
      return rounded(chance(50) ? x : -x, dtype);
    });
    const Tensor x = in_any_layout(a);
    for (const auto& [op, found] : {std::pair(UnaryOp::sin, sin(x)),
                                    {UnaryOp::cos, cos(x)},
                                    {UnaryOp::exp, exp(x)},
                                    {UnaryOp::log, log(x)}}) {
      const Naive expected = Naive::of(dtype, a.shape, [&, which = op](const Shape& i) {
        return naive_unary(which, a.at(i), dtype);
      });
      EXPECT_TRUE(
          matches(found, expected, 3 * epsilon_of(dtype), dtype == float32 ? 2e-38 : 3e-308))
          << static_cast<int>(op);
    }
  }
}

TEST_P(Elementwise, CastsBetweenAllTypes) {
  for (const DType from : numeric_dtypes) {
    for (const DType to : numeric_dtypes) {
      const Naive a = any_values(from, any_shape());
      const Naive expected = Naive::of(to, a.shape, [&](const Shape& i) -> Value {
        const Value x = a.at(i);
        if (to == bool_) {
          return x != 0;
        }
        return to.is_floating()       ? rounded(x, to)
               : std::abs(x) < 0x1p64 ? wrapped(low_bits(std::trunc(x)), to)
                                      : 0;
      });
      EXPECT_TRUE(matches(in_any_layout(a).to(to), expected)) << from;
    }
  }
}

TEST_P(Elementwise, WhereChoosesAndBroadcasts) {
  for (int round = 0; round < 40; ++round) {
    const Naive condition = any_values(bool_, any_shape());
    const Naive a = any_values(any_dtype(), shape_within(condition.shape));
    const Naive b = any_values(a.dtype, shape_within(condition.shape));
    EXPECT_TRUE(matches(where(in_any_layout(condition), in_any_layout(a), in_any_layout(b)),
                        Naive::of(a.dtype, condition.shape, [&](const Shape& i) {
                          return condition.at(i) != 0 ? a.at(i) : b.at(i);
                        })));
  }
}

TEST_P(Elementwise, LargeTransposedAndBroadcastOperands) {
  for (const auto& [rows, columns] : {std::pair(301, 515), {70'001, 3}, {2, 70'001}, {128, 1024}}) {
    const Tensor sum = counting({rows, columns}, float32) + counting({columns, rows}, float32).T() +
                       counting({columns}, float32);
    EXPECT_TRUE(
        matches(sum, Naive::of(float32, {rows, columns}, [m = rows, n = columns](const Shape& i) {
                  return i[0] * n + i[1] + i[1] * m + i[0] + i[1];
                })));
  }
}

TEST_P(Elementwise, OverlappingInputAndOutputGiveNumPysResult) {
  const Tensor a = Tensor::ones({50'000}, int32, device);
  a.slice(0, {1}) += a.slice(0, {0, -1});
  EXPECT_EQ(a.sum().item<Index>(), 99'999);
  const Tensor m = counting({2, 2});
  m += m.T();
  EXPECT_EQ(values_of(m), (Values{0, 3, 3, 6}));
  m -= m[1];
  EXPECT_EQ(values_of(m), (Values{-3, -3, 0, 0}));
}

TEST_P(Elementwise, OperatorsReadAsTheyShould) {
  const Tensor a = of<int>({-7, 7, INT32_MIN, 5});
  const Tensor b = of<int>({2, -2, -1, 0});
  EXPECT_EQ(values_of(a / b), (Values{-3, -3, INT32_MIN, 0}));
  EXPECT_EQ(values_of(10 - b * 2), (Values{6, 14, 12, 10}));
  EXPECT_EQ(values_of((0 < a && b != 0) || !(-b <= 0)), (Values{0, 1, 1, 0}));
}

TEST_P(Elementwise, IsCloseFollowsNumPy) {
  const Tensor a = of<double>({1, 1, HUGE_VAL, HUGE_VAL, std::nan(""), 1e-9, 1});
  const Tensor b = of<double>({1.000009, 1.00002, HUGE_VAL, -HUGE_VAL, std::nan(""), 0, HUGE_VAL});
  EXPECT_EQ(values_of(a.isclose(b)), (Values{1, 0, 1, 0, 0, 1, 0}));
  EXPECT_FALSE(a.allclose(a));
  EXPECT_TRUE(a.allclose(a, 0, 0, true));
  EXPECT_TRUE(of<std::uint8_t>({99, 101}).allclose(100, 0, 1));
}

TEST_P(Elementwise, MisuseIsNamedAndChangesNothing) {
  const Tensor a = of<std::uint8_t>({1, 2, 3});
  EXPECT_THAT(error_of([&] { a += of<float>(1); }), HasSubstr("uint8 and float32"));
  EXPECT_THAT(error_of([&] { a += 300; }), HasSubstr("300 does not fit in uint8"));
  EXPECT_THAT(error_of([&] { a -= -1; }), HasSubstr("-1 does not fit in uint8"));
  EXPECT_THAT(error_of([&] { a *= 2.5; }), HasSubstr("2.5 does not fit in uint8"));
  EXPECT_THAT(error_of([&] { of<float>(1) + 1e300; }), HasSubstr("does not fit in float32"));
  EXPECT_THAT(error_of([&] { a + a.slice(0, 0, 2); }), HasSubstr("(3) and (2) do not broadcast"));
  EXPECT_THAT(error_of([&] { a += a.unsqueeze(1); }),
              HasSubstr("(3, 1) does not broadcast to (3)"));
  EXPECT_THAT(error_of([&] { a.expand({2, 3}) += 1; }), HasSubstr("expanded"));
  EXPECT_THAT(error_of([&] { a.sqrt_(); }), HasSubstr("float32"));
  EXPECT_THAT(error_of([&] { (a > 1) - (a > 2); }), HasSubstr("does not take bool"));
  if (!device.is_cpu()) {
    EXPECT_THAT(error_of([&] { a += a.to(Device::cpu()); }),
                testing::ContainsRegex("(cuda|hip|sycl):[0-9]+ and cpu"));
  }
  EXPECT_EQ(values_of(a), (Values{1, 2, 3}));
}

TEST_P(Elementwise, ReachesBeyondTwoBillionElements) {
  constexpr Index count = (Index{1} << 31) + 1000;
  const Tensor bytes = Tensor::ones({count}, uint8, device);
  bytes[count - 3] = 7;
  bytes += 1;
  EXPECT_EQ(bytes.sum().item<std::uint64_t>(), 2U * count + 6);
  EXPECT_EQ(bytes.argmax().item<Index>(), count - 3);
  EXPECT_EQ(values_of(bytes.slice(0, {-3, {}, 3 - count}) * 2), (Values{16, 4}));
  EXPECT_EQ(values_of(bytes.get({of<Index>({count - 3, 0})})), (Values{8, 2}));
}

} // namespace
} // namespace torsor::test
