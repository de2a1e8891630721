#include "box/tree.hpp"

namespace torsor::detail {
namespace {

template <class Boxes>
struct Members {
  Boxes boxes;
  const Index* group_of;

  TORSOR_FUNCTION bool has(Index box) const {
    return group_of[box] != no_group && boxes.kinds[box].status == BoxStatus::valid;
  }

  /// Halved, so that the difference of two cannot overflow.
  TORSOR_FUNCTION Vec3<double> position(Index box) const {
    const Parallelepiped<double> fit = boxes.solids.fit(box);
    return 0.5 * fit.anchor + 0.5 * fit.offset;
  }
};

template <class S>
TORSOR_FUNCTION Bounds<S> no_bounds() {
  return {Vec3<S>::filled(S(infinity<S>)), Vec3<S>::filled(-infinity<S>)};
}

template <class S>
TORSOR_FUNCTION void widen(Bounds<S>& bounds, const Bounds<S>& other) {
  TORSOR_UNROLL
  for (int k = 0; k < 3; ++k) {
    bounds.low[k] = lesser(bounds.low[k], other.low[k]);
    bounds.high[k] = greater(bounds.high[k], other.high[k]);
  }
}

template <class Boxes>
struct SpanOfPositions {
  using value_type = Bounds<double>;

  Members<Boxes> members;

  KOKKOS_FUNCTION void init(value_type& span) const { span = no_bounds<double>(); }
  KOKKOS_FUNCTION void join(value_type& span, const value_type& other) const { widen(span, other); }
  KOKKOS_FUNCTION void operator()(Index box, value_type& span) const {
    if (members.has(box)) {
      widen(span, {members.position(box), members.position(box)});
    }
  }
};

/// Puts two zeros before each of the low 21 bits.
TORSOR_FUNCTION std::uint64_t spread_bits(std::uint64_t x) {
  x &= 0x1FFFFF;
  x = (x | x << 32) & 0x1F00000000FFFFU;
  x = (x | x << 16) & 0x1F0000FF0000FFU;
  x = (x | x << 8) & 0x100F00F00F00F00FU;
  x = (x | x << 4) & 0x10C30C30C30C30C3U;
  return (x | x << 2) & 0x1249249249249249U;
}

/// A code has 31 bits for each axis, so that small clusters far apart are still put in order.
template <class Tree, class Boxes>
struct MakeLeaves {
  Members<Boxes> members;
  Index groups;
  Bounds<double> span;
  SortItem* leaves;

  KOKKOS_FUNCTION void operator()(Index box) const {
    const Index group = members.has(box) ? members.group_of[box] : groups;
    const Vec3<double> share = (members.position(box) - span.low) / max(span.high - span.low);
    SortItem leaf{static_cast<std::uint64_t>(group) << Tree::group_shift, 0,
                  static_cast<std::uint64_t>(box)};
    for (int k = 0; k < 3; ++k) {
      const auto cell = static_cast<std::uint64_t>(saturate(share[k]) * INT32_MAX);
      leaf.major |= spread_bits(cell >> 21) << k;
      leaf.minor |= spread_bits(cell) << k;
    }
    leaves[box] = leaf;
  }
};

template <class Tree>
struct FindGroups {
  Tree tree;
  Index count;

  KOKKOS_FUNCTION void operator()(Index group) const {
    tree.group_starts[group] =
        first_from(tree.leaves, count, static_cast<std::uint64_t>(group) << Tree::group_shift);
  }
};

/// A thread fills one node of level 0. The last thread to finish a node's children goes on with it.
template <class Tree, class Boxes, class T>
struct FillNodes {
  Tree tree;
  Boxes boxes;
  int* arrivals;

  struct Child {
    Bounds<T> bounds = no_bounds<T>();
    Index rank = -1;
  };

