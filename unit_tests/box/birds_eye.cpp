#include "box/scenes.hpp"

#include <torsor/box/sparse.hpp>

#include <gmock/gmock.h>

namespace torsor::test {
namespace {

TORSOR_SUITE(BoxBirdsEye);

/// The "volume" is the area that two footprints share.
template <class Space, class T>
Overlaps from_above(const Table& a, const Table& b, BirdsEye view = BirdsEye::z_up) {
  const auto area = poisoned<Space, T>(a.rows(), 1);
  const auto iou = poisoned<Space, T>(a.rows(), 1);
  box::overlap_paired(Space(), upload<Space, T>(a), upload<Space, T>(b), column(area), column(iou),
                      {Ratio::over_union, view});
  return {download(area), download(iou)};
}

BoxValues as_pose(BoxValues upright) {
  const double half_yaw = upright.back() / 2;
  upright.pop_back();
  upright.insert(upright.end(), {0, 0, std::sin(half_yaw), std::cos(half_yaw)});
  return upright;
}

Table in_millimetres(Table corners) {
  for (double& value : corners.values) {
    value = std::round(1000 * value) / 1000;
  }
  return corners;
}

/// Corners at z = 0 and z = 1 over those of the bottom face.
BoxValues on_its_footprint(BoxValues corners) {
  for (int k = 0; k < 12; ++k) {
    corners[k + 12] = k % 3 == 2 ? 1 : corners[k];
    corners[k] = k % 3 == 2 ? 0 : corners[k];
  }
  return corners;
}

/// The same corners with the axes renamed, so that z becomes the one that `view` looks along.
Table turned_for(BirdsEye view, Table corners) {
  const int shift = view == BirdsEye::x_up ? 2 : view == BirdsEye::y_up ? 1 : 0;
  for (auto corner = corners.values.begin(); corner != corners.values.end(); corner += 3) {
    std::rotate(corner, corner + shift, corner + 3);
  }
  return corners;
}

TYPED_TEST(BoxBirdsEye, HeightChangesNoBitInAnyForm) {
  TORSOR_SETTING;
  Table a[3];
  Table b[3];
  const auto append_each_form = [](Table* forms, const BoxValues& upright) {
    forms[0].append(upright);
    forms[1].append(as_pose(upright));
    forms[2].append(corners_of(upright));
  };
  for (const double height : {0.0, 1e-30, 1.0, 3.0, 1e9}) {
    for (const double other : {0.0, 1.5}) {
      append_each_form(a, {0, 0, 0, 4, 2, height, 0.3});
      append_each_form(b, {0.5, 0.2, 100 * other, 3.8, 2.1, other, 0.6});
    }
  }
  for (int k = 0; k < 9; ++k) {
    const Table iou = from_above<Space, T>(a[k / 3], b[k % 3]).iou;
    EXPECT_NEAR(iou(0), 0.626115, 1e-6) << "forms " << k / 3 << " and " << k % 3;
    EXPECT_THAT(iou.values, testing::Each(iou(0))) << "forms " << k / 3 << " and " << k % 3;
  }
}

TYPED_TEST(BoxBirdsEye, AFootprintWithoutAreaIsFlat) {
  TORSOR_SETTING;
  const Table flat{7, {0, 0, 0, 0, 2, 1, 0.3, 0, 0, 0, 4, 0, 0, 0.3, 0, 0, 0, 0, 0, 0, 0}};
  for (const Table& boxes : {flat, corners_of(flat)}) {
    EXPECT_THAT((from_above<Space, T>(boxes, boxes).iou.values), testing::Each(0));
  }
}

TYPED_TEST(BoxBirdsEye, RoundedCornersGiveTheOverlapOfTheirFootprints) {
  TORSOR_SETTING;
  RandomBoxes random(1);
  Table boxes[2];
  for (int i = 0; i < 120; ++i) {
    const double size = i % 4 == 0 ? 0.15 : 1; // a pedestrian or a car
    const double x = random.uniform(-60, 60);
    for (Table& table : boxes) {
      table.append(corners_of({x + size * random.uniform(-1, 1), size * random.uniform(-1, 1),
                               random.uniform(-1, 1), size * random.uniform(3.5, 5),
                               size * random.uniform(1.7, 2), i % 3 == 0 ? 0 : random.uniform(1, 2),
                               random.uniform(-4, 4)}));
    }
  }
  const Table a = rounded_to<T>(in_millimetres(boxes[0]));
  const Table b = rounded_to<T>(in_millimetres(boxes[1]));
  for (const BirdsEye view : {BirdsEye::x_up, BirdsEye::y_up, BirdsEye::z_up}) {
    const Overlaps found = from_above<Space, T>(turned_for(view, a), turned_for(view, b), view);
    for (int i = 0; i < a.rows(); ++i) {
      const TrueOverlap truth =
          true_overlap(on_its_footprint(a.row(i)), on_its_footprint(b.row(i)));
      // Corners within T's own rounding of a parallelogram stand for that parallelogram.
      const double tolerance = iou_tolerance<T> + 2 * detail::epsilon<T> * std::abs(a(i));
      EXPECT_NEAR(found.iou(i), truth.iou, tolerance) << "row " << i;
      EXPECT_NEAR(found.volume(i), truth.volume, 10 * tolerance) << "row " << i;
    }
  }
  EXPECT_THAT((from_above<Space, T>(a, a).iou.values), testing::Each(1));
}

TYPED_TEST(BoxBirdsEye, ASearchFindsRoundedFootprintsAtAnyHeight) {
  TORSOR_SETTING;
  Table cars;
  for (int i = 0; i < 40; ++i) { // each car twice: on the road, and as an outline far above it
    const int car = i / 2;
    cars.append(
        {10.1234 * car, 0.0777 * car, 50.0 * (i % 2), 4.2, 1.8, i % 2 == 0 ? 1.5 : 0, 0.3 * car});
  }
  const auto boxes = upload<Space, T>(in_millimetres(corners_of(cars)));
  const auto scores = poisoned<Space, T>(40, 1);
  const auto kept = Kokkos::create_mirror_view_and_copy(
      Kokkos::HostSpace(), box::nms(Space(), boxes, column(scores), 0.99, {BirdsEye::z_up}));
  ASSERT_EQ(kept.size(), 20U);
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(kept(i), 2 * i);
  }
}

TYPED_TEST(BoxBirdsEye, RoundingMayTipAnEdgeButABoxThatLeansIsInvalid) {
  TORSOR_SETTING;
  const auto is_tilted = [](const BoxValues& box) {
    const auto invalid = box::validate(
        Space(), upload<Space, T>({static_cast<int>(box.size()), box}), BirdsEye::z_up);
    return invalid.size() == 1 && invalid[0].status == BoxStatus::tilted;
  };
  // Heights that lay half-way between two millimetres, and went down at one end of the car.
  const BoxValues car = corners_of({0, 0, 0, 4, 2, 1.5, 0});
  BoxValues tipped = car;
  for (const int corner : {0, 3, 4, 7}) {
    tipped[3 * corner + 2] -= 0.001;
  }
  EXPECT_EQ((from_above<Space, T>({24, tipped}, {24, car}).iou(0)), 1);

  const double half_degree = std::numbers::pi / 360;
  for (const double height : {0.0, 1.5}) {
    for (const BoxValues& leaning : {BoxValues{9, 9, 0, 4, 2, height, half_degree, 0, 0, 1},
                                     BoxValues{9, 9, 0, 4, 2, height, 0, half_degree, 0, 1}}) {
      EXPECT_TRUE(is_tilted(leaning));
      EXPECT_TRUE(is_tilted(corners_of(leaning)));
    }
  }
  EXPECT_TRUE(
      is_tilted(in_millimetres({24, corners_of({9, 9, 0, 4, 2, 1.5, 0.01, 0, 1, 1})}).values));
  EXPECT_TRUE(is_tilted(tapered(car, 0.95)));
}

} // namespace
} // namespace torsor::test
