#include "autograd/gradient_kernels.hpp"
#include "dispatch/lie_rows.hpp"

namespace torsor::detail {
namespace {

template <class ExecutionSpace, class T>
struct GradientBatch {
  static void run(const ExecutionSpace& exec, Group group, Op op,
                  std::span<const LieArgument<T>> arguments) {
    const Signature& row = stored_backward_signature(op);
    const RowBatch<T> batch = checked_batch(group, row, differentiable_place(op), arguments);
    with_group<T>(group, [&]<class G>(G* /*type*/) {
      GradientKernels<ExecutionSpace, T, G::group>::run(row.label, exec, batch);
    });
  }
};

} // namespace

std::vector<Tensor> lie_gradients(Group group, Op op, const std::vector<Tensor>& inputs) {
  require_known(group);
  const Signature& row = stored_backward_signature(op);
  const Region region(row.label);
  require_input_count(row, inputs);
  return apply_lie<GradientBatch>(group, op, row, inputs, lie::GradientForm::tangent);
}

} // namespace torsor::detail
