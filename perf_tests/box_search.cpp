#include "timing.hpp"

#include <torsor/box/batch_backward.hpp>
#include <torsor/box/evaluate.hpp>
#include <torsor/box/index.hpp>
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
  double outlier = 0;  ///< by which the first box is moved along each axis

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
        boxes(row, k) += static_cast<T>(row == 0 && k < 3 ? scene.outlier : 0);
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

  /// A simulation's step: the boxes move a little, and the list goes into the caller's Views.
  static void refit_and_list(benchmark::State& state, double margin, bool is_periodic) {
    const Scene scene = Scene::even(1'000'000);
    const double side = is_periodic ? 2 * scene.spread : 0;
    BoxIndex index(Space(), boxes_of(scene, 1), box::IndexOptions{{side, side, side}});
    const auto moved = boxes_of(scene, 1);
    Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, scene.count), Jostle{moved});
    const box::PairList list{View<std::int64_t*>("seconds", 8 * scene.count),
                             View<std::int64_t*>("offsets", scene.count + 1),
                             View<std::int32_t* [3]>("shifts", 8 * scene.count)};
    time_calls(state, Space(), [&] {
      index.refit(Space(), moved);
      const std::int64_t pairs = is_periodic ? index.query(Space(), box::within(margin), list)
                                             : index.query(Space(), box::within(margin),
                                                           box::PairList{list.pairs, list.offsets});
      state.counters["pairs_a_box"] = static_cast<double>(pairs) / scene.count;
    });
  }

  struct Jostle {
    View<T* [10]> boxes;

    KOKKOS_FUNCTION void operator()(int row) const {
      for (int k = 0; k < 3; ++k) {
        boxes(row, k) += noise<T>(std::uint64_t{3} * row + k) / 10;
      }
    }
  };

  /// The broad phase alone, from the boxes to the sorted pairs.
  static void candidates(benchmark::State& state) {
    const auto boxes = boxes_of(Scene::even(1'000'000), 1);
    time_calls(state, Space(), [&] {
      const auto list = BoxIndex(Space(), boxes).query(Space(), box::within(0));
      state.counters["pairs"] = static_cast<double>(list.pairs.extent(0));
    });
  }

  /// The points come in no order, and a third of them are in a box.
  static void points_in_boxes(benchmark::State& state) {
    constexpr int count = 10'000'000;
    const Scene scene = Scene::even(10'000);
    const auto boxes = boxes_of(scene, 1);
    const View<T* [3]> points("points", count);
    Kokkos::deep_copy(points, Kokkos::subview(boxes_of({count, scene.spread}, 2), Kokkos::ALL,
                                              Kokkos::make_pair(0, 3)));
    const View<std::int64_t*> first("first", count);
    const View<std::int64_t*> counts("counts", scene.count);
    time_calls(state, Space(),
               [&] { box::points_in_boxes(Space(), boxes, points, first, counts); });
  }

  template <class Scores>
  static void nms(benchmark::State& state, const View<T* [10]>& boxes, const Scores& scores,
                  double threshold) {
    time_calls(state, Space(), [&] {
      state.counters["kept"] =
          static_cast<double>(box::nms(Space(), boxes, scores, threshold).size());
    });
  }

  /// Each box overlaps the next, and their scores are equal.
  static void nms_chain(benchmark::State& state) {
    const View<T* [10]> boxes("boxes", 50'000);
    const auto host = Kokkos::create_mirror_view(boxes);
    for (int row = 0; row < 50'000; ++row) {
      std::ranges::copy(std::array<T, 10>{T(row) / 2, 0, 0, 1, 1, 1, 0, 0, 0, 1}, &host(row, 0));
    }
    Kokkos::deep_copy(boxes, host);
    nms(state, boxes, View<T*>("scores", 50'000), 0.25);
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
        {"sparse_outlier", {1'000'000, 64, 0, 0, 0, 1e12}},
        {"sparse_10M", Scene::even(10'000'000)}};
    // The last takes 7 GB.
    for (const auto& entry : std::span(scenes).first(
             std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace> ? 5 : 6)) {
      add<Space, T>("boxes", entry.first,
                    [entry](benchmark::State& state) { sparse(state, entry.second); });
    }
    for (const std::string call : {"overlap", "nms", "match"}) {
      add<Space, T>("boxes", "frames_" + call,
                    [call](benchmark::State& state) { frames(state, call); });
    }
    add<Space, T>("boxes", "nms", [](benchmark::State& state) {
      nms(state, boxes_of({100'000, 0.25, 100, 100}, 1), any_scores(100'000), 0.25);
    });
    add<Space, T>("boxes", "nms_crowded", [](benchmark::State& state) {
      nms(state, boxes_of({4096, 0.25, 205, 20}, 1), any_scores(4096), 0.1);
    });
    add<Space, T>("boxes", "nms_chain", &nms_chain);
    add<Space, T>("boxes", "refit_and_list",
                  [](benchmark::State& state) { refit_and_list(state, 0.1, false); });
    add<Space, T>("boxes", "refit_and_list_periodic",
                  [](benchmark::State& state) { refit_and_list(state, 0.1, true); });
    add<Space, T>("boxes", "candidates", &candidates);
    add<Space, T>("boxes", "points_in_boxes", &points_in_boxes);
    add<Space, T>("boxes", "paired_backward", &paired_backward);
  }
};

[[maybe_unused]] const bool added = add_for_each_space<BoxSearch>();

} // namespace
} // namespace torsor::perf
