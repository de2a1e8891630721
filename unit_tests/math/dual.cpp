#include "support/kokkos.hpp"

#include <torsor/math/dual.hpp>
#include <torsor/math/euler.hpp>
#include <torsor/math/vector_backward.hpp>

namespace torsor::test {
namespace {

TORSOR_SUITE(MathDuals);

template <class T>
constexpr double tolerance = 16 * std::numeric_limits<T>::epsilon();

template <class T>
struct ElementaryFunctions {
  KOKKOS_FUNCTION Vec<Dual<T>, 14> operator()(int /*i*/) const {
    const Dual<T> x(0.5, {1});
    Dual<T> assigned = x;
    ((assigned *= x) += 1) /= 2;
    return {sqrt(x), pow(x, 3), exp(x),  log(x),  sin(x),      cos(x),
            tan(x),  asin(x),   acos(x), atan(x), atan2(1, x), (1 - x) / (x + 2),
            abs(-x), assigned};
  }
};

TYPED_TEST(MathDuals, ElementaryFunctionsHaveTheirDerivatives) {
  TORSOR_SETTING;
  const double root = std::sqrt(0.75);
  const double expected[] = {std::sqrt(0.5),
                             0.75,
                             std::exp(0.5),
                             2,
                             std::cos(0.5),
                             -std::sin(0.5),
                             1 / std::pow(std::cos(0.5), 2),
                             1 / root,
                             -1 / root,
                             0.8,
                             -0.8,
                             -0.48,
                             1,
                             0.5};
  const auto found = in_kernel<Space>(1, ElementaryFunctions<T>{})[0];
  for (int i = 0; i < found.size; ++i) {
    EXPECT_NEAR(found[i].slope[0], expected[i], tolerance<T>) << i;
  }
}

/// Each row is the difference between a gradient by dual numbers and one by a backward pass.
template <class T>
struct VectorGaps {
  KOKKOS_FUNCTION Mat<T, 6, 3> operator()(int i) const {
    using S = Dual<T, 3>;
    const T lengths[] = {1, 0, T(1e-30), T(1e30)};
    const Vec3<T> at = lengths[i] * Vec3<T>{2, -3, 6};
    const Vec3<T> grad{0.5, 2, -1};
    const Vec3<S> v = variables(at);
    const Vec3<S> other = grad.template cast<S>();
    return {norm(v).slope - norm_backward(1, at),
            norm(at) * (grad * jacobian_of(normalize(v)) - normalize_backward(grad, at)),
            dot(v, other).slope - dot_backward(1, at, grad).first,
            grad * jacobian_of(cross(v, -other + Vec3<S>{1, 0, 0})) -
                cross_backward(grad, at, -grad + Vec3<T>{1, 0, 0}).first,
            trace(outer(v, other)).slope - grad,
            i == 1 ? Vec3<T>{} : (max(v) + min(v[0], v[1], v[2])).slope - Vec3<T>{0, 1, 1}};
  }
};

TYPED_TEST(MathDuals, VectorsAgreeWithTheirBackwardPassesAtAnyLength) {
  TORSOR_SETTING;
  for (const auto& gaps : in_kernel<Space>(4, VectorGaps<T>{})) {
    for (const Vec3<T>& gap : gaps.rows) {
      EXPECT_LE(norm(gap), tolerance<T>) << gaps;
    }
  }
}

template <class T>
struct EulerRoundTrip {
  EulerOrder order;

  KOKKOS_FUNCTION Mat3<T> operator()(int i) const {
    const Vec3<T> angles{T(i) / 2, order.axes[0] == order.axes[2] ? T(1) : T(i) / 4, T(-i)};
    const auto q = from_euler(variables(angles), order);
    using Turn = std::remove_const_t<decltype(q)>;
    return jacobian_of(
        to_euler(rotation_quaternion(rotation_matrix(Turn::from_wxyz(q.wxyz()))), order));
  }
};

TYPED_TEST(MathDuals, EulerAnglesComeBackThroughAMatrix) {
  TORSOR_SETTING;
  for (const char* name : {"ZYX", "xyz", "ZXZ", "yxy"}) {
    for (const Mat3<T>& found : in_kernel<Space>(4, EulerRoundTrip<T>{euler_order(name)})) {
      EXPECT_LE(norm(detail::flattened(found + T(-1) * Mat3<T>::identity())), tolerance<T>) << name;
    }
  }
}

} // namespace
} // namespace torsor::test
