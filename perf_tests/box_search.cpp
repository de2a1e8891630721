#include "timing.hpp"

#include <torsor/box/batch_backward.hpp>
#include <torsor/box/evaluate.hpp>
#include <torsor/box/sparse.hpp>
#include <torsor/core/memory.hpp>

namespace torsor::perf {
namespace {

/// Randomly rotated boxes in the pose form, with sides in [0.5, 1.5] times their scale.
struct Scene {
  int count;
  double spread;        ///< of the centres, about their cluster's
  int cluster_size = 0; ///< 0 for one cluster
  double cluster_spread = 0;
  int large_every = 0; ///< so many boxes have one that is a thousand times their size

  /// About five overlaps each with another such scene.
  static Scene even(int count) { return {count, 0.64 * std::cbrt(count)}; }
};

template <class Space, class T>
struct BoxSearch {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutRight, Space>;

  struct Fill {
    Scene scene;
    std::uint64_t seed;
    View<T* [10]> boxes;

    KOKKOS_FUNCTION void operator()(int row) const {
      const std::uint64_t cluster = scene.cluster_size > 0 ? row / scene.cluster_size : 0;
      const bool large = scene.large_every > 0 && row % scene.large_every == 0;
      for (int k = 0; k < 10; ++k) {
        const auto value = noise<double>((seed << 40) + std::uint64_t{10} * row + k);
        boxes(row, k) = static_cast<T>(
            k < 3   ? scene.spread * value + scene.cluster_spread * noise<double>(3 * cluster + k)
            : k < 6 ? (large ? 1000 : 1) * (1 + value / 2)
                    : value);
      }
    }
  };

  static View<T* [10]> boxes_of(const Scene& scene, std::uint64_t seed) {
    const View<T* [10]> boxes("boxes", scene.count);
    Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, scene.count), Fill{scene, seed, boxes});
    return boxes;
  }

  static auto any_scores(int count) {
    return Kokkos::subview(boxes_of({count, 1}, 3), Kokkos::ALL, 0);
  }

  static void sparse(benchmark::State& state, const Scene& scene) {
    const auto a = boxes_of(scene, 1);
    const auto b = boxes_of(scene, 2);
    std::size_t pairs = 0;
    release_memory();
    const std::size_t limit = set_cached_memory_limit(SIZE_MAX);
    time_calls(state, Space(), [&] { pairs = box::overlap_sparse(Space(), a, b).iou.size(); });
    state.counters["pairs_a_box"] = static_cast<double>(pairs) / scene.count;
    state.counters["temporary_bytes"] = static_cast<double>(cached_memory());
    set_cached_memory_limit(limit);
  }

  static void nms(benchmark::State& state) {
    const auto boxes = boxes_of({100'000, 0.25, 100, 100}, 1);
    const auto scores = any_scores(100'000);
    time_calls(state, Space(), [&] {
      state.counters["kept"] = static_cast<double>(box::nms(Space(), boxes, scores, 0.25).size());
    });
  }

  /// 100,000 frames, each with 10 labels and 10 detections.
  static void frames(benchmark::State& state, const std::string& call) {
    constexpr int count = 1'000'000;
    const View<std::int64_t*> offsets("offsets", count / 10 + 1);
    const auto host = Kokkos::create_mirror_view(offsets);
    std::generate_n(host.data(), host.size(), [next = -10]() mutable { return next += 10; });
    Kokkos::deep_copy(offsets, host);
    const box::Ragged a{boxes_of({count, 0.25, 1, 5}, 1), offsets};
    const box::Ragged b{boxes_of({count, 0.25, 1, 5}, 2), offsets};
    const auto scores = any_scores(count);
    const View<T*> iou("iou", 10 * count);
    const View<std::int64_t**> matches("matches", 3, count);
    time_calls(state, Space(), [&] {
      if (call == "overlap") {
        box::overlap_ragged(Space(), a, b, skip, iou);
      } else if (call == "nms") {
        box::nms(Space(), b, scores, 0.25);
      } else {
        box::match(Space(), box::Truth{a}, box::Detections{b, scores}, {0.25, 0.5, 0.7}, matches);
      }
    });
  }

  static void paired_backward(benchmark::State& state) {
    constexpr int count = 1 << 20;
    const auto a = boxes_of({count, 0.25}, 1);
    const auto b = boxes_of({count, 0.25}, 2);
    const auto grad_a = boxes_of({count, 0}, 3);
    const auto grad_b = boxes_of({count, 0}, 3);
    const View<T*> volume("volume", count);
    const View<T*> iou("iou", count);
    const auto forward = [&] { box::overlap_paired(Space(), a, b, volume, iou); };
    const auto backward = [&] {
      box::overlap_paired_backward(Space(), volume, iou, a, b, grad_a, grad_b);
    };
    forward();
    time_calls(state, Space(), backward);
    state.counters["over_forward"] =
        best_seconds(Space(), backward) / best_seconds(Space(), forward);
  }

  static void add_all() {
    const std::pair<const char*, Scene> scenes[] = {
        {"sparse_100k", Scene::even(100'000)},
        {"sparse_1M", Scene::even(1'000'000)},
        {"sparse_clusters", {1'000'000, 5.9, 1000, 1e5}},
        {"sparse_sizes", {1'000'000, 2000, 0, 0, 5500}},
        {"sparse_10M", Scene::even(10'000'000)}};
    // The last takes 17 GB.
    for (const auto& entry : std::span(scenes).first(
             std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace> ? 4 : 5)) {
      add<Space, T>("boxes", entry.first,
                    [entry](benchmark::State& state) { sparse(state, entry.second); });
    }
    for (const std::string call : {"overlap", "nms", "match"}) {
      add<Space, T>("boxes", "frames_" + call,
                    [call](benchmark::State& state) { frames(state, call); });
    }
    add<Space, T>("boxes", "nms", &nms);
    add<Space, T>("boxes", "paired_backward", &paired_backward);
  }
};

[[maybe_unused]] const bool added = add_for_each_space<BoxSearch>();

} // namespace
} // namespace torsor::perf
