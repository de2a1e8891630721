#pragma once

#include "batch/spatial_parts.hpp"

namespace torsor::detail::batch {

/// What the jobs that list pairs share. A chunk is a part of space. Its pairs are sorted, and those
/// of all chunks are merged in the end.
class PartSearch {
public:
  /// Takes boxes of a and of b, and the most pairs that it may hold. Gives the pairs as (P, 2) rows
  /// of those, and then a tensor for each of the job's other datasets.
  using Find = std::function<Tensors(const Tensor& a, const Tensor& b, Index max_pairs)>;

  struct Rules {
    BirdsEye birds_eye;
    double margin;
    bool is_within_a;  ///< only the pairs i < j count
    Index extra_bytes; ///< for a pair, beyond those of a sparse overlap
  };

  PartSearch(Workspace& workspace, SpatialParts::Input a, SpatialParts::Input b,
             const Rules& rules);

  Index chunk_rows() const { return chunk_rows_; }

  /// These three are the stages of a Job.
  void prepare(const Ranks& ranks, const Job::Deal& deal) { parts_.fill(ranks, deal()); }
  Tensors load(Chunk chunk) const;
  Tensors compute(Chunk chunk, const Tensors& inputs, const Find& find) const;

private:
  SpatialParts parts_;
  bool is_within_a_;
  Index chunk_rows_, max_pairs_;
};

} // namespace torsor::detail::batch
