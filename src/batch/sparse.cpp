#include "batch/overlap_job.hpp"
#include "batch/part_search.hpp"

namespace torsor::detail::batch {
namespace {

class SparseJob : public OverlapJob {
public:
  SparseJob(Workspace& space, const IouJob& given)
      : OverlapJob(space, given), min_iou_(given.min_iou),
        search_(space, {*a, checks.front()}, {*b, checks.back()},
                {measure.birds_eye, 0, given.b.empty(), 0}) {
    settings += text(" --min-iou ", io::shortest(min_iou_));
    work_unit = "boxes";
    add({"pairs", io::ValueType::int64, {0, 2}, {"row_a", "row_b"}}, Route::merged);
    add_values({0}, Route::merged);
    for (RowCheck& check : checks) {
      check.is_passed_over = true;
    }
  }

  Index farthest(Index first) const override { return first + search_.chunk_rows(); }
  void prepare(const Ranks& ranks, const Deal& deal) override { search_.prepare(ranks, deal); }
  Tensors load(Chunk chunk) const override { return search_.load(chunk); }

  Tensors compute(Chunk chunk, const Tensors& inputs) const override {
    return search_.compute(chunk, inputs, [&](const Tensor& own, const Tensor& others, Index most) {
      const auto [pairs, volume, iou] = box::overlap_sparse(own, others, {min_iou_, measure, most});
      return Tensors{pairs, volume, iou};
    });
  }

private:
  double min_iou_;
  PartSearch search_;
};

} // namespace

std::unique_ptr<Job> sparse_job(Workspace& workspace, const IouJob& given) {
  require_threshold("iou", "--min-iou", given.min_iou);
  return std::make_unique<SparseJob>(workspace, given);
}

} // namespace torsor::detail::batch
