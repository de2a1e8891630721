// The absolute and relative errors of an estimated trajectory, in TUM's or KITTI's format.
// Usage: trajectory_error [TRUTH ESTIMATE], by default a helix. Writes trajectory.svg.

#include "plot.hpp"

#include <torsor/batch/read.hpp>

using namespace torsor;

struct Trajectory {
  Tensor poses;
  std::vector<double> times; ///< for KITTI, the lines' numbers
};

Trajectory read(const std::string& file) {
  const Tensor rows = batch::read_table(
      file, {"timestamp tx ty tz qx qy qz qw", "m00 m01 m02 m03 m10 m11 m12 m13 m20 m21 m22 m23"});
  const bool is_tum = rows.shape(1) == 8;
  const Tensor times =
      is_tum ? rows.index_along(1, 0) : Tensor::arange(0, rows.shape(0), 1, float64);
  const Tensor poses = is_tum ? rows.slice(1, {.start = 1}) : lie::from_matrix<SE3>(rows);
  if (const auto invalid = lie::validate(Group::SE3, poses); !invalid.empty()) {
    throw Error(file + ", row " + std::to_string(invalid[0].row) + ": " +
                std::string(describe(invalid[0].status)));
  }
  return {poses.to(Device::kokkos_default()), times.to_vector<double>()};
}

/// The estimate is the truth at half its size, in another frame.
std::array<Trajectory, 2> helices() {
  const Tensor times = Tensor::arange(0, 200, 1, float64);
  const Tensor truth =
      lie::exp<SE3>(times.unsqueeze(1) * Tensor::of<double>({0.1, 0, 0.005, 0, 0, 0.05}));
  const Tensor halved = truth * Tensor::of<double>({0.5, 0.5, 0.5, 1, 1, 1, 1});
  const Tensor frame = lie::exp<SE3>(Tensor::of<double>({1, 2, 3, 0.3, 0.2, 0.1}));
  return {{{truth, times.to_vector<double>()},
           {lie::mul<SE3>(frame, halved), times.to_vector<double>()}}};
}

/// Each estimate with the true pose nearest in time, if that is within 0.01 s.
std::array<Tensor, 2> paired(const Trajectory& truth, const Trajectory& estimate) {
  const std::vector<double>& times = truth.times;
  if (times.empty() || !std::ranges::is_sorted(times)) {
    throw Error("the truth needs poses, in the order of their times");
  }
  std::vector<std::int64_t> rows[2];
  for (std::int64_t i = 0; i < std::ssize(estimate.times); ++i) {
    const auto gap = [&](auto place) { return std::abs(*place - estimate.times[i]); };
    auto nearest = std::lower_bound(times.begin(), times.end() - 1, estimate.times[i]);
    nearest -= nearest != times.begin() && gap(nearest - 1) <= gap(nearest) ? 1 : 0;
    if (gap(nearest) <= 0.01) {
      rows[0].push_back(nearest - times.begin());
      rows[1].push_back(i);
    }
  }
  if (rows[0].size() < 3) {
    throw Error("fewer than three poses agree in their times");
  }
  const Executor& where = truth.poses.executor();
  return {truth.poses.get({Tensor(rows[0]).to(where)}),
          estimate.poses.get({Tensor(rows[1]).to(where)})};
}

Tensor positions(const Tensor& poses) {
  return poses.slice(1, 0, 3);
}

double rms(const Tensor& vectors) {
  return std::sqrt(vectors.dot(vectors).mean().item<double>());
}

/// Umeyama's least-squares fit of some points onto others, as a Sim3.
Tensor alignment(const Tensor& from, const Tensor& to, bool with_scale) {
  const Tensor centred = from - from.mean(0);
  const auto [u, s, vt] = linalg::svd(linalg::matmul((to - to.mean(0)).T(), centred));
  const Tensor signs = Tensor::ones({3}, float64, from.executor());
  signs[2] = linalg::det(linalg::matmul(u, vt)); // a rotation, not a mirror

  const Tensor fit = lie::identity(Group::Sim3, {}, float64, from.executor());
  fit.slice(0, 3, 7) = lie::from_matrix<SO3>(linalg::matmul(u * signs, vt));
  if (with_scale) {
    fit[7] = s.dot(signs) / (centred * centred).sum();
  }
  fit.slice(0, 0, 3) = to.mean(0) - lie::act<Sim3>(fit, from.mean(0));
  return fit;
}

Tensor steps_of(const Tensor& poses) {
  return lie::relative<SE3>(poses.slice(0, {.stop = -1}), poses.slice(0, {.start = 1}));
}

Tensor path_through(const Tensor& points) {
  return stack({points.slice(0, {.stop = -1}), points.slice(0, {.start = 1})}, 1);
}

void compare(const Arguments& arguments) {
  if (arguments.size() % 2 == 1) {
    throw Error("give the truth and the estimate");
  }
  const auto given =
      arguments.empty() ? helices() : std::array{read(arguments[0]), read(arguments[1])};
  const auto [truth, estimate] = paired(given[0], given[1]);
  const Tensor rigid = alignment(positions(estimate), positions(truth), false);
  const Tensor similar = alignment(positions(estimate), positions(truth), true);
  const Tensor aligned = lie::act<Sim3>(similar, positions(estimate));

  std::cout << std::fixed << "pairs " << truth.shape(0) << ", APE (SE3) "
            << rms(lie::act<Sim3>(rigid, positions(estimate)) - positions(truth)) << ", APE (Sim3) "
            << rms(aligned - positions(truth)) << ", scale " << similar[7].item<double>()
            << ", RPE " << rms(positions(lie::relative<SE3>(steps_of(truth), steps_of(estimate))))
            << '\n';
  plot("trajectory.svg", {{"estimate, aligned by a Sim3", "orangered", path_through(aligned)},
                          {"truth", "black", path_through(positions(truth))}});
}

int main(int argc, char** argv) {
  return run_example(argc, argv, compare);
}
