// Adjusts cameras and points, with a factor of its own that dual numbers differentiate.
// Usage: bundle_adjustment [PROBLEM.txt], in the format of Bundle Adjustment in the Large (Agarwal,
// Snavely, Seitz and Szeliski). By default, a few cameras around a generated cloud.

#include "example.hpp"

#include <torsor/solve/problem.hpp>

#include <fstream>

using namespace torsor;

using Exec = Kokkos::DefaultExecutionSpace;
using Pose = SE3<double>;

/// A lens is a focal length and two coefficients of radial distortion. Cameras look along -z.
template <class S>
KOKKOS_FUNCTION Vec2<S> project(const SE3<S>& pose, const Vec3<S>& lens, const Vec3<S>& point) {
  const Vec3<S> seen = rotate(pose.rotation(), point) + pose.translation();
  const Vec2<S> on_plane = Vec2<S>{seen[0], seen[1]} * (-1 / seen[2]);
  const S radius_squared = dot(on_plane, on_plane);
  return lens[0] * (1 + radius_squared * (lens[1] + radius_squared * lens[2])) * on_plane;
}

struct Reprojection {
  Kokkos::View<Vec2<double>*> pixels;

  template <class S>
  KOKKOS_FUNCTION Vec2<S> operator()(std::int64_t k, const SE3<S>& pose, const Vec3<S>& lens,
                                     const Vec3<S>& point) const {
    return project(pose, lens, point) - pixels(k).template cast<S>();
  }
};

struct Scene {
  std::vector<Pose> poses;
  std::vector<Vec3<double>> lenses, points;
  std::vector<Vec<std::int64_t, 3>> rows; ///< of each observation's pose, lens and point
  std::vector<Vec2<double>> pixels;
};

Scene read_scene(const std::string& name) {
  std::ifstream file(name);
  const auto next = [&]<class T = double>(T value = {}) {
    return file >> value ? value : throw Error(name + " cannot be read, or ends early");
  };
  const Vec3<std::int64_t> counts{next(0L), next(0L), next(0L)};
  Scene scene;
  for (std::int64_t k = 0; k < counts[2]; ++k) {
    const std::int64_t camera = next(0L);
    scene.rows.push_back({camera, camera, next(0L)});
    scene.pixels.push_back({next(), next()});
  }
  for (std::int64_t camera = 0; camera < counts[0]; ++camera) {
    const auto rotation = SO3<double>::exp({next(), next(), next()}).rotation();
    scene.poses.emplace_back(Vec3<double>{next(), next(), next()}, rotation);
    scene.lenses.push_back({next(), next(), next()});
  }
  for (std::int64_t point = 0; point < counts[1]; ++point) {
    scene.points.push_back({next(), next(), next()});
  }
  return scene;
}

/// The pixels are exact and the points are misplaced, so the optimum is 0.
Scene generated_scene() {
  Scene scene;
  for (int camera = 0; camera < 5; ++camera) {
    scene.poses.emplace_back(Vec3<double>{0, 0, -5},
                             SO3<double>::exp({0.1 * camera, 0.3 * camera, 0}).rotation());
    scene.lenses.push_back({500, 0.01, 0});
  }
  for (int i = 0; i < 100; ++i) {
    const Vec3<double> point{std::sin(1.0 * i), std::sin(2.3 * i), std::sin(3.7 * i)};
    scene.points.push_back(point + Vec3<double>{0.1 * point[1], 0.1 * point[2] * point[2], 0});
    for (int camera = 0; camera < 5; ++camera) {
      scene.rows.push_back({camera, camera, i});
      scene.pixels.push_back(project(scene.poses[camera], scene.lenses[camera], point));
    }
  }
  return scene;
}

template <class T>
Kokkos::View<T*> uploaded(const std::vector<T>& values) {
  const Kokkos::View<T*> view("uploaded", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

void adjust(const Arguments& arguments) {
  const Scene scene = arguments.empty() ? generated_scene() : read_scene(arguments[0]);
  const Kokkos::Timer timer;
  solve::Problem problem(Exec{});
  const auto poses = problem.add_variables<SE3>(uploaded(scene.poses));
  const auto lenses = problem.add_variables<3>(uploaded(scene.lenses));
  const auto points = problem.add_variables<3>(uploaded(scene.points));
  problem.add_factors(Reprojection{uploaded(scene.pixels)}, uploaded(scene.rows), poses, lenses,
                      points);

  // Distant points creep on for long after the cost has settled, so ask only as much as Ceres does.
  const solve::Report report = problem.solve({.tolerance = 1e-6});
  std::cout << std::fixed << "cost " << report.initial_cost << " to " << report.cost << " in "
            << report.iterations << " steps and " << timer.seconds()
            << " s: " << name(report.reason) << '\n';
}

int main(int argc, char** argv) {
  return run_example(argc, argv, adjust);
}
