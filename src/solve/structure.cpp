#include "solve/structure.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace torsor::detail {
namespace {

/// Variables, factors and their values are counted in 32 bits. A quarter of that range leaves room
/// for what is derived from them, such as a stored value for each unknown.
void require_countable(Index count, const char* what) {
  constexpr Index most = std::numeric_limits<int>::max() / 4;
  if (count > most) {
    fail("torsor::solve: a problem may have up to ", most, ' ', what, ", but this has ", count);
  }
}

} // namespace

IndexLists places_by_key(std::span<const int> keys, int count) {
  IndexLists lists{std::vector<int>(count + 1), std::vector<int>(keys.size())};
  for (const int key : keys) {
    ++lists.starts[key];
  }
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  for (int place = static_cast<int>(keys.size()) - 1; place >= 0; --place) {
    lists.items[--lists.starts[keys[place]]] = place;
  }
  return lists;
}

Index BlockGraph::entries() const {
  Index total = 0;
  for (int variable = 0; variable < count(); ++variable) {
    Index columns = width(variable);
    for (const int other : neighbours[variable]) {
      columns += width(other);
    }
    total += columns * width(variable);
  }
  return total;
}

BlockGraph BlockGraph::without_edges() const {
  return {starts, {std::vector<int>(starts.size()), {}}};
}

void Structure::add_variables(Index count, int dof) {
  require_countable(starts.back() + count * dof, "unknowns");
  for (Index i = 0; i < count; ++i) {
    starts.push_back(starts.back() + dof);
  }
  is_fixed.resize(starts.size() - 1);
}

void Structure::add_factors(bool is_between, std::span<const int> variables,
                            std::span<const int> dofs, int height) {
  const Index arity = std::ssize(dofs);
  require_countable((std::ssize(factors.items) + std::ssize(variables)) * arity,
                    "pairs of variables in its factors");
  const int width = std::accumulate(dofs.begin(), dofs.end(), 1);
  batches.push_back({is_between, factors.count(), height, width, entries});
  for (auto first = variables.begin(); first != variables.end(); first += arity) {
    factors.items.insert(factors.items.end(), first, first + arity);
    factors.end_list();
    entries += Index{height} * width;
  }
  batch_of.resize(factors.count(), static_cast<int>(batches.size()) - 1);
}

BlockGraph Structure::graph() const {
  std::vector<int> from;
  std::vector<int> to;
  for (int factor = 0; factor < factors.count(); ++factor) {
    for (const int a : factors[factor]) {
      for (const int b : factors[factor]) {
        if (a != b && is_fixed[a] == 0 && is_fixed[b] == 0) {
          from.push_back(a);
          to.push_back(b);
        }
      }
    }
  }
  BlockGraph graph{starts, {}};
  const IndexLists edges = places_by_key(from, variables());
  std::vector<int>& items = graph.neighbours.items;
  for (int variable = 0; variable < variables(); ++variable) {
    for (const int edge : edges[variable]) {
      items.push_back(to[edge]);
    }
    const auto first = items.begin() + graph.neighbours.starts.back();
    std::sort(first, items.end());
    items.erase(std::unique(first, items.end()), items.end());
    graph.neighbours.end_list();
  }
  return graph;
}

std::vector<Structure::Part> Structure::loose_parts(std::vector<char> is_held) const {
  // A forest in which the root of each part is its first variable.
  std::vector<int> link(variables());
  std::iota(link.begin(), link.end(), 0);
  const auto root = [&](int variable) {
    while (link[variable] != variable) {
      variable = link[variable] = link[link[variable]];
    }
    return variable;
  };
  for (int factor = 0; factor < factors.count(); ++factor) {
    if (batches[batch_of[factor]].is_between) {
      const int a = root(factors[factor][0]);
      const int b = root(factors[factor][1]);
      link[std::max(a, b)] = std::min(a, b);
    }
  }
  std::vector<int> sizes(variables());
  for (int variable = 0; variable < variables(); ++variable) {
    ++sizes[root(variable)];
    if (is_held[variable] != 0) {
      is_held[root(variable)] = 1;
    }
  }
  std::vector<Part> parts;
  for (int variable = 0; variable < variables(); ++variable) {
    if (sizes[variable] > 0 && is_held[variable] == 0) {
      parts.push_back({variable, sizes[variable]});
    }
  }
  return parts;
}

} // namespace torsor::detail
