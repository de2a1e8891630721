#pragma once

#include <torsor/core/detail/row_layout.hpp>
#include <torsor/core/detail/view_values.hpp>
#include <torsor/core/skip.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace torsor::detail {

/// What every View lowers to, so that a kernel is compiled once for all layouts.
template <class T>
struct Rows : RowLayout {
  T* data = nullptr;

  TORSOR_FUNCTION T& operator()(Index row, Index i = 0, Index j = 0) const {
    return data[row * stride[0] + i * stride[1] + j * stride[2]];
  }
};

/// T is const for an input.
template <class T, class ExecutionSpace, class View>
Rows<T> lower(const View& view) {
  Rows<T> rows;
  if constexpr (!std::is_same_v<View, Skip>) {
    static_assert(Kokkos::is_execution_space_v<ExecutionSpace>,
                  "the first argument must be an execution space instance");
    static_assert(Kokkos::is_view_v<View>, "arrays must be Kokkos::Views");
    using Values = ValuesOf<typename View::value_type>;
    static_assert(View::rank() >= 1 && View::rank() + (Values::width > 1) <= RowLayout::max_rank,
                  "Views must have rank 1, 2 or 3");
    static_assert(std::is_convertible_v<typename Values::Number*, T*>,
                  "Views must agree in their value type, and outputs must not be const");
    static_assert(
        Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible,
        "Views must be accessible from the execution space");
    rows.data = reinterpret_cast<T*>(view.data());
    rows.rank = View::rank();
    for (int axis = 0; axis < rows.rank; ++axis) {
      rows.extent[axis] = static_cast<Index>(view.extent(axis));
      rows.stride[axis] = static_cast<Index>(view.stride(axis)) * Values::width;
    }
    if constexpr (Values::width > 1) {
      rows.extent[rows.rank] = Values::width;
      rows.stride[rows.rank++] = 1;
    }
  }
  return rows;
}

template <class View>
using NumberOf = typename ValuesOf<typename View::non_const_value_type>::Number;

/// The type of the numbers in a View, which must be float or double.
template <class View>
  requires std::is_same_v<NumberOf<View>, float> || std::is_same_v<NumberOf<View>, double>
using RealOf = NumberOf<View>;

} // namespace torsor::detail
