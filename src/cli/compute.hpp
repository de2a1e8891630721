#pragma once

#include "cli/commands.hpp"
#include "io/tensors.hpp"

#include <torsor/core/error.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>

/// What the commands share: choosing where and in what precision to run, and moving data there.
namespace torsor::detail::cli {

inline Kokkos::ScopeGuard start_kokkos() {
  return Kokkos::ScopeGuard{Kokkos::InitializationSettings().set_disable_warnings(true)};
}

/// Keeps Kokkos running, and moves the inputs to where the options say and to their precision.
class Workspace {
public:
  Workspace(const CommonOptions& options, const std::vector<io::Array>& inputs)
      : kokkos_(start_kokkos()) {
    if (options.device == "gpu" && Device::kokkos_default().is_cpu()) {
      fail("--device gpu needs a build against a Kokkos with CUDA");
    }
    const bool single =
        options.precision.empty()
            ? !inputs.empty() && std::ranges::all_of(inputs, &io::Array::single_precision)
            : options.precision == "float32";
    dtype_ = single ? float32 : float64;
    executor_ = options.device == "cpu" ? Device::cpu() : Device::kokkos_default();
    for (const io::Array& input : inputs) {
      if (input.rows() == 0) {
        std::cerr << "torsor: note: " << input.source << " has no rows\n";
      }
      inputs_.push_back(io::as_tensor(input).to(dtype_).to(executor_));
    }
  }

  const std::vector<Tensor>& inputs() const { return inputs_; }
  DType dtype() const { return dtype_; }
  const Executor& executor() const { return executor_; }

  /// Returns job(), and counts its time towards the rate.
  template <class Job>
  auto timed(const Job& job) {
    const Kokkos::Timer timer;
    auto result = job();
    executor_.fence();
    seconds_ += timer.seconds();
    return result;
  }

  void report_rate(Index count, const char* unit) const {
    if (count > 0) {
      std::cerr.precision(4);
      std::cerr << count << ' ' << unit << " in " << 1e3 * seconds_ << " ms, "
                << 1e-6 * static_cast<double>(count) / seconds_ << " M " << unit << "/s ("
                << executor_.device() << ", " << dtype_ << ")\n";
    }
  }

private:
  Kokkos::ScopeGuard kokkos_;
  DType dtype_ = float64;
  Executor executor_;
  std::vector<Tensor> inputs_;
  double seconds_ = 0;
};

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

} // namespace torsor::detail::cli
