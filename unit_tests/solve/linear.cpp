#include "solve/arrays.hpp"

namespace torsor::test {
namespace {

using solve::LinearSolver;

TORSOR_SOLVER_SUITE(SolveVectors);

/// Points with random links, whose least squares are also solved densely.
template <int N>
struct LinkedPoints {
  int count;
  Table pairs{2, {}}, measured{N, {}}, information{N * N, {}};
  Dense inverse{(count - 1) * N}; ///< without the first point, which is fixed at zero
  std::vector<long double> right = std::vector<long double>(inverse.size);

  LinkedPoints(int points, int links) : count(points) {
    std::mt19937 random(N);
    std::normal_distribution<double> normal;
    for (int link = 1; link < links; ++link) {
      const int j = link < count ? link : static_cast<int>(random() % count);
      const int i = static_cast<int>(random() % (link < count ? link : count));
      std::vector<double> z(N);
      std::ranges::generate(z, [&] { return normal(random); });
      const std::vector<double> w = random_information(N, random);
      pairs.append({1.0 * i, 1.0 * j});
      measured.append(z);
      information.append(w);
      for (const auto& [row, sign] : {std::pair(i - 1, -1), std::pair(j - 1, 1)}) {
        for (int k = 0; row >= 0 && k < N * N; ++k) {
          right[row * N + k / N] += sign * w[k] * z[k % N];
          for (const auto& [column, other] : {std::pair(i - 1, -1), std::pair(j - 1, 1)}) {
            if (column >= 0) {
              inverse(row * N + k / N, column * N + k % N) += sign * other * w[k];
            }
          }
        }
      }
    }
    inverse.invert();
  }

  template <class Space>
  void check() {
    for (const LinearSolver way : {LinearSolver::cholesky, LinearSolver::conjugate_gradients}) {
      const Matrix<Space, double> values("values", count, N);
      solve::Problem problem{Space()};
      const auto points = problem.template add_variables<N>(values);
      problem.fix(points, 0);
      problem.add_between(points, indices<Space>(pairs), numbers<Space>(measured),
                          upload<Space, double, Kokkos::LayoutLeft>(information));
      const solve::Report report = problem.solve({.linear_solver = way, .tolerance = 1e-14});
      EXPECT_TRUE(report.converged());
      EXPECT_EQ(report.linear_solver, way);
      EXPECT_LE(report.iterations, 3);
      const auto covariances = poisoned<Space, double>(count, N * N);
      problem.covariances(points, covariances);

      const Table solution = download(values);
      const Table blocks = download(covariances);
      EXPECT_EQ(blocks.row(0), std::vector<double>(N * N));
      for (int i = 0; i < inverse.size; ++i) {
        long double expected = 0;
        for (int j = 0; j < inverse.size; ++j) {
          expected += inverse(i, j) * right[j];
          if (i / N == j / N) {
            ASSERT_NEAR(blocks(1 + i / N, i % N * N + j % N), inverse(i, j), 1e-13) << N;
          }
        }
        ASSERT_NEAR(solution(1 + i / N, i % N), expected, 1e-10) << N;
      }
    }
  }
};

/// The factors fill in to several panels, whose tiles have gaps of every width.
TYPED_TEST(SolveVectors, SolutionsAndCovariancesAreThoseOfDenseAlgebra) {
  TORSOR_SETTING;
  LinkedPoints<1>(300, 900).check<Space>();
  LinkedPoints<5>(60, 170).check<Space>();
  LinkedPoints<48>(5, 8).check<Space>();
}

template <class Space>
double location(const solve::Loss& loss, double& cost) {
  const Matrix<Space, double> value("value", 1, 1);
  solve::Problem problem{Space()};
  problem.add_priors(problem.template add_variables<1>(value), indices<Space>({1, {0, 0, 0}}),
                     numbers<Space>({1, {0, 0, 100}}), skip, {.loss = loss});
  const solve::Report report = problem.solve({.tolerance = 1e-15});
  EXPECT_TRUE(report.converged());
  cost = report.cost;
  return download(value)(0);
}

TYPED_TEST(SolveVectors, LossesBoundThePullOfAnOutlier) {
  TORSOR_SETTING;
  double cost = 0;
  EXPECT_NEAR(location<Space>({}, cost), 100.0 / 3, 1e-12);
  // The outlier pulls with the loss's width, against 2 x.
  EXPECT_NEAR(location<Space>({solve::Loss::huber, 3}, cost), 1.5, 1e-6);
  EXPECT_NEAR(cost, 1.5 * 1.5 + 3 * 98.5 - 4.5, 1e-10);
  const double x = location<Space>({solve::Loss::cauchy, 2}, cost);
  EXPECT_NEAR(2 * x / (4 + x * x), (100 - x) / (4 + (100 - x) * (100 - x)), 1e-7);
  EXPECT_NEAR(cost, 4 * std::log1p(x * x / 4) + 2 * std::log1p((100 - x) * (100 - x) / 4), 1e-12);
}

enum class Shape : std::uint8_t { valley, jump, root, sum };

struct Curve {
  Shape shape;

