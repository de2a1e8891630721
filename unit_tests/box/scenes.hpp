#pragma once

#include "support/box_oracle.hpp"
#include "support/kokkos.hpp"

#include <torsor/box/batch.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace torsor::test {

inline const BoxValues unit_cube = corners_of({0.5, 0.5, 0.5, 1, 1, 1, 0});

/// Seeded boxes in the pose form.
class RandomBoxes {
public:
  using Pose = PoseBox<double>;

  explicit RandomBoxes(unsigned seed) : random_(seed) {}

  double uniform(double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(random_);
  }
  int integer(int low, int high) { return std::uniform_int_distribution<int>(low, high)(random_); }
  double power_of_ten(double low, double high) { return std::pow(10.0, uniform(low, high)); }

  Vec3<double> vector(double low, double high) {
    return {uniform(low, high), uniform(low, high), uniform(low, high)};
  }

  Quaternion<double> rotation() {
    return Quaternion<double>::from_values(
        normalize(Quaternion<double>{vector(-1, 1), uniform(-1, 1)}.values()));
  }

  /// A small turn, about some of the axes only.
  Quaternion<double> nudge(double size) {
    const Vec3<int> axes{integer(0, 1), integer(0, 1), integer(0, 1)};
    return {size * vector(-1, 1) * axes.cast<double>(), 1};
  }

  /// One of the cube's symmetries.
  Quaternion<double> quarter_turns() {
    Quaternion<double> q{{}, 1};
    for (int turn = integer(0, 3); turn > 0; --turn) {
      Quaternion<double> step{{}, std::numbers::sqrt2 / 2};
      step.xyz[integer(0, 2)] = step.w;
      q = q * step;
    }
    return q;
  }

  Pose box(double spread) { return {vector(-spread, spread), vector(0.5, 1.5), rotation()}; }

  Table boxes(int count, double spread) {
    Table table{10, {}};
    for (int i = 0; i < count; ++i) {
      table.append(values(box(spread)));
    }
    return table;
  }

  /// In the yaw form.
  Table upright_boxes(int count, double spread) {
    Table table{7, {}};
    for (int i = 0; i < count; ++i) {
      BoxValues row = values(box(spread));
      row.resize(6);
      row.push_back(uniform(-4, 4));
      table.append(row);
    }
    return table;
  }

  static BoxValues values(const Pose& box) {
    const auto& [centre, size, q] = box;
    return {centre[0], centre[1], centre[2], size[0],  size[1],
            size[2],   q.xyz[0],  q.xyz[1],  q.xyz[2], q.w};
  }

private:
  std::mt19937 random_;
};

inline Table corners_of(const Table& boxes) {
  Table corners{24, {}};
  for (std::int64_t i = 0; i < boxes.rows(); ++i) {
    corners.append(corners_of(boxes.row(i)));
  }
  return corners;
}

/// Shrinks the top face towards its centre, which makes a frustum.
inline BoxValues tapered(BoxValues corners, double scale) {
  for (int axis = 0; axis < 3; ++axis) {
    const double centre = (corners[12 + axis] + corners[18 + axis]) / 2;
    for (int k = 4; k < 8; ++k) {
      corners[3 * k + axis] = centre + scale * (corners[3 * k + axis] - centre);
    }
  }
  return corners;
}

inline bool same_bits(double a, double b) {
  return a == b || (std::isnan(a) && std::isnan(b));
}

/// Ordinary boxes with a flat one, an invalid one and a frustum among them.
inline Table mixed_scene(int count, unsigned seed) {
  Table boxes = corners_of(RandomBoxes(seed).boxes(count, 1.5));
  for (int i = 3; i + 2 < count; i += 50) {
    std::copy_n(&boxes(i, 0), 12, &boxes(i, 12));
    boxes(i + 1, 5) = NAN;
    std::ranges::copy(tapered(boxes.row(i + 2), 0.5), &boxes(i + 2));
  }
  return boxes;
}

struct Overlaps {
  Table volume, iou;
};

template <class Space, class T>
Overlaps paired_overlaps(const Table& a, const Table& b) {
  const auto volume = poisoned<Space, T>(a.rows(), 1);
  const auto iou = poisoned<Space, T>(a.rows(), 1);
  box::overlap_paired(Space(), upload<Space, T>(a), upload<Space, T>(b), column(volume),
                      column(iou));
  return {download(volume), download(iou)};
}

template <class Space, class T>
Overlaps all_overlaps(const Table& a, const Table& b) {
  const auto volume = poisoned<Space, T>(a.rows(), static_cast<int>(b.rows()));
  const auto iou = poisoned<Space, T>(a.rows(), static_cast<int>(b.rows()));
  box::overlap(Space(), upload<Space, T>(a), upload<Space, T>(b), volume, iou);
  return {download(volume), download(iou)};
}

/// The bound that docs/boxes.md gives.
template <class T>
inline constexpr double iou_tolerance = sizeof(T) == 4 ? 4e-7 : 2e-12;

} // namespace torsor::test
