#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>

namespace torsor {

struct Device {
  enum class Kind : std::uint8_t { cpu, cuda };

  Kind kind = Kind::cpu;
  int index = 0;

  static Device cpu() { return {}; }
  static Device cuda(int index) { return {Kind::cuda, index}; }
  /// The GPU that Kokkos chose. Throws if Kokkos has no CUDA.
  static Device cuda();
  /// That of Kokkos::DefaultExecutionSpace.
  static Device kokkos_default();

  bool is_cpu() const { return kind == Kind::cpu; }

  friend bool operator==(const Device& a, const Device& b) = default;
  friend std::ostream& operator<<(std::ostream& out, const Device& device);
};

/// Where a Tensor lives and its ops are queued: an instance of Kokkos's default execution space or
/// of its default host one. A Device stands for its default instance.
class Executor {
public:
  Executor() = default;

  /// Throws for a GPU other than the one that Kokkos chose.
  Executor(Device device);

  template <class ExecutionSpace, class = typename ExecutionSpace::scratch_memory_space>
  Executor(const ExecutionSpace& instance);

  Device device() const { return device_; }

  /// Throws if the space is not this device's.
  template <class ExecutionSpace>
  ExecutionSpace instance() const;

  /// Waits for the work queued here.
  void fence() const;

  /// Has the work queued here from now on wait for that queued on `other` so far.
  void wait_for(const Executor& other) const;

  /// Whether both queue their work in one order. The host has no queue.
  bool shares_queue_with(const Executor& other) const { return queue_ == other.queue_; }

private:
  Device device_;
  void* queue_ = nullptr;                ///< the stream, unless it is the default instance's
  std::shared_ptr<const void> instance_; ///< empty for the default one
};

} // namespace torsor
