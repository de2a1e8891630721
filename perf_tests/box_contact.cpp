#include "timing.hpp"

#ifdef TORSOR_HAS_MUJOCO
#include "mujoco_boxes.hpp"
#endif

#include <torsor/box/backward.hpp>
#include <torsor/box/batch_contact.hpp>
#include <torsor/box/index.hpp>

namespace torsor::perf {
namespace {

/// Randomly rotated boxes with sides in [0.5, 1.5], near the points of a grid.
template <class View>
struct FillBin {
  View boxes;
  int side;

  KOKKOS_FUNCTION void operator()(int i) const {
    using T = typename View::value_type::RowOf;
    const auto random = [i](int k) { return noise<T>(std::uint64_t{16} * i + k); };
    const auto vector = [&](int k) { return Vec3<T>{random(k), random(k + 1), random(k + 2)}; };
    const Vec3<int> cell{i % side, i / side % side, i / side / side};
    boxes(i) = {T(1.2) * cell.cast<T>() + T(0.2) * vector(0),
                Vec3<T>::filled(1) + T(0.5) * vector(3),
                {vector(6), random(9)}};
  }
};

template <class Boxes, class Pairs>
struct BackwardOfEachPair {
  Boxes boxes, gradients;
  Pairs pairs;

  KOKKOS_FUNCTION void operator()(int i) const {
    const auto [of_a, of_b] = box::overlap_backward({1, 0}, boxes(pairs(i, 0)), boxes(pairs(i, 1)));
    gradients(2 * i) = of_a;
    gradients(2 * i + 1) = of_b;
  }
};

template <class Space, class T>
struct BoxContact {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutRight, typename Space::memory_space>;
  using Boxes = View<PoseBox<T>*>;
  using Pairs = View<std::int64_t* [2]>;

  static constexpr bool is_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

  /// With a margin of 0 all the pairs overlap. With 0.2 about half of them are apart.
  struct Bin {
    static constexpr int side = is_host ? 27 : 100;

    Space exec;
    Boxes boxes{"boxes", side* side* side};
    Pairs pairs;

    explicit Bin(double margin) {
      Kokkos::parallel_for(Kokkos::RangePolicy<Space>(exec, 0, boxes.size()),
                           FillBin<Boxes>{boxes, side});
      pairs = BoxIndex(exec, boxes).query(exec, box::within(margin)).pairs;
    }

    std::size_t count() const { return pairs.extent(0); }

    template <class Call>
    void time(benchmark::State& state, const Call& call) const {
      time_calls(state, exec, call);
      state.counters["pairs"] = per_second(static_cast<double>(count()));
    }

    /// Torsor's speed over MuJoCo's, which has one thread. peer(boxes, a, b) serves one pair.
    template <class Call, class Peer>
    void compare([[maybe_unused]] benchmark::State& state, [[maybe_unused]] const Call& call,
                 [[maybe_unused]] const Peer& peer) const {
#ifdef TORSOR_HAS_MUJOCO
      if constexpr (is_host && std::is_same_v<T, double>) {
        const MujocoBoxes theirs({boxes.data(), boxes.size()});
        const double seconds = best_seconds(exec, [&] {
          for (std::size_t i = 0; i < count(); ++i) {
            benchmark::DoNotOptimize(
                peer(theirs, static_cast<int>(pairs(i, 0)), static_cast<int>(pairs(i, 1))));
          }
        });
        state.counters["mujoco_pairs"] = static_cast<double>(count()) / seconds;
        state.counters["over_mujoco"] = seconds / best_seconds(exec, call);
      }
#endif
    }
  };

  static void distance(benchmark::State& state, double margin) {
    const Bin bin(margin);
    const auto vectors = [&] { return View<Vec3<T>*>("vectors", bin.count()); };
    const box::Contacts contacts{View<T*>("distance", bin.count()), vectors(), vectors(),
                                 vectors()};
    const auto call = [&] {
      box::contact_listed(bin.exec, bin.boxes, bin.boxes, bin.pairs, contacts);
    };
    bin.time(state, call);
    bin.compare(state, call,
                [](const auto& theirs, int a, int b) { return theirs.distance(a, b); });
  }

  static void patch(benchmark::State& state) {
    const Bin bin(0);
    const box::Patches patches{
        View<Vec3<T>*>("normal", bin.count()), View<std::int32_t*>("count", bin.count()),
        View<T* [8][3]>("points", bin.count()), View<T* [8]>("depths", bin.count())};
    const auto call = [&] {
      box::patch_listed(bin.exec, bin.boxes, bin.boxes, bin.pairs, patches);
    };
    bin.time(state, call);
    bin.compare(state, call, [](const auto& theirs, int a, int b) { return theirs.patch(a, b); });
  }

  static void intersection(benchmark::State& state) {
    const Bin bin(0);
    const View<T*> volume("volume", bin.count());
    const View<Vec3<T>*> centroid("centroid", bin.count());
    bin.time(state, [&] {
      box::intersection_listed(bin.exec, bin.boxes, bin.boxes, bin.pairs, volume, centroid);
    });
  }

  static void backward_in_kernel(benchmark::State& state) {
    const Bin bin(0);
    const BackwardOfEachPair<Boxes, Pairs> kernel{bin.boxes, Boxes("gradients", 2 * bin.count()),
                                                  bin.pairs};
    bin.time(state, [&] {
      Kokkos::parallel_for(Kokkos::RangePolicy<Space>(bin.exec, 0, bin.count()), kernel);
    });
  }

  static void add_all() {
    add<Space, T>("contact", "distance_overlapping", [](auto& state) { distance(state, 0); });
    add<Space, T>("contact", "distance_near", [](auto& state) { distance(state, 0.2); });
    add<Space, T>("contact", "patch", patch);
    add<Space, T>("contact", "intersection", intersection);
    add<Space, T>("contact", "overlap_backward_in_kernel", backward_in_kernel);
  }
};

[[maybe_unused]] const bool added = add_for_each_space<BoxContact>();

} // namespace
} // namespace torsor::perf
