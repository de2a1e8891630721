#pragma once

#include "box/scenes.hpp"

#include <torsor/box/sparse.hpp>

/// Lists and segments of boxes, and what searches find in them.
namespace torsor::test {

using Index = std::int64_t;
using Offsets = std::vector<Index>;
using Found = std::vector<std::array<double, 4>>; ///< row, column, volume, IoU

template <class Space, class Value, class Given>
auto list_of(const std::vector<Given>& values) {
  return column(upload<Space, Value>({1, {values.begin(), values.end()}}));
}

template <class Space, class T>
auto ragged(const Table& boxes, const Offsets& offsets) {
  return box::Ragged{upload<Space, T>(boxes), list_of<Space, Index>(offsets)};
}

template <class View>
std::vector<double> values_in(const View& list) {
  using Value = typename View::value_type;
  return download(Matrix<typename View::execution_space, Value>(list.data(), list.size(), 1))
      .values;
}

template <class Sparse>
Found listed(const Sparse& result) {
  const std::vector<double> pairs = values_in(result.pairs);
  const std::vector<double> volume = values_in(result.volume);
  const std::vector<double> iou = values_in(result.iou);
  Found found;
  for (std::size_t i = 0; i < iou.size(); ++i) {
    found.push_back({pairs[2 * i], pairs[2 * i + 1], volume[i], iou[i]});
  }
  return found;
}

template <class Wanted>
Found chosen_from(const Overlaps& dense, const Wanted& wanted) {
  Found found;
  for (int i = 0; i < dense.iou.rows(); ++i) {
    for (int j = 0; j < dense.iou.width; ++j) {
      if (wanted(i, j, dense.iou(i, j))) {
        found.push_back({1.0 * i, 1.0 * j, dense.volume(i, j), dense.iou(i, j)});
      }
    }
  }
  return found;
}

/// Some of them empty.
inline Offsets any_offsets(RandomBoxes& random, int rows, int segments) {
  Offsets offsets{0, 0, rows};
  while (std::ssize(offsets) <= segments) {
    offsets.push_back(random.integer(0, rows));
  }
  std::ranges::sort(offsets);
  return offsets;
}

inline Index segment_of(const Offsets& offsets, Index row) {
  return std::ranges::upper_bound(offsets, row) - offsets.begin();
}

/// Clusters far apart, with sizes that differ a thousandfold and with repeated boxes.
inline Table uneven_scene(int count, unsigned seed) {
  RandomBoxes random(seed);
  Table boxes{10, {}};
  for (int i = 0; i < count; ++i) {
    RandomBoxes::Pose box = random.box(3);
    box.centre[random.integer(0, 2)] += 1e4 * random.integer(0, 2);
    box.size *= random.power_of_ten(-2, 1);
    boxes.append(i % 40 == 39 ? boxes.row(i - 9) : RandomBoxes::values(box));
  }
  return boxes;
}

} // namespace torsor::test
