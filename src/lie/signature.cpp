#include "lie/signature.hpp"

#include <torsor/core/error.hpp>

#include <algorithm>

namespace torsor::detail {

std::vector<Shape> accepted_shapes(Kind kind, Group group) {
  const auto [rows, columns] = row_shape(kind, group);
  switch (kind) {
  case Kind::scalar:
    return {{}, {1}};
  case Kind::gradient:
    return {{rows}, {rows + 1}};
  case Kind::transform:
  case Kind::matrix:
    return has_translation(group) ? std::vector<Shape>{{4, 4}, {3, 4}}
                                  : std::vector<Shape>{{4, 4}, {3, 4}, {3, 3}};
  default:
    return {columns == 1 ? Shape{rows} : Shape{rows, columns}};
  }
}

void require_known(Group group) {
  if (std::ranges::count(all_groups, group) == 0) {
    fail("unknown group ", static_cast<int>(group), ": the groups are numbered 1 to 4");
  }
}

void require_known(Op op) {
  if (static_cast<std::size_t>(op) >= std::size(all_ops)) {
    fail("unknown op ", static_cast<int>(op), ": the ops are numbered 0 to ",
         std::size(all_ops) - 1);
  }
}

std::string_view group_name(Group group) {
  constexpr std::string_view names[] = {"SO3", "RxSO3", "SE3", "Sim3"};
  require_known(group);
  return names[static_cast<int>(group) - 1];
}

RowLayout shaped_as(std::string_view call, Group group, const Argument& argument,
                    RowLayout layout) {
  const RowShape usual = row_shape(argument.kind, group);
  if (layout.extent[1] == usual.rows && layout.extent[2] == usual.columns &&
      (layout.rank == 3) == (usual.columns > 1)) {
    return layout;
  }
  std::vector<std::string> choices;
  const std::span found(layout.extent + 1, layout.rank - 1);
  for (const Shape& shape : accepted_shapes(argument.kind, group)) {
    if (std::ranges::equal(shape, found)) {
      return layout;
    }
    choices.push_back(shape.empty() ? "(N)" : text("(N, ", join(shape), ')'));
    if (shape.size() == 2) {
      if (layout.has_shape({layout.count(), element_count(shape)})) {
        layout.split_columns(shape[1]);
        return layout;
      }
      choices.push_back(text("(N, ", element_count(shape), ')'));
    }
  }
  fail(call, ": for ", group_name(group), ", ", argument.name, " must have shape ",
       join(choices, " or "), ", but has ", layout.shape_text());
}

LieCall::LieCall(Group group, const Signature& signature, std::size_t argument_count)
    : group_(group), signature_(&signature) {
  require_known(group);
  const int expected = signature_->inputs + signature_->outputs;
  if (std::cmp_not_equal(argument_count, expected)) {
    fail(signature_->label, " takes the ", expected, " arrays ", signature_->names(0, expected),
         ", but got ", argument_count);
  }
}

RowLayout LieCall::checked(int argument, const RowLayout& layout, bool read_only) const {
  const bool is_output = argument >= signature_->inputs;
  if (!layout.given()) {
    if (!is_output) {
      refuse(argument, " is an input, and cannot be skipped");
    }
    return layout;
  }
  if (is_output && read_only) {
    refuse(argument, " is an output, but is const");
  }
  return shaped_as(signature_->label, group_, signature_->arguments[argument], layout);
}

Index LieCall::broadcast(std::span<RowLayout> layouts) const {
  const auto leader = std::ranges::find_if(
      layouts, [](const RowLayout& layout) { return layout.given() && layout.count() != 1; });
  const Index count = leader == layouts.end() ? 1 : leader->count();
  const int inputs = signature_->inputs;

  for (int i = 0; i < std::ssize(layouts); ++i) {
    RowLayout& layout = layouts[i];
    const bool may_have_one_row =
        i < inputs || (signature_->is_backward() && layouts[i - inputs + 1].count() == 1);
    if (!layout.given()) {
      continue;
    }
    if (layout.count() == count) {
      if (count <= 1) {
        layout.stride[0] = layout.width();
      } else if (i >= inputs && layout.stride[0] == 0) {
        refuse(i, " is an output, but its rows share their memory");
      }
    } else if (layout.count() == 1 && may_have_one_row) {
      layout.stride[0] = 0;
    } else {
      refuse(i, " must have ", count, " rows, as ",
             signature_->arguments[leader - layouts.begin()].name, " has, ",
             may_have_one_row ? "or 1, " : "", "but has ", layout.count());
    }
  }
  return count;
}

} // namespace torsor::detail
