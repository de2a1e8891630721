#include "solve/arrays.hpp"

#include <cstdlib>
#include <numeric>

namespace torsor::test {
namespace {

using solve::Cost;

TORSOR_SOLVER_SUITE(SolveGraphs);

template <class G>
std::vector<double> row_of(const G& x) {
  return {x.values().values, x.values().values + G::size};
}

template <class G>
G element_in(const Table& table, std::int64_t row) {
  typename G::Values values;
  std::ranges::copy(table.row(row), values.values);
  return G::from_values(values);
}

/// A walk that turns widely and closes loops, with its cost written out from the definitions.
template <class G>
struct Walk {
  static constexpr int count = 30;

  Table truth, identities, pairs, measured, information;

  explicit Walk(double noise, const G& first = {}) {
    std::mt19937 random(7);
    std::normal_distribution<double> normal;
    const auto step = [&](double size) {
      TangentOf<G> a;
      std::ranges::generate(a.values, [&] { return size * normal(random); });
      a[G::dof - 1] *= has_scale(G::group) ? 0.1 : 1;
      return G::exp(a);
    };
    for (G x = first; truth.values.empty() || truth.rows() < count; x = x * step(1)) {
      truth.append(row_of(x));
      identities.append(row_of(identities.values.empty() ? x : G()));
    }
    for (int link = 1; link < 2 * count; ++link) {
      const int j = link % count;
      const int i = link < count ? j - 1 : (j + 1 + static_cast<int>(random() % 9)) % count;
      pairs.append({1.0 * i, 1.0 * j});
      measured.append(
          row_of(element_in<G>(truth, i).between(element_in<G>(truth, j)) * step(noise)));
      information.append(random_information(G::dof, random));
    }
  }

  double cost(const Table& poses, Cost kind) const {
    double total = 0;
    for (int k = 0; k < pairs.rows(); ++k) {
      const auto end = [&](int i) { return element_in<G>(poses, std::lround(pairs(k, i))); };
      const G error = element_in<G>(measured, k).inverse() * end(0).inverse() * end(1);
      typename G::Jacobian w;
      std::memcpy(&w, information.row(k).data(), sizeof(w));
      total += kind == Cost::log ? dot(error.log(), w * error.log()) / 2 : chordal(error, w);
    }
    return total;
  }

  static double chordal(const G& error, const typename G::Jacobian& w) {
    const auto inverse_trace = [&](int first) {
      Dense block{3};
      for (int k = 0; k < 9; ++k) {
        block(k / 3, k % 3) = w[first + k / 3][first + k % 3];
      }
      block.invert();
      return static_cast<double>(block(0, 0) + block(1, 1) + block(2, 2));
    };
    const auto turn =
        detail::flattened(detail::plus_diagonal(rotation_matrix(error.rotation()), -1.0));
    return 3 / inverse_trace(0) * dot(error.translation(), error.translation()) +
           1.5 / inverse_trace(has_translation(G::group) ? 3 : 0) * dot(turn, turn) +
           w[G::dof - 1][G::dof - 1] * (error.scale() - 1) * (error.scale() - 1);
  }

  /// The steepest slope of the cost by a step of one free pose.
  double steepest(Table poses, Cost kind) const {
    constexpr double h = 1e-5;
    double steepest = 0;
    for (int row = 1; row < count; row += 4) {
      const G x = element_in<G>(poses, row);
      const auto cost_at = [&](const TangentOf<G>& step) {
        std::ranges::copy(row_of(x * G::exp(step)), &poses(row));
        return cost(poses, kind);
      };
      for (const TangentOf<G>& axis : G::Jacobian::identity().rows) {
        steepest = std::max(steepest, std::abs(cost_at(h * axis) - cost_at(-h * axis)) / (2 * h));
      }
      cost_at({});
    }
    return steepest;
  }
};

template <class Space, template <class> class G>
struct Posed {
  Matrix<Space, double> poses, measured;
  solve::Problem<Space> problem{Space()};
  solve::Variables<G<double>> variables = problem.template add_variables<G>(poses);

