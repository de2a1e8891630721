#pragma once

#include "cli/commands.hpp"
#include "core/spaces.hpp"
#include "io/array.hpp"

#include <torsor/core/error.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>

/// What the commands share: choosing where and in what precision to run, and moving data there.
namespace torsor::detail::cli {

inline Kokkos::ScopeGuard start_kokkos() {
  return Kokkos::ScopeGuard{Kokkos::InitializationSettings().set_disable_warnings(true)};
}

/// Calls job(exec, T{}) with Kokkos running.
template <class Job>
void compute(const CommonOptions& options, const std::vector<io::Array>& inputs, const Job& job) {
  if (options.device == "gpu" && is_host<Kokkos::DefaultExecutionSpace>) {
    fail("--device gpu needs a build against a Kokkos with CUDA");
  }
  for (const io::Array& input : inputs) {
    if (input.rows() == 0) {
      std::cerr << "torsor: note: " << input.source << " has no rows\n";
    }
  }
  const bool single =
      options.precision.empty()
          ? !inputs.empty() && std::ranges::all_of(inputs, &io::Array::single_precision)
          : options.precision == "float32";
  const auto run_on = [&](const auto& exec) { single ? job(exec, float{}) : job(exec, double{}); };

  const Kokkos::ScopeGuard kokkos = start_kokkos();
  // NOLINTNEXTLINE(bugprone-branch-clone): the two are one type only without a GPU
  options.device == "cpu" ? run_on(Kokkos::DefaultHostExecutionSpace())
                          : run_on(Kokkos::DefaultExecutionSpace());
}

template <class T, class Exec>
using Matrix = Kokkos::View<T**, Kokkos::LayoutRight, typename Exec::memory_space>;

template <class T, class Exec>
Matrix<T, Exec> new_matrix(const Exec& exec, Index rows, Index columns) {
  return Matrix<T, Exec>(
      Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "torsor::cli::array"), rows, columns);
}

template <class T, class Exec>
Matrix<T, Exec> upload(const Exec& exec, const io::Array& array) {
  const auto matrix = new_matrix<T>(exec, array.rows(), array.width());
  const auto host = Kokkos::create_mirror_view(Kokkos::WithoutInitializing, matrix);
  std::ranges::transform(array.values, host.data(), [](double x) { return static_cast<T>(x); });
  Kokkos::deep_copy(matrix, host);
  return matrix;
}

/// `invalid` lists rows, each with a status that describe() explains.
template <class Invalid>
void refuse_invalid(const io::Array& array, const std::vector<Invalid>& invalid) {
  constexpr std::size_t most_listed = 10;
  if (invalid.empty()) {
    return;
  }
  std::string list;
  for (std::size_t i = 0; i < std::min(invalid.size(), most_listed); ++i) {
    list += text("\n  row ", invalid[i].row, ": ", describe(invalid[i].status));
  }
  if (invalid.size() > most_listed) {
    list += text("\n  and ", invalid.size() - most_listed, " more");
  }
  fail(array.source, " has invalid rows, counting from 0:", list,
       "\nMend them, or add --keep-invalid to get NaN for them");
}

template <class T, class Exec>
void report_rate(Index count, const char* unit, double seconds) {
  if (count > 0) {
    std::cerr.precision(4);
    std::cerr << count << ' ' << unit << " in " << 1e3 * seconds << " ms, "
              << 1e-6 * static_cast<double>(count) / seconds << " M " << unit << "/s ("
              << Exec::name() << ", float" << 8 * sizeof(T) << ")\n";
  }
}

} // namespace torsor::detail::cli
