#pragma once

#include <torsor/batch/jobs.hpp>
#include <torsor/solve/options.hpp>

/// `torsor optimize` and `torsor trajectory` as functions. Every rank makes the call, and rank 0
/// does the work and has the result. They compute in double.
namespace torsor::batch {

struct OptimizeJob {
  std::string graph; ///< a g2o file. Without FIX lines, its first vertex is fixed
  solve::FactorOptions factors = {};
  solve::Options solver = {};
  std::filesystem::path plot = {}; ///< FILE.svg, for the graph before and after
};

struct Optimization {
  std::int64_t vertices = 0;
  std::int64_t edges = 0;
  solve::Report report;
  double seconds = 0; ///< without reading and writing
};

/// The output is FILE.g2o. It gets the best poses that were found, whether or not they converged.
Optimization optimize(const Communicator& ranks, const OptimizeJob& job, const Options& options);

struct TrajectoryJob {
  std::string truth, estimate;
  double max_gap = 0.01; ///< in seconds, between the times of a pair
  double offset = 0;     ///< is added to the estimate's times
  std::filesystem::path plot = {};
};

/// The errors are roots of mean squares, in the truth's unit of length.
struct TrajectoryErrors {
  std::int64_t pairs = 0;
  double ape = 0;      ///< of the positions, after the best rigid motion of the estimate
  double ape_sim3 = 0; ///< after the best similarity. This and its scale are NaN if there is none
  double scale = 0;
  double rpe = 0;       ///< of the translations from each pair to the next
  double rpe_angle = 0; ///< of the rotations, in radians
};

TrajectoryErrors trajectory(const Communicator& ranks, const TrajectoryJob& job,
                            const Options& options);

} // namespace torsor::batch
