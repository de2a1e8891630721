// Minimises the chordal cost of a pose graph by Levenberg-Marquardt with conjugate gradients.
// Usage: pose_graph [GRAPH.g2o], by default a drifting coil. Writes pose_graph.svg.

#include "g2o.hpp"
#include "plot.hpp"

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include <iomanip>

using namespace torsor;

using Space = Kokkos::DefaultExecutionSpace;
using Poses = Kokkos::View<Pose*>;
using Block = Mat<double, 6>;
using Sparse = KokkosSparse::CrsMatrix<double, int, Space::device_type, void, int>;

/// Its measurements are exact, so the optimum is 0.
Graph coil() {
  const Pose::Tangent step{1, 0, 0.05, 0, 0, 0.25};
  const Pose::Tangent drift{0.02, 0, 0, 0.005, 0, 0.01};
  Graph graph;
  for (int i = 0; i < 100; ++i) {
    graph.poses.push_back(Pose::exp(i * (step + drift)));
    for (const int back : {1, 25}) {
      if (i >= back) {
        graph.edges.push_back({i - back, i, Pose::exp(back * step), 1, 10});
      }
    }
  }
  return graph;
}

template <class T>
Kokkos::View<T*> uploaded(const std::vector<T>& values) {
  const Kokkos::View<T*> view("uploaded", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// An edge's 12 weighted residuals are the entries of X_to - X_from Z, as matrices.
struct Residual {
  Vec<double, 12> value{};
  Mat<double, 12, 6> by_from{}, by_to{}; ///< for the steps Exp(e) X

  KOKKOS_FUNCTION Residual(const Edge& edge, const Poses& poses) {
    const Pose expected = poses(edge.from) * edge.measured;
    const Pose found = poses(edge.to);
    for (int k = 0; k < 12; ++k) {
      Vec4<double> row{};
      Vec4<double> column{};
      row[k % 3] = Kokkos::sqrt(k < 9 ? edge.rotation_weight : edge.translation_weight);
      column[k / 3] = 1;
      value[k] = dot(row, found * column - expected * column);
      by_from[k] = -lie::act4_backward(row, expected, column).first;
      by_to[k] = lie::act4_backward(row, found, column).first;
    }
  }
};

/// J^T J and J^T r. A pose's rows hold its own block, and then one for each of its edges.
class NormalEquations {
public:
  explicit NormalEquations(const Graph& graph) : edges_(uploaded(graph.edges)) {
    const auto count = static_cast<int>(graph.poses.size());
    std::vector<std::vector<int>> touching(count);
    for (int e = 0; const Edge& edge : graph.edges) {
      touching[edge.from].push_back(e);
      touching[edge.to].push_back(e++);
    }
    std::vector<int> starts{0};
    std::vector<int> columns;
    std::vector<int> edge_of;
    for (int row = 0; row < 6 * count; ++row) {
      const int pose = row / 6;
      for (int block = -1; block < std::ssize(touching[pose]); ++block) {
        const int e = block < 0 ? -1 : touching[pose][block];
        const int other = e < 0 ? pose : graph.edges[e].from + graph.edges[e].to - pose;
        for (int k = 0; k < 6; ++k) {
          columns.push_back(6 * other + k);
          edge_of.push_back(e);
        }
      }
      starts.push_back(static_cast<int>(columns.size()));
    }
    edge_of_ = uploaded(edge_of);
    matrix_ =
        Sparse("JtJ", 6 * count, 6 * count, starts.back(),
               Kokkos::View<double*>("JtJ", columns.size()), uploaded(starts), uploaded(columns));
  }

  double cost(const Poses& poses) const {
    double total = 0;
    const auto edges = edges_;
    Kokkos::parallel_reduce(
        "cost", edges.size(),
        KOKKOS_LAMBDA(int e, double& sum) {
          const Residual residual(edges(e), poses);
          sum += dot(residual.value, residual.value);
        },
        total);
    return total;
  }

  /// A step for each pose, with the diagonal blocks made larger by the share `damping`.
  Tensor step(const Poses& poses, double damping) const {
    const Kokkos::View<Pose::Tangent*> downhill("downhill", poses.size());
    const Kokkos::View<Block*> diagonal("diagonal", poses.size());
    const auto edges = edges_;
    const auto edge_of = edge_of_;
    const Sparse matrix = matrix_;
    Kokkos::parallel_for(
        "linearise", poses.size(), KOKKOS_LAMBDA(int pose) {
          const auto store = [&](int place, const Block& block) {
            for (int k = 0; k < 36; ++k) {
              matrix.row(6 * pose + k / 6).value(place + k % 6) = block[k / 6][k % 6];
            }
          };
          Block own = 1e-12 * Block::identity(); // for a pose without edges
          for (int place = 6; place < matrix.row(6 * pose).length; place += 6) {
            const Edge& edge = edges(edge_of(matrix.graph.row_map(6 * pose) + place));
            const Residual residual(edge, poses);
            const auto& mine = edge.from == pose ? residual.by_from : residual.by_to;
            store(place, transpose(mine) * (edge.from == pose ? residual.by_to : residual.by_from));
            own = own + (1 + damping) * (transpose(mine) * mine);
            downhill(pose) -= residual.value * mine;
          }
          store(0, diagonal(pose) = own);
        });
    return solve(from_view(downhill), linalg::inverse(from_view(diagonal).view({-1, 6, 6})));
  }

private:
  /// Conjugate gradients, with the inverse diagonal blocks as the preconditioner.
  Tensor solve(const Tensor& residual, const Tensor& preconditioner) const {
    const auto flat = [](const Tensor& vector) {
      return Kokkos::View<double*>(vector.data<double>(), vector.size());
    };
    const auto inner = [](const Tensor& a, const Tensor& b) {
      return (a * b).sum().item<double>();
    };
    const auto improved = [&] {
      return linalg::matmul(preconditioner, residual.unsqueeze(2)).squeeze(2);
    };
    Tensor solution = 0 * residual;
    const Tensor product = Tensor::empty_like(residual);
    Tensor direction = improved();
    double error = inner(residual, direction);
    const double goal = 1e-4 * error;
    for (int iteration = 0; iteration < 5000 && error > goal; ++iteration) {
      KokkosSparse::spmv("N", 1.0, matrix_, flat(direction), 0.0, flat(product));
      const double length = error / inner(direction, product);
      solution += length * direction;
      residual -= length * product;
      const Tensor next = improved();
      const double previous = std::exchange(error, inner(residual, next));
      direction = next + error / previous * direction;
    }
    return solution;
  }

  Kokkos::View<Edge*> edges_;
  Kokkos::View<int*> edge_of_; ///< for each entry of the matrix
  Sparse matrix_;
};

Tensor edge_segments(const Graph& graph, const Poses& poses) {
  std::vector<int> ends;
  for (const Edge& edge : graph.edges) {
    ends.insert(ends.end(), {edge.from, edge.to});
  }
  return from_view(poses).get({Tensor(ends, {-1, 2}, Space()), Slice{0, 3}});
}

void optimise(const Arguments& arguments) {
  const Graph graph = arguments.empty() ? coil() : read_g2o(arguments[0]);
  const NormalEquations equations(graph);
  Poses poses = uploaded(graph.poses);
  Poses trial("trial", poses.size());
  const Tensor before = edge_segments(graph, poses);

  double cost = equations.cost(poses);
  std::cout.precision(10);
  std::cout << "start " << cost << '\n';
  double damping = 1e-4;
  for (int iteration = 1; iteration <= 100 && cost > 1e-20; ++iteration) {
    from_view(trial) = lie::retract<SE3>(from_view(poses), equations.step(poses, damping));
    const double gain = cost - equations.cost(trial);
    if (gain > 0) {
      std::swap(poses, trial);
      std::cout << "step " << iteration << ": " << (cost -= gain) << '\n';
    }
    if (std::abs(gain) < 1e-8 * cost && damping < 1e-8) {
      break;
    }
    damping = std::max(damping * (gain > 0 ? 0.1 : 10), 1e-12);
  }
  std::cout << "optimum " << std::fixed << std::setprecision(6) << cost << '\n';
  plot("pose_graph.svg",
       {{"before", "lightgray", before}, {"after", "navy", edge_segments(graph, poses)}});
}

int main(int argc, char** argv) {
  return run_example(argc, argv, optimise);
}
