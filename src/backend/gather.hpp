#pragma once

#include "backend/launch.hpp"
#include "backend/pool.hpp"

namespace torsor::detail {

template <class To, class From>
struct Gather {
  Rows<const From> from;
  To* to;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index inner = from.rank > 2 ? from.extent[2] : 1;
    for (Index k = 0; k < from.width(); ++k) {
      to[row * from.width() + k] = from(row, k / inner, k % inner);
    }
  }
};

/// The values of strided rows, row-major on the host. Waits for `exec`.
template <class To, class ExecutionSpace, class From>
std::vector<To> gathered(const ExecutionSpace& exec, const Rows<const From>& rows) {
  const Temporary<To, ExecutionSpace> values(exec, rows.count() * rows.width());
  for_each_index("torsor::core::gather", exec, rows.count(), Gather<To, From>{rows, values.data()});
  return values.to_host(exec);
}

} // namespace torsor::detail
