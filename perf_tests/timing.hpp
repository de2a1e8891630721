#pragma once

#include <Kokkos_Core.hpp>
#include <benchmark/benchmark.h>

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
