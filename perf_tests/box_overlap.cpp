#include "timing.hpp"

#include <torsor/box/batch.hpp>
#include <torsor/box/convert.hpp>

#include <random>

namespace torsor::perf {
namespace {

struct Workload {
  const char* name;
  int count;
  double spread;    ///< centres lie in [-spread, spread]^3
  double taper = 1; ///< the top face's size over the bottom's
  bool paired = false;
  bool upright = false;
  double grid = 0; ///< that the corners are rounded to
};

constexpr Workload workloads[] = {{"dense", 4096, 0.25},
                                  {"scene", 4096, 5},
                                  {"small", 16, 0.25},
                                  {"paired", 1 << 20, 0.25, 1, true},
                                  {"upright", 4096, 0.25, 1, false, true},
                                  {"frustums", 512, 0.25, 0.5},
                                  {"rounded", 512, 0.25, 1, false, false, 1e-3}};

template <class Space, class T>
struct BoxOverlap {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutRight, Space>;

  /// Randomly rotated, with sides in [0.5, 1.5].
  static View<T* [8][3]> random_corners(const Workload& workload, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> uniform(-1, 1);
    std::normal_distribution<double> normal;
    const auto in_cube = [&] {
      return Vec3<double>{uniform(random), uniform(random), uniform(random)};
    };

    const View<T* [8][3]> corners("corners", workload.count);
    const auto host = Kokkos::create_mirror_view(corners);
    for (int row = 0; row < workload.count; ++row) {
      PoseBox<double> pose{workload.spread * in_cube(),
                           Vec3<double>::filled(1) + in_cube() / 2,
                           {{normal(random), normal(random), normal(random)}, normal(random)}};
      if (workload.upright) {
        pose.rotation.xyz[0] = pose.rotation.xyz[1] = 0;
      }
      CornerBox<double> box = box::to_corners(pose);
      const Vec3<double> top = (box.corners[4] + box.corners[6]) / 2;
      for (int k = 4; k < 8; ++k) {
        box.corners[k] += (1 - workload.taper) * (top - box.corners[k]);
      }
      for (int k = 0; k < 24; ++k) {
        const double value = box.corners[k / 3][k % 3];
        host(row, k / 3, k % 3) = static_cast<T>(
            workload.grid > 0 ? std::round(value / workload.grid) * workload.grid : value);
      }
    }
    Kokkos::deep_copy(corners, host);
    return corners;
  }

  static void run(benchmark::State& state, const Workload& workload) {
    const Space exec;
    const auto a = random_corners(workload, 1);
    const auto b = random_corners(workload, 2);
    const int columns = workload.paired ? 1 : workload.count;
    const View<T**> volume("volume", workload.count, columns);
    const View<T**> iou("iou", workload.count, columns);
    time_calls(state, exec, [&] {
      if (workload.paired) {
        box::overlap_paired(exec, a, b, Kokkos::subview(volume, Kokkos::ALL, 0),
                            Kokkos::subview(iou, Kokkos::ALL, 0));
      } else {
        box::overlap(exec, a, b, volume, iou);
      }
    });
    state.counters["pairs"] = per_second(static_cast<double>(iou.size()));
  }

  static void add_all() {
    for (const Workload& workload : workloads) {
      add<Space, T>("overlap", workload.name,
                    [&workload](benchmark::State& state) { run(state, workload); });
    }
  }
};

[[maybe_unused]] const bool added = add_for_each_space<BoxOverlap>();

} // namespace
} // namespace torsor::perf
