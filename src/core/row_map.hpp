#pragma once

#include <torsor/core/detail/rows.hpp>

#include <cstdint>
#include <utility>

/// What the tiled launch works on: a function from some rows to some others.
///
/// A row function has the numbers `inputs` and `outputs`, a Field `FieldOf<i>` for each, and
/// `apply<S>(input columns...)`, which returns columns, or a `first` and a `second`. Columns are a
/// Vec<S, width>, with S a scalar or a register of lanes.
namespace torsor::detail {

/// One argument's row, a matrix or with one column a vector, as the function sees it. The array
/// may lack rows or columns of that, or if Paddable have one value more, which is written as zero.
template <int RowCount, int ColumnCount, bool Paddable, bool Needed>
struct Field {
  static constexpr int width = RowCount * ColumnCount;
  static constexpr int columns = ColumnCount;
  static constexpr int widest = width + (Paddable ? 1 : 0);
  static constexpr bool paddable = Paddable;
  static constexpr bool needed = Needed;
};

template <class T>
struct Operand : Rows<T> {
  /// For an output that is summed over the rows: the sums of each tile go here.
  double* partial_sums = nullptr;
  bool plain = false;  ///< each row's values lie side by side, as its Field has them
  bool packed = false; ///< and so do the rows, from a multiple of 16 bytes on

  Operand() = default;
  Operand(const Rows<T>& rows, int width, int columns)
      : Rows<T>(rows),
        plain(rows.given() && rows.extent[2] == columns && rows.width() >= width &&
              (width == 1 || rows.stride[1] == columns) && (columns == 1 || rows.stride[2] == 1)),
        packed(plain && rows.stride[0] == rows.width() &&
               reinterpret_cast<std::uintptr_t>(rows.data) % 16 == 0) {}
};

template <class T>
struct RowBatch {
  static constexpr int most_operands = 5;

  Index count = 0;
  Operand<T> operands[most_operands];
};

/// A row function's kernel, with what the code that launches it must know.
template <class ExecutionSpace, class T>
struct RowKernel {
  void (*launch)(const char* label, const ExecutionSpace& exec, const RowBatch<T>& batch);
  int tile_rows;
  int sums_per_tile;

  /// Operands from `first_output` on that have a row stride of zero get the sum over the rows.
  void run(const char* label, const ExecutionSpace& exec, RowBatch<T> batch, int first_output) const;
};

/// Rows side by side in fast memory, `pitch` values apart, on their way from or to an array.
template <class T>
struct Stage {
  T* values;
  int pitch;
  int columns;
};

/// Calls copy(value on the stage, value in the array) for rows `first`, first + step and so on,
/// below `count`, where the array's rows count from `top`.
template <class T, class Copy>
TORSOR_FUNCTION void for_each_staged(const Stage<T>& stage, const Rows<T>& array, Index top, int first,
                                     int step, int count, const Copy& copy) {
  TORSOR_KEEP_ROLLED
  for (int row = first; row < count; row += step) {
    TORSOR_KEEP_ROLLED
    for (int i = 0; i < array.extent[1]; ++i) {
      TORSOR_KEEP_ROLLED
      for (int j = 0; j < array.extent[2]; ++j) {
        copy(stage.values[row * stage.pitch + i * stage.columns + j], array(top + row, i, j));
      }
    }
  }
}

/// Calls function(std::integral_constant<int, i>) for i from First up to End.
template <int First, int End, class Function>
TORSOR_FUNCTION void for_each_constant(const Function& function) {
  if constexpr (First < End) {
    function(std::integral_constant<int, First>{});
    for_each_constant<First + 1, End>(function);
  }
}

/// Applies the function to load(i) for each input i, and calls store(i, columns) for each output.
template <class Function, class S, class Load, class Store, int... Input>
TORSOR_FUNCTION void map_columns(const Load& load, const Store& store,
                                 std::integer_sequence<int, Input...> /*inputs*/) {
  const auto results = Function::template apply<S>(load(std::integral_constant<int, Input>{})...);
  constexpr int first = Function::inputs;
  if constexpr (Function::outputs == 1) {
    store(std::integral_constant<int, first>{}, results);
  } else {
    store(std::integral_constant<int, first>{}, results.first);
    store(std::integral_constant<int, first + 1>{}, results.second);
  }
}

} // namespace torsor::detail
