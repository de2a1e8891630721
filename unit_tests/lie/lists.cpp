#include "support/errors.hpp"
#include "support/kokkos.hpp"

#include <torsor/lie/batch_lists.hpp>
#include <torsor/lie/dual.hpp>
#include <torsor/lie/lists.hpp>

#include <numbers>
#include <numeric>
#include <random>

namespace torsor::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::IsNan;
using testing::Pointwise;

TORSOR_SUITE(LieLists);

/// The batched calls compute in double, so they lose only the rounding of their results.
template <class T>
constexpr double rounding = sizeof(T) == 4 ? 1e-6 : 1e-13;

template <int N>
std::vector<double> as_list(const Vec<double, N>& v) {
  return {v.values, v.values + N};
}

template <class G>
using List = Kokkos::View<G*, Kokkos::HostSpace>;

template <class G>
List<G> elements_of(const Table& table) {
  const List<G> elements("elements", table.rows());
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    typename G::Values values;
    std::ranges::copy(table.row(row), values.values);
    elements[row] = G::from_values(values);
  }
  return elements;
}

template <class G>
Table scattered(int count, double spread, const G& centre = {}) {
  std::mt19937 random(count);
  std::uniform_real_distribution<double> uniform(-spread, spread);
  Table table;
  for (int row = 0; row < count; ++row) {
    TangentOf<G> a;
    std::ranges::generate(a.values, [&] { return uniform(random); });
    table.append(as_list((centre * G::exp(a)).values()));
  }
  return table;
}

template <class G>
double distance(const G& a, const G& b) {
  return norm(a.between(b).log());
}

TYPED_TEST(LieLists, ACumulativeProductKeepsTheOrderOfItsFactors) {
  TORSOR_SETTING;
  using G = SE3<double>;
  for (const int count : {1, 64, 65, 4200}) {
    const Table steps = rounded_to<T>(scattered<G>(count, 0.1));
    const auto products = upload<Space, T, Kokkos::LayoutLeft>(steps);
    lie::cumulative_product<SE3>(Space(), products, products);
    const List<G> expected = elements_of<G>(steps);
    lie::cumulative_product(expected, expected);
    const List<G> found = elements_of<G>(download(products));
    for (int i = 0; i < count; ++i) {
      ASSERT_LT(distance(found[i], expected[i]), 10 * rounding<T>) << i << " of " << count;
    }
  }
  Kokkos::Array<G, 2> two{G::exp({0, 0, 0, 0, 0, std::numbers::pi / 2}),
                          G::exp({1, 0, 0, 0, 0, 0})};
  lie::cumulative_product(two, two);
  EXPECT_NEAR(two[1].translation()[1], 1, 1e-15);
}

template <class Space, class T, template <class> class Kind>
void check_mean(double spread) {
  using G = Kind<double>;
  const Table table = rounded_to<T>(scattered(150, spread, G::exp(TangentOf<G>::filled(1.5))));
  Table weights{1, std::vector<double>(150)};
  std::iota(weights.values.begin(), weights.values.end(), 0);
  Table padded = table;
  padded(0) = NAN;
  const auto result = poisoned<Space, T>(1, G::size);
  lie::mean<Kind>(Space(), upload<Space, T>(padded), column(upload<Space, T>(weights)), result);

  const G mean = elements_of<G>(download(result))[0];
  TangentOf<G> sum{};
  const List<G> elements = elements_of<G>(table);
  for (int i = 0; i < 150; ++i) {
    sum += weights(i) / (75 * 149) * mean.between(elements[i]).log();
  }
  EXPECT_LT(norm(sum), rounding<T>) << spread;
}

TYPED_TEST(LieLists, TheLogarithmsAboutAMeanSumToZero) {
  TORSOR_SETTING;
  for (const double spread : {0.0, 1e-9, 0.8}) {
    check_mean<Space, T, SO3>(spread);
    check_mean<Space, T, RxSO3>(spread);
    check_mean<Space, T, SE3>(spread);
    check_mean<Space, T, Sim3>(spread);
  }
  check_mean<Space, T, SO3>(3);

  const auto result = poisoned<Space, T>(1, 7);
  for (const Table& weights : {Table{1, {0, 0}}, Table{1, {2, -1}}}) {
    lie::mean<SE3>(Space(), upload<Space, T>(scattered<SE3<double>>(2, 1)),
                   column(upload<Space, T>(weights)), result);
    EXPECT_THAT(download(result).values, Each(IsNan()));
  }
}