  template <class S>
  KOKKOS_FUNCTION Vec2<S> operator()(std::int64_t /*k*/, const Vec2<S>& p) const {
    using Kokkos::sqrt;
    switch (shape) {
    case Shape::valley: // Rosenbrock's
      return {10 * (p[1] - p[0] * p[0]), 1 - p[0]};
    case Shape::jump:
      return {p[0] < 0 ? p[0] - 1 : p[0] + 2, p[1]};
    case Shape::root:
      return {sqrt(p[0]) - 1, p[1]};
    default:
      return {p[0] + 3 * p[1] - 1, S(0.1) * p[0] + S(0.3) * p[1]};
    }
  }
};

template <class Space>
struct OnCurve {
  Matrix<Space, double> point;
  solve::Problem<Space> problem{Space()};
  solve::Variables<Vec2<double>> variables = problem.template add_variables<2>(point);

  OnCurve(Shape shape, double x) : point(numbers<Space>({2, {x, 1}})) {
    problem.add_factors(Curve{shape}, indices<Space>({1, {0}}), variables);
  }
};

TYPED_TEST(SolveVectors, TheReportSaysWhyItStopped) {
  TORSOR_SETTING;
  OnCurve<Space> valley(Shape::valley, -1.2);
  const solve::Report limited = valley.problem.solve({.max_iterations = 3});
  EXPECT_EQ(limited.reason, solve::Stop::iteration_limit);
  EXPECT_EQ(limited.iterations, 3);
  EXPECT_NEAR(limited.initial_cost, 12.1, 1e-13);
  EXPECT_EQ(valley.problem.cost(), limited.cost);

  std::vector<double> costs;
  const auto two_steps = [&](const solve::Progress& now) {
    costs.push_back(now.cost);
    EXPECT_THAT(error_of([&] { valley.problem.cost(); }), HasSubstr("busy"));
    return now.iteration < 2;
  };
  const solve::Report cancelled = valley.problem.solve({.progress = two_steps});
  EXPECT_EQ(cancelled.reason, solve::Stop::cancelled);
  EXPECT_THAT(costs, testing::ElementsAre(limited.cost, testing::Le(limited.cost), cancelled.cost));

  EXPECT_TRUE(valley.problem.solve().converged());
  EXPECT_THAT(download(valley.point).values, testing::Each(testing::DoubleNear(1, 1e-13)));

  // The cost falls towards the jump, where its derivative still promises more.
  const solve::Report stuck = OnCurve<Space>(Shape::jump, -1).problem.solve();
  EXPECT_EQ(stuck.reason, solve::Stop::stalled);
}

TYPED_TEST(SolveVectors, ASingularProblemConvergesButHasNoCovariance) {
  TORSOR_SETTING;
  OnCurve<Space> line(Shape::sum, 5);
  const solve::Report report = line.problem.solve();
  EXPECT_TRUE(report.converged());
  EXPECT_NEAR(report.cost, 0.5 / 101, 1e-11);
  EXPECT_THAT(
      error_of([&] { line.problem.covariances(line.variables, poisoned<Space, double>(1, 4)); }),
      HasSubstr("variable 0 of set 0: it has no covariance"));
}

TYPED_TEST(SolveVectors, AFactorThatIsNotFiniteIsNamed) {
  TORSOR_SETTING;
  EXPECT_THAT(error_of([] { OnCurve<Space>(Shape::root, -1).problem.solve(); }),
              HasSubstr("factor 0 of batch 0: its cost is not finite"));
  OnCurve<Space> steep(Shape::root, 0);
  EXPECT_THAT(error_of([&] { steep.problem.solve(); }),
              HasSubstr("its derivatives are not finite"));
  EXPECT_THAT(download(steep.point).values, testing::ElementsAre(0, 1));

  // The first step from here leads out of the root's domain, and is only refused.
  OnCurve<Space> far(Shape::root, 100);
  EXPECT_TRUE(far.problem.solve().converged());
  EXPECT_NEAR(download(far.point)(0), 1, 1e-13);
}

TYPED_TEST(SolveVectors, InformationMayBeSemidefiniteButNoWorse) {
  TORSOR_SETTING;
  const auto cost_with = [](const std::vector<double>& second) {
    Table information{4, {1, 0, 0, 1}};
    information.append(second);
    solve::Problem problem{Space()};
    problem.add_priors(problem.template add_variables<2>(numbers<Space>({2, {1, 2}})),
                       indices<Space>({1, {0, 0}}), numbers<Space>({2, {1, 2, 0, 0}}),
                       numbers<Space>(information));
    return problem.cost();
  };
  EXPECT_NEAR(cost_with({0, 0, 0, 3}), 6, 1e-14);
  EXPECT_NEAR(cost_with({1e-200, 1, 1, 1e200}), 2e200, 1e186);
  EXPECT_NEAR(cost_with({0.333333, 0.666667, 0.666667, 1.33333}), 25.0 / 6, 1e-4);
  for (const auto& [entries, fault] : std::vector<std::pair<std::vector<double>, std::string>>{
           {{1, 2, 2, 1}, "is indefinite"},
           {{0, 1e-9, 1e-9, 1}, "is indefinite"},
           {{1, 0, 0, -1e-30}, "is indefinite"},
           {{2, 1, 0, 2}, "is not symmetric"},
           {{1, 0, NAN, 1}, "has a value that"}}) {
    EXPECT_THAT(error_of([&, &own = entries] { cost_with(own); }),
                HasSubstr("factor 1 of batch 0: its information matrix " + fault));
  }
}

TYPED_TEST(SolveVectors, AMistakeInTheStructureIsNamedAndChangesNothing) {
  TORSOR_SETTING;
  const Matrix<Space, double> values("values", 5, 1);
  solve::Problem problem{Space()};
  const auto points = problem.template add_variables<1>(values);
  const auto link = [&](const Table& pairs, const Table& measured) {
    return error_of(
        [&] { problem.add_between(points, indices<Space>(pairs), numbers<Space>(measured)); });
  };
  EXPECT_THAT(link({2, {0, 1, 1, 5}}, {1, {1, 1}}),
              HasSubstr("factor 1 of batch 0: it names row 5"));
  EXPECT_THAT(link({2, {0, 1}}, {1, {1, 1}}), HasSubstr("measured must have shape (1, 1)"));
  EXPECT_THAT(error_of([&] { problem.fix(points, -1); }), HasSubstr("the set has 5 rows"));
  EXPECT_EQ(link({2, {0, 1, 3, 2}}, {1, {1, 1}}), "no error");

  problem.fix(points, 0);
  EXPECT_THAT(
      error_of([&] { problem.solve(); }),
      HasSubstr("variable 2 of set 0: its part of the graph is not anchored: none of those 2"));
  problem.add_priors(points, indices<Space>({1, {3}}), numbers<Space>({1, {7}}));
  EXPECT_THAT(error_of([&] { problem.solve(); }),
              HasSubstr("variable 4 of set 0: it is not anchored"));
  problem.fix(points, 4);
  EXPECT_TRUE(problem.solve().converged());
  EXPECT_THAT(download(values).values,
              testing::Pointwise(testing::DoubleNear(1e-13), {0, 1, 8, 7, 0}));
}

} // namespace
} // namespace torsor::test
