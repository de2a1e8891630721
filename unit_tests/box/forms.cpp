#include "box/scenes.hpp"

#include <torsor/box/box.hpp>
#include <torsor/box/convert.hpp>
#include <torsor/box/fit.hpp>
#include <torsor/box/transform.hpp>

#include <gmock/gmock.h>

#include <iomanip>

namespace torsor::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::IsNan;
using testing::Pointwise;

TORSOR_SUITE(BoxForms);

template <class Space, class T>
Table converted(const Table& boxes, int width) {
  const auto result = poisoned<Space, T>(boxes.rows(), width);
  box::convert(Space(), upload<Space, T>(boxes), result);
  return download(result);
}

template <class Space, class T>
std::pair<BoxStatus, double> status_and_volume(const BoxValues& values) {
  const auto boxes = upload<Space, T>({static_cast<int>(values.size()), values});
  const Matrix<Space, BoxStatus> status("status", 1, 1);
  const auto volume = poisoned<Space, T>(1, 1);
  box::validate(Space(), boxes, column(status));
  box::volume(Space(), boxes, column(volume));
  return {static_cast<BoxStatus>(download(status)(0)), download(volume)(0)};
}

BoxValues reordered(const BoxValues& corners, const std::vector<std::ptrdiff_t>& order) {
  BoxValues result;
  for (const std::ptrdiff_t k : order) {
    result.insert(result.end(), corners.begin() + 3 * k, corners.begin() + 3 * k + 3);
  }
  return result;
}

BoxValues with(BoxValues values, int index, double value) {
  values[index] = value;
  return values;
}

TYPED_TEST(BoxForms, ValidBoxesHaveTheirVolume) {
  TORSOR_SETTING;
  const BoxValues turned{1, 2, 3, 2, 3, 4, 0.1, 0.2, 0.3, 0.4};
  const std::pair<BoxValues, double> boxes[] = {
      {turned, 24},
      {{1, 2, 3, 2, 3, 4, 0, 1e-30, 0, 1e-30}, 24},
      {{1, 2, 3, 2, 3, 4, 100}, 24},
      {corners_of(turned), 24},
      {reordered(corners_of(turned), {4, 5, 6, 7, 0, 1, 2, 3}), 24},
      {tapered(corners_of(turned), 0.5), 14},
      {tapered(unit_cube, 0), 1.0 / 3},
      {with(unit_cube, 20, 1.0078125), 1 + 0.0078125 / 3},
      {with(turned, 4, 0), 0},
      {corners_of(with(turned, 4, 0)), 0},
      {tapered(corners_of({0, 0, 0, 1, 0, 1, 0}), 0.5), 0},
      {BoxValues(24, 5), 0}};
  for (const auto& [values, volume] : boxes) {
    const auto found = status_and_volume<Space, T>(values);
    EXPECT_EQ(found.first, volume > 0 ? BoxStatus::valid : BoxStatus::flat);
    EXPECT_NEAR(found.second, volume, iou_tolerance<T> * volume);
  }
}

TYPED_TEST(BoxForms, InvalidBoxesSayWhy) {
  TORSOR_SETTING;
  const BoxValues pose{1, 2, 3, 2, 3, 4, 0, 0, 0, 1};
  const std::pair<BoxValues, BoxStatus> boxes[] = {
      {with(pose, 1, NAN), BoxStatus::not_finite},
      {with(pose, 3, INFINITY), BoxStatus::not_finite},
      {with(pose, 7, NAN), BoxStatus::not_finite},
      {{0, 0, 0, 1, 1, 1, INFINITY}, BoxStatus::not_finite},
      {with(unit_cube, 0, INFINITY), BoxStatus::not_finite},
      {with(unit_cube, 23, NAN), BoxStatus::not_finite},
      {with(pose, 5, -1), BoxStatus::negative_size},
      {with(pose, 9, 0), BoxStatus::zero_quaternion},
      {with(unit_cube, 20, 1.25), BoxStatus::bad_corners},
      {tapered(unit_cube, -1), BoxStatus::bad_corners}};
  for (const auto& [values, status] : boxes) {
    const auto found = status_and_volume<Space, T>(values);
    EXPECT_EQ(found.first, status) << testing::PrintToString(values);
    EXPECT_THAT(found.second, IsNan());
  }
}

