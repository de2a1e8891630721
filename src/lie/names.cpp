#include "lie/signature.hpp"

#include <torsor/core/error.hpp>
#include <torsor/dispatch/names.hpp>

#include <algorithm>
#include <cctype>

namespace torsor {
namespace {

template <class Value, std::size_t N, class Equal>
Value parse(const char* what, std::string_view text, const Value (&values)[N], Equal equal) {
  std::vector<std::string_view> names;
  for (const Value value : values) {
    if (std::ranges::equal(names.emplace_back(name(value)), text, equal)) {
      return value;
    }
  }
  detail::fail("unknown ", what, " '", text, "'. Choose from ", detail::join(names));
}

std::vector<ArgumentInfo> describe(Group group, Op op, bool outputs) {
  detail::require_known(group);
  detail::require_known(op);
  const detail::Signature& signature = detail::signature(op);
  std::vector<ArgumentInfo> infos;
  for (const detail::Argument& argument :
       std::span(signature.arguments + (outputs ? signature.inputs : 0),
                 outputs ? signature.outputs : signature.inputs)) {
    infos.push_back({argument.name, accepted_shapes(argument.kind, group).front(),
                     row_shape(argument.kind, group).width()});
  }
  return infos;
}

} // namespace

std::string_view name(Group group) {
  return detail::group_name(group);
}

std::string_view name(Op op) {
  detail::require_known(op);
  return detail::signature(op).name;
}

Group parse_group(std::string_view text) {
  return parse("group", text, all_groups,
               [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

Op parse_op(std::string_view text) {
  return parse("op", text, all_ops, std::ranges::equal_to());
}

std::vector<ArgumentInfo> inputs_of(Group group, Op op) {
  return describe(group, op, false);
}

std::vector<ArgumentInfo> outputs_of(Group group, Op op) {
  return describe(group, op, true);
}

} // namespace torsor
