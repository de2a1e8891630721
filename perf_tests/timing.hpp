#pragma once

#include <Kokkos_Core.hpp>
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <type_traits>

namespace torsor::perf {

/// Wall time of a call until its work is done, after one call to warm the pool and the device.
template <class Space, class Call>
void time_calls(benchmark::State& state, const Space& exec, const Call& call) {
  call();
  exec.fence();
  for ([[maybe_unused]] auto iteration : state) {
    call();
    exec.fence();
  }
}

/// The quickest of a few calls, for a ratio that a busy machine disturbs little.
template <class Space, class Call>
double best_seconds(const Space& exec, const Call& call) {
  double best = HUGE_VAL;
  for (int round = 0; round < 5; ++round) {
    exec.fence();
    const Kokkos::Timer timer;
    call();
    exec.fence();
    best = std::min(best, timer.seconds());
  }
  return best;
}

/// Of a plain copy that reads and writes this many bytes in all.
template <class Space>
double copy_seconds(const Space& exec, std::size_t bytes) {
  const Kokkos::View<double*, Space> from("from", bytes / 2 / sizeof(double));
  const Kokkos::View<double*, Space> to("to", from.size());
  Kokkos::deep_copy(exec, from, 1.2345);
  return best_seconds(exec, [&] { Kokkos::deep_copy(exec, to, from); });
}

/// A value in [-1, 1] that looks random.
template <class T>
KOKKOS_FUNCTION T noise(std::uint64_t i) {
  for (int round = 0; round < 2; ++round) {
    i = (i ^ (i >> 31) ^ 1) * 0x9E3779B97F4A7C15U;
  }
  return static_cast<T>(static_cast<double>(static_cast<std::int64_t>(i)) * 0x1p-63);
}

inline benchmark::Counter per_second(double per_call) {
  return {per_call, benchmark::Counter::kIsIterationInvariantRate};
}

/// Registers area/Space/precision/name.
template <class Space, class T, class Function>
void add(const std::string& area, const std::string& name, const Function& function) {
  const std::string precision = std::is_same_v<T, float> ? "float32" : "float64";
  const std::string path = area + '/' + Space::name() + '/' + precision + '/' + name;
  benchmark::RegisterBenchmark(path.c_str(), function)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

/// Calls Suite<Space, T>::add_all() for the default and the host space, in both precisions.
template <template <class, class> class Suite>
bool add_for_each_space() {
  Suite<Kokkos::DefaultExecutionSpace, float>::add_all();
  Suite<Kokkos::DefaultExecutionSpace, double>::add_all();
  if constexpr (!std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>) {
    Suite<Kokkos::DefaultHostExecutionSpace, float>::add_all();
    Suite<Kokkos::DefaultHostExecutionSpace, double>::add_all();
  }
  return true;
}

} // namespace torsor::perf
