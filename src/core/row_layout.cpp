#include <torsor/core/detail/row_layout.hpp>
#include <torsor/core/error.hpp>

#include <algorithm>

namespace torsor::detail {

bool RowLayout::has_shape(std::initializer_list<Index> shape) const {
  return std::ranges::equal(shape, std::span(extent, rank));
}

std::string RowLayout::shape_text() const {
  return detail::shape_text(std::span(extent, rank));
}

void RowLayout::require_shape(std::string_view call, std::string_view argument,
                              const Shape& shape) const {
  if (given()) {
    require_input(call, argument, shape);
  }
}

void RowLayout::require_input(std::string_view call, std::string_view argument,
                              const Shape& shape) const {
  if (!std::ranges::equal(shape, std::span(extent, rank))) {
    fail(call, ": ", argument, " must have shape ", detail::shape_text(shape), ", but has ",
         shape_text());
  }
}

void RowLayout::split_columns(Index columns) {
  if (rank == 2) {
    rank = 3;
    extent[1] /= columns;
    extent[2] = columns;
    stride[2] = stride[1];
    stride[1] *= columns;
  }
}

} // namespace torsor::detail
