#include "solve/model.hpp"

#include "lie/signature.hpp"

#include <algorithm>
#include <cmath>

namespace torsor::detail {
namespace {

constexpr const char* solver_call = "torsor::solve";

void require_width(const char* what, int width) {
  if (width < 1 || width > most_solver_width) {
    fail(solver_call, ": ", what, " may have 1 to ", most_solver_width, " values, but has ", width);
  }
}

/// Single values may come as a plain list.
void require_rows(const char* argument, const RowLayout& layout, Index count, Index width) {
  if (width != 1 || !layout.has_shape({count})) {
    layout.require_input(solver_call, argument, {count, width});
  }
}

} // namespace

RowLayout as_matrices(std::string_view argument, RowLayout layout, Index count, int n) {
  if (layout.has_shape({count, Index{n} * n})) {
    layout.split_columns(n);
  }
  if (n != 1 || !layout.has_shape({count})) {
    layout.require_input(solver_call, argument, {count, n, n});
  }
  return layout;
}

int Model::add(VariableSet set) {
  if (set.group) {
    require_known(*set.group);
  }
  require_width("a variable", set.size);
  const Index count = set.values.count();
  require_rows("values", set.values, count, set.size);
  if (count > 1 && set.values.is_broadcast()) {
    fail(solver_call, ": each variable needs a row of its own, but these are one broadcast row");
  }
  const int first = structure.variables();
  structure.add_variables(count, set.dof());
  sets.push_back({std::move(set), first, state_size});
  state_size += static_cast<int>(count) * sets.back().size;
  return static_cast<int>(sets.size()) - 1;
}

int Model::add(FactorBatch batch, std::span<const Index> rows) {
  const Index count = batch.rows.count();
  const Index arity = std::ssize(batch.sets);
  const auto number = static_cast<int>(batches.size());
  require_rows("the rows of variables", batch.rows, count, arity);
  if (batch.is_built_in()) {
    const Set& own = set(batch.sets[0]);
    require_rows("measured", batch.measured, count, own.size);
    batch.residuals = own.dof();
    if (!own.group && batch.options.cost == solve::Cost::chordal) {
      fail(solver_call, ": the chordal cost is for groups, and these variables are vectors");
    }
  }
  require_width("a residual", batch.residuals);
  if (batch.information.given()) {
    const Index matrices = batch.information.count() == 1 ? 1 : count;
    batch.information = {as_matrices("information", batch.information, matrices, batch.residuals),
                         batch.information.data};
  }
  if (const double width = batch.options.loss.width; width <= 0 || !std::isnormal(width * width)) {
    fail(solver_call, ": the width of a loss must be positive and finite, but is ", width);
  }

  std::vector<int> variables;
  std::vector<int> new_places;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const Set& own = set(batch.sets[i % arity]);
    if (rows[i] < 0 || rows[i] >= own.values.count()) {
      throw solve::ProblemError(solve::ProblemError::factor, number, i / arity,
                                text("it names row ", rows[i], " of set ", batch.sets[i % arity],
                                     ", which has ", own.values.count(), " rows"));
    }
    variables.push_back(own.first_variable + static_cast<int>(rows[i]));
    new_places.push_back(own.first_value + static_cast<int>(rows[i]) * own.size);
  }
  std::vector<int> dofs(arity);
  std::ranges::transform(batch.sets, dofs.begin(), [&](int own) { return set(own).dof(); });
  structure.add_factors(batch.is_built_in() && arity == 2, variables, dofs, batch.residuals);
  places.insert(places.end(), new_places.begin(), new_places.end());
  batches.push_back(std::move(batch));
  return number;
}

const Model::Set& Model::set(int number) const {
  if (number < 0 || number >= std::ssize(sets)) {
    fail(solver_call, ": this problem has no set ", number, " of variables");
  }
  return sets[number];
}

int Model::variable(int number, Index row) const {
  const Set& own = set(number);
  if (row < 0 || row >= own.values.count()) {
    throw solve::ProblemError(solve::ProblemError::variable, number, row,
                              text("the set has ", own.values.count(), " rows"));
  }
  return own.first_variable + static_cast<int>(row);
}

void Model::blame_variable(int variable, const std::string& fault) const {
  const auto own = std::ranges::upper_bound(sets, variable, {}, &Set::first_variable) - 1;
  throw solve::ProblemError(solve::ProblemError::variable, static_cast<int>(own - sets.begin()),
                            variable - own->first_variable, fault);
}

void Model::blame_unknown(int unknown, const std::string& fault) const {
  const auto after = std::ranges::upper_bound(structure.starts, unknown);
  blame_variable(static_cast<int>(after - structure.starts.begin()) - 1, fault);
}

void Model::require_anchored() const {
  // What the user's own factors determine cannot be seen from here, so they count as priors do.
  std::vector<char> is_held = structure.is_fixed;
  for (int factor = 0; factor < structure.factors.count(); ++factor) {
    for (const int variable : structure.factors[factor]) {
      if (!structure.batches[structure.batch_of[factor]].is_between) {
        is_held[variable] = 1;
      }
    }
  }
  for (const auto [first, size] : structure.loose_parts(is_held)) {
    blame_variable(first, size == 1 ? "it is not anchored: it is not fixed, and nothing measures it"
                                    : text("its part of the graph is not anchored: none of those ",
                                           size, " variables is fixed or has a prior"));
  }
}

} // namespace torsor::detail
