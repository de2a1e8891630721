#pragma once

#include "backend/sort.hpp"
#include "box/overlap.hpp"

/// The broad phase: a wide tree of bounds over the boxes in Morton order. It is complete, so it
/// needs no links, and each group of boxes is a range of its leaves.
///
/// Of two boxes, the smaller one finds the pair. So a box that covers a million others costs no
/// thread more than the rest, and a pair within one group is found once.
namespace torsor::detail {

/// The group of a box that takes no part.
inline constexpr Index no_group = -1;

template <class ExecutionSpace, class T>
struct Tree {
  using S = ScalarOn<ExecutionSpace, T>;

  static constexpr int fan_bits = lane_count<S> > 8 ? 4 : 3;
  static constexpr int fan = 1 << fan_bits;
  static constexpr int box_bits = 32;
  static constexpr int most_levels = 11;
  static constexpr int group_shift = 30; ///< in a leaf's major word, above its Morton code

  struct alignas(64) Node {
    T limits[6][fan];
    Index rank[fan]; ///< the greatest below each child: a box's class of size, then its position
  };

  const SortItem* leaves; ///< a leaf's value is its box
  Index* group_starts;
  Index groups;
  bool two_sided; ///< groups 2 s and 2 s + 1 search each other, rather than each itself
  Node* nodes;
  Index level_starts[most_levels + 1]; ///< level 0 holds the leaves' own bounds

  /// Calls emit(this leaf's box, another) for each box of higher rank that meets it.
  template <class Emit>
  TORSOR_FUNCTION void search(Index leaf, const Emit& emit) const {
    const auto group = static_cast<Index>(leaves[leaf].major >> group_shift);
    if (group == groups) {
      return;
    }
    const Index first = group_starts[two_sided ? group ^ 1 : group];
    const Index last = group_starts[(two_sided ? group ^ 1 : group) + 1] - 1;
    if (last < first) {
      return;
    }
    const auto box = static_cast<Index>(leaves[leaf].value);
    const Node& home = nodes[leaf >> fan_bits];
    const Index rank = home.rank[leaf % fan];
    const Bounds<S> bounds = bounds_from([&](int k) { return S(home.limits[k][leaf % fan]); });

    int top = 0;
    while ((first ^ last) >> fan_bits * (top + 1) != 0) {
      ++top;
    }
    int level = top;
    Index node = first >> fan_bits * (top + 1);
    unsigned pending[most_levels];
    pending[level] = children_meeting(nodes[level_starts[level] + node], bounds);
    while (level <= top) {
      if (pending[level] == 0) {
        ++level;
        node >>= fan_bits;
        continue;
      }
      const int slot = Kokkos::Experimental::countr_zero_builtin(pending[level]);
      pending[level] &= pending[level] - 1;
      const Index child = node * fan + slot;
      if (nodes[level_starts[level] + node].rank[slot] <= rank ||
          child < first >> fan_bits * level || child > last >> fan_bits * level) {
        continue;
      }
      if (level == 0) {
        emit(box, static_cast<Index>(leaves[child].value));
      } else {
        node = child;
        --level;
        pending[level] = children_meeting(nodes[level_starts[level] + node], bounds);
      }
    }
  }

private:
  TORSOR_FUNCTION static unsigned children_meeting(const Node& node, const Bounds<S>& bounds) {
    unsigned missed = 0;
    TORSOR_UNROLL
    for (int slot = 0; slot < fan; slot += lane_count<S>) {
      const auto limit = [&](int k) TORSOR_INLINE { return load_lanes<S>(&node.limits[k][slot]); };
      missed |= lane_bits(apart(bounds, bounds_from(limit))) << slot;
    }
    return ~missed & ((1U << fan) - 1);
  }
};

/// Builds and owns a Tree.
template <class ExecutionSpace, class T>
struct BoxIndex {
  using Boxes = PreparedBoxes<ExecutionSpace, T>;

  /// `group_of` has a number below `groups`, or no_group, for each box. Flat and invalid boxes take
  /// no part either. There must be a box. Waits for `exec`.
  BoxIndex(const ExecutionSpace& exec, const Boxes& boxes, const Index* group_of, Index groups,
           bool two_sided);

  const Tree<ExecutionSpace, T>& tree() const { return tree_; }

private:
  Tree<ExecutionSpace, T> tree_;
  Temporary<SortItem, ExecutionSpace> leaves_;
  Temporary<Index, ExecutionSpace> group_starts_;
  Temporary<typename Tree<ExecutionSpace, T>::Node, ExecutionSpace> nodes_;
};

} // namespace torsor::detail