  KOKKOS_FUNCTION void operator()(Index node) const {
    for (int slot = 0; slot < Tree::fan; ++slot) {
      store(tree.nodes[node], slot, leaf_at(node * Tree::fan + slot));
    }
    for (int level = 0; width(level) > 1; ++level, node /= Tree::fan) {
      const Index parent = tree.level_starts[level + 1] + node / Tree::fan;
      const auto siblings = static_cast<int>(
          Kokkos::min<Index>(+Tree::fan, width(level) - node / Tree::fan * Tree::fan));
      store(tree.nodes[parent], node % Tree::fan,
            whole(tree.nodes[tree.level_starts[level] + node]));
      Kokkos::memory_fence();
      if (Kokkos::atomic_fetch_add(arrivals + parent, 1) < siblings - 1) {
        return;
      }
      Kokkos::memory_fence();
      for (int slot = siblings; slot < Tree::fan; ++slot) {
        store(tree.nodes[parent], slot, {});
      }
    }
  }

  TORSOR_FUNCTION Index width(int level) const {
    return tree.level_starts[level + 1] - tree.level_starts[level];
  }

  /// Sizes within a factor of eight are one class. Among alike boxes the position then decides,
  /// which rules out half of the tree at its root.
  TORSOR_FUNCTION Child leaf_at(Index leaf) const {
    if (leaf >= tree.group_starts[tree.groups]) {
      return {};
    }
    const auto bounds = boxes.template bounds<T>(static_cast<Index>(tree.leaves[leaf].value));
    const double size = max(bounds.high - bounds.low);
    const Index exponent = Kokkos::bit_cast<Index>(abs(size)) >> 52;
    return {bounds, (exponent + 1) / 3 << Tree::box_bits | leaf};
  }

  TORSOR_FUNCTION static Child whole(const typename Tree::Node& node) {
    Child all;
    for (int slot = 0; slot < Tree::fan; ++slot) {
      widen(all.bounds, bounds_from([&](int k) { return node.limits[k][slot]; }));
      all.rank = Kokkos::max(all.rank, node.rank[slot]);
    }
    return all;
  }

  TORSOR_FUNCTION static void store(typename Tree::Node& node, Index slot, const Child& child) {
    for (int k = 0; k < 3; ++k) {
      node.limits[k][slot] = child.bounds.low[k];
      node.limits[k + 3][slot] = child.bounds.high[k];
    }
    node.rank[slot] = child.rank;
  }
};

template <class Tree>
Tree laid_out(Index count, Index groups, bool two_sided) {
  if (std::max(count, groups) >> Tree::box_bits != 0) {
    fail("a search takes fewer than 2^", +Tree::box_bits, " boxes and segments");
  }
  Tree tree{nullptr, nullptr, groups, two_sided, nullptr, {}};
  for (int level = 0; level < Tree::most_levels; ++level) {
    count = divide_up(count, Tree::fan);
    tree.level_starts[level + 1] = tree.level_starts[level] + count;
  }
  return tree;
}

} // namespace

template <class ExecutionSpace, class T>
BoxIndex<ExecutionSpace, T>::BoxIndex(const ExecutionSpace& exec, const Boxes& boxes,
                                      const Index* group_of, Index groups, bool two_sided)
    : tree_(laid_out<Tree<ExecutionSpace, T>>(boxes.count(), groups, two_sided)),
      leaves_(exec, boxes.count()), group_starts_(exec, groups + 1),
      nodes_(exec, tree_.level_starts[tree_.most_levels]) {
  using Built = Tree<ExecutionSpace, T>;
  tree_.leaves = leaves_.data();
  tree_.group_starts = group_starts_.data();
  tree_.nodes = nodes_.data();

  const Members<Boxes> members{boxes, group_of};
  Bounds<double> span{};
  Kokkos::parallel_reduce("torsor::box::span", light(Range<ExecutionSpace>(exec, 0, boxes.count())),
                          SpanOfPositions<Boxes>{members}, span);
  for_each_index("torsor::box::leaves", exec, boxes.count(),
                 MakeLeaves<Built, Boxes>{members, groups, span, leaves_.data()});
  sort(exec, leaves_.data(), boxes.count());
  for_each_index("torsor::box::groups", exec, groups + 1, FindGroups<Built>{tree_, boxes.count()});

  const Temporary<int, ExecutionSpace> arrivals(exec, nodes_.size());
  Kokkos::deep_copy(exec, arrivals.view(), 0);
  for_each_index("torsor::box::nodes", exec, tree_.level_starts[1],
                 FillNodes<Built, Boxes, T>{tree_, boxes, arrivals.data()});
}

TORSOR_INSTANTIATE_FOR_REALS(BoxIndex)

} // namespace torsor::detail
