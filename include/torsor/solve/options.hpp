#pragma once

#include <torsor/core/error.hpp>

#include <cstdint>
#include <functional>
#include <string_view>

/// What a solve is asked, and what it answers.
namespace torsor::solve {

/// How a built-in factor weighs its error E, which is Z^-1 X for a prior and Z^-1 Xi^-1 Xj between
/// two variables. W is its information matrix.
enum class Cost : std::uint8_t {
  /// r^T W r / 2, with r = Log(E).
  log,
  /// tau |t|^2 + kappa |R - I|^2 + W_ss (s - 1)^2 in E's parts, with tau = 3 / trace(W_tt^-1) and
  /// kappa = 3 / (2 trace(W_rr^-1)), as in SE-Sync.
  chordal,
};

/// Bounds the pull of a factor whose weighted residual is longer than `width`.
struct Loss {
  enum Kind : std::uint8_t {
    squared, ///< s, the squared length
    huber,   ///< s up to width^2, and then 2 width sqrt(s) - width^2
    cauchy,  ///< width^2 log(1 + s / width^2)
  };

  Kind kind = squared;
  double width = 1;
};

struct FactorOptions {
  Cost cost = Cost::log;
  Loss loss = {};
};

enum class Start : std::uint8_t {
  chordal, ///< from the built-in factors alone, unless the given values cost less
  given,
};

enum class LinearSolver : std::uint8_t {
  automatic, ///< Cholesky's, unless its factor would take too much work or memory
  cholesky,
  conjugate_gradients,
};

struct Progress {
  int iteration; ///< 0 at the start
  double cost;   ///< the least so far
  double damping;
};

struct Options {
  Start start = Start::chordal;
  LinearSolver linear_solver = LinearSolver::automatic;
  int max_iterations = 500; ///< steps that are tried, taken or not

  /// It has converged when a step with little damping can gain only this share of the cost.
  double tolerance = 1e-9;

  /// Called at the start and after each step. It returns whether to go on.
  std::function<bool(const Progress&)> progress = {};
};

enum class Stop : std::uint8_t {
  converged,
  iteration_limit,
  stalled, ///< no step lowers the cost as the derivatives promise, as at a kink or a jump
  cancelled,
};

constexpr std::string_view name(Stop reason) {
  constexpr std::string_view names[] = {"converged", "iteration_limit", "stalled", "cancelled"};
  return names[static_cast<int>(reason)];
}

constexpr std::string_view describe(Stop reason) {
  switch (reason) {
  case Stop::converged:
    return "no step can lower the cost by more than the tolerance";
  case Stop::iteration_limit:
    return "it reached the limit of iterations";
  case Stop::stalled:
    return "no step lowers the cost as its derivatives promise";
  case Stop::cancelled:
    return "it was cancelled";
  }
  return "unknown reason";
}

struct Report {
  double initial_cost = 0; ///< of the given values
  double cost = 0;
  int iterations = 0;
  Stop reason = Stop::converged;
  Start start = Start::given; ///< this and the next say what was used
  LinearSolver linear_solver = LinearSolver::cholesky;

  bool converged() const { return reason == Stop::converged; }
};

/// One variable or factor is at fault. The members let a caller name it in its own terms.
class ProblemError : public Error {
public:
  enum Subject : std::uint8_t { variable, factor };

  ProblemError(Subject what, int its_batch, std::int64_t its_row, const std::string& its_fault)
      : Error(detail::text("torsor::solve: ", what == variable ? "variable " : "factor ", its_row,
                           " of ", what == variable ? "set " : "batch ", its_batch, ": ",
                           its_fault)),
        subject(what), batch(its_batch), row(its_row), fault(its_fault) {}

  Subject subject;
  int batch; ///< sets of variables and batches of factors each count from 0, as they were added
  std::int64_t row;
  std::string fault;
};

} // namespace torsor::solve
