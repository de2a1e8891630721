#include "backend/sort.hpp"
#include "backend/spaces.hpp"
#include "batch/overlap_job.hpp"
#include "batch/spatial_parts.hpp"
#include "tensor/visit.hpp"

namespace torsor::detail::batch {
namespace {

/// A chunk is a part of space. Its pairs are sorted, and those of all chunks are merged in the end.
class SparseJob : public OverlapJob {
public:
  SparseJob(Workspace& space, const IouJob& given)
      : OverlapJob(space, given), min_iou_(given.min_iou), within_(given.b.empty()),
        parts_(space, {*a, checks.front()}, {*b, checks.back()}, measure.birds_eye) {
    settings += text(" --min-iou ", io::shortest(min_iou_));
    work_unit = "boxes";
    add({"pairs", io::ValueType::int64, {0, 2}, {"row_a", "row_b"}}, Route::merged);
    add_values({0}, Route::merged);
    for (RowCheck& check : checks) {
      check.is_passed_over = true;
    }

    // A row of a comes with two of b, for those around its part, and with a few pairs.
    const Index per_row =
        input_bytes_per_row(space, *a) + input_bytes_per_row(space, *b) + 3 * bytes_per_indexed_box;
    const Index per_pair = bytes_per_pair + 4 * Index{sizeof(SortItem)};
    space.require_room(1, per_row + 8 * per_pair, "the smallest chunk");
    // A smaller part is mostly border, and a larger one leaves a CPU's caches.
    const Index worthwhile = space.executor().device().is_cpu() ? 1 << 15 : 1 << 21;
    chunk_rows = std::min(space.working_memory() / (per_row + 8 * per_pair), worthwhile);
    max_pairs_ = (space.working_memory() - chunk_rows * per_row) / per_pair;
  }

  Index farthest(Index first) const override { return first + chunk_rows; }

  void prepare(const Ranks& ranks, const Deal& deal) override { parts_.fill(ranks, deal()); }

  Tensors load(Chunk chunk) const override {
    const auto [boxes, rows] = parts_.boxes_of_a(chunk);
    return {boxes, rows};
  }

  Tensors compute(Chunk chunk, const Tensors& inputs) const override {
    return visit_floating(workspace.dtype(), [&]<class T>(T) { return search<T>(chunk, inputs); });
  }

private:
  template <class T>
  Tensors search(Chunk chunk, const Tensors& inputs) const {
    const Tensor own_rows = inputs[1].to(Device::cpu());
    std::vector<SortItem> keys;
    std::vector<Overlap<T>> overlaps;
    parts_.for_each_batch_of_b(chunk, 2 * chunk_rows, [&](const NumberedBoxes& others) {
      const auto batch = box::overlap_sparse(inputs[0], others.boxes.to(inputs[0].executor()),
                                             {min_iou_, measure, max_pairs_ - std::ssize(keys)});
      const Tensor on_host[] = {batch.pairs.to(Device::cpu()), batch.volume.to(Device::cpu()),
                                batch.iou.to(Device::cpu())};
      const Index* const rows[] = {own_rows.data<Index>(), others.rows.data<Index>()};
      const Index* const pairs = on_host[0].data<Index>();
      const T* const volume = on_host[1].data<T>();
      const T* const iou = on_host[2].data<T>();
      const Index count = on_host[1].size();
      keys.reserve(keys.size() + count);
      overlaps.reserve(keys.capacity());
      for (Index i = 0; i < count; ++i) {
        const auto first = static_cast<std::uint64_t>(rows[0][pairs[2 * i]]);
        const auto second = static_cast<std::uint64_t>(rows[1][pairs[2 * i + 1]]);
        if (!within_ || first < second) {
          keys.push_back({first, second, overlaps.size()});
          overlaps.push_back({volume[i], iou[i]});
        }
      }
    });

    const Index count = std::ssize(keys);
    sort(HostSpace(), keys.data(), count);
    HostSpace().fence("torsor::batch::sort");
    Tensors outputs{Tensor::empty({count, 2}, int64), Tensor::empty({count}, DType::of<T>()),
                    Tensor::empty({count}, DType::of<T>())};
    auto* pairs = outputs[0].data<Index>();
    T* volume = outputs[1].data<T>();
    T* iou = outputs[2].data<T>();
    for (const SortItem& key : keys) {
      *pairs++ = static_cast<Index>(key.major);
      *pairs++ = static_cast<Index>(key.minor);
      *volume++ = overlaps[key.value].volume;
      *iou++ = overlaps[key.value].iou;
    }
    return outputs;
  }

  double min_iou_;
  bool within_;
  SpatialParts parts_;
  Index max_pairs_;
};

} // namespace

std::unique_ptr<Job> sparse_job(Workspace& workspace, const IouJob& given) {
  require_threshold("iou", "--min-iou", given.min_iou);
  return std::make_unique<SparseJob>(workspace, given);
}

} // namespace torsor::detail::batch
