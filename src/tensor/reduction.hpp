#pragma once

#include "tensor/access.hpp"

/// A reduction is a series of passes. Each folds one axis, or leaves a few partial results of it.
/// Their shapes depend on the input and the device alone, so the bits are the same on every run.
namespace torsor::detail {

enum class Reduction : std::uint8_t { sum, prod, squares, min, max, all, any, argmin, argmax };

struct Pass {
  struct Axis {
    Index extent, input_stride, output_stride;
  };

  const std::byte* input;
  std::byte* output;
  Index length, stride; ///< of the axis that is folded
  int rank = 0;
  Axis kept[Dims::capacity]; ///< the closest packed first
  Index kept_count = 1;
  bool along_memory; ///< the folded axis is closer packed than any kept one
  Index parts = 1;   ///< partial results left of each fold
  int lanes = 1;     ///< GPU threads that share a part
  Index steps = 0;   ///< along the folded axis in each part, on the host
  Index part_stride = 0;
  bool is_last = false;    ///< writes results, not accumulators
  double divisor = 1;      ///< of a floating-point sum
  bool descending = false; ///< argmin
};

struct FoldKernel {
  int input_size;
  DType accumulator;
  FoldKernel (*next)(); ///< folds accumulators

  /// Folds `count` steps from `first` on, for `columns` neighbours along the first kept axis.
  void (*on_host)(const Pass& pass, Index input_offset, Index output_offset, Index first,
                  Index count, Index columns);
  void (*on_device)(const Executor& executor, const Pass& pass);
};

FoldKernel fold_kernel(Reduction reduction, DType dtype);

/// Sets `parts`, `lanes` and `steps`.
void divide_pass(const Executor& executor, const FoldKernel& kernel, Pass& pass);
void run_pass(const Executor& executor, const FoldKernel& kernel, const Pass& pass);

} // namespace torsor::detail
