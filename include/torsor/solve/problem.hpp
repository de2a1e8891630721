#pragma once

#include <torsor/core/detail/kokkos_owner.hpp>
#include <torsor/solve/detail/autodiff.hpp>

namespace torsor::solve {

/// A set of variables of one Problem. Value is a group such as SE3<double>, or a Vec<double, N>.
template <class Value>
struct Variables {
  int set;
};

/// Sparse nonlinear least squares over groups and vectors, in double.
///
///   solve::Problem problem(exec);
///   const auto poses = problem.add_variables<SE3>(view);
///   problem.fix(poses, 0);
///   problem.add_between(poses, pairs, measured, information);
///   const solve::Report report = problem.solve(); // the view now holds the solution
///
/// It keeps the Views that it is given. Rows of variables are read when their factors are added,
/// and all numbers anew by each call that computes. So values and measurements may change between
/// solves, which share one analysis until something is added or fixed.
///
/// A step d takes an element X to X Exp(d). Information matrices and covariances refer to such
/// steps. Calls wait for `exec`. A wrong shape throws Error, and a wrong row ProblemError.
template <class ExecutionSpace>
class Problem {
public:
  explicit Problem(const ExecutionSpace& exec) : exec_(exec), solver_(detail::make_solver(exec)) {}

  /// (N, size) elements of a group.
  template <template <class> class G, class View>
  Variables<G<double>> add_variables(const View& values) {
    return {solver_->add(set_of(G<double>::group, G<double>::size, values))};
  }

  /// (N, Size) plain vectors, of at most 48 values.
  template <int Size, class View>
  Variables<Vec<double, Size>> add_variables(const View& values) {
    return {solver_->add(set_of(std::nullopt, Size, values))};
  }

  template <class Value>
  void fix(Variables<Value> variables, std::int64_t row, bool is_fixed = true) {
    solver_->fix(variables.set, row, is_fixed);
  }

  /// Measurements (M, size) of the variables in `rows`, (M). The information is (M, dof, dof), or
  /// one matrix (1, dof, dof) for all, or torsor::skip for the identity.
  template <class Value, class Indices, class Measured, class Information = Skip>
  void add_priors(Variables<Value> variables, const Indices& rows, const Measured& measured,
                  const Information& information = skip, const FactorOptions& options = {}) {
    solver_->add(batch_of({variables.set}, rows, measured, information, options));
  }

  /// Measurements of Xi^-1 Xj, or of xj - xi for vectors, where `pairs` is (M, 2).
  template <class Value, class Indices, class Measured, class Information = Skip>
  void add_between(Variables<Value> variables, const Indices& pairs, const Measured& measured,
                   const Information& information = skip, const FactorOptions& options = {}) {
    solver_->add(batch_of({variables.set, variables.set}, pairs, measured, information, options));
  }

  /// Factors of your own, which cost r^T W r / 2. Row k of `rows`, (M, number of sets), names the
  /// variables of factor k, and functor(k, those variables...) returns its residual r as a Vec.
  /// The functor is a template on the scalar, which is double or a Dual.
  template <class Functor, class Indices, class... Values>
  void add_factors(const Functor& functor, const Indices& rows, Variables<Values>... variables) {
    add_weighted_factors(functor, rows, skip, {}, variables...);
  }

  /// The same with information matrices as for a prior, or with a loss.
  template <class Functor, class Indices, class Information, class... Values>
  void add_weighted_factors(const Functor& functor, const Indices& rows,
                            const Information& information, const Loss& loss,
                            Variables<Values>... variables) {
    using Plain = detail::UserFactor<Functor, false, Values...>;
    using Differentiated = detail::UserFactor<Functor, true, Values...>;
    detail::FactorBatch batch =
        batch_of({variables.set...}, rows, skip, information, {Cost::log, loss});
    batch.residuals = Plain::Residual::size;
    batch.evaluate = [exec = exec_, functor](const detail::FactorArrays& arrays) {
      const Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>> all(exec, 0,
                                                                                     arrays.count);
      if (arrays.needs_jacobian) {
        Kokkos::parallel_for("torsor::solve::jacobians", all, Differentiated{functor, arrays});
      } else {
        Kokkos::parallel_for("torsor::solve::residuals", all, Plain{functor, arrays});
      }
    };
    solver_->add(std::move(batch));
  }

  /// At the present values.
  double cost() { return solver_->cost(); }

  /// Writes the best values that it found to the variables' Views, whether or not it converged. If
  /// it throws, they are as they were.
  Report solve(const Options& options = {}) { return solver_->solve(options); }

  /// The marginal covariance of each variable of a set at the present values, (N, dof, dof): the
  /// blocks on the diagonal of (J^T W J)^-1. That of a fixed variable is zero.
  template <class Value, class View>
  void covariances(Variables<Value> variables, const View& result) {
    solver_->covariances(variables.set, detail::lower<double, ExecutionSpace>(result));
  }

private:
  template <class View>
  static detail::VariableSet set_of(std::optional<Group> group, int size, const View& values) {
    return {group, size, detail::lower<double, ExecutionSpace>(values),
            detail::own_until_finalize(values)};
  }

  template <class Indices, class Measured, class Information>
  static detail::FactorBatch batch_of(std::vector<int> sets, const Indices& rows,
                                      const Measured& measured, const Information& information,
                                      const FactorOptions& options) {
    detail::FactorBatch batch{std::move(sets),
                              detail::lower<const std::int64_t, ExecutionSpace>(rows),
                              detail::lower<const double, ExecutionSpace>(measured),
                              detail::lower<const double, ExecutionSpace>(information), options};
    batch.owners = {detail::own_until_finalize(measured), detail::own_until_finalize(information)};
    return batch;
  }

  ExecutionSpace exec_;
  std::unique_ptr<detail::Solver> solver_;
};

} // namespace torsor::solve
