#include "core/row_map.hpp"

#include "core/launch.hpp"
#include "core/pool.hpp"

#include <algorithm>

namespace torsor::detail {
namespace {

/// One level of a tree of sums. Its shape depends on the number of rows alone.
template <class T>
struct SumBlocks {
  static constexpr Index block = 128;
  static constexpr int at_once = 32;

  const double* terms;
  Index rows;
  double* sums; ///< null at the root, whose sums go to the output
  Rows<T> output;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index width = output.width();
    const Index k = i % width;
    const Index first = i / width * block;
    double sum = 0;
    for (Index row = first; row < Kokkos::min(first + block, rows); row += at_once) {
      double loaded[at_once]; // so that a GPU waits for them together
      TORSOR_UNROLL
      for (int j = 0; j < at_once; ++j) {
        loaded[j] = row + j < rows ? terms[(row + j) * width + k] : 0;
      }
      for (const double term : loaded) {
        sum += term;
      }
    }
    if (sums != nullptr) {
      sums[i] = sum;
    } else {
      output(0, k / output.extent[2], k % output.extent[2]) = static_cast<T>(sum);
    }
  }
};

template <class ExecutionSpace, class T>
void sum_rows(const ExecutionSpace& exec, const double* terms, Index rows, const Rows<T>& output) {
  const Index blocks = std::max(divide_up(rows, SumBlocks<T>::block), Index{1});
  const Temporary<double, ExecutionSpace> sums(exec, blocks == 1 ? 0 : blocks * output.width());
  // Without these bounds nvcc saves registers by loading one term at a time.
  launch("torsor::core::sum_rows",
         Range<ExecutionSpace, Kokkos::LaunchBounds<128, 1>>(exec, 0, blocks * output.width()),
         SumBlocks<T>{terms, rows, sums.data(), output});
  if (blocks > 1) {
    sum_rows(exec, sums.data(), blocks, output);
  }
}

} // namespace

template <class ExecutionSpace, class T>
void RowKernel<ExecutionSpace, T>::run(const char* label, const ExecutionSpace& exec,
                                       RowBatch<T> batch) const {
  const std::span outputs = std::span(batch.operands).subspan(batch.inputs);
  const auto is_summed = [](const Operand<T>& output) {
    return output.given() && output.stride[0] == 0;
  };
  if (!is_host<ExecutionSpace> && std::ranges::any_of(outputs, is_summed)) {
    constexpr Index teams_to_fill_a_gpu = 4096;
    batch.tiles_per_team =
        static_cast<int>(std::clamp<Index>(batch.count / tile_rows / teams_to_fill_a_gpu, 1, 4));
  }
  const Index partial_rows = divide_up(batch.count, Index{tile_rows} * batch.tiles_per_team);

  std::vector<Temporary<double, ExecutionSpace>> partial_sums;
  for (Operand<T>& output : outputs) {
    if (is_summed(output)) {
      output.partial_sums = partial_sums.emplace_back(exec, partial_rows * output.width()).data();
    }
  }
  if (batch.count > 0) {
    launch(label, exec, batch);
  }
  for (const Operand<T>& output : outputs) {
    if (is_summed(output)) {
      sum_rows<ExecutionSpace, T>(exec, output.partial_sums, partial_rows, output);
    }
  }
}

#define TORSOR_INSTANTIATE(Space)                                                                  \
  template struct RowKernel<Space, float>;                                                         \
  template struct RowKernel<Space, double>;
TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE)

} // namespace torsor::detail
