#include "cli/compute.hpp"
#include "io/read.hpp"

#include <torsor/box/batch.hpp>

#include <Kokkos_Timer.hpp>

namespace torsor::detail::cli {
namespace {

/// The result is computed and written in blocks of rows with about this many pairs.
constexpr Index block_pairs = Index{1} << 24;

template <class T, class Exec>
void write_overlaps(const Exec& exec, const Matrix<T, Exec>& a, const Matrix<T, Exec>& b,
                    bool paired, io::Writer<T>& writer) {
  const Index rows = a.extent(0);
  const Index columns = paired ? 1 : b.extent(0);
  const Index block_rows = std::max<Index>(block_pairs / std::max(columns, Index{16}), 1);
  const auto volume = new_matrix<T>(exec, std::min(rows, block_rows), columns);
  const auto iou = new_matrix<T>(exec, std::min(rows, block_rows), columns);

  double seconds = 0;
  for (Index first = 0; first < rows; first += block_rows) {
    const std::pair<Index, Index> from{first, std::min(first + block_rows, rows)};
    const std::pair<Index, Index> to{0, from.second - first};
    const Kokkos::Timer timer;
    if (paired) {
      box::overlap_paired(exec, Kokkos::subview(a, from, Kokkos::ALL),
                          Kokkos::subview(b, from, Kokkos::ALL), Kokkos::subview(volume, to, 0),
                          Kokkos::subview(iou, to, 0));
    } else {
      box::overlap(exec, Kokkos::subview(a, from, Kokkos::ALL), b,
                   Kokkos::subview(volume, to, Kokkos::ALL), Kokkos::subview(iou, to, Kokkos::ALL));
    }
    exec.fence();
    seconds += timer.seconds();

    const auto host_volume = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), volume);
    const auto host_iou = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), iou);
    const std::size_t count = to.second * columns;
    writer.append({{host_volume.data(), count}, {host_iou.data(), count}});
  }
  writer.finish();
  report_rate<T, Exec>(rows * columns, "pairs", seconds);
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

  compute(common, inputs, [&]<class Exec, class T>(const Exec& exec, T /*precision*/) {
    const Matrix<T, Exec> boxes[] = {upload<T>(exec, inputs[0]), upload<T>(exec, inputs[1])};
    for (int i = 0; i < 2 && !common.keep_invalid; ++i) {
      refuse_invalid(inputs[i], box::validate(exec, boxes[i]));
    }
    write_overlaps<T>(exec, boxes[0], boxes[1], options.paired,
                      *io::open_writer<T>(common.output, layout));
  });
}

} // namespace torsor::detail::cli
