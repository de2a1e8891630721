#include "tensor/host_fold.hpp"
#include "tensor/spaces.hpp"
#include "tensor/visit.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "tensor/device_fold.hpp"
#endif

namespace torsor::detail {
namespace {

template <class Fold, class Lift, class T>
FoldKernel kernel_of() {
  using Accumulator = typename Fold::Accumulator;
  FoldKernel kernel{sizeof(T), DType::of<Accumulator>(), kernel_of<Fold, AsItIs, Accumulator>,
                    HostFold<Fold, Lift, T>::run, nullptr};
#ifdef KOKKOS_ENABLE_CUDA
  kernel.on_device = DeviceFold<Fold, Lift, T>::run;
#endif
  return kernel;
}

template <class Operation>
FoldKernel total_kernel(DType dtype) {
  return visit_number(dtype, []<class T>(T) {
    return kernel_of<Total<Operation, std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>>,
                     AsItIs, T>();
  });
}

template <class Operation>
FoldKernel extreme_kernel(DType dtype) {
  return visit_number(dtype,
                      []<class T>(T) { return kernel_of<Extreme<Operation, T>, AsItIs, T>(); });
}

template <bool All>
FoldKernel truth_kernel(DType dtype) {
  return visit_signless(dtype, []<class T>(T) { return kernel_of<Truth<All>, Nonzero, T>(); });
}

} // namespace

FoldKernel fold_kernel(Reduction reduction, DType dtype) {
  switch (reduction) {
  case Reduction::sum:
    return total_kernel<Add>(dtype);
  case Reduction::prod:
    return total_kernel<Multiply>(dtype);
  case Reduction::squares:
    return visit_floating(dtype,
                          []<class T>(T) { return kernel_of<Total<Add, T, true>, Squared, T>(); });
  case Reduction::min:
    return extreme_kernel<Minimum>(dtype);
  case Reduction::max:
    return extreme_kernel<Maximum>(dtype);
  case Reduction::all:
    return truth_kernel<true>(dtype);
  case Reduction::any:
    return truth_kernel<false>(dtype);
  default:
    return visit_number(dtype,
                        []<class T>(T) { return kernel_of<Winner<RankOf<T>>, Ranked, T>(); });
  }
}

void divide_pass([[maybe_unused]] const Executor& executor,
                 [[maybe_unused]] const FoldKernel& kernel, Pass& pass) {
  pass.lanes = 1;
  pass.steps = steps_per_part(pass);
  pass.parts = std::max<Index>(divide_up(pass.length, pass.steps), 1);
#ifdef KOKKOS_ENABLE_CUDA
  if (!executor.device().is_cpu()) {
    const Index loads = pass.stride == 1 ? pass.length / pack_size(kernel.input_size) : pass.length;
    if (pass.along_memory) {
      pass.lanes =
          static_cast<int>(std::bit_floor<std::uint64_t>(std::clamp<Index>(loads / 2, 1, 32)));
    }
    // Enough threads to fill the GPU, and several times that if each still has plenty to do.
    const Index fills =
        executor.instance<Kokkos::Cuda>().concurrency() / (pass.kept_count * pass.lanes);
    const Index share = loads / pass.lanes;
    pass.parts = std::max({std::min(4 * fills, share / (pass.along_memory ? 16 : 1024)),
                           std::min(fills, share / (pass.along_memory ? 8 : 16)), Index{1}});
    if (!pass.along_memory && share <= 64) { // quicker than one more launch
      pass.parts = 1;
    }
  }
#endif
}

void run_pass(const Executor& executor, const FoldKernel& kernel, const Pass& pass) {
  if (!executor.device().is_cpu()) {
    return kernel.on_device(executor, pass);
  }
  const Index steps = pass.steps;
  const Index width = pass.kept[0].extent;
  const Index columns =
      pass.along_memory
          ? std::clamp<Index>(task_elements / std::max<Index>(pass.length, 1), 1, task_columns)
          : task_columns;
  const Index blocks = divide_up(width, columns);
  for_each_host_task(
      fold_label, executor, pass.kept_count / width * blocks * pass.parts, [&](Index task) {
        const Index column = task % blocks * columns;
        const Index first = task / blocks % pass.parts * steps;
        const auto [input_offset, output_offset] =
            offsets_of(pass, task / blocks / pass.parts * width + column);
        kernel.on_host(pass, input_offset, output_offset + first / steps * pass.part_stride, first,
                       std::min(steps, pass.length - first), std::min(columns, width - column));
      });
}

} // namespace torsor::detail
