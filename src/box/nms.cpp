#include "box/ranking.hpp"
#include "box/search.hpp"

namespace torsor::detail {
namespace {

enum Fate : std::uint8_t { undecided, kept, dropped };

/// Boxes by their places in the ranking.
struct Contest {
  const SortItem* ranked;
  Index count;
  Index* place_of;
  int* fates;
};

struct Places {
  Index first = 0, last = 0;

  TORSOR_FUNCTION bool has(Index place) const { return place >= first && place < last; }
  Index middle() const { return first + (last - first) / 2; }
};

/// The undecided boxes of `open` meet the kept ones of `settled`, or if that is empty each other.
struct ChooseRivals {
  Contest contest;
  Places settled, open;
  Index* group_of;

  KOKKOS_FUNCTION void operator()(Index place) const {
    const auto box = static_cast<Index>(contest.ranked[place].value);
    const auto segment = static_cast<Index>(contest.ranked[place].major);
    const int fate = contest.fates[place];
    contest.place_of[box] = place;
    group_of[box] = open.has(place) && fate == undecided ? 2 * segment
                    : settled.has(place) && fate == kept ? 2 * segment + 1
                                                         : no_group;
  }
};

/// Turns a packed pair into the worse box's place, then the better one's.
struct KeyByPlace {
  Contest contest;
  SortItem* pairs;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const BoxPair boxes = FoundPair::from(pairs[i], contest.count).boxes;
    const auto a = static_cast<std::uint64_t>(contest.place_of[boxes.first]);
    const auto b = static_cast<std::uint64_t>(contest.place_of[boxes.second]);
    pairs[i] = {Kokkos::max(a, b), Kokkos::min(a, b), 0};
  }
};

struct DropWorse {
  Contest contest;
  const SortItem* pairs;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Kokkos::atomic_store(contest.fates + pairs[i].major, int{dropped});
  }
};

/// Decides a box if the fates of its better rivals allow it, and never waits for one. Taken in
/// order, one sweep decides every box.
struct Decide {
  int* fates;
  const SortItem* pairs;
  Index pair_count, first;

  KOKKOS_FUNCTION void operator()(Index i) const { decide(first + i); }

  KOKKOS_FUNCTION void operator()(Index i, Index& open) const {
    open += decide(first + i) == undecided ? 1 : 0;
  }

  TORSOR_FUNCTION int decide(Index place) const {
    if (fates[place] != undecided) {
      return fates[place];
    }
    // Past an undecided rival only a kept one can decide this box, and that is seldom far behind.
    constexpr int patience = 4;
    int further = 0;
    int fate = kept;
    for (Index i = first_from(pairs, pair_count, place);
         i < pair_count && static_cast<Index>(pairs[i].major) == place; ++i) {
      const int rival = load_shared(fates + pairs[i].minor);
      fate = rival == kept ? dropped : rival == undecided ? undecided : fate;
      if (fate == dropped || (fate == undecided && ++further == patience)) {
        break;
      }
    }
    if (fate != undecided) {
      Kokkos::atomic_store(fates + place, fate);
    }
    return fate;
  }

  void sweep(Index count) const {
    for (Index i = 0; i < count; ++i) {
      decide(first + i);
    }
  }
};

/// Marks the kept places, and once it has `keep` lists their rows.
struct ListKept {
  Contest contest;
  Index* offsets;
  Rows<Index> keep = {};

  KOKKOS_FUNCTION void operator()(Index place) const {
    if (!keep.given()) {
      offsets[place] = contest.fates[place] == kept ? 1 : 0;
    } else if (contest.fates[place] == kept) {
      keep(offsets[place]) = static_cast<Index>(contest.ranked[place].value);
    }
  }
};

template <class ExecutionSpace, class T>
struct Suppression {
  using Search = PairSearch<ExecutionSpace, T>;

  ExecutionSpace exec;
  PreparedBoxes<ExecutionSpace, T> boxes;
  Contest contest;
  Temporary<int, ExecutionSpace> fates; ///< the contest's
  Index segments;
  T threshold;
  Index budget;

