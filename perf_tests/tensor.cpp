#include "timing.hpp"

#include <torsor/tensor/linalg.hpp>

#include <functional>

namespace torsor::perf {
namespace {

/// The same names and sizes are in tensor_peers.py.
template <class Space, class T>
struct TensorOps {
  static constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
  static constexpr std::int64_t side = on_host ? 4096 : 8192;

  using Op = std::function<Tensor(const Tensor&, const Tensor&)>;

  struct Fill {
    T* values;
    std::uint64_t seed;

    KOKKOS_FUNCTION void operator()(int i) const { values[i] = 1 + noise<T>((seed << 32) + i) / 2; }
  };

  /// In [0.5, 1.5].
  static Tensor any_values(const Dims& shape, std::uint64_t seed) {
    Tensor values = Tensor::empty(shape, DType::of<T>(), Space());
    Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, values.size()),
                         Fill{values.data<T>(), seed});
    return values;
  }

  static void add_op(const std::string& name, const Dims& first, const Dims& second, const Op& op) {
    add<Space, T>("tensor", name, [=](benchmark::State& state) {
      const Tensor a = first.size() == 3
                           ? any_values(first, 1) + 4 * Tensor::eye(3, DType::of<T>(), Space())
                           : any_values(first, 1);
      const Tensor b = any_values(second, 2);
      time_calls(state, Space(), [&] { benchmark::DoNotOptimize(op(a, b)); });
    });
  }

  static void add_all() {
    const Dims square{side, side};
    const Dims points{side * side / 4, 3};
    const Dims small{on_host ? 1 << 16 : 1 << 20, 3, 3};
    const Dims large{side / 2, side / 2};
#define TORSOR_CASE(name, first, second, expression)                                               \
  add_op(name, first, second,                                                                      \
         []([[maybe_unused]] const Tensor& a, [[maybe_unused]] const Tensor& b) {                  \
           return expression;                                                                      \
         });
#define TORSOR_BINARY(name) TORSOR_CASE(#name, square, square, a.name(b))
#define TORSOR_UNARY(name) TORSOR_CASE(#name, square, {}, a.name())
    TORSOR_BINARY_OPS(TORSOR_BINARY)
    TORSOR_UNARY_OPS(TORSOR_UNARY)
    TORSOR_UNARY(sum);
    TORSOR_UNARY(mean);
    TORSOR_UNARY(prod);
    TORSOR_UNARY(min);
    TORSOR_UNARY(max);
    TORSOR_UNARY(all);
    TORSOR_UNARY(any);
    TORSOR_UNARY(norm);
    TORSOR_UNARY(argmax);
    TORSOR_CASE("add_scalar", square, {}, a + 2);
    TORSOR_CASE("add_transposed", square, square, a + b.T());
    TORSOR_CASE("add_row", points, {3}, a + b);
    TORSOR_CASE("add_column", points, (Dims{points[0], 1}), a + b);
    TORSOR_CASE("add_sliced", square, square, a.slice(1, {.step = 2}) + b.slice(1, {.step = 2}));
    TORSOR_CASE("sum_axis0", square, {}, a.sum(0));
    TORSOR_CASE("sum_axis1", square, {}, a.sum(1));
    TORSOR_CASE("points_sum_axis0", points, {}, a.sum(0));
    TORSOR_CASE("points_sum_axis1", points, {}, a.sum(1));
    TORSOR_CASE("points_argmax_axis1", points, {}, a.argmax(1));
    TORSOR_CASE("points_dot", points, points, a.dot(b));
    TORSOR_CASE("points_cross", points, points, a.cross(b));
    TORSOR_CASE("large_matmul", large, large, linalg::matmul(a, b));
    TORSOR_CASE("small_matmul", small, small, linalg::matmul(a, b));
    TORSOR_CASE("small_inverse", small, {}, linalg::inverse(a));
    TORSOR_CASE("small_solve", small, (Dims{small[0], 3, 1}), linalg::solve(a, b));
    TORSOR_CASE("small_svd", small, {}, linalg::svd(a).s);

    add<Space, T>("tensor", "add_three", [](benchmark::State& state) {
      const Tensor a = any_values({3}, 1);
      for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(a + a);
      }
    });
  }
};

[[maybe_unused]] const bool added = add_for_each_space<TensorOps>();

} // namespace
} // namespace torsor::perf
