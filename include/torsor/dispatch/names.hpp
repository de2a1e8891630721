#pragma once

#include <torsor/lie/ops.hpp>

#include <string_view>
#include <vector>

/// Groups and ops as run-time values. Each of these throws Error for an unknown one.
namespace torsor {

std::string_view name(Group group);
std::string_view name(Op op);

/// A group's name may be in any letter case. An op's may not, since Ad and ad differ.
Group parse_group(std::string_view text);
Op parse_op(std::string_view text);

struct ArgumentInfo {
  std::string_view name;
  std::vector<std::int64_t> shape; ///< of one row, in its usual form
  int width;                       ///< the number of values in that
};

std::vector<ArgumentInfo> inputs_of(Group group, Op op);
std::vector<ArgumentInfo> outputs_of(Group group, Op op);

} // namespace torsor
