#include "core/prefetch.hpp"
#include "tensor/folds.hpp"
#include "tensor/spaces.hpp"
#include "tensor/visit.hpp"

namespace torsor::detail {
namespace {

constexpr const char* label = "torsor::tensor::reduce";

/// A host task takes up to this many neighbours, or this many steps along the folded axis.
constexpr Index task_columns = 1024;
constexpr Index task_elements = 32768;

/// Whether a host task finishes one fold before the next, rather than advancing many side by side.
bool folds_one_at_a_time(const Pass& pass) {
  return pass.along_memory ? pass.length >= 32 || pass.kept[0].extent < 8 : pass.kept[0].extent < 8;
}

Index steps_per_part(const Pass& pass) {
  return folds_one_at_a_time(pass) ? task_elements
                                   : task_elements / std::clamp<Index>(pass.kept[0].extent, 1, 64);
}

/// Where a fold starts in the input, and where its result goes.
TORSOR_FUNCTION Kokkos::pair<Index, Index> offsets_of(const Pass& pass, Index kept) {
  Kokkos::pair<Index, Index> offsets{0, 0};
  TORSOR_KEEP_ROLLED
  for (int i = 0; i < pass.rank; ++i) {
    const Index outer = i + 1 < pass.rank ? kept / pass.kept[i].extent : 0;
    const Index position = kept - outer * pass.kept[i].extent;
    offsets.first += position * pass.kept[i].input_stride;
    offsets.second += position * pass.kept[i].output_stride;
    kept = outer;
  }
  return offsets;
}

template <class Fold, class Lift, class T>
struct Folding {
  using Accumulator = typename Fold::Accumulator;

  Pass pass;

  TORSOR_FUNCTION static void take(Accumulator& into, const T& x, Index index, const Pass& pass) {
    into = Fold::merge(into, Lift::template lift<Accumulator>(x, index, pass));
  }

  TORSOR_FUNCTION static void store(const Accumulator& value, Index offset, const Pass& pass) {
    if (pass.is_last) {
      reinterpret_cast<typename Fold::Result*>(pass.output)[offset] = Fold::finish(value, pass);
    } else {
      reinterpret_cast<Accumulator*>(pass.output)[offset] = value;
    }
  }

  /// sums[i] takes values[i * stride], which has the index first + i * index_step.
  static void take_each(Accumulator* __restrict sums, const T* values, Index count, Index stride,
                        Index first, Index index_step, const Pass& pass) {
    if (stride == 1) {
      // The folded axis either runs along these values, or leads to the next row of them.
      const Index ahead = index_step == 1 ? 2048 : 2 * pass.stride * Index{sizeof(T)};
      prefetch(values, ahead, count * sizeof(T));
      for (Index i = 0; i < count; ++i) {
        take(sums[i], values[i], first + i * index_step, pass);
      }
    } else {
      TORSOR_UNROLL_BY_8
      for (Index i = 0; i < count; ++i) {
        take(sums[i], values[i * stride], first + i * index_step, pass);
      }
    }
  }

  static void on_host(const Pass& given, Index input_offset, Index output_offset, Index first,
                      Index count, Index columns) {
    const Pass pass = given;
    const Pass::Axis across = pass.kept[0];
    const T* const start =
        reinterpret_cast<const T*>(pass.input) + input_offset + first * pass.stride;
    Accumulator sums[task_columns];
    if (folds_one_at_a_time(pass)) {
      // Several partial results side by side, so that the loop runs in vector registers.
      const Index lanes =
          std::clamp<Index>(static_cast<Index>(std::bit_floor<std::uint64_t>(count / 4)), 1, 128);
      for (Index column = 0; column < columns; ++column) {
        std::fill_n(sums, lanes, Fold::identity());
        for (Index step = 0; step < count; step += lanes) {
          take_each(sums, start + column * across.input_stride + step * pass.stride,
                    std::min(lanes, count - step), pass.stride, first + step, 1, pass);
        }
        for (Index half = lanes / 2; half > 0; half /= 2) {
          std::transform(sums, sums + half, sums + half, sums,
                         [](const auto& a, const auto& b) { return Fold::merge(a, b); });
        }
        store(sums[0], output_offset + column * across.output_stride, pass);
      }
      return;
    }
    std::fill_n(sums, columns, Fold::identity());
    for (Index step = 0; step < count; ++step) {
      take_each(sums, start + step * pass.stride, columns, across.input_stride, first + step, 0,
                pass);
    }
    for (Index column = 0; column < columns; ++column) {
      store(sums[column], output_offset + column * across.output_stride, pass);
    }
  }

#ifdef KOKKOS_ENABLE_CUDA
  static void on_device(const Executor& executor, const Pass& pass) {
    for_each_thread(label, executor, pass.kept_count * pass.parts * pass.lanes, Folding{pass});
  }

