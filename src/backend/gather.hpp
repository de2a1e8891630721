#pragma once

#include "backend/launch.hpp"
#include "backend/pool.hpp"

namespace torsor::detail {

template <class To, class From>
struct Gather {
  Rows<const From> from;
  To* to;

  KOKKOS_FUNCTION void operator()(Index row) const { to[row] = from(row); }
};

/// A strided column's values, on the host. Waits for `exec`.
template <class To, class ExecutionSpace, class From>
std::vector<To> gathered(const ExecutionSpace& exec, const Rows<const From>& column) {
  const Temporary<To, ExecutionSpace> values(exec, column.count());
  for_each_index("torsor::core::gather", exec, column.count(),
                 Gather<To, From>{column, values.data()});
  return values.to_host(exec);
}

} // namespace torsor::detail
