// The errors of an estimated trajectory, in TUM's, KITTI's or EuRoC's format.
// Usage: trajectory_error [TRUTH ESTIMATE], by default a helix. Files are drawn in trajectory.svg.

#include "example.hpp"

#include <torsor/batch/poses.hpp>

using namespace torsor;

/// The estimate is the truth at half its size, in another frame.
void compare_helices() {
  const Tensor step = lie::exp<SE3>(Tensor::of<double>({0.1, 0, 0.005, 0, 0, 0.05}));
  const Tensor truth = lie::cumulative_product(Group::SE3, step.expand({200, 7})).slice(1, 0, 3);
  const Tensor frame = lie::exp<SE3>(Tensor::of<double>({1, 2, 3, 0.3, 0.2, 0.1}));
  const Tensor estimate = lie::act<SE3>(frame, truth * 0.5);

  const Tensor fit = lie::umeyama(Group::Sim3, estimate, truth);
  const Tensor errors = lie::act<Sim3>(fit, estimate) - truth;
  std::cout << "APE (Sim3) " << std::sqrt(errors.dot(errors).mean().item<double>()) << ", scale "
            << fit[7].item<double>() << '\n';
}

void compare(const Arguments& arguments) {
  std::cout << std::fixed;
  if (arguments.empty()) {
    return compare_helices();
  }
  if (arguments.size() != 2) {
    throw Error("give the truth and the estimate");
  }
  const batch::TrajectoryErrors errors = batch::trajectory(
      {}, {.truth = arguments[0], .estimate = arguments[1], .plot = "trajectory.svg"},
      {.force = true, .note = [](const std::string& note) { std::cerr << note << '\n'; }});
  std::cout << "pairs " << errors.pairs << ", APE (SE3) " << errors.ape << ", APE (Sim3) "
            << errors.ape_sim3 << ", scale " << errors.scale << ", RPE " << errors.rpe << '\n';
}

int main(int argc, char** argv) {
  return run_example(argc, argv, compare);
}