template <class Space, class T, template <class> class Kind>
Table fitted(const Table& from, const Table& to) {
  const auto fit = poisoned<Space, T>(1, Kind<T>::size);
  lie::umeyama<Kind>(Space(), upload<Space, T>(from), upload<Space, T>(to), skip, fit);
  return download(fit);
}

/// No small step from the fit lowers the sum of squares, and the motion that made the points
/// doesn't.
template <class Space, class T, template <class> class Kind>
void check_fit(const Vec3<double>& stretch, double noise) {
  using G = Kind<double>;
  const G motion = G::exp(TangentOf<G>::filled(1.7));
  std::mt19937 random(3);
  std::normal_distribution<double> normal;
  const auto draw = [&] { return Vec3<double>{normal(random), normal(random), normal(random)}; };
  Table from;
  Table to;
  for (int i = 0; i < 100; ++i) {
    const Vec3<double> point = draw() * detail::magnitudes(stretch) + Vec3<double>{1, 2, 3};
    from.append(as_list(point));
    to.append(as_list(motion * (point * Vec3<double>{1, 1, stretch[2] < 0 ? -1.0 : 1.0}) +
                      noise * draw()));
  }
  const auto squares = [&](const G& x) {
    double sum = 0;
    for (int i = 0; i < 100; ++i) {
      const Vec3<double> gap = x * Vec3<double>{from(i, 0), from(i, 1), from(i, 2)} -
                               Vec3<double>{to(i, 0), to(i, 1), to(i, 2)};
      sum += dot(gap, gap);
    }
    return sum;
  };
  const G fit = elements_of<G>(fitted<Space, T, Kind>(from, to))[0];
  const double slack = 1e5 * rounding<T> * rounding<T>;
  EXPECT_LE(squares(fit), squares(motion) + slack);
  for (const TangentOf<G>& axis : G::Jacobian::identity().rows) {
    EXPECT_LE(squares(fit),
              std::min(squares(fit * G::exp(1e-3 * axis)), squares(fit * G::exp(-1e-3 * axis))) +
                  slack);
  }
}

TYPED_TEST(LieLists, AnAlignmentIsBestOnCloudsPlanesLinesAndMirrorImages) {
  TORSOR_SETTING;
  const Vec3<double> stretches[] = {{1, 1, 1}, {1, 1, 0}, {1, 0, 0}, {2, 1, -0.5}};
  for (const Vec3<double>& stretch : stretches) {
    for (const double noise : {0.0, 0.3}) {
      check_fit<Space, T, SO3>(stretch, noise);
      check_fit<Space, T, RxSO3>(stretch, noise);
      check_fit<Space, T, SE3>(stretch, noise);
      check_fit<Space, T, Sim3>(stretch, noise);
    }
  }
  const Table still{3, {0.1, 0.2, 0.3, 0.1, 0.2, 0.3, 0.1, 0.2, 0.3}};
  const Table moving{3, {1, 0, 0, 0, 1, 0, 2, 2, 3}};
  EXPECT_THAT((fitted<Space, T, Sim3>(still, moving).values), Each(IsNan()));
  EXPECT_THAT((fitted<Space, T, Sim3>(moving, still).values), Each(IsNan()));
  EXPECT_THAT((fitted<Space, T, SE3>(still, moving).values),
              Pointwise(DoubleNear(rounding<T>), {0.9, 0.8, 0.7, 0.0, 0.0, 0.0, 1.0}));
}

