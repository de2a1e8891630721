#include "dispatch/lie_rows.hpp"

namespace torsor {
namespace detail {

std::vector<InvalidElement> invalid_lie_rows(Group group, Kind kind, const Tensor& rows) {
  const char* const call = "torsor::lie::validate";
  require_known(group);
  require_real(call, rows, rows);
  const Tensor list = as_list(lie_rows(call, group, {"X", kind}, rows));
  return visit_real(list, [&]<class Exec, class T>(const Exec& exec, T) {
    return LieBatch<Exec, T>::invalid(exec, group, kind, lower<const T>(list));
  });
}

} // namespace detail

namespace lie {

std::vector<Tensor> apply(Group group, Op op, const std::vector<Tensor>& inputs,
                          GradientForm form) {
  using namespace detail;
  require_known(group);
  require_known(op);
  const Signature& row = signature(op);
  const Region region(row.label);
  require_input_count(row, inputs);
  if (op == Op::identity) {
    return {identity(group, {}, float64)};
  }
  return apply_lie<LieBatch>(group, op, row, inputs, form);
}

Tensor identity(Group group, const Dims& leading, DType dtype, const Executor& where) {
  detail::require_known(group);
  Tensor elements = Tensor::empty(leading + Dims{element_size(group)}, dtype, where);
  detail::require_real("torsor::lie::identity", elements, elements);
  detail::run_lie<detail::LieBatch>(group, Op::identity, {{elements, 1}}, leading);
  return elements;
}

std::vector<InvalidElement> validate(Group group, const Tensor& elements) {
  const detail::Region region("torsor::lie::validate");
  return detail::invalid_lie_rows(group, detail::Kind::element, elements);
}

} // namespace lie

} // namespace torsor
