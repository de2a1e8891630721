#include "batch/boxes.hpp"

namespace torsor::detail::batch {
namespace {

class OverlapJob : public Job {
protected:
  OverlapJob(Workspace& space, const IouJob& given)
      : workspace(space), measure(given.measure), a(open(space, given.a, given.pairs)),
        b(given.b.empty() ? a : open(space, given.b, given.pairs)) {
    checks.push_back(box_check(space, a, measure.birds_eye));
    if (b != a) {
      checks.push_back(box_check(space, b, measure.birds_eye));
    }
    constexpr const char* pairs[] = {"", " --paired", " --sparse"};
    constexpr const char* ratios[] = {"", " --over a", " --over b"};
    settings = text("iou", pairs[static_cast<int>(given.pairs)],
                    ratios[static_cast<int>(measure.ratio)], settings_of(measure.birds_eye));
    units = a->rows();
    work_unit = "pairs";
  }

  void add_values(const Shape& shape, Route route) {
    for (const char* name : {"volume", "iou"}) {
      add({name, workspace.value_type(), shape, {name}}, route);
    }
  }

  static std::shared_ptr<io::Source> open(Workspace& space, const std::string& input, Pairs pairs) {
    return space.open_boxes(input, pairs == Pairs::paired ? RowOrder::paired : RowOrder::free)
        .boxes;
  }

  void check_a(const Tensor& boxes) const { checks.front().require_valid(boxes); }
  void check_b(const Tensor& boxes) const { checks.back().require_valid(boxes); }

  Index bytes_per_box(const io::Source& source) const {
    return input_bytes_per_row(workspace, source) + bytes_per_prepared_box;
  }

  /// One chunk's are being written while another's are computed.
  Index bytes_per_result() const { return 4 * workspace.dtype().size(); }

  const Workspace& workspace;
  Measure measure;
  std::shared_ptr<io::Source> a, b;
  Index chunk_rows = 1;
};

class PairedJob : public OverlapJob {
public:
  PairedJob(Workspace& space, const IouJob& given) : OverlapJob(space, given) {
    if (a->rows() != b->rows()) {
      fail("--paired needs as many boxes in each input, but ", a->name, " has ", a->rows(), " and ",
           b->name, " has ", b->rows());
    }
    add_values({units}, Route::in_place);
    layout.index_columns = {"row"};
    chunk_rows = space.units_that_fit(bytes_per_box(*a) + bytes_per_box(*b) + bytes_per_result());
  }

  Index farthest(Index first) const override { return first + chunk_rows; }

  Tensors load(Chunk chunk) const override {
    return {workspace.read(*a, chunk), workspace.read(*b, chunk)};
  }

  Tensors compute(Chunk /*chunk*/, const Tensors& inputs) const override {
    check_a(inputs[0]);
    check_b(inputs[1]);
    const auto [volume, iou] = box::overlap_paired(inputs[0], inputs[1], measure);
    return {volume, iou};
  }
};

/// A unit is one row of a against one band of b, so neither set need fit in memory.
class DenseJob : public OverlapJob {
public:
  DenseJob(Workspace& space, const IouJob& given) : OverlapJob(space, given) {
    if (static_cast<double>(a->rows()) * static_cast<double>(b->rows()) > 0x1p56) {
      fail(a->rows(), " x ", b->rows(), " pairs are more than 2^56. Try --sparse");
    }
    units = a->rows() * ((b->rows() + band - 1) / band);
    add_values({a->rows(), b->rows()}, Route::in_place);
    layout.index_columns = {"row_a", "row_b"};
    const Index columns = std::min(b->rows(), band);
    chunk_rows = space.units_that_fit(bytes_per_box(*a) + columns * bytes_per_result(),
                                      columns * bytes_per_box(*b));
  }

  Index farthest(Index first) const override {
    return std::min(first + chunk_rows, (first / a->rows() + 1) * a->rows());
  }

  Index work(Chunk chunk) const override {
    return pairs_before(chunk.last) - pairs_before(chunk.first);
  }

  Placement placement(Chunk chunk) const override {
    return {chunk.first % a->rows(), chunk.size(), columns_of(chunk.first).first};
  }

  Tensors load(Chunk chunk) const override {
    const Index row = placement(chunk).row;
    return {workspace.read(*a, Chunk{row, row + chunk.size()}),
            workspace.read(*b, columns_of(chunk.first))};
  }

