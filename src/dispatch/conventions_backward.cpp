#include "dispatch/convention_tensors.hpp"

#include <torsor/dispatch/transform.hpp>

namespace torsor {
namespace detail {
namespace {

Tensor converted_gradient(const char* call, bool reads, const RowTensor& grad,
                          const RowTensor& given, const box::Convention& convention) {
  if (grad.leading() != given.leading()) {
    fail(call, ": grad must have the leading axes ", given.leading(), ", but has ", grad.leading());
  }
  return rows_from(call, grad, given, given.row(),
                   [&]<class Exec, class T>(const Exec& exec, T, const auto& by_result,
                                            const auto& from, const auto& to) {
                     using Passes = ConventionGradients<Exec, T>;
                     (reads ? Passes::read : Passes::write)(exec, call, by_result, from, convention,
                                                            to);
                   });
}

} // namespace
} // namespace detail

namespace box {

using detail::box_rows;
using detail::convention_rows;
using detail::converted_gradient;

Tensor from_convention_backward(const Tensor& grad, const Tensor& rows,
                                const Convention& convention) {
  const char* const call = "torsor::box::from_convention_backward";
  return converted_gradient(call, true, box_rows(call, grad),
                            convention_rows(call, rows, convention), convention);
}

Tensor to_convention_backward(const Tensor& grad, const Tensor& boxes,
                              const Convention& convention) {
  const char* const call = "torsor::box::to_convention_backward";
  return converted_gradient(call, false, convention_rows(call, grad, convention),
                            box_rows(call, boxes), convention);
}

Tensor convert_backward(const Tensor& grad, const Tensor& boxes) {
  const char* const call = "torsor::box::convert_backward";
  const detail::RowTensor by_converted = box_rows(call, grad);
  return converted_gradient(call, false, by_converted, box_rows(call, boxes),
                            detail::own_convention(detail::element_count(by_converted.row())));
}

} // namespace box
} // namespace torsor
