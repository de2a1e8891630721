#pragma once

#include "backend/row_map.hpp"

#include <torsor/lie/batch.hpp>

namespace torsor::detail {

/// All the ops of a group, in the order of Op. Defined in kernel_table.hpp. Each group has a source
/// file, so that they compile side by side.
template <class ExecutionSpace, class T, Group Id>
RowKernel<ExecutionSpace, T> lie_kernel();

/// Throws unless the arguments suit the signature. `function` is its place in a kernel's list.
template <class T>
RowBatch<T> checked_batch(Group group, const Signature& row, int function,
                          std::span<const LieArgument<T>> arguments);

/// Returns function(a null pointer to the group's type).
template <class T, class Function>
auto with_group(Group group, const Function& function) {
  switch (group) {
  case Group::SO3:
    return function(static_cast<SO3<T>*>(nullptr));
  case Group::RxSO3:
    return function(static_cast<RxSO3<T>*>(nullptr));
  case Group::SE3:
    return function(static_cast<SE3<T>*>(nullptr));
  default:
    return function(static_cast<Sim3<T>*>(nullptr));
  }
}

} // namespace torsor::detail
