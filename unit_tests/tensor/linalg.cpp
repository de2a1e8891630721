#include "tensor/naive.hpp"

#include <torsor/tensor/linalg.hpp>

namespace torsor::test {
namespace {

class Linalg : public TensorTest {
protected:
  Tensor any_matrices(DType dtype, const Shape& shape) {
    return in_any_layout(any_values(dtype, shape, 0));
  }

  static void expect_near(const Tensor& found, const Tensor& expected, double ulps) {
    const Tensor whole = expected.expand(found.shape());
    EXPECT_TRUE(matches(
        found, {whole.dtype(), {found.shape().begin(), found.shape().end()}, values_of(whole)},
        ulps * epsilon_of(found.dtype()),
        whole.size() == 0 ? 0 : whole.abs().max().to(float64).item<double>()));
  }
};

TORSOR_ON_EACH_DEVICE(Linalg);

TEST_P(Linalg, MatmulOfEverySizeAndLayout) {
  for (int round = 0; round < 120; ++round) {
    const DType dtype = round % 3 == 0 ? any_dtype() : round % 3 == 1 ? float32 : float64;
    const auto extent = [&] {
      return chance(5) ? 0 : chance(20) ? 1 : integer(2, round % 2 == 0 ? 5 : 24);
    };
    const Index m = extent();
    const Index k = extent();
    const Index n = extent();
    Shape batch{integer(1, 2), integer(1, 3)};
    Shape right = shape_within(batch);
    right.insert(right.end(), {k, n});
    const Naive a = any_values(dtype, {batch[0], batch[1], m, k}, 0);
    const Naive b = any_values(dtype, right, 0);
    const Naive expected = Naive::of(dtype, {batch[0], batch[1], m, n}, [&](const Shape& i) {
      Value sum = 0;
      std::uint64_t bits = 0;
      for (Index j = 0; j < k; ++j) {
        const Value x = a.at({i[0], i[1], i[2], j});
        const Value y = b.at({i[0], i[1], j, i[3]});
        sum += x * y;
        bits += low_bits(x) * low_bits(y);
      }
      return dtype.is_floating() ? sum : wrapped(bits, dtype);
    });
    EXPECT_TRUE(matches(linalg::matmul(in_any_layout(a), in_any_layout(b)), expected,
                        8 * epsilon_of(dtype), 100));
  }
  const Tensor v = of<float>({1, 2});
  const Tensor m = counting({2, 2}, float32);
  EXPECT_TRUE(matches(linalg::matmul(v, m), {float32, {2}, {4, 7}}));
  EXPECT_TRUE(matches(linalg::matmul(m, v), {float32, {2}, {2, 8}}));
  EXPECT_TRUE(matches(linalg::matmul(v, v), {float32, {}, {5}}));
  EXPECT_THAT(error_of([&] { linalg::matmul(m, counting({3, 2}, float32)); }),
              HasSubstr("(2, 2) and (3, 2) do not fit"));
}

TEST_P(Linalg, SolveInverseAndDetAtEverySize) {
  for (const DType dtype : {float32, float64}) {
    for (const Index n : {0, 1, 2, 3, 4, 5, 16, 17, 40}) {
      SCOPED_TRACE(n);
      // L U with its rows reversed: well conditioned, of known determinant, and in need of pivots.
      const Tensor one = Tensor::eye(n, dtype, device);
      const Tensor below = (counting({n, 1}) > counting({n})).to(dtype) / (8 * n + 1);
      const Tensor lower = one + below * any_matrices(dtype, {2, 3, n, n});
      const Tensor upper = 2 * one + below.T() * any_matrices(dtype, {2, 3, n, n});
      const Tensor a = linalg::matmul(lower, upper).slice(-2, {.step = -1});
      const Tensor x = any_matrices(dtype, {3, n, 2});

      expect_near(linalg::solve(a, linalg::matmul(a, x)), x, 64);
      expect_near(linalg::matmul(a, linalg::inverse(a)), one, 64);
      expect_near(linalg::solve(a[0][0], linalg::matmul(a[0][0], x[0].T()[0])), x[0].T()[0], 64);
      expect_near(
          linalg::det(a),
          Tensor::full({}, std::ldexp(n / 2 % 2 == 0 ? 1 : -1, static_cast<int>(n)), dtype, device),
          64);
      if (n == 0) {
        continue;
      }
      a[1][2].T()[n / 2] = 0;
      EXPECT_EQ(error_of([&] { linalg::inverse(a); }),
                "inverse: the matrix at batch index (1, 2) is singular");
      const auto [value, singular] = linalg::try_solve(a, x);
      EXPECT_EQ(values_of(singular), (Values{0, 0, 0, 0, 0, 1}));
      EXPECT_EQ(values_of(value.isfinite().any({2, 3})), (Values{1, 1, 1, 1, 1, 0}));
      EXPECT_EQ(values_of(linalg::det(a[1][2])), Values{0});
    }
  }
  EXPECT_TRUE(matches(linalg::det(of<int>({{0, 2}, {3, 4}})), {float64, {}, {-6}}));
  EXPECT_THAT(error_of([&] { linalg::inverse(counting({2, 3})); }), HasSubstr("square"));
}

TEST_P(Linalg, SvdOfEveryShapeRankAndScale) {
  for (const DType dtype : {float32, float64}) {
    for (const auto& [m, n] :
         {std::pair(3, 3), {1, 1}, {2, 4}, {4, 3}, {9, 6}, {16, 16}, {30, 5}, {18, 25}, {3, 0}}) {
      const Index k = std::min(m, n);
      const Index count = std::max(m, n) > 16 ? 2 : 300;
      for (const Index rank : {k, k / 2, Index{1}}) {
        SCOPED_TRACE(detail::text(m, " x ", n, " of rank ", rank));
        const Tensor whole = linalg::matmul(any_matrices(int32, {count, m, rank}),
                                            any_matrices(int32, {count, rank, n}));
        const Tensor a = whole.to(dtype) * (rank == 1 ? 1e-25 : rank == k ? 1e25 : 1);
        const bool full = rank == k;
        const auto [u, s, vt] = linalg::svd(a, full);
        ASSERT_EQ(u.shape(), (Dims{count, m, full ? m : k}));
        ASSERT_EQ(vt.shape(), (Dims{count, full ? n : k, n}));
        expect_near(linalg::matmul(u.slice(-1, 0, k) * s.unsqueeze(-2), vt.slice(-2, 0, k)), a, 64);
        expect_near(linalg::matmul(u.transpose(), u), Tensor::eye(u.shape(-1), dtype, device), 64);
        expect_near(linalg::matmul(vt, vt.transpose()), Tensor::eye(vt.shape(-2), dtype, device),
                    64);
        EXPECT_TRUE((s >= 0).all().item<bool>() &&
                    (s.slice(-1, {1}) <= s.slice(-1, {0, -1})).all().item<bool>());
      }
    }
  }
  const Tensor bad = Tensor::ones({3, 2, 2}, float32, device);
  bad[2][0] = NAN;
  EXPECT_EQ(error_of([&] { linalg::svd(bad); }),
            "svd: the matrix at batch index (2) is not finite");
}

TEST_P(Linalg, SvdWithEqualSingularValues) {
  for (const DType dtype : {float32, float64}) {
    for (const Index n : {3, 4, 9}) {
      // Rotations with one column stretched.
      const Tensor a = linalg::svd(any_matrices(dtype, {2000, n, n})).u;
      a.index_along(-1, 0) *= 2;
      const auto [u, s, vt] = linalg::svd(linalg::matmul(a, a[0].T()));
      expect_near(linalg::matmul(u * s.unsqueeze(-2), vt), linalg::matmul(a, a[0].T()), 64);
      expect_near(s.slice(-1, 1, n), Tensor::ones({}, dtype, device), 64);
    }
  }
}

TEST(TensorLinalg, RefusesAnSvdWhoseWorkspaceLapackCannotCount) {
  const Tensor one = Tensor::ones({}, float32);
  for (const Dims& shape : {Dims{26'754, 26'754}, Dims{23'200, 50'000}}) {
    EXPECT_THAT(error_of([&] { linalg::svd(one.expand(shape)); }), HasSubstr("32 bits"));
  }
}

TEST_P(Linalg, LstsqGivesTheShortestBestFit) {
  const Tensor line = of<double>({{0, 1}, {1, 1}, {2, 1}, {3, 1}});
  expect_near(linalg::lstsq(line, of<double>({-1, 0.2, 0.9, 2.1})), of<double>({1, -0.95}), 16);
  expect_near(linalg::lstsq(of<float>({{1, 1}, {2, 2}}), of<float>({{2}, {4}})), of<float>(1), 16);
  expect_near(linalg::lstsq(of<float>({{{3, 4}}, {{0, 5}}}), of<float>({25})),
              of<float>({{3, 4}, {0, 5}}), 16);
  const Tensor tall = any_matrices(float64, {200, 4});
  const Tensor x = any_matrices(float64, {4, 2});
  expect_near(linalg::lstsq(tall, linalg::matmul(tall, x)), x, 64);
}

} // namespace
} // namespace torsor::test
