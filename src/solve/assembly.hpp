#pragma once

#include "solve/structure.hpp"

#include <functional>
#include <optional>

/// Which products of the factors' matrices make up J^T J and J^T r. Each block gathers its own, so
/// that no two threads add to the same entry.
namespace torsor::detail {

struct ProductPlan {
  std::vector<Tile> targets;
  std::vector<ProductSum> sums; ///< and one more, at which the last one ends
  std::vector<TilePair> pairs;
};

/// Where a linear solver keeps the block of a row and a column of variables, if it does.
using BlockPlaces = std::function<std::optional<Tile>(int row, int column)>;

/// The parts of all factors' matrices: first the columns of each of their variables, in the order
/// of `structure.factors.items`, and then each factor's residual.
std::vector<Tile> factor_tiles(const Structure& structure);

ProductPlan plan_hessian(const Structure& structure, const BlockPlaces& place);
ProductPlan plan_gradient(const Structure& structure);

} // namespace torsor::detail