  explicit Posed(const Walk<G<double>>& walk, Cost kind = Cost::log)
      : poses(numbers<Space>(walk.identities)), measured(numbers<Space>(walk.measured)) {
    problem.fix(variables, 0);
    problem.add_between(variables, indices<Space>(walk.pairs), measured,
                        numbers<Space>(walk.information), {kind});
  }
};

template <class G>
double furthest(const Table& a, const Table& b) {
  double most = 0;
  for (int row = 0; row < a.rows(); ++row) {
    most = std::max(most, norm(element_in<G>(a, row).between(element_in<G>(b, row)).log()));
  }
  return most;
}

template <class Space, template <class> class Kind>
void check_group() {
  using G = Kind<double>;
  const G first = G::exp(TangentOf<G>::filled(0.7));
  const Walk<G> exact(0, first);
  Posed<Space, Kind> start(exact);
  EXPECT_EQ(start.problem.solve({.max_iterations = 0}).start, solve::Start::chordal);
  EXPECT_LT(furthest<G>(download(start.poses), exact.truth), 1e-11);
  EXPECT_TRUE(start.problem.solve({.max_iterations = 3}).converged());

  const Walk<G> noisy(0.05, first);
  for (const Cost kind : {Cost::log, Cost::chordal}) {
    Posed<Space, Kind> posed(noisy, kind);
    const solve::Report report = posed.problem.solve({.tolerance = 1e-14});
    const Table solution = download(posed.poses);
    EXPECT_TRUE(report.converged());
    EXPECT_NEAR(report.initial_cost / noisy.cost(noisy.identities, kind), 1, 1e-13);
    EXPECT_NEAR(report.cost / noisy.cost(solution, kind), 1, 1e-12);
    EXPECT_LT(report.cost, noisy.cost(noisy.truth, kind));
    EXPECT_LT(noisy.steepest(solution, kind), 1e-5);
    EXPECT_EQ(solution.row(0), noisy.identities.row(0));
  }
}

TYPED_TEST(SolveGraphs, EveryGroupAndCostReachesAMinimumFromNoGuess) {
  TORSOR_SETTING;
  check_group<Space, SO3>();
  check_group<Space, RxSO3>();
  check_group<Space, SE3>();
  check_group<Space, Sim3>();
}

/// The log cost's residual, as a user would write it.
template <class Space>
struct OwnBetween {
  Matrix<Space, double> measured;

