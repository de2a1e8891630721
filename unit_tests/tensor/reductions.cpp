#include "tensor/naive.hpp"

#include <functional>

namespace torsor::test {
namespace {

TORSOR_TENSOR_SUITE(Reductions);

/// Applies `fold` to the row-major list of the elements that go into each result.
Naive reduced(const Naive& a, const Shape& axes, DType dtype,
              const std::function<Value(const Values&)>& fold) {
  Naive result{dtype, a.shape, {}};
  for (const Index axis : axes) {
    result.shape[axis] = 1;
  }
  std::vector<Values> groups(detail::element_count(result.shape));
  for_each_position(a.shape,
                    [&](const Shape& i) { groups[result.position(i)].push_back(a.at(i)); });
  std::ranges::transform(groups, std::back_inserter(result.values), fold);
  return result;
}

/// The first NaN, or else the first extreme.
Index winner(const Values& values, int sign) {
  const auto nan = std::ranges::find_if(values, [](Value x) { return std::isnan(x); });
  return (nan != values.end()
              ? nan
              : std::ranges::max_element(values, {}, [sign](Value x) { return sign * x; })) -
         values.begin();
}

void expect_all_reductions(const Naive& a, const Tensor& x, const Shape& axes) {
  SCOPED_TRACE(detail::text("strides ", x.strides(), " of ", x.shape(), " over ", Dims(axes)));
  const Dims over(axes);
  const DType real = a.dtype.is_floating() ? a.dtype : float64;
  const DType wide = a.dtype.is_floating()                             ? a.dtype
                     : a.dtype.kind() == DType::Kind::unsigned_integer ? uint64
                                                                       : int64;
  const auto total = [&](auto operation, Value start) {
    return [&a, wide, operation, start](const Values& v) {
      return std::accumulate(v.begin(), v.end(), start, [&](Value sum, Value term) {
        return a.dtype.is_floating() ? operation(sum, term)
                                     : wrapped(operation(low_bits(sum), low_bits(term)), wide);
      });
    };
  };
  const auto sum = [](const Values& v) { return std::accumulate(v.begin(), v.end(), 0.0L); };
  const Index count = x.size() == 0 ? 0 : x.size() / x.any(over).size();
  const Value largest = a.values.empty() ? 0 : std::abs(std::ranges::max(a.values, {}, [](Value v) {
    return std::isfinite(v) ? std::abs(v) : 0;
  }));
  const auto floor = static_cast<double>(largest);

  EXPECT_TRUE(matches(x.sum(over, true), reduced(a, axes, wide, total(std::plus(), 0)),
                      8 * epsilon_of(wide), floor * std::sqrt(count)));
  EXPECT_TRUE(
      matches(x.mean(over, true),
              reduced(a, axes, real, [&](const Values& v) { return sum(v) / std::ssize(v); }),
              8 * epsilon_of(real), floor));
  EXPECT_TRUE(matches(x.norm(over, true),
                      reduced(a, axes, real,
                              [](const Values& v) {
                                return std::sqrt(
                                    std::inner_product(v.begin(), v.end(), v.begin(), 0.0L));
                              }),
                      32 * epsilon_of(real)));
  if (!a.dtype.is_floating() ||
      count < 8) { // longer products of floats overflow in some orders only
    EXPECT_TRUE(matches(
        x.prod(over, true),
        reduced(a, axes, wide,
                [&](const Values& v) { return rounded(total(std::multiplies(), 1)(v), wide); }),
        8 * epsilon_of(wide), 1e-37));
  }
  EXPECT_TRUE(matches(x.all(over, true), reduced(a, axes, bool_, [](const Values& v) {
                        return std::ranges::count(v, 0) == 0;
                      })));
  EXPECT_TRUE(matches(x.any(over, true), reduced(a, axes, bool_, [](const Values& v) {
                        return std::ranges::count(v, 0) < std::ssize(v);
                      })));
  if (count == 0) {
    return;
  }
  for (const int sign : {-1, 1}) {
    EXPECT_TRUE(
        matches(sign < 0 ? x.min(over, true) : x.max(over, true),
                reduced(a, axes, a.dtype, [&](const Values& v) { return v[winner(v, sign)]; })));
    if (axes.size() == 1 || axes.size() == a.shape.size()) {
      const auto axis = axes.size() == 1 ? std::optional(static_cast<int>(axes[0])) : std::nullopt;
      EXPECT_TRUE(
          matches(sign < 0 ? x.argmin(axis, true) : x.argmax(axis, true),
                  reduced(a, axes, int64, [&](const Values& v) { return winner(v, sign); })));
    }
  }
}

TEST_P(Reductions, OverRandomAxesOfRandomLayouts) {
  for (int round = 0; round < 300; ++round) {
    const Naive a = any_values(any_dtype(), any_shape(), round % 2 * 5);
    Shape axes;
    for (Index axis = 0; axis < std::ssize(a.shape); ++axis) {
      if (chance(50)) {
        axes.push_back(axis);
      }
    }
    expect_all_reductions(a, in_any_layout(a), axes);
  }
}

TEST_P(Reductions, OverAxesLongEnoughForSeveralPasses) {
  const std::pair<Shape, Shape> cases[] = {
      {{100'003}, {0}},  {{40'001, 3}, {0}},     {{40'001, 3}, {1}},  {{2, 40'001}, {1}},
      {{1500, 70}, {0}}, {{30, 40, 70}, {0, 2}}, {{3, 1500, 20}, {1}}};
  for (const auto& [shape, axes] : cases) {
    for (const DType dtype : {float32, int16}) {
      const Naive a = any_values(dtype, shape, 0);
      expect_all_reductions(a, in_any_layout(a), axes);
    }
  }
}

TEST_P(Reductions, OverRowsWithoutGaps) {
  for (const Shape& shape : {Shape{7, 301}, {1, 32}, {2, 140'001}}) {
    for (const DType dtype : {float32, uint8}) {
      const Naive a = any_values(dtype, shape, 0);
      expect_all_reductions(a, in_any_layout(a).contiguous(), {1});
    }
  }
}

TEST_P(Reductions, FindTheFirstWinnerAnywhereInALongColumn) {
  const Index columns = 20;
  const Index spacing = 1000;
  const Tensor a = Tensor::zeros({columns * spacing, columns}, float32, device);
  a[-1] = 1;
  Values rows;
  for (Index column = 0; column < columns; ++column) {
    a[column * spacing][column] = 1;
    rows.push_back(column * spacing);
  }
  EXPECT_EQ(values_of(a.argmax(0)), rows);
  EXPECT_EQ(values_of((-a).argmin(0)), rows);
}

TEST_P(Reductions, CoverALongAxisWhenTheOtherFoldedOneJoinsTheKeptOnes) {
  EXPECT_EQ(values_of(Tensor::ones({5000, 3, 4}, int32, device).sum({0, 2})), Values(3, 20'000));
}

// These have more elements than a GPU's threads take at the least share, so the shares grow.
TEST_P(Reductions, GoAcrossTheRowsOfLargeMatrices) {
  const Index count = 72'000'000;
  for (const Index columns : {count / 2, Index{9000}, Index{3}}) {
    const Index rows = count / columns;
    const Tensor a = Tensor::ones({rows, columns}, float32, device);
    a[rows - 1][columns - 1] = 3;
    a[rows / 2 - 1][0] = -1;
    const Tensor sums = a.sum(0).to(float64) - static_cast<double>(rows);
    EXPECT_EQ(sums[0].item<double>(), -2);
    EXPECT_EQ(sums[-1].item<double>(), 2);
    EXPECT_EQ((sums != 0).sum().item<Index>(), 2);
    EXPECT_EQ(a.argmax(0)[-1].item<Index>(), rows - 1);
  }
}

TEST_P(Reductions, GiveNumPysAnswersWhereOpen3DDoesNot) {
  EXPECT_EQ(Tensor::ones({20'000'000}, float32, device).sum().item<float>(), 2e7F);
  EXPECT_EQ(of<std::uint8_t>({200, 100}).sum().item<std::uint64_t>(), 300U);
  EXPECT_EQ(of<float>({-INFINITY, -INFINITY}).max().item<float>(), -INFINITY);
  EXPECT_EQ(of<float>({-INFINITY, -INFINITY}).argmax().item<Index>(), 0);
  EXPECT_EQ(of<float>({1, INFINITY, NAN, NAN}).argmax().item<Index>(), 2);
  EXPECT_EQ(of<float>({-1, -0.0F, 0}).argmax().item<Index>(), 1);
}

TEST_P(Reductions, NameTheFirstOfEqualExtremesInALongRow) {
  for (const DType dtype : {uint8, int32, float32, float64}) {
    EXPECT_EQ(Tensor::zeros({5000}, dtype, device).argmax().item<Index>(), 0);
    for (const Index first : {1, 18, 1027, 4999}) {
      const Tensor step = (Tensor::arange(0, 5000, 1, int64, device) >= first).to(dtype);
      EXPECT_EQ(step.argmax().item<Index>(), first);
    }
  }
}

TEST_P(Reductions, GiveTheSameBitsEveryTime) {
  const Tensor x = counting({3'000'001}, float64).sin();
  const auto first = x.sum().item<double>();
  for (int round = 0; round < 5; ++round) {
    EXPECT_EQ(x.clone().sum().item<double>(), first);
  }
}

TEST_P(Reductions, DropTheirAxesOrSayWhyNot) {
  const Tensor x = counting({2, 3, 4});
  EXPECT_EQ(x.sum({-1, 0}).shape(), Dims{3});
  EXPECT_EQ(x.max().shape(), Dims{});
  EXPECT_EQ(x.sum(Dims{}).shape(), x.shape());
  EXPECT_THAT(error_of([&] { x.sum(3); }), HasSubstr("axis 3 is out of range for rank 3"));
  EXPECT_THAT(error_of([&] { x.sum({0, -3}); }), HasSubstr("repeat"));
  EXPECT_THAT(error_of([&] { x.slice(1, 0, 0).max(1); }), HasSubstr("at least one element"));
}

TEST_P(Reductions, DotAndCrossAlongAnAxis) {
  const Tensor a = of<int>({{1, 0, 0}, {1, 2, 3}});
  const Tensor b = of<int>({0, 1, -2});
  EXPECT_TRUE(matches(a.dot(b), {int32, {2}, {0, -4}}));
  EXPECT_TRUE(matches(a.T().dot(b, 0, true), {int32, {1, 2}, {0, -4}}));
  EXPECT_TRUE(matches(a.cross(b), {int32, {2, 3}, {0, 2, 1, -7, 2, 1}}));
  EXPECT_TRUE(
      matches(a.T().to(float32).cross(b.to(float32), 0), {float32, {3, 2}, {0, -7, 2, 2, 1, 1}}));
  EXPECT_THAT(error_of([&] { a.cross(a, 0); }), HasSubstr("needs 3 numbers"));
}

} // namespace
} // namespace torsor::test
