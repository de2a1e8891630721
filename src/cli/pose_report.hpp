#pragma once

#include "cli/json_text.hpp"

#include <torsor/batch/poses.hpp>

/// What `optimize` and `trajectory` print.
namespace torsor::detail::cli {

inline std::string progress_text(const solve::Progress& progress) {
  return text("iteration ", progress.iteration, ": cost ", std::setprecision(10), progress.cost);
}

inline std::string report_of(const batch::Optimization& result, bool as_json) {
  const solve::Report& report = result.report;
  const std::string start = report.start == solve::Start::chordal ? "chordal" : "given";
  const std::string linear_solver =
      report.linear_solver == solve::LinearSolver::cholesky ? "cholesky" : "cg";
  if (as_json) {
    return Json::object({{"vertices", result.vertices},
                         {"edges", result.edges},
                         {"initial_cost", report.initial_cost},
                         {"cost", report.cost},
                         {"iterations", std::int64_t{report.iterations}},
                         {"converged", Json::boolean(report.converged())},
                         {"reason", std::string(name(report.reason))},
                         {"start", start},
                         {"linear_solver", linear_solver},
                         {"seconds", result.seconds}})
        .line();
  }
  return text(std::setprecision(10), "graph         ", result.vertices, " vertices, ", result.edges,
              " edges\ninitial cost  ", report.initial_cost, "\ncost          ", report.cost,
              "\niterations    ", report.iterations, " from the ", start, " start, by ",
              linear_solver, ", in ", std::setprecision(3), result.seconds, " s\nconverged     ",
              report.converged() ? "yes: " : "NO: ", describe(report.reason), '\n');
}

inline std::string report_of(const batch::TrajectoryErrors& errors, bool as_json) {
  if (as_json) {
    return Json::object({{"pairs", errors.pairs},
                         {"ape", errors.ape},
                         {"ape_sim3", errors.ape_sim3},
                         {"scale", errors.scale},
                         {"rpe", errors.rpe},
                         {"rpe_angle", errors.rpe_angle}})
        .line();
  }
  const auto figure = [](double value) {
    return std::isnan(value) ? "none" : text(std::fixed, value);
  };
  return text("pairs         ", errors.pairs, "\nAPE, SE3      ", figure(errors.ape),
              "\nAPE, Sim3     ", figure(errors.ape_sim3), "\nscale         ", figure(errors.scale),
              "\nRPE           ", figure(errors.rpe), "\nRPE, radians  ", figure(errors.rpe_angle),
              '\n');
}

} // namespace torsor::detail::cli