  /// One search settles an ordinary scene. In a crowd, whose pairs would grow with its square, the
  /// better half goes first and thins out the other.
  void settle(Places open) const {
    const auto [first, last] = open;
    if (const auto pairs = rivals({}, open)) {
      sort(exec, pairs->data(), pairs->size());
      return decide(open, *pairs);
    }
    settle({first, open.middle()});
    thin_out({first, open.middle()}, {open.middle(), last});
    settle({open.middle(), last});
  }

private:
  /// Rounds over all the boxes at once decide an ordinary scene, whose chains of rivals are short.
  /// A long chain may advance by only one box a round, so what they leave is swept on the host.
  void decide(Places open, const typename Search::Items& pairs) const {
    const char* const label = "torsor::box::nms_decide";
    const Index count = open.last - open.first;
    const Decide all{contest.fates, pairs.data(), pairs.size(), open.first};
    if constexpr (takes_host_paths<ExecutionSpace>) {
      return all.sweep(count);
    }

    // Counting waits for the GPU, which takes as long as a few rounds do.
    constexpr int rounds_per_count = 6;
    Index left = count;
    for (Index before = 2 * left; left > 0 && 2 * left <= before;) {
      before = left;
      for (int round = 1; round < rounds_per_count; ++round) {
        for_each_index(label, exec, count, all);
      }
      Kokkos::parallel_reduce(label, light(Range<ExecutionSpace>(exec, 0, count)), all, left);
    }
    if (left > 0) {
      std::vector<int> host_fates = fates.to_host(exec);
      const std::vector<SortItem> host_pairs = pairs.to_host(exec);
      Decide{host_fates.data(), host_pairs.data(), pairs.size(), open.first}.sweep(count);
      fates.assign(exec, host_fates);
    }
  }

  void thin_out(Places settled, Places open) const {
    if (const auto pairs = rivals(settled, open)) {
      for_each_index("torsor::box::nms_drop", exec, pairs->size(),
                     DropWorse{contest, pairs->data()});
      return;
    }
    thin_out({settled.first, settled.middle()}, open);
    thin_out({settled.middle(), settled.last}, open);
  }

  std::optional<typename Search::Items> rivals(Places settled, Places open) const {
    const Temporary<Index, ExecutionSpace> group_of(exec, contest.count);
    for_each_index("torsor::box::nms_rivals", exec, contest.count,
                   ChooseRivals{contest, settled, open, group_of.data()});
    const BoxIndex<ExecutionSpace, T> index(exec, boxes, group_of.data(), 2 * segments,
                                            settled.last > 0);
    auto pairs = Search::some(exec, boxes, index.tree(), threshold, 0, 1, budget);
    if (pairs) {
      for_each_index("torsor::box::nms_places", exec, pairs->size(),
                     KeyByPlace{contest, pairs->data()});
    }
    return pairs;
  }
};

} // namespace

template <class ExecutionSpace, class T>
void BoxSuppression<ExecutionSpace, T>::run(const ExecutionSpace& exec, RaggedRows<T> boxes,
                                            Rows<const T> scores, double threshold,
                                            const box::SearchOptions& options,
                                            const OutputOfLength<Rows<Index>>& output) {
  const char* const call = "torsor::box::nms";
  const Region region(call);
  const BoxRows<const T> rows(call, "boxes", boxes.boxes);
  const Index count = rows.count();
  scores.require_input(call, "scores", {count});
  require_threshold(call, "the threshold", threshold);
  const Segments segments(exec, call, "boxes", boxes.offsets, count);

  const Preparation<ExecutionSpace, T> prepared(exec, rows, {},
                                                {Ratio::over_union, options.birds_eye});
  prepared.count_invalid(exec, options.invalid_count);
  const auto ranked = ranking(exec, segments.table(), scores);
  const Temporary<Index, ExecutionSpace> places(exec, count);
  const Temporary<int, ExecutionSpace> fates(exec, count);
  const Contest contest{ranked.data(), count, places.data(), fates.data()};
  if (count > 0) {
    Kokkos::deep_copy(exec, fates.view(), int{undecided});
    Suppression<ExecutionSpace, T>{
        exec,
        prepared.boxes(),
        contest,
        fates,
        segments.count(),
        static_cast<T>(threshold),
        candidate_budget(count, 128, pair_limit(exec, options.max_pairs))}
        .settle({0, count});
  }
  ListKept list{contest, places.data()};
  for_each_index("torsor::box::nms_count", exec, count, list);
  list.keep = output(counts_to_offsets(exec, places.data(), count));
  for_each_index(call, exec, count, list);
}

TORSOR_INSTANTIATE_FOR_REALS(BoxSuppression)

} // namespace torsor::detail
