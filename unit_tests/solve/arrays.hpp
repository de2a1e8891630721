#pragma once

#include "support/errors.hpp"
#include "support/kokkos.hpp"

#include <torsor/solve/problem.hpp>

#include <random>

namespace torsor::test {

#define TORSOR_IN_DOUBLE(Space) , Setting<Space, double>
using SolverSettings = TypesAfter < void TORSOR_FOR_EACH_SPACE(TORSOR_IN_DOUBLE)
> ;

/// Its tests run on every execution space.
#define TORSOR_SOLVER_SUITE(Name)                                                                  \
  template <class>                                                                                 \
  struct Name : testing::Test {};                                                                  \
  TYPED_TEST_SUITE(Name, SolverSettings, SettingName)

template <class Space>
auto numbers(const Table& table) {
  return upload<Space, double>(table);
}

template <class Space>
auto indices(const Table& table) {
  return upload<Space, std::int64_t>(table);
}

/// A dense matrix of long doubles, for answers that do not rest on the solver.
struct Dense {
  int size;
  std::vector<long double> entries =
      std::vector<long double>(static_cast<std::size_t>(size) * size);

  long double& operator()(int i, int j) { return entries[static_cast<std::size_t>(i) * size + j]; }

  /// Of a positive definite matrix, in place, by Gauss and Jordan.
  void invert() {
    Dense& a = *this;
    for (int k = 0; k < size; ++k) {
      const long double pivot = std::exchange(a(k, k), 1);
      for (int j = 0; j < size; ++j) {
        a(k, j) /= pivot;
      }
      for (int i = 0; i < size; ++i) {
        const long double factor = i == k ? 0 : std::exchange(a(i, k), 0);
        for (int j = 0; factor != 0 && j < size; ++j) {
          a(i, j) -= factor * a(k, j);
        }
      }
    }
  }
};

/// B^T B + I for a random B, row after row.
inline std::vector<double> random_information(int size, std::mt19937& random) {
  std::normal_distribution<double> normal;
  std::vector<double> b(static_cast<std::size_t>(size) * size);
  std::ranges::generate(b, [&] { return normal(random); });
  std::vector<double> w(b.size());
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      w[i * size + j] = i == j ? 1 : 0;
      for (int k = 0; k < size; ++k) {
        w[i * size + j] += b[k * size + i] * b[k * size + j];
      }
    }
  }
  return w;
}

} // namespace torsor::test
