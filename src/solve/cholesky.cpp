#include "solve/cholesky.hpp"

#include "solve/panel_kernels.hpp"

namespace torsor::detail {
namespace {

Index largest_level(const PanelPattern& pattern) {
  Index most = 0;
  for (std::size_t k = 1; k < pattern.levels.size(); ++k) {
    most = std::max(most, pattern.first_entry(k) - pattern.first_entry(k - 1));
  }
  return most;
}

} // namespace

template <class ExecutionSpace>
Cholesky<ExecutionSpace>::Cholesky(const ExecutionSpace& exec, const Structure& structure,
                                   const BlockGraph& graph, PanelPattern pattern)
    : Cholesky(exec, structure, graph, pattern, EliminationSchedule(pattern),
               places_by_key(pattern.outer_columns, graph.rows())) {}

template <class ExecutionSpace>
Cholesky<ExecutionSpace>::Cholesky(const ExecutionSpace& exec, const Structure& structure,
                                   const BlockGraph& graph, PanelPattern& pattern,
                                   const EliminationSchedule& schedule, const IndexLists& shares)
    : exec_(exec),
      matrix_(
          exec, structure, [&](int row, int column) { return pattern.block(graph, row, column); },
          pattern.entries),
      scaled_(exec, largest_level(pattern)), z_(exec, graph.rows()),
      shares_(exec, std::ssize(pattern.outer_columns)),
      panels_(Array<Panel>::copy_of(exec, pattern.panels)),
      tiles_(Array<Tile>::copy_of(exec, pattern.tiles)),
      tile_row_(Array<int>::copy_of(exec, pattern.tile_row)),
      tile_column_(Array<int>::copy_of(exec, pattern.tile_column)),
      outer_columns_(Array<int>::copy_of(exec, pattern.outer_columns)),
      unknown_of_(Array<int>::copy_of(exec, pattern.unknown_of)),
      share_starts_(Array<int>::copy_of(exec, shares.starts)),
      share_places_(Array<int>::copy_of(exec, shares.items)),
      sums_(Array<ProductSum>::copy_of(exec, schedule.sums)),
      pairs_(Array<TilePair>::copy_of(exec, schedule.pairs)), products_(schedule.levels),
      pattern_(std::move(pattern)) {}

template <class ExecutionSpace>
PanelArrays Cholesky<ExecutionSpace>::arrays() const {
  return {panels_.data(),        tiles_.data(),      tile_row_.data(),      tile_column_.data(),
          outer_columns_.data(), unknown_of_.data(), matrix_.entries.data()};
}

template <class ExecutionSpace>
std::optional<int> Cholesky<ExecutionSpace>::prepare(const FactorMatrices& matrices,
                                                     double damping) {
  matrix_.assemble(exec_, matrices, damping);
  const auto add = [&](const char* label, int first, int end, ArrayPart<const double> source,
                       ArrayPart<double> target, double sign) {
    add_products(label, exec_,
                 {sums_.data() + first, end - first, pairs_.data(), tiles_.data(), tiles_.data(),
                  source, target, sign, most_panel_rows});
  };
  const std::optional<Fault> fault = first_fault(exec_, [&](const FaultNote& note) {
    for (std::size_t k = 0; k < products_.size(); ++k) {
      using Invert = InvertDiagonal<ExecutionSpace>;
      const auto [first, rows] = pattern_.levels[k];
      for_each_team("torsor::solve::invert", exec_, pattern_.levels[k + 1].first_panel - first,
                    rows, Invert::scratch(rows), Invert{arrays(), first, note});
      // B = R^-T A, and then each later block loses its part of B^T B.
      const auto [scalings, updates, end] = products_[k];
      const Index start = pattern_.first_entry(k);
      for_each_index("torsor::solve::clear", exec_, pattern_.first_entry(k + 1) - start,
                     Clear{scaled_.data()});
      double* const all = matrix_.entries.data();
      add("torsor::solve::scale", scalings, updates, {all}, {scaled_.data(), start}, 1);
      add("torsor::solve::update", updates, end, {scaled_.data(), start}, {all}, -1);
    }
  });
  return fault ? std::optional(pattern_.unknown_of[fault->row]) : std::nullopt;
}

template <class ExecutionSpace>
bool Cholesky<ExecutionSpace>::solve(const double* b, double* x) {
  const std::vector<PanelLevel>& levels = pattern_.levels;
  for (std::size_t k = 1; k < levels.size(); ++k) {
    const auto [first, rows] = levels[k - 1];
    for_each_team("torsor::solve::forward", exec_, levels[k].first_panel - first, rows, 2 * rows,
                  SolveForward<ExecutionSpace>{arrays(), first, share_starts_.data(),
                                               share_places_.data(), b, z_.data(), shares_.data()});
  }
  for (std::size_t k = levels.size() - 1; k > 0; --k) {
    const auto [first, rows] = levels[k - 1];
    for_each_team("torsor::solve::backward", exec_, levels[k].first_panel - first, rows, 2 * rows,
                  SolveBackward<ExecutionSpace>{arrays(), first, z_.data(), x, shares_.data()});
  }
  return true;
}

template <class ExecutionSpace>
Temporary<double, ExecutionSpace> Cholesky<ExecutionSpace>::selected_inverse() const {
  using Invert = SelectedInverse<ExecutionSpace>;
  const std::vector<PanelLevel>& levels = pattern_.levels;
  Array<double> inverse(exec_, pattern_.entries);
  for (std::size_t k = levels.size() - 1; k > 0; --k) {
    const int first = pattern_.panels[levels[k - 1].first_panel].first_tile;
    const int end = pattern_.panels[levels[k].first_panel - 1].end_tile;
    for (const bool takes_diagonal : {false, true}) {
      for_each_team("torsor::solve::inverse", exec_, end - first, levels[k - 1].rows,
                    Invert::scratch, Invert{arrays(), first, takes_diagonal, inverse.data()});
    }
  }
  return inverse;
}

#define TORSOR_INSTANTIATE_CHOLESKY(Space) template class Cholesky<Space>;
TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE_CHOLESKY)

} // namespace torsor::detail
