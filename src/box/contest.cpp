#include "box/contest.hpp"

#include "backend/caller.hpp"
namespace torsor::detail {
namespace {

/// Pairs of a winner and a loser must come in the order of the winners.
void drop_loser(int* states, RowPair pair) {
  if (states[pair.first] != dropped) {
    states[pair.second] = dropped;
  }
}

/// A task takes the segments that start within its stretch of the boxes.
template <class ExecutionSpace, class T>
struct SettleInOrder {
  static constexpr Index stretch = 1024;

  Contest<ExecutionSpace, T> contest;
  const Tree<ExecutionSpace, T>* tree; ///< or null
  const Place* leaf_of;

  void operator()(Index task) const {
    const SegmentTable& segments = contest.segments;
    const auto first_segment = [&](Index box) {
      return box == 0 ? 0 : segments.of_row(box - 1) + 1;
    };
    // Pairs wait until they fill the lanes. A box that one of them drops may so have its own pairs
    // measured in vain.
    std::vector<RowPair> waiting;
    const Index end = first_segment((task + 1) * stretch);
    for (Index segment = first_segment(task * stretch); segment < end; ++segment) {
      for (Index box = segments.begin(segment); box < segments.end(segment); ++box) {
        if (contest.states[box] != dropped) {
          list_rivals(segment, box, waiting);
        }
        if (std::ssize(waiting) >= lane_count<ScalarOn<ExecutionSpace, T>>) {
          settle(waiting);
        }
      }
    }
    settle(waiting);
  }

  /// Runs on the host alone, but nvcc lets only a kernel's lambdas be passed to a search.
  KOKKOS_FUNCTION void list_rivals(Index segment, Index box,
                                   [[maybe_unused]] std::vector<RowPair>& pairs) const {
    const auto add = [&]([[maybe_unused]] Index other) {
      KOKKOS_IF_ON_HOST((pairs.push_back({static_cast<Place>(box), static_cast<Place>(other)});))
      return true;
    };
    if (tree == nullptr) {
      contest.scan(box, box + 1, contest.segments.end(segment), add);
    } else if (contest.boxes.kinds[box].status == BoxStatus::valid) {
      const auto meeting = [](const auto& node, const Bounds<T>& bounds) {
        return InLanes<ExecutionSpace, T>()(node, bounds) &
               InLanes<ExecutionSpace, T>::at_least(node, 0);
      };
      const OrientedBounds<T>& own = tree->leaves[leaf_of[box]].bounds;
      tree->search(segment, contest.boxes.template bounds<T>(box), meeting,
                   [&](Place leaf, const Shift& /*shift*/) {
                     const auto& [bounds, other] = tree->leaves[leaf];
                     return other <= box || !contest.is_rival(box, other) ||
                            apart(own, bounds, T(0)) || add(other);
                   });
    }
  }

  void settle(std::vector<RowPair>& pairs) const {
    constexpr Index batch = 256;
    T iou[batch];
    Outputs<T> outputs;
    outputs.iou.data = iou;
    outputs.iou.rank = outputs.iou.stride[0] = 1;
    for (Index first = 0; first < std::ssize(pairs); first += batch) {
      const Index count = std::min(batch, std::ssize(pairs) - first);
      OverlapKernels<ExecutionSpace, T>::on_this_thread(contest.boxes, {&pairs[first], 0}, count,
                                                        outputs);
      for (Index i = 0; i < count; ++i) {
        if (iou[i] > contest.threshold) {
          drop_loser(contest.states, pairs[first + i]);
        }
      }
    }
    pairs.clear();
  }
};

struct Places {
  Index first, last;

  TORSOR_FUNCTION bool has(Index place) const { return place >= first && place < last; }
  Index middle() const { return first + (last - first) / 2; }
};

/// A query is one of the better boxes with one stretch of its segment.
template <class ExecutionSpace, class T>
struct ScanStretch {
  /// A few thousand boxes must make enough threads to fill a GPU.
  static constexpr Index stretch = 32;

  Contest<ExecutionSpace, T> contest;
  Places better, worse;

  Index queries() const {
    return (better.last - better.first) * divide_up(contest.longest, stretch);
  }

