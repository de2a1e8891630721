#pragma once

#include "box/listed_boxes.hpp"

/// The pairs of a call that takes either a list or row with row, and needs no prepared boxes.
namespace torsor::detail {

struct RowPairs {
  struct Pair {
    Index a, b;
    Vec3<double> move; ///< of b, across a periodic cell
  };

  Index count;
  const RowPair* pairs; ///< null without a list
  const Shift* shifts;
  Vec3<double> period;
  Index b_step; ///< 0 where b's only row meets every row of a

  TORSOR_FUNCTION Pair operator[](Index i) const {
    if (pairs == nullptr) {
      return {i, i * b_step, {}};
    }
    return {pairs[i].first, pairs[i].second,
            shifts != nullptr ? shifts[i].cast<double>() * period : Vec3<double>{}};
  }
};

template <class ExecutionSpace, class T>
struct CheckedPairs {
  FoundPairs<ExecutionSpace> found;
  RowPairs pairs;

  /// Waits for `exec` if there is a list.
  CheckedPairs(const ExecutionSpace& exec, const char* call, const ListedRows& list, Index a_count,
               Index b_count)
      : found(list.pairs.given()
                  ? ListedBoxes<ExecutionSpace, T>::checked(exec, call, list, a_count, b_count)
                  : FoundPairs<ExecutionSpace>(exec, 0, false)),
        pairs{list.pairs.given() ? found.count : a_count,
              found.pairs.data(),
              found.shifts.data(),
              {list.period[0], list.period[1], list.period[2]},
              b_count == 1 ? 0 : 1} {
    if (!list.pairs.given() && b_count != a_count && b_count != 1) {
      fail(call, ": b must have ", a_count, " rows, as a has, or one, but has ", b_count);
    }
  }
};

} // namespace torsor::detail
