#pragma once

#include "core/tiles.hpp"
#include "lie/kernels.hpp"

#include <torsor/lie/backward.hpp>
#include <torsor/lie/detail/signature.hpp>

namespace torsor::detail {

/// Calls the function on single elements that has an op's name.
template <Op>
struct Call;

#define TORSOR_CALL(name, inputs, outputs)                                                         \
  template <>                                                                                      \
  struct Call<Op::name> {                                                                          \
    template <class G, class... Arguments>                                                         \
    TORSOR_FUNCTION static auto with(const Arguments&... arguments) {                              \
      return lie::name<G>(arguments...);                                                           \
    }                                                                                              \
  };
TORSOR_LIE_OPS(TORSOR_CALL)

template <class G, Kind What, class S, int Width>
TORSOR_FUNCTION auto from_columns(const Vec<S, Width>& columns) {
  if constexpr (What == Kind::element) {
    return G::from_values(columns);
  } else if constexpr (What == Kind::scalar) {
    return columns[0];
  } else if constexpr (What == Kind::transform || What == Kind::matrix) {
    // Only a transform's last row is checked. It reads as zero where the array has none.
    return Mat4<S>{segment<0, 4>(columns), segment<4, 4>(columns), segment<8, 4>(columns),
                   What == Kind::transform ? segment<12, 4>(columns) : Vec4<S>{}};
  } else {
    return columns;
  }
}

template <class Columns>
TORSOR_FUNCTION Columns to_columns(const Columns& columns) {
  return columns;
}

template <class S, Group Id>
TORSOR_FUNCTION auto to_columns(const LieGroup<S, Id>& element) {
  return element.values();
}

template <class S, int R, int C>
TORSOR_FUNCTION auto to_columns(const Mat<S, R, C>& matrix) {
  return flattened(matrix);
}

template <Op Which, int I>
inline constexpr Kind kind_of = signature(Which).arguments[I].kind;

template <Group Id, Op Which, int I>
struct LieField
    : Field<row_shape(kind_of<Which, I>, Id).rows, row_shape(kind_of<Which, I>, Id).columns,
            kind_of<Which, I> == Kind::gradient, signature(Which).arguments[I].needed> {};

template <Group Id, Op Which, class = std::make_integer_sequence<int, signature(Which).inputs>>
struct LieRows;

template <Group Id, Op Which, int... Input>
struct LieRows<Id, Which, std::integer_sequence<int, Input...>> {
  static constexpr int inputs = sizeof...(Input);
  static constexpr int outputs = signature(Which).outputs;
  static constexpr bool may_sum = inputs > 1 && signature(Which).is_backward();

  template <int I>
  using FieldOf = LieField<Id, Which, I>;

  template <class S, class... Columns>
  TORSOR_FUNCTION static auto apply(const Columns&... columns) {
    using G = LieGroup<S, Id>;
    return to_columns(
        Call<Which>::template with<G>(from_columns<G, kind_of<Which, Input>>(columns)...));
  }
};

template <class ExecutionSpace, class T, Group Id>
RowKernel<ExecutionSpace, T> lie_kernel(Op op) {
#define TORSOR_KERNEL(name, inputs, outputs) row_kernel<ExecutionSpace, T, LieRows<Id, Op::name>>(),
  static constexpr RowKernel<ExecutionSpace, T> kernels[] = { TORSOR_LIE_OPS(TORSOR_KERNEL) };
  return kernels[static_cast<int>(op)];
}

#define TORSOR_INSTANTIATE_LIE_KERNELS(Space, Id)                                                  \
  template RowKernel<Space, float> lie_kernel<Space, float, Id>(Op);                               \
  template RowKernel<Space, double> lie_kernel<Space, double, Id>(Op);

} // namespace torsor::detail