TYPED_TEST(LieLists, ASplineIsSmoothAndItsVelocityIsItsDerivative) {
  TORSOR_SETTING;
  using G = Sim3<double>;
  const Table table = rounded_to<T>(scattered<G>(6, 0.7));
  const List<G> controls = elements_of<G>(table);
  const Table times{1, {0, 0.25, 1, 2, 2.5, 3, -0.001, 3.001, NAN}};
  const auto values = poisoned<Space, T>(9, 8);
  const auto velocities = poisoned<Space, T>(9, 7);
  lie::spline<Sim3>(Space(), upload<Space, T>(table), column(upload<Space, T>(times)), values,
                    velocities);

  for (int i = 0; i < 6; ++i) {
    const auto [value, velocity] = lie::spline(controls, times(i));
    EXPECT_THAT(download(values).row(i),
                Pointwise(DoubleNear(rounding<T>), as_list(value.values())));
    EXPECT_THAT(download(velocities).row(i), Pointwise(DoubleNear(rounding<T>), as_list(velocity)));
    if (i > 0 && i < 5) { // across the joints too
      const G before = lie::spline(controls, times(i) - 1e-5).value;
      EXPECT_LT(norm(before.between(lie::spline(controls, times(i) + 1e-5).value).log() / 2e-5 -
                     velocity),
                1e-9);
    }
  }
  for (int i = 6; i < 9; ++i) {
    EXPECT_THAT(download(values).row(i), Each(IsNan()));
  }

  // In a plain translation the basis is (1, 4, 1) / 6 at a joint.
  const Table shifts{
      7, {6, 0, 0, 0, 0, 0, 1, 0, 6, 0, 0, 0, 0, 1, 0, 0, 6, 0, 0, 0, 1, 9, 9, 9, 0, 0, 0, 1}};
  EXPECT_LT(norm(lie::spline(elements_of<SE3<double>>(shifts), 0).value.translation() -
                 Vec3<double>{1, 4, 1}),
            1e-14);
  EXPECT_THAT(error_of([&] {
                lie::spline<Sim3>(Space(), poisoned<Space, T>(3, 8), column(velocities), values,
                                  skip);
              }),
              HasSubstr("at least 4 controls"));
}

TYPED_TEST(LieLists, ConversionsChangeOnlyTheRotation) {
  TORSOR_SETTING;
  const double root = std::sqrt(0.5);
  const Table angles{7, {1, 2, 3, std::numbers::pi / 2, 0, 0, 4}};
  const auto element = poisoned<Space, T>(1, 8);
  const auto back = poisoned<Space, T>(1, 7);
  lie::from_euler<Sim3>(Space(), upload<Space, T>(angles), euler_order("ZYX"), element);
  lie::to_euler<Sim3>(Space(), element, euler_order("ZYX"), back);
  const Table given = download(element);
  EXPECT_THAT(given.values,
              Pointwise(DoubleNear(rounding<T>), {1.0, 2.0, 3.0, 0.0, 0.0, root, root, 4.0}));
  EXPECT_THAT(download(back).values, Pointwise(DoubleNear(rounding<T>), angles.values));

  lie::to_wxyz<Sim3>(Space(), element, element);
  EXPECT_THAT(download(element).values,
              testing::ElementsAre(1, 2, 3, given(0, 6), 0, 0, given(0, 5), 4));
  lie::from_wxyz<Sim3>(Space(), element, element);
  EXPECT_EQ(download(element).values, given.values);
  EXPECT_THAT(error_of([&] { lie::to_wxyz<SO3>(Space(), element, element); }),
              HasSubstr("elements must have shape (1, 4)"));
}

/// Each function on the scalar of a kernel, and on dual numbers by a turn of the last element.
template <class T>
struct InKernel {
  KOKKOS_FUNCTION Vec<T, 6> operator()(int /*i*/) const {
    using S = Dual<T>;
    Kokkos::Array<SO3<S>, 4> turns;
    Kokkos::Array<Vec3<S>, 4> from;
    Kokkos::Array<Vec3<S>, 4> to;
    for (int k = 0; k < 4; ++k) {
      turns[k] = SO3<S>::exp({0, 0, S(T(0.25) * k, {T(k == 3 ? 1 : 0)})});
      from[k] = {1, 0, 0};
      from[k][2] = k % 2 == 0 ? 1 : -1;
    }
    for (int k = 0; k < 4; ++k) {
      to[k] = turns[3] * from[k];
    }
    const S mean = lie::mean(turns).log()[2];
    const S fit = lie::umeyama<SO3<S>>(from, to).log()[2];
    const S curve = lie::spline(turns, 1).value.log()[2];
    return {mean.value, mean.slope[0], fit.value, fit.slope[0], curve.value, curve.slope[0]};
  }
};

TYPED_TEST(LieLists, TheyRunInKernelsOnDualNumbers) {
  TORSOR_SETTING;
  const Vec<T, 6> found = in_kernel<Space>(1, InKernel<T>{})[0];
  EXPECT_THAT(as_list(found.template cast<double>()),
              Pointwise(DoubleNear(rounding<T>), {0.375, 0.25, 0.75, 1.0, 0.5, 1.0 / 6}));
}

} // namespace
} // namespace torsor::test
