#pragma once

#include <torsor/lie/ops.hpp>

#include <vector>

namespace torsor::test {

using LieRow = std::vector<double>;

/// One row of any op's outputs, in long double and with none of the library's formulas: forward
/// ops from matrices and their power series, and derivatives from finite differences of those.
std::vector<LieRow> true_outputs(Group group, Op op, const std::vector<LieRow>& inputs);

} // namespace torsor::test
