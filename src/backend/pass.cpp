#include "backend/fold_kernel.hpp"

namespace torsor::detail {

void FoldKernel::divide(const Executor& executor, Pass& pass) const {
  if (takes_host_paths_on(executor)) {
    pass.lanes = 1;
    pass.steps = steps_per_part(pass);
    pass.parts = std::max<Index>(divide_up(pass.length, pass.steps), 1);
  } else {
    visit_portable_space(executor, [&](const auto& exec) { share_folds(exec, input_size, pass); });
  }
}

void FoldKernel::run(const Executor& executor, const Pass& pass) const {
  if (!takes_host_paths_on(executor)) {
    return portable(executor, pass);
  }
  const Index steps = pass.steps;
  const Index width = pass.kept[0].extent;
  const Index columns =
      pass.along_memory
          ? std::clamp<Index>(task_elements / std::max<Index>(pass.length, 1), 1, task_columns)
          : task_columns;
  const Index blocks = divide_up(width, columns);
  for_each_host_task(
      fold_label, executor, pass.kept_count / width * blocks * pass.parts, [&](Index task) {
        const Index column = task % blocks * columns;
        const Index first = task / blocks % pass.parts * steps;
        const auto [input_offset, output_offset] =
            offsets_of(pass, task / blocks / pass.parts * width + column);
        on_host(pass, input_offset, output_offset + first / steps * pass.part_stride, first,
                std::min(steps, pass.length - first), std::min(columns, width - column));
      });
}

} // namespace torsor::detail
