#pragma once

#include <torsor/box/measure.hpp>
#include <torsor/core/skip.hpp>

#include <array>

/// What a BoxIndex is built with, what it is asked, and what it answers.
namespace torsor::box {

/// The sides of a periodic cell along x, y and z, with 0 for an open axis. The cell needs no
/// origin, and boxes may lie outside it.
using Period = std::array<double, 3>;

struct IndexOptions {
  Period period = {};

  /// The rows from this one on are ghosts, and two ghosts are never a pair.
  std::optional<std::int64_t> owned = std::nullopt;
};

template <class Boxes>
struct Overlapping {
  Boxes boxes;
  double min_iou;
  Ratio ratio;
};

template <class Boxes>
struct Within {
  Boxes boxes;
  double margin;
};

template <class Points>
struct Containing {
  Points points;
};

/// The pairs whose IoU, or other ratio, exceeds min_iou. Without boxes, those among the index's
/// own.
template <class Boxes>
  requires(!std::is_arithmetic_v<Boxes>)
Overlapping<Boxes> overlapping(const Boxes& boxes, double min_iou = 0,
                               Ratio ratio = Ratio::over_union) {
  return {boxes, min_iou, ratio};
}

inline Overlapping<Skip> overlapping(double min_iou = 0, Ratio ratio = Ratio::over_union) {
  return {skip, min_iou, ratio};
}

/// A neighbour list: every pair no further apart than the margin, and of rectangular boxes none
/// further than sqrt(3) margins. Without boxes, the pairs among the index's own.
template <class Boxes>
Within<Boxes> within(const Boxes& boxes, double margin) {
  return {boxes, margin};
}

inline Within<Skip> within(double margin) {
  return {skip, margin};
}

/// Each point of (N, 3), with each box that contains it.
template <class Points>
Containing<Points> containing(const Points& points) {
  return {points};
}

struct QueryOptions {
  bool both_ways =
      false; ///< list a pair among the index's own boxes under both, not only as i <= j
  std::optional<std::int64_t> max_pairs = std::nullopt; ///< by default, what memory can hold

  /// If this is not null, the call leaves here the number of invalid boxes, in the index and in the
  /// query.
  std::int64_t* invalid_count = nullptr;
};

/// Pairs of a query's row and an index's, sorted.
template <class Pairs, class Offsets = Skip, class Shifts = Skip, class Volume = Skip,
          class Iou = Skip>
struct PairList {
  Pairs pairs;          ///< (P, 2) int64. The caller's own may be (P), for the second rows alone
  Offsets offsets = {}; ///< (N + 1) int64: row i has the pairs from offsets(i) up to offsets(i + 1)
  Shifts shifts = {}; ///< (P, 3) int32, in a periodic cell: by so many periods the second is moved
  Volume volume = {}; ///< (P), of overlapping boxes
  Iou iou = {};
};

template <class Pairs, class Offsets = Skip, class Shifts = Skip, class Volume = Skip,
          class Iou = Skip>
PairList(Pairs, Offsets = {}, Shifts = {}, Volume = {}, Iou = {})
    -> PairList<Pairs, Offsets, Shifts, Volume, Iou>;

/// A list of pairs in a periodic cell, for the calls that take a list.
template <class Pairs, class Shifts>
struct Shifted {
  Pairs pairs;
  Shifts shifts;
  Period period;
};

template <class Pairs, class Shifts>
Shifted(Pairs, Shifts, Period) -> Shifted<Pairs, Shifts>;

enum class QuaternionOrder : std::uint8_t { w_last, w_first };

/// Boxes in the pose form as three arrays: (N, 3), (N, 3) and (N, 4).
template <class Centres, class Sizes, class Quaternions>
struct Separate {
  Centres centres;
  Sizes sizes;
  Quaternions quaternions;
  QuaternionOrder order = QuaternionOrder::w_last;
};

template <class Centres, class Sizes, class Quaternions>
Separate(Centres, Sizes, Quaternions, QuaternionOrder = {})
    -> Separate<Centres, Sizes, Quaternions>;

} // namespace torsor::box
