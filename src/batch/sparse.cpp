#include "batch/overlap_job.hpp"
#include "batch/part_search.hpp"

namespace torsor::detail::batch {
namespace {

class SparseJob : public PairListJob<OverlapJob> {
public:
  SparseJob(Workspace& space, const IouJob& given)
      : PairListJob(space, given), min_iou_(given.min_iou) {
    settings += text(" --min-iou ", io::shortest(min_iou_));
    list_pairs(space, {measure.birds_eye, 0, given.b.empty(), 0});
    add_values({0}, Route::merged);
  }

  Tensors compute(Chunk chunk, const Tensors& inputs) const override {
    return search->compute(chunk, inputs, [&](const Tensor& own, const Tensor& others, Index most) {
      const auto [pairs, volume, iou] = box::overlap_sparse(own, others, {min_iou_, measure, most});
      return Tensors{pairs, volume, iou};
    });
  }

private:
  double min_iou_;
};

} // namespace

std::unique_ptr<Job> sparse_job(Workspace& workspace, const IouJob& given) {
  require_threshold("iou", "--min-iou", given.min_iou);
  return std::make_unique<SparseJob>(workspace, given);
}

} // namespace torsor::detail::batch
