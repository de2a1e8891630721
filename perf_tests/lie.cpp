#include "timing.hpp"
#ifdef TORSOR_HAS_SOPHUS
#include "sophus_ops.hpp"
#endif

#include <torsor/dispatch/lie.hpp>

namespace torsor::perf {
namespace {

using detail::Kind;

/// Values in [-1, 1], but with positive scales, and matrices that are nearly the identity.
template <class T>
struct Fill {
  T* values;
  int width;
  Kind kind;
  bool scaled;
  std::uint64_t seed;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    T value = noise<T>(i + seed);
    if (kind == Kind::transform) {
      value = value / 1000 + (i % width % 5 == 0 ? 1 : 0);
    } else if (scaled && i % width == width - 1) {
      value = 1 + value / 2;
    }
    values[i] = value;
  }
};

template <class Space, class T>
struct LieOps {
  static constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
  static constexpr std::int64_t rows = on_host ? 1 << 22 : 1 << 24;

  using Array = Kokkos::View<T**, Kokkos::LayoutRight, Space>;

  /// With `one_pose`, elements and their gradients have a single row.
  static void run(benchmark::State& state, Group group, Op op, bool one_pose) {
    const Space exec;
    const detail::Signature& signature = detail::signature(op);
    const std::span names(signature.arguments, signature.inputs + signature.outputs);
    std::vector<Array> arrays;
    std::vector<detail::LieArgument<T>> arguments;
    std::size_t bytes = 0;
    for (const auto& [argument_name, kind, needed] : names) {
      const int width = row_shape(kind, group).width();
      const bool is_element = kind == Kind::element || kind == Kind::stored_element;
      const Array& array =
          arrays.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "array"),
                              one_pose && (is_element || kind == Kind::gradient) ? 1 : rows, width);
      Kokkos::parallel_for(
          Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(exec, 0, array.size()),
          Fill<T>{array.data(), width, kind, is_element && has_scale(group), arrays.size() << 40});
      arguments.push_back(detail::lower_argument<T, Space>(array));
      bytes += needed ? array.size() * sizeof(T) : 0;
    }

    const auto call = [&] { detail::LieBatch<Space, T>::run(exec, group, op, arguments); };
    time_calls(state, exec, call);
    state.counters["bytes"] = per_second(static_cast<double>(bytes));
    const double seconds = best_seconds(exec, call);
    state.counters["of_copy"] = copy_seconds(exec, bytes) / seconds;
#ifdef TORSOR_HAS_SOPHUS
    if constexpr (on_host) {
      if (const auto theirs = sophus_loop(group, op, arguments); theirs && !one_pose) {
        state.counters["x_sophus"] = best_seconds(exec, theirs) / seconds;
      }
    }
#endif
  }

  static void add_all() {
    for (const Group group : all_groups) {
      for (const Op op : all_ops) {
        add<Space, T>("lie", detail::text(name(group), '/', name(op)),
                      [=](benchmark::State& state) { run(state, group, op, false); });
      }
    }
    for (const Op op : {Op::act, Op::act_backward}) {
      add<Space, T>("one_pose", detail::text("SE3/", name(op)),
                    [=](benchmark::State& state) { run(state, Group::SE3, op, true); });
    }
  }
};

[[maybe_unused]] const bool added = add_for_each_space<LieOps>();

} // namespace
} // namespace torsor::perf
