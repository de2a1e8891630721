// Closes the loops of a pose graph.
// Usage: pose_graph [GRAPH.g2o], by default a drifting coil. A file is drawn in pose_graph.svg.

#include "example.hpp"

#include <torsor/batch/poses.hpp>
#include <torsor/solve/problem.hpp>

using namespace torsor;

using Exec = Kokkos::DefaultExecutionSpace;
using Pose = SE3<double>;

void print(const solve::Report& report) {
  std::cout << std::fixed << "start " << report.initial_cost
            << (report.converged() ? ", optimum " : ", not converged at ") << report.cost
            << " after " << report.iterations << " steps\n";
}

/// Each pose is measured from the one before it, and from the one a turn below. The measurements
/// are exact, so the optimum is 0.
void solve_coil() {
  constexpr int count = 100;
  constexpr int turn = 25;
  const Kokkos::View<Pose*> poses("poses", count);
  const Kokkos::View<std::int64_t* [2]> pairs("pairs", 2 * count - 1 - turn);
  const Kokkos::View<Pose*> measured("measured", pairs.extent(0));
  Kokkos::parallel_for(
      pairs.extent(0), KOKKOS_LAMBDA(int k) {
        const Pose::Tangent step{1, 0, 0.05, 0, 0, 0.25};
        const Pose::Tangent drift{0.02, 0, 0, 0.005, 0, 0.01};
        if (k < count) {
          poses(k) = Pose::exp(k * (step + drift));
        }
        pairs(k, 0) = k % (count - 1);
        pairs(k, 1) = pairs(k, 0) + (k < count - 1 ? 1 : turn);
        measured(k) = Pose::exp(static_cast<double>(pairs(k, 1) - pairs(k, 0)) * step);
      });

  solve::Problem problem(Exec{});
  const auto variables = problem.add_variables<SE3>(poses);
  problem.fix(variables, 0);
  problem.add_between(variables, pairs, measured);
  print(problem.solve());

  const Kokkos::View<double* [6][6]> covariances("covariances", count);
  problem.covariances(variables, covariances);
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), covariances);
  std::cout << "the last pose is known along its way to " << std::sqrt(on_host(count - 1, 0, 0))
            << '\n';
}

void optimize(const Arguments& arguments) {
  if (arguments.empty()) {
    return solve_coil();
  }
  const batch::OptimizeJob job{
      .graph = arguments[0], .factors = {solve::Cost::chordal}, .plot = "pose_graph.svg"};
  print(batch::optimize({}, job, {.force = true}).report);
}

int main(int argc, char** argv) {
  return run_example(argc, argv, optimize);
}