TYPED_TEST(BoxForms, OnlyTheCubesSymmetriesKeepCornersInOrder) {
  TORSOR_SETTING;
  const BoxValues corners = corners_of({5, -7, 9, 0.1, 2, 30, 0.1, 0.2, 0.3, 0.4});
  std::vector<std::ptrdiff_t> order{0, 1, 2, 3, 4, 5, 6, 7};
  Table boxes;
  do {
    boxes.append(reordered(corners, order));
  } while (std::ranges::next_permutation(order).found);

  const std::vector<InvalidBox> invalid = box::validate(Space(), upload<Space, T>(boxes));
  ASSERT_EQ(invalid.size(), 40320U - 48);
  EXPECT_EQ(invalid.front().row, 1);
  EXPECT_EQ(invalid.front().status, BoxStatus::bad_corners);
}

TYPED_TEST(BoxForms, ConversionsKeepTheSolid) {
  TORSOR_SETTING;
  const double tolerance = 100 * detail::epsilon<T>;
  const auto expect_same_solids = [&](const Table& a, const Table& b) {
    for (int i = 0; i < a.rows(); ++i) {
      EXPECT_NEAR(true_overlap(a.row(i), b.row(i)).iou, 1, tolerance) << "row " << i;
    }
  };
  RandomBoxes random(1);
  const Table poses = rounded_to<T>(random.boxes(20, 1));
  const Table corners = converted<Space, T>(poses, 24);
  EXPECT_THAT(corners.values, Pointwise(DoubleNear(tolerance), corners_of(poses).values));
  expect_same_solids(poses, converted<Space, T>(corners, 10));

  const Table mirrored{24, reordered(corners.row(0), {4, 5, 6, 7, 0, 1, 2, 3})};
  expect_same_solids(mirrored, converted<Space, T>(mirrored, 10));

  const Table yaws{7, {1, 2, 3, 4, 2, 1, 0.5, 0, 0, 0, 1, 2, 3, -3}};
  for (const int width : {24, 10, 7}) {
    EXPECT_THAT((converted<Space, T>(converted<Space, T>(yaws, width), 7).values),
                Pointwise(DoubleNear(tolerance), yaws.values));
  }

  Table on_their_sides;
  for (int i = 0; i < 20; ++i) {
    const Quaternion<double> heading{{0, 0, random.uniform(-2, 2)}, 1};
    on_their_sides.append(RandomBoxes::values({{}, {1, 2, 3}, heading * random.quarter_turns()}));
  }
  expect_same_solids(on_their_sides, converted<Space, T>(on_their_sides, 7));
}

TYPED_TEST(BoxForms, FlatBoxesConvertToo) {
  TORSOR_SETTING;
  const Table flat = corners_of(Table{10, {1, 2, 3, 0, 2, 3, 1, 2, 3, 4, //
                                           1, 2, 3, 0, 0, 3, 1, 2, 3, 4, //
                                           1, 2, 3, 0, 0, 0, 1, 2, 3, 4}});
  EXPECT_THAT(corners_of(converted<Space, T>(flat, 10)).values,
              Pointwise(DoubleNear(100 * detail::epsilon<T>), flat.values));
}

TYPED_TEST(BoxForms, WhatAFormCannotDescribeBecomesNaN) {
  TORSOR_SETTING;
  BoxValues sheared = unit_cube;
  for (int k = 12; k < 24; k += 3) {
    sheared[k] += 0.01;
  }
  EXPECT_THAT((converted<Space, T>({24, sheared}, 10).values), Each(IsNan()));
  EXPECT_THAT((converted<Space, T>({24, tapered(unit_cube, 0.99)}, 10).values), Each(IsNan()));
  EXPECT_THAT((converted<Space, T>({10, {0, 0, 0, 1, 1, 1, 0.01, 0, 0, 1}}, 7).values),
              Each(IsNan()));
  EXPECT_THAT((converted<Space, T>({7, {0, 0, 0, 1, -1, 1, 0}}, 24).values), Each(IsNan()));
}

double squared_misfit(const BoxValues& pose, const BoxValues& corners) {
  double total = 0;
  for (std::size_t k = 0; const double value : corners_of(pose)) {
    total += std::pow(value - corners[k++], 2);
  }
  return total;
}

