#pragma once

#include "backend/spaces.hpp"

#include <Kokkos_Core.hpp>
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

namespace torsor::test {

template <class ExecutionSpace, class T>
struct Setting {
  using Space = ExecutionSpace;
  using Real = T;
};

template <class Ignored, class... Types>
using TypesAfter = testing::Types<Types...>;

#define TORSOR_BOTH_PRECISIONS(Space) , Setting<Space, float>, Setting<Space, double>
/// Every enabled execution space, in float and in double.
using Settings = TypesAfter < void TORSOR_FOR_EACH_SPACE(TORSOR_BOTH_PRECISIONS)
> ;

struct SettingName {
  template <class S>
  static std::string GetName(int /*index*/) {
    return S::Space::name() + std::string(sizeof(typename S::Real) == 4 ? "_float" : "_double");
  }
};

/// Declares a suite whose tests run in every Setting.
#define TORSOR_SUITE(Name)                                                                         \
  template <class>                                                                                 \
  struct Name : testing::Test {};                                                                  \
  TYPED_TEST_SUITE(Name, Settings, SettingName)

/// Names the Setting of a test.
#define TORSOR_SETTING                                                                             \
  using Space [[maybe_unused]] = typename TypeParam::Space;                                        \
  using T [[maybe_unused]] = typename TypeParam::Real

/// Rows of numbers on the host.
struct Table {
  int width = 0;
  std::vector<double> values;

  std::int64_t rows() const { return std::ssize(values) / width; }
  double& operator()(std::int64_t row, int column = 0) { return values[row * width + column]; }
  double operator()(std::int64_t row, int column = 0) const { return values[row * width + column]; }
  std::vector<double> row(std::int64_t i) const {
    return {values.begin() + i * width, values.begin() + (i + 1) * width};
  }
  void append(const std::vector<double>& row) {
    width = static_cast<int>(row.size());
    values.insert(values.end(), row.begin(), row.end());
  }
};

template <class T>
Table rounded_to(Table table) {
  for (double& value : table.values) {
    value = static_cast<T>(value);
  }
  return table;
}

template <class Space, class T, class Layout = Kokkos::LayoutRight>
using Matrix = Kokkos::View<T**, Layout, typename Space::memory_space>;

template <class Space, class T, class Layout = Kokkos::LayoutRight>
Matrix<Space, T, Layout> upload(const Table& table) {
  const Matrix<Space, T, Layout> matrix("test", table.rows(), table.width);
  const auto host = Kokkos::create_mirror_view(matrix);
  for (std::int64_t i = 0; i < table.rows(); ++i) {
    for (int j = 0; j < table.width; ++j) {
      host(i, j) = static_cast<T>(table(i, j));
    }
  }
  Kokkos::deep_copy(matrix, host);
  return matrix;
}

/// An output in which anything left unwritten stands out.
template <class Space, class T, class Layout = Kokkos::LayoutRight>
Matrix<Space, T, Layout> poisoned(std::int64_t rows, int width) {
  return upload<Space, T, Layout>({width, std::vector<double>(rows * width, -777)});
}

template <class View>
Table download(const View& matrix) {
  Kokkos::fence();
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), matrix);
  Table table{host.extent_int(1), {}};
  for (std::size_t i = 0; i < host.extent(0); ++i) {
    for (std::size_t j = 0; j < host.extent(1); ++j) {
      table.values.push_back(static_cast<double>(host(i, j)));
    }
  }
  return table;
}

template <class View>
auto column(const View& matrix, int j = 0) {
  return Kokkos::subview(matrix, Kokkos::ALL, j);
}

template <class Function, class View>
struct StoreResult {
  Function function;
  View results;

  KOKKOS_FUNCTION void operator()(int i) const { results(i) = function(i); }
};

/// function(0) to function(count - 1), computed in a kernel as a user would.
template <class Space, class Function>
auto in_kernel(int count, const Function& function) {
  using Result = decltype(function(0));
  using View = Kokkos::View<Result*, typename Space::memory_space>;
  const View results("test", count);
  Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, count),
                       StoreResult<Function, View>{function, results});
  Kokkos::fence();
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), results);
  return std::vector<Result>(host.data(), host.data() + count);
}

} // namespace torsor::test
