#pragma once

#include <torsor/dispatch/names.hpp>
#include <torsor/lie/batch.hpp>

namespace torsor::lie {

/// The batched call for a group and an op that are chosen at run time.
template <class Exec, class... Views>
  requires Kokkos::is_execution_space_v<Exec>
void apply(const Exec& exec, Group group, Op op, const Views&... inputs_then_outputs) {
  detail::lower_and_run(exec, group, op, inputs_then_outputs...);
}

} // namespace torsor::lie