  Tensors compute(Chunk chunk, const Tensors& inputs) const override {
    const Placement place = placement(chunk);
    if (place.column == 0) {
      check_a(inputs[0]);
    }
    if (place.row == 0) {
      check_b(inputs[1]);
    }
    const auto [volume, iou] = box::overlap(inputs[0], inputs[1], measure);
    return {volume, iou};
  }

private:
  static constexpr Index band = 8192;

  Chunk columns_of(Index unit) const {
    const Index first = std::min(unit / a->rows() * band, b->rows());
    return {first, std::min(first + band, b->rows())};
  }

  Index pairs_before(Index unit) const {
    return unit == 0
               ? 0
               : columns_of(unit).first * a->rows() + unit % a->rows() * columns_of(unit).size();
  }
};

class SparseJob : public OverlapJob {
public:
  SparseJob(Workspace& space, const IouJob& given)
      : OverlapJob(space, given), min_iou_(given.min_iou), within_(given.b.empty()) {
    settings += text(" --min-iou ", io::shortest(min_iou_));
    work_unit = "boxes";
    add({"pairs", io::ValueType::int64, {0, 2}, {"row_a", "row_b"}}, Route::appended);
    add_values({0}, Route::appended);

    // There must be room for a pair with each box of b, which one row may have.
    const Index per_b = input_bytes_per_row(space, *b) / 2 + bytes_per_indexed_box;
    const Index per_a = input_bytes_per_row(space, *a) + bytes_per_indexed_box;
    const Index per_pair = bytes_per_pair + 32;
    space.require_room(b->rows() + 256, per_b + per_pair, "the index of " + b->name);
    const Index spare = space.working_memory() - b->rows() * (per_b + per_pair);
    // Every chunk indexes b anew, so a smaller one than b would waste time.
    chunk_rows =
        std::clamp<Index>(spare / (per_a + 8 * per_pair), 1, std::max<Index>(b->rows(), 1 << 18));
    max_pairs_ = b->rows() + (spare - chunk_rows * per_a) / per_pair;
    all_of_b_ = space.read(*b, Chunk{0, b->rows()}).to(space.executor());
    for (RowCheck& check : checks) {
      check.is_passed_over = true;
    }
  }

  Index farthest(Index first) const override { return first + chunk_rows; }
  Tensors load(Chunk chunk) const override { return {workspace.read(*a, chunk)}; }

  Tensors compute(Chunk chunk, const Tensors& inputs) const override {
    check_a(inputs[0]);
    if (chunk.first == 0) {
      check_b(all_of_b_);
    }
    const Index first_b = within_ ? chunk.first : 0;
    const auto [pairs, volume, iou] = box::overlap_sparse(
        inputs[0], all_of_b_.slice(0, {.start = first_b}), {min_iou_, measure, max_pairs_});
    return {pairs, volume, iou};
  }

  Tensors refine(Chunk chunk, Tensors outputs) const override {
    auto* const pairs = outputs[0].data<Index>();
    const Index size = workspace.dtype().size();
    Index kept = 0;
    for (Index i = 0; i < outputs[0].shape(0); ++i) {
      const Index row = pairs[2 * i] + chunk.first;
      const Index column = pairs[2 * i + 1] + (within_ ? chunk.first : 0);
      if (!within_ || row < column) {
        pairs[2 * kept] = row;
        pairs[2 * kept + 1] = column;
        for (const Tensor& values : std::span(outputs).subspan(1)) {
          auto* const bytes = static_cast<std::byte*>(values.data());
          std::memmove(bytes + kept * size, bytes + i * size, size);
        }
        ++kept;
      }
    }
    for (Tensor& output : outputs) {
      output = output.slice(0, 0, kept);
    }
    return outputs;
  }

private:
  double min_iou_;
  bool within_;
  Index max_pairs_;
  Tensor all_of_b_;
};

} // namespace
} // namespace torsor::detail::batch

namespace torsor::batch {

Progress iou(const Communicator& ranks, const IouJob& job, const Options& options) {
  using namespace detail::batch;
  return run(ranks, options, {job.a, job.b}, [&](Workspace& workspace) -> std::unique_ptr<Job> {
    if (job.pairs == Pairs::sparse) {
      detail::require_threshold("iou", "--min-iou", job.min_iou);
      return std::make_unique<SparseJob>(workspace, job);
    }
    if (job.b.empty()) {
      detail::fail("B is required, except with --sparse");
    }
    if (job.pairs == Pairs::paired) {
      return std::make_unique<PairedJob>(workspace, job);
    }
    return std::make_unique<DenseJob>(workspace, job);
  });
}

} // namespace torsor::batch
