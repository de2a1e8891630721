#include "cli/compute.hpp"
#include "io/read.hpp"

#include <torsor/dispatch/tensor.hpp>

namespace torsor::detail::cli {
namespace {

/// The result is computed and written in blocks of rows with about this many pairs.
constexpr Index block_pairs = Index{1} << 24;

void write_overlaps(Workspace& work, bool paired, io::TensorWriter& writer) {
  const Tensor& a = work.inputs()[0];
  const Tensor& b = work.inputs()[1];
  const Index columns = paired ? 1 : b.shape(0);
  const Index block_rows = std::max<Index>(block_pairs / std::max(columns, Index{16}), 1);
  for (Index first = 0; first < a.shape(0); first += block_rows) {
    const Slice rows{first, first + block_rows};
    const auto [volume, iou] = work.timed([&] {
      return paired ? box::overlap_paired(a.slice(0, rows), b.slice(0, rows))
                    : box::overlap(a.slice(0, rows), b);
    });
    writer.append({volume, iou});
  }
  writer.finish();
  work.report_rate(a.shape(0) * columns, "pairs");
}

} // namespace

void run_iou(const IouOptions& options, const CommonOptions& common) {
  const io::Location a(options.a);
  const io::Location b(options.b);
  common.output.check({a.file, b.file});
  std::vector<io::Array> inputs;
  inputs.push_back(io::read_boxes(a));
  inputs.push_back(io::read_boxes(b));

  Shape shape{inputs[0].rows(), inputs[1].rows()};
  std::vector<std::string> index_columns{"row_a", "row_b"};
  if (options.paired) {
    if (shape[0] != shape[1]) {
      fail("--paired needs as many boxes in each input, but ", inputs[0].source, " has ", shape[0],
           " and ", inputs[1].source, " has ", shape[1]);
    }
    shape.pop_back();
    index_columns = {"row"};
  }
  const io::ResultLayout layout{
      {{"volume", shape, {"volume"}}, {"iou", shape, {"iou"}}}, index_columns, common.command_line};

  Workspace work(common, inputs);
  for (int i = 0; i < 2 && !common.keep_invalid; ++i) {
    refuse_invalid(inputs[i], box::validate(work.inputs()[i]));
  }
  io::TensorWriter writer(common.output, layout, work.dtype());
  write_overlaps(work, options.paired, writer);
}

} // namespace torsor::detail::cli