  template <class S>
  KOKKOS_FUNCTION Vec<S, 4> operator()(std::int64_t k, const RxSO3<S>& from,
                                       const RxSO3<S>& to) const {
    const auto z = RxSO3<double>::from_values(
        {measured(k, 0), measured(k, 1), measured(k, 2), measured(k, 3), measured(k, 4)});
    return z.template cast<S>().between(from.between(to)).log();
  }
};

TYPED_TEST(SolveGraphs, DualNumbersAgreeWithTheClosedForms) {
  TORSOR_SETTING;
  const Walk<RxSO3<double>> walk(0.05);
  Posed<Space, RxSO3> built_in(walk);
  const double cost = built_in.problem.solve({.tolerance = 1e-14}).cost;

  const auto poses = numbers<Space>(walk.truth);
  solve::Problem own{Space()};
  const auto variables = own.template add_variables<RxSO3>(poses);
  own.fix(variables, 0);
  own.add_weighted_factors(OwnBetween<Space>{built_in.measured}, indices<Space>(walk.pairs),
                           numbers<Space>(walk.information), {}, variables, variables);
  EXPECT_NEAR(own.solve({.tolerance = 1e-14}).cost / cost, 1, 1e-12);

  Kokkos::deep_copy(poses, built_in.poses);
  const auto expected = poisoned<Space, double>(walk.count, 16);
  const auto found = poisoned<Space, double>(walk.count, 16);
  built_in.problem.covariances(built_in.variables, expected);
  own.covariances(variables, found);
  EXPECT_THAT(download(found).values,
              testing::Pointwise(testing::DoubleNear(1e-13), download(expected).values));
}

/// Along a chain, each pose adds its edge's covariance to that of the last, carried by the adjoint.
TYPED_TEST(SolveGraphs, CovariancesAreForStepsOnTheRight) {
  TORSOR_SETTING;
  using G = SE3<double>;
  const G first = G::exp({3, -1, 2, 0.3, 1, -2});
  const G step = G::exp({1, 2, 0, 0.5, 0, 0.4});
  solve::Problem problem{Space()};
  const auto poses =
      problem.template add_variables<SE3>(numbers<Space>({7, std::vector<double>(14, 1)}));
  problem.add_priors(poses, indices<Space>({1, {0}}), numbers<Space>({7, row_of(first)}));
  problem.add_between(poses, indices<Space>({2, {0, 1}}), numbers<Space>({7, row_of(step)}));
  EXPECT_LT(problem.solve({.max_iterations = 0}).cost, 1e-26);

  const auto covariances = poisoned<Space, double>(2, 36);
  problem.covariances(poses, covariances);
  const G::Jacobian carry = lie::Ad(step.inverse());
  const auto expected = detail::flattened(carry * transpose(carry) + G::Jacobian::identity());
  EXPECT_THAT(download(covariances).row(1),
              testing::Pointwise(testing::DoubleNear(1e-12), expected.values));
}

TYPED_TEST(SolveGraphs, ASecondSolveReadsTheNumbersAnewAndHasTheSameBits) {
  TORSOR_SETTING;
  const Walk<SE3<double>> walk(0.05);
  const Walk<SE3<double>> other(0.1);
  std::srand(5);
  const int drawn = std::rand();
  std::srand(5);
  Posed<Space, SE3> fresh(walk);
  fresh.problem.solve();
  EXPECT_EQ(std::rand(), drawn) << "METIS must leave the application's random numbers alone";

  Posed<Space, SE3> reused(other);
  reused.problem.solve();
  Kokkos::deep_copy(reused.poses, numbers<Space>(walk.identities));
  Kokkos::deep_copy(reused.measured, fresh.measured);
  reused.problem.solve();
  EXPECT_EQ(download(reused.poses).values, download(fresh.poses).values);

  const solve::Report warm = reused.problem.solve();
  EXPECT_EQ(warm.start, solve::Start::given);
  EXPECT_EQ(warm.iterations, 1);
}

TYPED_TEST(SolveGraphs, ConjugateGradientsAndDistantOriginsGiveTheSameCost) {
  TORSOR_SETTING;
  const Walk<SE3<double>> walk(0.05);
  const double cost = Posed<Space, SE3>(walk).problem.solve().cost;
  const solve::Report iterated = Posed<Space, SE3>(walk).problem.solve(
      {.linear_solver = solve::LinearSolver::conjugate_gradients});
  EXPECT_TRUE(iterated.converged());
  EXPECT_NEAR(iterated.cost / cost, 1, 1e-9);

  // Coordinates of a map projection round the measurements to a nanometre.
  const Walk<SE3<double>> far(0.05, SE3<double>::exp({5e5, 5e6, 100, 0, 0, 0}));
  const solve::Report report = Posed<Space, SE3>(far).problem.solve();
  EXPECT_TRUE(report.converged());
  EXPECT_NEAR(report.cost / cost, 1, 1e-7);
}

TYPED_TEST(SolveGraphs, PriorsOnPositionsAlonePlaceAGraph) {
  TORSOR_SETTING;
  const Walk<SE3<double>> walk(0, SE3<double>::exp({3, 2, 1, 0.2, 0, 0.4}));
  Walk<SE3<double>> unplaced = walk;
  std::ranges::copy(walk.identities.row(1), &unplaced.identities(0));
  Posed<Space, SE3> posed(unplaced);
  posed.problem.fix(posed.variables, 0, false);
  Table rows{1, std::vector<double>(walk.count)};
  std::iota(rows.values.begin(), rows.values.end(), 0);
  Table information{36, std::vector<double>(36)};
  information(0, 0) = information(0, 7) = information(0, 14) = 0.01;
  posed.problem.add_priors(posed.variables, indices<Space>(rows), numbers<Space>(walk.truth),
                           numbers<Space>(information));
  const solve::Report report = posed.problem.solve();
  EXPECT_EQ(report.start, solve::Start::chordal);
  EXPECT_TRUE(report.converged());
  EXPECT_LT(furthest<SE3<double>>(download(posed.poses), walk.truth), 1e-10);
}

TYPED_TEST(SolveGraphs, AnInvalidElementIsNamed) {
  TORSOR_SETTING;
  Walk<Sim3<double>> walk(0);
  walk.identities(3, 7) = -1;
  EXPECT_THAT(error_of([&] { Posed<Space, Sim3>(walk).problem.solve(); }),
              HasSubstr("variable 3 of set 0: the scale is not positive"));
  walk.measured(11, 0) = NAN;
  EXPECT_THAT(error_of([&] { Posed<Space, Sim3>(walk).problem.solve(); }),
              HasSubstr("factor 11 of batch 0: in its measurement, a value is not finite"));
}

} // namespace
} // namespace torsor::test
