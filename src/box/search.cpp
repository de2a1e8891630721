#include "box/search.hpp"

namespace torsor::detail {
namespace {

/// Up to about this many pairs, a refusal rests on a count and not on an estimate.
constexpr Index worth_counting = 1 << 24;

template <class Tree>
struct SearchFromLeaf {
  Tree tree;
  Index first, stride;

  template <class Emit>
  TORSOR_FUNCTION void operator()(Index query, const Emit& emit) const {
    tree.search(first + query * stride, emit);
  }
};

/// Counts, and once it has `items` stores, the pairs of a block that pass.
template <class T>
struct KeepAbove {
  const BoxPair* pairs;
  const T* volume;
  const T* iou;
  Index count, block, box_count;
  T min_iou;
  Index* offsets;
  SortItem* items = nullptr;

  KOKKOS_FUNCTION void operator()(Index part) const {
    Index next = items != nullptr ? offsets[part] : 0;
    for (Index i = part * block; i < Kokkos::min(count, part * block + block); ++i) {
      if (iou[i] > min_iou) {
        if (items != nullptr) {
          items[next] = FoundPair{pairs[i], {volume[i], iou[i]}}.packed(box_count);
        }
        ++next;
      }
    }
    offsets[part] = next;
  }
};

struct GroupBySegment {
  SegmentTable a, b;
  Index a_rows;
  Index* group_of;

  KOKKOS_FUNCTION void operator()(Index box) const {
    group_of[box] = b.offsets == nullptr ? a.of_row(box)
                    : box < a_rows       ? 2 * a.of_row(box)
                                         : 2 * b.of_row(box - a_rows) + 1;
  }
};

template <class ExecutionSpace>
Temporary<SortItem, ExecutionSpace> joined(const ExecutionSpace& exec,
                                           std::vector<Temporary<SortItem, ExecutionSpace>> parts,
                                           Index total) {
  if (parts.size() == 1) {
    return parts.front();
  }
  const Temporary<SortItem, ExecutionSpace> whole(exec, total);
  for (Index end = 0; const auto& part : parts) {
    const Index start = std::exchange(end, end + part.size());
    Kokkos::deep_copy(exec, Kokkos::subview(whole.view(), std::pair(start, end)), part.view());
  }
  return whole;
}

} // namespace

template <class ExecutionSpace, class T>
auto PairSearch<ExecutionSpace, T>::some(const ExecutionSpace& exec, const Boxes& boxes,
                                         const Tree<ExecutionSpace, T>& tree, T min_iou,
                                         Index first, Index stride, Index budget)
    -> std::optional<Items> {
  const auto found =
      find_candidates(exec, boxes, divide_up(boxes.count() - first, stride),
                      SearchFromLeaf<Tree<ExecutionSpace, T>>{tree, first, stride}, budget);
  if (!found) {
    return std::nullopt;
  }
  const Index block = is_host<ExecutionSpace> ? 256 : 2;
  const Temporary<Index, ExecutionSpace> offsets(exec, divide_up(found->pairs.size(), block));
  KeepAbove<T> keep{found->pairs.data(),
                    found->volume.data(),
                    found->iou.data(),
                    found->pairs.size(),
                    block,
                    boxes.count(),
                    min_iou,
                    offsets.data()};
  for_each_index("torsor::box::count_kept", exec, offsets.size(), keep);
  Items items(exec, counts_to_offsets(exec, offsets.data(), offsets.size()));
  keep.items = items.data();
  for_each_index("torsor::box::keep_pairs", exec, offsets.size(), keep);
  return items;
}

template <class ExecutionSpace, class T>
auto PairSearch<ExecutionSpace, T>::all(const ExecutionSpace& exec, const char* call,
                                        const Boxes& boxes, SegmentTable a, SegmentTable b,
                                        T min_iou, std::optional<Index> max_pairs) -> Items {
  const Index count = boxes.count();
  if (count == 0) {
    return {exec, 0};
  }
  const Temporary<Index, ExecutionSpace> group_of(exec, count);
  for_each_index("torsor::box::segments", exec, count,
                 GroupBySegment{a, b, boxes.a.count(), group_of.data()});
  const BoxIndex<ExecutionSpace, T> index(exec, boxes, group_of.data(), a.count + b.count,
                                          b.offsets != nullptr);

  // Where candidates abound, the leaves take turns. Each turn is an even sample of the scene, so
  // the first already tells of a hopeless result.
  const Index limit = pair_limit(exec, max_pairs);
  const Index budget = candidate_budget(count, 32, limit);
  Index turns = 1;
  std::optional<Items> first_turn;
  while (!(first_turn = some(exec, boxes, index.tree(), min_iou, 0, turns, budget))) {
    turns = std::min(turns == 1 ? 3 : 4 * turns + 1, count);
  }
  std::vector<Items> parts{*first_turn};
  first_turn.reset();
  Index total = parts.front().size();
  for (Index done = 1;; ++done) {
    const Index searched = count / turns * done + std::min(count % turns, done);
    const auto expected = static_cast<Index>(
        static_cast<double>(count) / static_cast<double>(searched) * static_cast<double>(total));
    if (total > limit || expected / 4 > std::max(limit, worth_counting)) {
      throw box::TooManyPairs(
          text(call, ": there are ", done < turns ? "about " : "", expected, " pairs, which need ",
               divide_up(expected, (1 << 20) / bytes_per_pair), " MiB, but there is room for ",
               limit, ". Raise the least IoU, or take fewer boxes at once"),
          expected);
    }
    if (done == turns) {
      break;
    }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): there is no budget
    total += parts.emplace_back(*some(exec, boxes, index.tree(), min_iou, done, turns, no_budget))
                 .size();
  }
  const Items items = joined(exec, std::move(parts), total);
  sort(exec, items.data(), total);
  return items;
}

TORSOR_INSTANTIATE_FOR_REALS(PairSearch)

} // namespace torsor::detail
