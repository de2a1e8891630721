#pragma once

#include "dispatch/box_tensors.hpp"

#include <torsor/box/batch_transform.hpp>

namespace torsor::detail {

/// A tensor as rows in a convention.
inline RowTensor convention_rows(const char* call, const Tensor& rows,
                                 const box::Convention& convention) {
  if (convention.form == box::Convention::corners) {
    return box_rows(call, rows);
  }
  if (rows.rank() == 0 || rows.shape(-1) != convention.width()) {
    fail(call, ": rows in this convention have shape (..., ", convention.width(),
         "), but these have ", rows.shape());
  }
  return {rows, 1};
}

/// A new tensor with these rows, which job(exec, T{}, first, second, output) fills.
template <class Job>
Tensor rows_from(const char* call, const RowTensor& first, const RowTensor& second, const Dims& row,
                 const Job& job) {
  const Region region(call);
  require_real(call, first.tensor, second.tensor);
  const BoxOperands operands(call, first, second, true);
  const RowTensor output = operands.output(row);
  operands.run({output}, [&]<class Exec, class T>(const Exec& exec, T real,
                                                  const std::vector<Tensor>& views) {
    job(exec, real, lower<const T>(views[0]), lower<const T>(views[1]), lower<T>(views[2]));
  });
  return output.tensor;
}

} // namespace torsor::detail
