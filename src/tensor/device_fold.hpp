#pragma once

#include "tensor/folds.hpp"
#include "tensor/spaces.hpp"

namespace torsor::detail {

/// Folds so short that a thread needs several of them to have enough loads in flight.
template <class Fold, class Lift, class T>
struct ShortFolds {
  static constexpr int longest = 4;
  static constexpr int per_thread = 4;

  Pass pass;
  Index threads;

  __device__ void operator()(Index thread) const {
    const auto kept = [&](int i) { return thread + i * threads; };
    const auto exists = [&](int i) { return thread < threads && kept(i) < pass.kept_count; };
    const int length = static_cast<int>(pass.length);
    T loaded[per_thread][longest];
    TORSOR_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      const T* const start =
          reinterpret_cast<const T*>(pass.input) + kept(i) * pass.kept[0].input_stride;
      TORSOR_UNROLL
      for (int step = 0; step < longest; ++step) {
        loaded[i][step] = exists(i) && step < length ? start[step * pass.stride] : T{};
      }
    }
    TORSOR_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      auto sum = Fold::identity();
      TORSOR_UNROLL
      for (int step = 0; step < longest; ++step) {
        if (step < length) {
          sum = Fold::merge(sum, Lift::template lift<decltype(sum)>(loaded[i][step], step, pass));
        }
      }
      if (exists(i)) {
        store_fold<Fold>(sum, kept(i) * pass.kept[0].output_stride, pass);
      }
    }
  }
};

template <class Fold, class Lift, class T>
struct DeviceFold {
  using Accumulator = typename Fold::Accumulator;

  Pass pass;

  static void run(const Executor& executor, const Pass& pass) {
    using Short = ShortFolds<Fold, Lift, T>;
    if (pass.length <= Short::longest && pass.rank == 1 && pass.parts == 1) {
      const Index threads = divide_up(pass.kept_count, 32 * Short::per_thread) * 32;
      for_each_thread(fold_label, executor, threads, Short{pass, threads});
    } else {
      for_each_thread(fold_label, executor, pass.kept_count * pass.parts * pass.lanes,
                      DeviceFold{pass});
    }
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
      store_fold<Fold>(sum, output_offset + (turn >> (__ffs(pass.lanes) - 1)) * pass.part_stride,
                       pass);
    }
  }

  struct Single {
    T values[1];
  };

  /// Up to 64 bytes of loads go out before the first is needed.
  template <class Item>
  __device__ __forceinline__ void take_turns(Accumulator& sum, const Item* items, Index stride,
                                             Index first, Index step, Index end) const {
    constexpr int at_once = sizeof(Item) <= 4 ? 16 : sizeof(Item) == 8 && sizeof(T) == 8 ? 8 : 4;
    TORSOR_KEEP_ROLLED
    for (; first + (at_once - 1) * step < end; first += at_once * step) {
      take<at_once>(sum, items, stride, first, step, [](Index /*item*/) { return true; });
    }
    TORSOR_KEEP_ROLLED
    for (; first < end; first += 4 * step) {
      take<4>(sum, items, stride, first, step, [end](Index item) { return item < end; });
    }
  }

  template <int Count, class Item, class Exists>
  __device__ __forceinline__ void take(Accumulator& sum, const Item* items, Index stride,
                                       Index first, Index step, const Exists& exists) const {
    constexpr int width = sizeof(Item::values) / sizeof(T);
    Item loaded[Count];
    const Item* item = items + first * stride;
    TORSOR_UNROLL
    for (int i = 0; i < Count; ++i, item += step * stride) {
      if (exists(first + i * step)) {
        loaded[i] = *item;
      }
    }
    TORSOR_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (exists(first + i * step)) {
        TORSOR_UNROLL
        for (int k = 0; k < width; ++k) {
          sum = Fold::merge(sum, Lift::template lift<Accumulator>(
                                     loaded[i].values[k], (first + i * step) * width + k, pass));
        }
      }
    }
  }
};

} // namespace torsor::detail
