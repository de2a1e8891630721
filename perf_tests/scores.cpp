#include "timing.hpp"

#include <torsor/box/batch_transform.hpp>
#include <torsor/score/evaluate.hpp>

namespace torsor::perf {
namespace {

template <class Space, class T>
struct Scores {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutRight, Space>;

  /// Frames of cars, pedestrians and cyclists along a street, each off its place by some jitter.
  struct Street {
    static constexpr int per_frame = 12;

    View<YawBox<T>*> boxes;
    View<Vec<T, 7>*> columns;
    View<T*> scores;
    View<std::int64_t*> classes, offsets;
    T jitter;

    Street(int frames, T own_jitter)
        : boxes("boxes", frames * per_frame), columns("columns", boxes.size()),
          scores("scores", boxes.size()), classes("classes", boxes.size()),
          offsets("offsets", frames + 1), jitter(own_jitter) {
      Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, boxes.size()), *this);
    }

    KOKKOS_FUNCTION void operator()(std::int64_t row) const {
      const T place = static_cast<T>(row % per_frame) + jitter * noise<T>(3 * row);
      boxes(row) = {{5 * place, 0, 0}, {4, 2, 2}, jitter * noise<T>(3 * row + 1)};
      columns(row) = {0, 0, 0, 100 * place, 0, 100 * place + 80, 50};
      scores(row) = noise<T>(3 * row + 2);
      classes(row) = row % 3;
      if (row % per_frame == 0) {
        offsets(row / per_frame + 1) = row + per_frame;
      }
    }
  };

  static void kitti(benchmark::State& state) {
    const Space exec;
    const Street labels(3769, 0);
    const Street found(3769, T(0.2));
    const box::Truth truth{box::Ragged{labels.boxes, labels.offsets}, labels.classes};
    const box::Detections detections{box::Ragged{found.boxes, found.offsets}, found.scores,
                                     found.classes};
    time_calls(state, exec, [&] {
      state.counters["ap"] =
          score::evaluate(exec, score::Kitti{labels.columns, found.columns, false, BirdsEye::z_up},
                          truth, detections)
              .results.back()
              .ap;
    });
  }

  /// Times call(exec, boxes in the yaw form, poses, one motion).
  template <class Call>
  static void add_rows(const char* name, const Call& call) {
    add<Space, T>("conventions", name, [call](benchmark::State& state) {
      const Space exec;
      const Street street((1 << 20) / Street::per_frame, T(0.2));
      const View<T* [10]> poses("poses", street.boxes.size());
      const View<Vec<T, 7>*> motion("motion", 1);
      Kokkos::deep_copy(motion, Vec<T, 7>{1, 2, 3, T(0.02), 0, 0, 1});
      box::transform(exec, motion, street.boxes, poses);
      time_calls(state, exec, [&] { call(exec, street.boxes, poses, motion); });
      state.counters["boxes"] = per_second(static_cast<double>(street.boxes.size()));
    });
  }

  static void add_all() {
    add<Space, T>("scores", "kitti", kitti);
    add_rows("transform", [](const Space& exec, const auto& level, const auto& poses,
                             const auto& motion) { box::transform(exec, motion, level, poses); });
    add_rows("upright", [](const Space& exec, const auto& level, const auto& poses,
                           const auto& /*motion*/) { box::upright(exec, poses, level); });
  }
};

[[maybe_unused]] const bool added = add_for_each_space<Scores>();

} // namespace
} // namespace torsor::perf