TYPED_TEST(BoxForms, FitGivesTheNearestPoseAndHowFarItIs) {
  TORSOR_SETTING;
  RandomBoxes random(9);
  Table given = random.boxes(40, 3);
  given(1, 4) = 0;
  Table corners = corners_of(given);
  for (std::size_t k = 0; k < corners.values.size(); ++k) {
    const double grid = k < std::size_t{20} * 24 ? 1024 : 8;
    corners.values[k] = std::round(corners.values[k] * grid) / grid;
  }
  corners(39, 5) = NAN;
  const auto fitted = poisoned<Space, T>(40, 10);
  const auto moved = poisoned<Space, T>(40, 1);
  box::fit(Space(), upload<Space, T>(corners), fitted, column(moved));
  const Table poses = download(fitted);
  const Table distance = download(moved);
  for (int i = 0; i < 39; ++i) {
    const BoxValues placed = corners_of(poses.row(i));
    double furthest = 0;
    for (int k = 0; k < 24; k += 3) {
      furthest = std::max(furthest,
                          std::hypot(placed[k] - corners(i, k), placed[k + 1] - corners(i, k + 1),
                                     placed[k + 2] - corners(i, k + 2)));
    }
    EXPECT_NEAR(distance(i), furthest, 16 * detail::epsilon<T>) << "row " << i;
    const double least = squared_misfit(poses.row(i), corners.row(i));
    EXPECT_LT(least, squared_misfit(given.row(i), corners.row(i)));
    for (int step = 0; step < 20; ++step) {
      BoxValues other = poses.row(i);
      other[step / 2] += (step % 2 == 0 ? 1 : -1) * (sizeof(T) == 4 ? 1e-4 : 1e-6);
      EXPECT_GT(squared_misfit(other, corners.row(i)), least) << "row " << i << ", step " << step;
    }
  }
  EXPECT_THAT(poses.row(39), Each(testing::IsNan()));
  EXPECT_TRUE(std::isnan(distance(39)));
}

TEST(BoxMotion, MovesEachFormAsItMovesItsCorners) {
  const Sim3<double> motion({1, -2, 3}, {{1, 2, 3}, 4}, 1.5);
  const YawBox<double> upright{{4, 5, 6}, {1, 2, 3}, 0.7};
  const CornerBox<double> corners = motion * box::to_corners(upright);
  for (const PoseBox<double>& moved : {motion * upright, motion * box::to_pose(upright)}) {
    for (int k = 0; k < 8; ++k) {
      EXPECT_LT(norm(box::to_corners(moved).corners[k] - corners.corners[k]), 1e-14);
    }
  }
  EXPECT_EQ(corners.corners[6], motion * box::to_corners(upright).corners[6]);
}

TEST(BoxValuesAndPoses, Print) {
  const YawBox<float> upright{{1, 2, 3}, {4, 5, 6}, 0};
  EXPECT_EQ(detail::text(upright), "{centre [1, 2, 3], size [4, 5, 6], yaw 0}");
  EXPECT_EQ(detail::text(box::to_pose(upright)),
            "{centre [1, 2, 3], size [4, 5, 6], rotation [0, 0, 0, 1]}");
  EXPECT_THAT(detail::text(box::to_corners(upright)), testing::StartsWith("[[-1, -0.5, 0], [3, "));
  EXPECT_EQ(detail::text(box::overlap(upright, upright), ' ', SO3<float>()),
            "{volume 120, iou 1} [0, 0, 0, 1]");
  EXPECT_EQ(detail::text(std::setw(2), Mat<int, 2>::identity()), "[[ 1,  0], [ 0,  1]]");
}

template <class T>
struct MixedForms {
  KOKKOS_FUNCTION Vec4<T> operator()(int /*index*/) const {
    const YawBox<T> upright{{0, 0, 0}, {2, 2, 2}, 0};
    const Box<T> prepared(PoseBox<T>{{1, 0, 0}, {2, 2, 2}, {{0, 0, 0}, 1}});
    return {box::overlap(upright, prepared).iou,
            box::overlap(prepared, box::to_corners(upright)).volume,
            box::volume(box::to_pose(upright)), box::overlap(prepared, prepared).iou};
  }
};

TYPED_TEST(BoxForms, MixInsideAKernel) {
  TORSOR_SETTING;
  const Vec4<T> found = in_kernel<Space>(1, MixedForms<T>{}).front();
  EXPECT_NEAR(found[0], 1.0 / 3, iou_tolerance<T>);
  EXPECT_NEAR(found[1], 4, iou_tolerance<T>);
  EXPECT_EQ(found[2], 8);
  EXPECT_EQ(found[3], 1);
}

} // namespace
} // namespace torsor::test
