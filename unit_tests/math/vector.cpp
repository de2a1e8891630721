#include "support/kokkos.hpp"

#include <torsor/math/quaternion.hpp>
#include <torsor/math/vector_backward.hpp>

namespace torsor::test {
namespace {

TORSOR_SUITE(Math);

/// Each entry is a claim whose arithmetic is exact.
template <class T>
struct ExactClaims {
  KOKKOS_FUNCTION bool operator()(int claim) const {
    using V2 = Vec2<T>;
    using V3 = Vec3<T>;
    const V3 a{2, -3, 6};
    const V3 b{4, 1, -2};
    const V2 p{3, 4};
    const T huge = detail::by_precision<T>(0x1p120F, 0x1p1000);
    const bool claims[count] = {
        a + b == V3{6, -2, 4} && a - b == V3{-2, -4, 8} && -p == V2{-3, -4},
        a * b == V3{8, -3, -12} && a / b == V3{0.5, -3, -3},
        2 * a == V3{4, -6, 12} && p * 2 == V2{6, 8} && p / 2 == V2{1.5, 2} && 12 / p == V2{4, 3},
        dot(a, b) == -7 && sum(a) == 5 && dot(p, p) == 25,
        cross(a, b) == V3{0, 28, 14} && cross(p, V2{1, 2}) == 2,
        norm(a) == 7 && norm(p) == 5 && norm(V3{}) == 0,
        norm(huge * p) == huge * 5 && norm(p / huge) == 5 / huge,
        normalize(V3{0, -8, 0}) == V3{0, -1, 0} && normalize(V3{}) == V3{},
        normalize(huge * p) == normalize(p) && normalize(p / huge) == normalize(p),
        min(a) == -3 && max(a) == 6 && min(T(2), T(1), T(3)) == 1 && max(T(2), T(3), T(1)) == 3,
        min(a, b, V3{}) == V3{0, -3, -2} && max(a, b, V3{}) == V3{4, 1, 6},
        norm_backward(1, V3{}) == V3{} && normalize_backward(a, V3{}) == V3{},
        norm_backward(1, V2{}) == V2{} && normalize_backward(p, V2{}) == V2{},
        det(Mat3<T>{a, b, {0, 0, 1}}) == 14 && Mat3<T>{a, b, {}} * b == V3{-7, 21, 0}};
    return claims[claim];
  }

  static constexpr int count = 14;
};

TYPED_TEST(Math, WorkedExamples) {
  TORSOR_SETTING;
  const std::vector<bool> holds = in_kernel<Space>(ExactClaims<T>::count, ExactClaims<T>{});
  EXPECT_EQ(holds, std::vector<bool>(ExactClaims<T>::count, true));
}

/// One loss made of every function, with its gradient by the backward passes.
template <class T, int N>
struct Loss {
  using V = Vec<T, N>;
  V a, b, weights;

  KOKKOS_FUNCTION auto cross_weights() const {
    if constexpr (N == 3) {
      return weights;
    } else {
      return weights[0];
    }
  }

  T value() const {
    return 3 * dot(a, b) +
           sum(V::filled(T(1) / (N == 3 ? 1 : 2)) * (cross_weights() * cross(a, b))) + 5 * norm(a) +
           dot(weights, normalize(b));
  }

  KOKKOS_FUNCTION Gradients<V> operator()(int /*index*/) const {
    const Gradients<V> of_dot = dot_backward(3, a, b);
    const Gradients<V> of_cross = cross_backward(cross_weights(), a, b);
    return {of_dot.first + of_cross.first + norm_backward(5, a),
            of_dot.second + of_cross.second + normalize_backward(weights, b)};
  }
};

template <class Space, class T, int N>
void expect_finite_differences(const Loss<double, N>& loss) {
  const Loss<T, N> rounded{loss.a.template cast<T>(), loss.b.template cast<T>(),
                           loss.weights.template cast<T>()};
  const auto gradients = in_kernel<Space>(1, rounded).front();
  for (int i = 0; i < 2 * N; ++i) {
    const auto moved = [&](double step) {
      Loss<double, N> there = loss;
      (i < N ? there.a : there.b)[i % N] += step;
      return there.value();
    };
    EXPECT_NEAR((i < N ? gradients.first : gradients.second)[i % N],
                (moved(1e-5) - moved(-1e-5)) / 2e-5, sizeof(T) == 4 ? 1e-5 : 1e-8);
  }
}

TYPED_TEST(Math, BackwardPassesMatchFiniteDifferences) {
  TORSOR_SETTING;
  expect_finite_differences<Space, T, 2>({{0.3, -1.2}, {2.1, 0.7}, {-0.4, 0.9}});
  expect_finite_differences<Space, T, 3>({{0.3, -1.2, 0.5}, {2.1, 0.7, -1}, {-0.4, 0.9, 1.3}});
}

template <class T>
struct AddPowers {
  KOKKOS_FUNCTION void operator()(int i, Vec3<T>& total) const {
    total += Vec3<int>{1, i, i * i}.cast<T>();
  }
};

TYPED_TEST(Math, AKernelSumsVectors) {
  TORSOR_SETTING;
  Vec3<T> total{};
  Kokkos::parallel_reduce(Kokkos::RangePolicy<Space>(0, 100), AddPowers<T>(), total);
  EXPECT_EQ(total, (Vec3<T>{100, 4950, 328350}));
}

template <class T>
struct Saturated {
  Kokkos::Array<T, 10> values;

  KOKKOS_FUNCTION T operator()(int i) const { return detail::saturate(values[i]); }
};

TYPED_TEST(Math, SaturateKeepsEveryBitBetweenZeroAndOne) {
  TORSOR_SETTING;
  constexpr T epsilon = detail::epsilon<T>;
  constexpr T infinity = detail::infinity<T>;
  constexpr T nan = detail::not_a_number<T>;
  const Saturated<T> saturated{{-infinity, -epsilon, nan, -nan, epsilon / 3, 1 - epsilon, 1,
                                1 + epsilon, T(7) / 3, infinity}};
  EXPECT_EQ(in_kernel<Space>(10, saturated),
            (std::vector<T>{0, 0, 0, 0, epsilon / 3, 1 - epsilon, 1, 1, 1, 1}));
}

TEST(MathQuaternion, MatricesComposeAndConvertBack) {
  using Q = Quaternion<double>;
  const Q quarter_turn = Q::from_values(normalize(Vec4<double>{0, 0, 1, 1}));
  EXPECT_LT(norm(rotation_matrix(quarter_turn) * Vec3<double>{1, 0, 0} - Vec3<double>{0, 1, 0}),
            1e-15);
  for (const Vec4<double>& values :
       std::vector<Vec4<double>>{{1, 2, 3, 4}, {1, -1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}) {
    const Q q = Q::from_values(normalize(values));
    const Q product = rotation_quaternion(rotation_matrix(q) * rotation_matrix(quarter_turn));
    EXPECT_NEAR(std::abs(dot(product.values(), (q * quarter_turn).values())), 1, 1e-15);
    EXPECT_GE(product.w, 0);
  }
}

} // namespace
} // namespace torsor::test
