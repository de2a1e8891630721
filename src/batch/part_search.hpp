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

/// Makes a job with the inputs `a` and `b` one that lists pairs. What is left to add is `compute`,
/// and the datasets after the pairs.
template <class Base>
class PairListJob : public Base {
public:
  Index farthest(Index first) const override { return first + search->chunk_rows(); }
  void prepare(const Ranks& ranks, const Job::Deal& deal) override { search->prepare(ranks, deal); }
  Tensors load(Chunk chunk) const override { return search->load(chunk); }

protected:
  template <class... Arguments>
  explicit PairListJob(Workspace& space, const Arguments&... arguments)
      : Base(space, arguments...) {}

  void list_pairs(Workspace& space, const PartSearch::Rules& rules) {
    using Input = SpatialParts::Input;
    search = std::make_unique<PartSearch>(space, Input{*this->a, this->checks.front()},
                                          Input{*this->b, this->checks.back()}, rules);
    this->work_unit = "boxes";
    this->add({"pairs", io::ValueType::int64, {0, 2}, {"row_a", "row_b"}}, Route::merged);
    for (RowCheck& check : this->checks) {
      check.is_passed_over = true;
    }
  }

  std::unique_ptr<PartSearch> search;
};

} // namespace torsor::detail::batch
