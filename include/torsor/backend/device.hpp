#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>

namespace torsor {

/// The host, or a GPU of the kind that Kokkos was built for: CUDA, HIP or SYCL.
struct Device {
  enum class Kind : std::uint8_t { cpu, gpu, cuda = gpu };

  Kind kind = Kind::cpu;
  int index = 0;

  static Device cpu() { return {}; }
  static Device gpu(int index) { return {Kind::gpu, index}; }
  /// The GPU that Kokkos chose. Throws if Kokkos has no back end for one.
  static Device gpu();
  /// That of Kokkos::DefaultExecutionSpace.
  static Device kokkos_default();

  /// Other names for gpu, whoever made it, as in PyTorch.
  static Device cuda(int index) { return gpu(index); }
  static Device cuda() { return gpu(); }

  bool is_cpu() const { return kind == Kind::cpu; }

  friend bool operator==(const Device& a, const Device& b) = default;
  friend std::ostream& operator<<(std::ostream& out, const Device& device);
};

/// Where a Tensor lives and its ops are queued: an instance of any of Kokkos's execution spaces.
/// A Device stands for the default instance of its default space.
class Executor {
public:
  Executor() = default;

  /// Throws for a GPU other than the one that Kokkos chose.
  Executor(Device device);

  template <class ExecutionSpace, class = typename ExecutionSpace::scratch_memory_space>
  Executor(const ExecutionSpace& instance);

  Device device() const { return device_; }

  template <class ExecutionSpace>
  bool runs_on() const;

  /// Throws unless runs_on<ExecutionSpace>().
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
  bool serial_ = false;                  ///< Kokkos::Serial, beside a parallel host space
  void* queue_ = nullptr;                ///< the stream, unless it is the default instance's
  std::shared_ptr<const void> instance_; ///< empty for the default one
};

} // namespace torsor