  template <class Emit>
  TORSOR_FUNCTION void operator()(Index query, const Emit& emit) const {
    const Index box = better.first + query % (better.last - better.first);
    const Index segment = contest.segments.of_row(box);
    const Index start =
        contest.segments.begin(segment) + query / (better.last - better.first) * stretch;
    if (contest.states[box] != dropped) {
      contest.scan(
          box, Kokkos::max(Kokkos::max(start, box + 1), worse.first),
          Kokkos::min(Kokkos::min(start + stretch, contest.segments.end(segment)), worse.last),
          [&](Index other) TORSOR_INLINE { return emit(box, other, Shift{}); });
    }
  }
};

struct MarkStanding {
  Places places;
  const int* states;
  bool* stands;

  KOKKOS_FUNCTION void operator()(Index box) const {
    stands[box] = places.has(box) && states[box] != dropped;
  }
};

/// A box's state is the last round in which a better rival of it was undecided. A box that had none
/// in the round before this one is kept, and drops its losers. No thread waits for another, and a
/// state that is read too early only puts a decision off.
template <class T>
struct PlayRound {
  const RowPair* pairs;
  const T* iou;
  T threshold;
  int* states;
  int round;

  KOKKOS_FUNCTION void operator()(Index i) const { play(i); }
  KOKKOS_FUNCTION void operator()(Index i, Index& open) const { open += play(i) ? 1 : 0; }

  /// Returns whether the pair is still undecided.
  TORSOR_FUNCTION bool play(Index i) const {
    if (!(iou[i] > threshold)) {
      return false;
    }
    const int winner = states[pairs[i].first];
    const int loser = states[pairs[i].second];
    if (winner == dropped || loser == dropped) {
      return false;
    }
    const int state = winner < round - 1 ? +dropped : round;
    if (loser < state) {
      Kokkos::atomic_max(states + pairs[i].second, state);
    }
    return state != dropped;
  }
};

template <class ExecutionSpace, class T>
class Rounds {
public:
  Rounds(const ExecutionSpace& exec, const Contest<ExecutionSpace, T>& contest, Index budget)
      : exec_(exec), contest_(contest), budget_(budget) {}

  /// One search settles an ordinary scene. In a crowd, whose pairs would grow with its square, the
  /// better half goes first and thins out the other.
  void settle(Places open) const {
    if (const auto pairs = rivals(open, open)) {
      return decide(*pairs);
    }
    settle({open.first, open.middle()});
    thin_out({open.first, open.middle()}, {open.middle(), open.last});
    settle({open.middle(), open.last});
  }

private:
  struct Rivals {
    FoundPairs<ExecutionSpace> found;
    Temporary<T, ExecutionSpace> iou;
  };

  PlayRound<T> round_of(const Rivals& rivals, int round) const {
    return {rivals.found.pairs.data(), rivals.iou.data(), contest_.threshold, contest_.states,
            round};
  }

  /// Rounds decide an ordinary scene, whose chains of rivals are short. A long chain advances by
  /// one box a round, so what they leave is swept on the host.
  void decide(const Rivals& rivals) const {
    const char* const label = "torsor::box::nms_round";
    // Counting waits for the GPU, which takes as long as a few rounds do.
    constexpr int rounds_per_count = 8;
    const Index count = rivals.found.count;
    int round = 0;
    Index open = count;
    for (Index before = 2 * open; open > 0 && 2 * open <= before;) {
      before = open;
      while (++round % rounds_per_count != 0) {
        for_each_index(label, exec_, count, round_of(rivals, round));
      }
      Kokkos::parallel_reduce(label, light(Range<ExecutionSpace>(exec_, 0, count)),
                              round_of(rivals, round), open);
    }
    if (open > 0) {
      sweep_on_host(rivals);
    }
  }

