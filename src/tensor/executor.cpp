#include "core/pool.hpp"
#include "tensor/spaces.hpp"

#include <torsor/core/detail/kokkos_owner.hpp>

namespace torsor {

using detail::fail;

Device Device::cuda() {
#ifdef KOKKOS_ENABLE_CUDA
  return cuda(Kokkos::device_id());
#else
  fail("there is no CUDA device, since Torsor was built against a Kokkos without CUDA");
#endif
}

Device Device::kokkos_default() {
  return detail::is_host<Kokkos::DefaultExecutionSpace> ? cpu() : cuda();
}

std::ostream& operator<<(std::ostream& out, const Device& device) {
  return device.is_cpu() ? out << "cpu" : out << "cuda:" << device.index;
}

Executor::Executor(Device device) : device_(device.is_cpu() ? Device::cpu() : device) {
  if (!device.is_cpu() && device != Device::cuda()) {
    fail("this process uses ", Device::cuda(), ", not ", device,
         ". Choose that one with KOKKOS_DEVICE_ID=", device.index,
         " or CUDA_VISIBLE_DEVICES before Kokkos starts");
  }
}

template <class ExecutionSpace, class>
Executor::Executor(const ExecutionSpace& instance) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (!detail::is_host<ExecutionSpace>) {
    *this = Executor(Device::cuda(instance.cuda_device()));
    if (instance.cuda_stream() != Kokkos::Cuda().cuda_stream()) {
      queue_ = instance.cuda_stream() == nullptr ? cudaStreamLegacy : instance.cuda_stream();
    }
  }
#endif
  if (instance != ExecutionSpace()) {
    instance_ = detail::own_until_finalize(instance);
  }
}

template <class ExecutionSpace>
ExecutionSpace Executor::instance() const {
  if (device_.is_cpu() != detail::is_host<ExecutionSpace>) {
    fail("an executor on ", device_, " has no instance of ", ExecutionSpace::name());
  }
  return instance_ ? *static_cast<const ExecutionSpace*>(instance_.get()) : ExecutionSpace();
}

template Executor::Executor(const detail::HostSpace&);
template detail::HostSpace Executor::instance() const;
#ifdef KOKKOS_ENABLE_CUDA
template Executor::Executor(const Kokkos::Cuda&);
template Kokkos::Cuda Executor::instance() const;
#endif

void Executor::fence() const {
  detail::visit_space(*this, [](const auto& exec) { exec.fence("torsor::tensor::fence"); });
}

void Executor::wait_for([[maybe_unused]] const Executor& other) const {
#ifdef KOKKOS_ENABLE_CUDA
  if (other.device_.is_cpu() || Kokkos::is_finalized()) {
    return;
  }
  if (device_.is_cpu()) {
    other.fence();
  } else if (!shares_queue_with(other)) {
    // An error here is the context's, and the next launch reports it. Destructors call this.
    cudaEvent_t done = nullptr;
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    cudaEventRecord(done, other.instance<Kokkos::Cuda>().cuda_stream());
    cudaStreamWaitEvent(instance<Kokkos::Cuda>().cuda_stream(), done);
    cudaEventDestroy(done);
  }
#endif
}

namespace detail {

Ordering::Ordering(const Executor& executor, std::span<const Tensor* const> tensors)
    : executor_(executor) {
  for (const Tensor* tensor : tensors) {
    if (tensor != nullptr && !executor.shares_queue_with(tensor->executor())) {
      executor.wait_for(others_.emplace_back(tensor->executor()));
    }
  }
}

Ordering::~Ordering() {
  for (const Executor& other : others_) {
    other.wait_for(executor_);
  }
}

Executor new_queue(const Executor& where) {
#ifdef KOKKOS_ENABLE_CUDA
  if (!where.device().is_cpu()) {
    return Kokkos::Experimental::partition_space(where.instance<Kokkos::Cuda>(), std::vector{1})[0];
  }
#endif
  return where;
}

std::shared_ptr<void> allocate_on(const Executor& where, std::size_t bytes) {
  if (!Kokkos::is_initialized()) {
    fail("tensors need Kokkos to be running");
  }
  return visit_space(where, [&](const auto& exec) { return allocate(exec, bytes); });
}

namespace {

template <bool ToHost>
void copy_bytes(const Executor& where, void* to, const void* from, std::size_t bytes) {
  visit_space(where, [&]<class Space>(const Space& exec) {
    using Memory = typename Space::memory_space;
    using To = Kokkos::View<char*, std::conditional_t<ToHost, Kokkos::HostSpace, Memory>>;
    using From = Kokkos::View<const char*, std::conditional_t<ToHost, Memory, Kokkos::HostSpace>>;
    if constexpr (is_host<Space>) {
      std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
    } else {
      Kokkos::deep_copy(exec, To(static_cast<char*>(to), bytes),
                        From(static_cast<const char*>(from), bytes));
      exec.fence("torsor::tensor::transfer");
    }
  });
}

} // namespace

void copy_to_device(const Executor& where, void* to, const void* from, std::size_t bytes) {
  copy_bytes<false>(where, to, from, bytes);
}

void copy_to_host(const Executor& where, void* to, const void* from, std::size_t bytes) {
  copy_bytes<true>(where, to, from, bytes);
}

} // namespace detail
} // namespace torsor
