#include "lie/rows.hpp"

#include <torsor/lie/backward.hpp>
#include <torsor/lie/dual.hpp>

namespace torsor::test {
namespace {

TORSOR_SUITE(LieDuals);

template <class T, int N>
LieRow as_row(const Vec<T, N>& v) {
  return {v.values, v.values + N};
}

template <class G>
struct Slopes {
  TangentOf<G> exp;            ///< of exp's matrix, weighted
  TangentOf<G> there_and_back; ///< of log(exp(a)), through a matrix, weighted
  TangentOf<G> jacobian;       ///< of Jl(t a) times a fixed tangent, by t
  TangentOf<G> product;        ///< of Jl^-1(a) Jl(a) times the same, which is constant
};

template <class G>
struct AtAngle {
  using T = ScalarOf<G>;
  using S = Dual<T, G::dof>;
  using D = LieGroup<S, G::group>;

  static constexpr int cases = 7;

  KOKKOS_FUNCTION static TangentOf<G> tangent(int i) {
    const T angles[cases] = {0, T(1e-30), T(1e-12), T(1e-6), T(1e-3), 1, 3};
    return detail::Layout<G::group>::pack(Vec3<T>{1, -2, 0.5}, angles[i] / 7 * Vec3<T>{2, -3, 6},
                                          angles[i] / 4);
  }

  KOKKOS_FUNCTION static Mat4<T> weights() {
    return {{{1, 2, -1, 3}, {0.5, -2, 1, 1}, {2, 1, 3, -1}}};
  }

  KOKKOS_FUNCTION Slopes<G> operator()(int i) const {
    const TangentOf<D> a = variables(tangent(i));
    const Mat4<S> matrix = D::exp(a).matrix();
    const TangentOf<D> fixed = tangent(cases - 1).template cast<S>();
    const TangentOf<D> moved = lie::left_jacobian<D>(a) * fixed;
    return {detail::flattened(weights()) * jacobian_of(detail::flattened(matrix)),
            values_of(fixed) * jacobian_of(D::from_matrix(matrix).log()),
            jacobian_of(moved) * tangent(i),
            jacobian_of(lie::left_jacobian_inverse<D>(a) * moved) * values_of(fixed)};
  }
};

template <class Space, class G>
void expect_exact_slopes() {
  using Case = AtAngle<G>;
  const double tolerance = lie_tolerance<ScalarOf<G>>;
  const auto truth = [](Op op, const auto&... inputs) {
    return true_outputs(G::group, op, {inputs...})[0];
  };
  const auto slopes = in_kernel<Space>(Case::cases, Case{});
  const LieRow fixed = as_row(Case::tangent(Case::cases - 1));
  for (int i = 0; i < Case::cases; ++i) {
    SCOPED_TRACE(detail::text(name(G::group), ", case ", i));
    const LieRow a = as_row(Case::tangent(i));
    const LieRow x = truth(Op::exp, a);
    const LieRow by_step =
        truth(Op::as_matrix_backward, as_row(detail::flattened(Case::weights())), x);
    EXPECT_LE(relative_error(as_row(slopes[i].exp), truth(Op::exp_backward, by_step, a)),
              tolerance);
    EXPECT_LE(relative_error(as_row(slopes[i].there_and_back), fixed), tolerance);
    // t Jl(t a) is the integral of Ad(Exp(t a)).
    const auto moved = lie::left_jacobian<G>(Case::tangent(i)) * Case::tangent(Case::cases - 1);
    EXPECT_LE(relative_error(as_row(slopes[i].jacobian + moved), truth(Op::adj, x, fixed)),
              tolerance);
    EXPECT_LE(norm(slopes[i].product), 4 * tolerance);
  }
}

TYPED_TEST(LieDuals, AreExactAtZeroAndTinyAngles) {
  TORSOR_SETTING;
  expect_exact_slopes<Space, SO3<T>>();
  expect_exact_slopes<Space, Sim3<T>>();
}

/// A matrix that is off a rotation by just too little for from_matrix to iterate on its value.
template <class T>
struct NearlyARotation {
  KOKKOS_FUNCTION Vec2<T> operator()(int /*i*/) const {
    using S = Dual<T>;
    const T off = detail::by_precision<T>(3e-3F, 3e-5);
    const Mat4<T> direction{{{1, 2, -1, 3}, {0.5, -2, 1, 1}, {2, 1, 3, -1}}};
    const Mat4<T> m = SE3<T>::exp({1, 2, 3, 0.5, -1, 0.25}).matrix() + off / 4 * direction;
    const auto x =
        SE3<S>::from_matrix(m.template cast<S>() + S(0, {1}) * direction.template cast<S>());
    const TangentOf<SE3<T>> grad{1, -1, 2, 0.5, 3, -2};
    const auto by_matrix = lie::from_matrix_backward<SE3<T>>(grad, m);
    const auto step = (x * SE3<T>::from_matrix(m).inverse().template cast<S>()).log();
    return {dot(grad.template cast<S>(), step).slope[0],
            dot(detail::flattened(by_matrix), detail::flattened(direction))};
  }
};

TYPED_TEST(LieDuals, FollowTheFitOfAMatrix) {
  TORSOR_SETTING;
  const Vec2<T> slopes = in_kernel<Space>(1, NearlyARotation<T>{})[0];
  EXPECT_NEAR(slopes[0] / slopes[1], 1, lie_tolerance<T>);
}

/// Sums of two routes to one result, with opposite signs, through the remaining functions.
template <class T>
struct Laws {
  KOKKOS_FUNCTION Vec<Dual<T>, 6> operator()(int /*i*/) const {
    using S = Dual<T>;
    using G = RxSO3<S>;
    const S t(0.25, {1});
    const TangentOf<G> a{t, 1 - t, t * t, t / 2};
    const G x = lie::exp<G>(a);
    const G y = lie::retract(G::from_values({t, 2, -1, 1, 1 + t}), a);
    const Vec3<S> p{1, t, 2};
    const Vec4<S> q{1, t, 2, 1};
    return {sum(lie::log(lie::interpolate(lie::identity<G>(), x, t)) - t * a),
            sum(lie::act(lie::mul(x, lie::relative(x, y)), p)) + 1 - sum(lie::act4(y, q)),
            dot(lie::adj(y, a), a) - dot(lie::adjT(y, a), lie::vee<G>(lie::hat<G>(a))),
            sum(lie::jinv(x, lie::adj(x, a)) - lie::right_jacobian_inverse<G>(a) * a),
            dot(lie::log(lie::inv(x)), a) + dot(a, lie::right_jacobian<G>(a) * a),
            lie::projector(x)[4][3] -
                (lie::validate<G>(x.values()) == ElementStatus::valid ? x.scale() : 0)};
  }
};

TYPED_TEST(LieDuals, KeepTheLawsOfAGroup) {
  TORSOR_SETTING;
  const auto gaps = in_kernel<Space>(1, Laws<T>{})[0];
  EXPECT_LE(norm(values_of(gaps)), 3 * lie_tolerance<T>) << gaps;
  EXPECT_LE(norm(detail::flattened(jacobian_of(gaps))), 3 * lie_tolerance<T>) << gaps;
}

} // namespace
} // namespace torsor::test
