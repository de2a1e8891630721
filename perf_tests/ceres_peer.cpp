// Solves the problems of solve_peers.py with Ceres, and prints its seconds, cost and steps.
// Usage: ceres_peer graph ARRAYS THREADS, or ceres_peer bundle PROBLEM.txt THREADS

#ifdef TORSOR_HAS_CERES
#include <ceres/ceres.h>
#include <ceres/rotation.h>

#include <Eigen/Geometry>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>

namespace {

using Root = Eigen::Matrix<double, 6, 6, Eigen::RowMajor>;

/// The log cost's residual, on poses that are stored as Torsor's are.
struct Between {
  const double* measured;
  Root root;

  template <class T>
  bool operator()(const T* from, const T* to, T* residual) const {
    using Vector = Eigen::Matrix<T, 3, 1>;
    const Eigen::Quaternion<T> back = Eigen::Quaternion<T>(from + 3).conjugate();
    const Eigen::Quaternion<T> z = Eigen::Quaterniond(measured + 3).conjugate().cast<T>();
    const Eigen::Quaternion<T> q = z * back * Eigen::Quaternion<T>(to + 3);
    const Vector t = z * (back * (Vector(to) - Vector(from)) - Eigen::Vector3d(measured).cast<T>());

    const T wxyz[] = {q.w(), q.x(), q.y(), q.z()};
    Vector phi;
    ceres::QuaternionToAngleAxis(wxyz, phi.data());
    const T squared = phi.squaredNorm();
    const T half = sqrt(squared) / 2.0;
    const T bend = squared < 1e-6 ? T(1.0 / 12) : (1.0 - half / tan(half)) / squared;
    Eigen::Matrix<T, 6, 1> log;
    log << t - phi.cross(t) / 2.0 + bend * phi.cross(phi.cross(t)), phi;
    Eigen::Map<Eigen::Matrix<T, 6, 1>>{residual} = root * log;
    return true;
  }
};

struct Reprojection {
  const double* pixel;

  template <class T>
  bool operator()(const T* camera, const T* point, T* residual) const {
    T seen[3];
    ceres::AngleAxisRotatePoint(camera, point, seen);
    const T x = -(seen[0] + camera[3]) / (seen[2] + camera[5]);
    const T y = -(seen[1] + camera[4]) / (seen[2] + camera[5]);
    const T squared = x * x + y * y;
    const T zoom = camera[6] * (1.0 + squared * (camera[7] + squared * camera[8]));
    residual[0] = zoom * x - pixel[0];
    residual[1] = zoom * y - pixel[1];
    return true;
  }
};

/// The numbers of poses and of edges, the poses, and then each edge's two rows, its measurement and
/// its information.
void add_graph(std::vector<double>& numbers, ceres::Problem& problem) {
  const auto pose = [&](double row) { return &numbers[2 + 7 * static_cast<std::size_t>(row)]; };
  auto* const manifold =
      new ceres::ProductManifold<ceres::EuclideanManifold<3>, ceres::EigenQuaternionManifold>;
  for (int row = 0; row < numbers[0]; ++row) {
    problem.AddParameterBlock(pose(row), 7, manifold);
  }
  problem.SetParameterBlockConstant(pose(0));
  const double* edge = pose(numbers[0]);
  for (int k = 0; k < numbers[1]; ++k, edge += 2 + 7 + 36) {
    auto* const between = new Between{edge + 2, Root(edge + 9).llt().matrixU()};
    problem.AddResidualBlock(new ceres::AutoDiffCostFunction<Between, 6, 7, 7>(between), nullptr,
                             pose(edge[0]), pose(edge[1]));
  }
}

void add_bundle(std::vector<double>& numbers, ceres::Problem& problem) {
  const auto count = [&](std::size_t place) { return static_cast<std::size_t>(numbers[place]); };
  double* const cameras = &numbers[3 + 4 * count(2)];
  double* const points = cameras + 9 * count(0);
  for (std::size_t row = 3; row < 3 + 4 * count(2); row += 4) {
    problem.AddResidualBlock(
        new ceres::AutoDiffCostFunction<Reprojection, 2, 9, 3>(new Reprojection{&numbers[row + 2]}),
        nullptr, cameras + 9 * count(row), points + 3 * count(row + 1));
  }
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    return 2;
  }
  const bool is_graph = std::string(argv[1]) == "graph";
  std::ifstream file(argv[2]);
  std::vector<double> numbers;
  if (is_graph) {
    numbers.resize(std::filesystem::file_size(argv[2]) / sizeof(double));
    file.read(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(double));
  } else {
    numbers.assign(std::istream_iterator<double>(file), {});
  }

  const auto start = std::chrono::steady_clock::now();
  ceres::Problem problem;
  (is_graph ? add_graph : add_bundle)(numbers, problem);
  ceres::Solver::Options options;
  options.num_threads = std::stoi(argv[3]);
  options.linear_solver_type = is_graph ? ceres::SPARSE_NORMAL_CHOLESKY : ceres::DENSE_SCHUR;
  if (is_graph) {
    options.initial_trust_region_radius = 1e12;
  }
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::cout.precision(12);
  std::cout << seconds.count() << ' ' << summary.final_cost << ' ' << summary.iterations.size()
            << '\n';
}
#endif
