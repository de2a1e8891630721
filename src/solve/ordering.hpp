#pragma once

#include "solve/structure.hpp"

namespace torsor::detail {

/// The variables in an order of elimination that leaves little fill: METIS's nested dissection.
std::vector<int> nested_dissection(const BlockGraph& graph);

} // namespace torsor::detail