  /// The threads of one fold take its steps in turn, so that neighbours read neighbouring memory.
  __device__ void operator()(Index thread) const {
    const Index sharers = pass.parts * pass.lanes;
    Index kept = thread;
    Index turn = 0;
    if (sharers > 1) {
      const Index period = pass.along_memory ? sharers : pass.kept_count;
      kept = pass.along_memory ? thread / period : thread % period;
      turn = pass.along_memory ? thread % period : thread / period;
    }
    const bool active = thread < pass.kept_count * sharers;
    const auto [input_offset, output_offset] = offsets_of(pass, active ? kept : 0);
    const T* const start = reinterpret_cast<const T*>(pass.input) + input_offset;
    const Index length = active ? pass.length : 0;

    Accumulator sum = Fold::identity();
    constexpr int pack = pack_size(sizeof(T));
    Index packs = 0;
    if (pass.stride == 1 && pass.lanes > 1 &&
        reinterpret_cast<std::uintptr_t>(start) % (pack * sizeof(T)) == 0) {
      packs = length / pack;
      take_turns(sum, reinterpret_cast<const Pack<T, pack>*>(start), 1, turn, sharers, packs);
    }
    take_turns(sum, reinterpret_cast<const Single*>(start), pass.stride, packs * pack + turn,
               sharers, length);

    for (int distance = pass.lanes / 2; distance > 0; distance /= 2) {
      unsigned words[divide_up(sizeof(Accumulator), sizeof(unsigned))] = {};
      memcpy(words, &sum, sizeof(sum));
      for (unsigned& word : words) {
        word = __shfl_down_sync(~0U, word, distance);
      }
      Accumulator other;
      memcpy(&other, words, sizeof(other));
      sum = Fold::merge(sum, other);
    }
    if (active && (turn & (pass.lanes - 1)) == 0) {
      store(sum, output_offset + (turn >> (__ffs(pass.lanes) - 1)) * pass.part_stride, pass);
    }
  }

  struct Single {
    T values[1];
  };

  /// Several loads go out before the first is needed.
  template <class Item>
  __device__ __forceinline__ void take_turns(Accumulator& sum, const Item* items, Index stride,
                                             Index first, Index step, Index end) const {
    constexpr int at_once = 4;
    constexpr int width = sizeof(Item::values) / sizeof(T);
    TORSOR_KEEP_ROLLED
    for (; first < end; first += at_once * step) {
      Item loaded[at_once];
      TORSOR_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (first + i * step < end) {
          loaded[i] = items[(first + i * step) * stride];
        }
      }
      TORSOR_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (first + i * step < end) {
          TORSOR_UNROLL
          for (int k = 0; k < width; ++k) {
            take(sum, loaded[i].values[k], (first + i * step) * width + k, pass);
          }
        }
      }
    }
  }
#else
  static constexpr std::nullptr_t on_device = nullptr;
#endif

  static FoldKernel kernel() {
    return {sizeof(T), DType::of<Accumulator>(), Folding<Fold, AsItIs, Accumulator>::kernel,
            on_host, on_device};
  }
};

template <class Operation>
FoldKernel total_kernel(DType dtype) {
  return visit_number(dtype, []<class T>(T) {
    return Folding<Total<Operation, std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>>,
                   AsItIs, T>::kernel();
  });
}

template <class Operation>
FoldKernel extreme_kernel(DType dtype) {
  return visit_number(
      dtype, []<class T>(T) { return Folding<Extreme<Operation, T>, AsItIs, T>::kernel(); });
}

template <bool All>
FoldKernel truth_kernel(DType dtype) {
  return visit_signless(dtype,
                        []<class T>(T) { return Folding<Truth<All>, Nonzero, T>::kernel(); });
}

} // namespace

FoldKernel fold_kernel(Reduction reduction, DType dtype) {
  switch (reduction) {
  case Reduction::sum:
    return total_kernel<Add>(dtype);
  case Reduction::prod:
    return total_kernel<Multiply>(dtype);
  case Reduction::squares:
    return visit_floating(
        dtype, []<class T>(T) { return Folding<Total<Add, T, true>, Squared, T>::kernel(); });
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
                        []<class T>(T) { return Folding<Winner<RankOf<T>>, Ranked, T>::kernel(); });
  }
}

void divide_pass([[maybe_unused]] const Executor& executor,
                 [[maybe_unused]] const FoldKernel& kernel, Pass& pass) {
  pass.lanes = 1;
  pass.parts = std::max<Index>(divide_up(pass.length, steps_per_part(pass)), 1);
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
    pass.parts = std::max({std::min(4 * fills, share / (pass.along_memory ? 16 : 128)),
                           std::min(fills, share / (pass.along_memory ? 8 : 16)), Index{1}});
  }
#endif
}

void run_pass(const Executor& executor, const FoldKernel& kernel, const Pass& pass) {
  if (!executor.device().is_cpu()) {
    return kernel.on_device(executor, pass);
  }
  const Index steps = steps_per_part(pass);
  const Index width = pass.kept[0].extent;
  const Index columns =
      pass.along_memory
          ? std::clamp<Index>(task_elements / std::max<Index>(pass.length, 1), 1, task_columns)
          : task_columns;
  const Index blocks = divide_up(width, columns);
  for_each_host_task(
      label, executor, pass.kept_count / width * blocks * pass.parts, [&](Index task) {
        const Index column = task % blocks * columns;
        const Index first = task / blocks % pass.parts * steps;
        const auto [input_offset, output_offset] =
            offsets_of(pass, task / blocks / pass.parts * width + column);
        kernel.on_host(pass, input_offset, output_offset + first / steps * pass.part_stride, first,
                       std::min(steps, pass.length - first), std::min(columns, width - column));
      });
}

} // namespace torsor::detail