  void sweep_on_host(const Rivals& rivals) const {
    using Space = typename ExecutionSpace::memory_space;
    const Kokkos::View<int*, Space> shared(contest_.states, contest_.boxes.count());
    std::vector<int> states(shared.size());
    const Kokkos::View<int*, Kokkos::HostSpace> own(states.data(), states.size());
    Kokkos::deep_copy(exec_, own, shared);
    const std::vector<RowPair> pairs = rivals.found.pairs.to_host(exec_, rivals.found.count);
    const std::vector<T> iou = rivals.iou.to_host(exec_);

    std::vector<RowPair> open;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (iou[i] > contest_.threshold && states[pairs[i].second] != dropped) {
        open.push_back(pairs[i]);
      }
    }
    std::ranges::sort(open, {}, &RowPair::first);
    for (const RowPair pair : open) {
      drop_loser(states.data(), pair);
    }
    Kokkos::deep_copy(exec_, shared, own);
    exec_.fence("torsor::box::nms_sweep");
  }

  void thin_out(Places settled, Places open) const {
    if (const auto pairs = rivals(settled, open)) {
      // In a round this late, every winner counts as kept.
      return for_each_index("torsor::box::nms_round", exec_, pairs->found.count,
                            round_of(*pairs, dropped - 1));
    }
    thin_out({settled.first, settled.middle()}, open);
    thin_out({settled.middle(), settled.last}, open);
  }

  std::optional<Rivals> rivals(Places better, Places worse) const {
    allow_interruption();
    const Pass pass{8 * contest_.boxes.count() + (1 << 21), budget_};
    const ScanStretch<ExecutionSpace, T> scan{contest_, better, worse};
    const auto found = contest_.longest <= contest_.longest_scanned
                           ? find_pairs(exec_, scan.queries(), scan, pass)
                           : search(better, worse, pass);
    if (!found) {
      return std::nullopt;
    }
    Rivals rivals{*found, {exec_, found->count}};
    OverlapKernels<ExecutionSpace, T>::listed(exec_, contest_.boxes, {found->pairs.data(), 0},
                                              found->count, {{}, rivals.iou.rows()});
    return rivals;
  }

  std::optional<FoundPairs<ExecutionSpace>> search(Places better, Places worse,
                                                   const Pass& pass) const {
    const auto tree_of = [&](Places places) {
      const Temporary<bool, ExecutionSpace> stands(exec_, contest_.boxes.count());
      for_each_index("torsor::box::nms_standing", exec_, stands.size(),
                     MarkStanding{places, contest_.states, stands.data()});
      return BoxTree<ExecutionSpace, T>(
          exec_, contest_.boxes.a, contest_.segments,
          {contest_.boxes.measure.birds_eye, false, {}, stands.data()});
    };
    const auto first = tree_of(better);
    const auto second = worse.first != better.first ? std::optional(tree_of(worse)) : std::nullopt;
    return TreeJoin<ExecutionSpace, T>{first, second ? &*second : nullptr, 0,
                                       PairRule{.classes = contest_.classes}}
        .find(exec_, pass);
  }

  ExecutionSpace exec_;
  Contest<ExecutionSpace, T> contest_;
  Index budget_;
};

} // namespace

template <class ExecutionSpace, class T>
void Contest<ExecutionSpace, T>::settle(const ExecutionSpace& exec, Index budget) const {
  if constexpr (takes_host_paths<ExecutionSpace>) {
    std::optional<BoxTree<ExecutionSpace, T>> tree;
    std::vector<Place> leaf_of;
    if (longest > longest_scanned) {
      tree.emplace(exec, boxes.a, segments, TreeOptions{boxes.measure.birds_eye});
      exec.fence("torsor::box::nms_tree");
      leaf_of.resize(boxes.count());
      for (Place leaf = 0; leaf < leaf_of.size(); ++leaf) {
        leaf_of[tree->indexed().tree.leaves[leaf].row] = leaf;
      }
    }
    allow_interruption();
    using Tasks = SettleInOrder<ExecutionSpace, T>;
    for_each_uneven_index("torsor::box::nms_in_order", exec,
                          divide_up(boxes.count(), Tasks::stretch),
                          Tasks{*this, tree ? &tree->indexed().tree : nullptr, leaf_of.data()});
    exec.fence("torsor::box::nms_in_order");
  } else {
    Rounds<ExecutionSpace, T>(exec, *this, budget).settle({0, boxes.count()});
  }
}

TORSOR_INSTANTIATE_FOR_REALS(Contest)

} // namespace torsor::detail
