#include "box/contact_scenes.hpp"

#include <torsor/box/sparse.hpp>

#include <gmock/gmock.h>

namespace torsor::test {
namespace {

TORSOR_SUITE(BoxIntersection);

template <class Space, class T>
std::pair<Table, Table> intersections_of(const Table& a, const Table& b) {
  const auto volume = poisoned<Space, T>(a.rows(), 1);
  const auto centroid = poisoned<Space, T>(a.rows(), 3);
  box::intersection_paired(Space(), upload<Space, T>(a), upload<Space, T>(b), column(volume),
                           centroid);
  return {download(volume), download(centroid)};
}

/// Pairs of these families, moved along their normals until they are so deep.
template <class T>
std::pair<Table, Table> pressed_together(double depth, int count) {
  std::pair<Table, Table> all;
  for (const char* name : {"random", "face on face", "edge on edge", "flush", "nearly parallel"}) {
    auto [a, b] = contact_pairs<double>(contact_families.at(name), count);
    const ContactTables found = contacts_of<Kokkos::DefaultHostExecutionSpace, double>(a, b);
    for (int i = 0; i < count; ++i) {
      for (int k = 0; k < 3; ++k) {
        b(i, k) -= (found.distance(i) + depth) * found.normal(i, k);
      }
      if (true_distance(a.row(i), b.row(i)) < -0.9 * depth) {
        all.first.append(a.row(i));
        all.second.append(b.row(i));
      }
    }
  }
  EXPECT_GT(all.first.rows(), 3 * count);
  return {rounded_to<T>(all.first), rounded_to<T>(all.second)};
}

TYPED_TEST(BoxIntersection, OfASliverIsAccurateRelativeToItself) {
  TORSOR_SETTING;
  const auto [first, second] = pressed_together<T>(sizeof(T) == 4 ? 1e-3 : 1e-9, 100);
  double worst = 0;
  for (const Table& b : {second, rounded_to<T>(corners_of(second))}) {
    const auto [volume, centroid] = intersections_of<Space, T>(first, b);
    EXPECT_EQ((intersections_of<Space, T>(b, first).second.values), centroid.values);
    for (std::int64_t i = 0; i < b.rows(); ++i) {
      const TrueIntersection exact = true_intersection(first.row(i), b.row(i));
      ASSERT_NEAR(volume(i), exact.volume, 1e-3 * exact.volume) << "row " << i;
      for (int k = 0; k < 3; ++k) {
        ASSERT_NEAR(centroid(i, k), exact.centroid[k], 1e-3 * exact.extent) << "row " << i;
      }
      worst = std::max(worst, std::abs(volume(i) / exact.volume - 1));
    }
  }
  this->RecordProperty("worst", detail::text(worst));
}

TYPED_TEST(BoxIntersection, OfFrustumsFlatBoxesAndInvalidOnes) {
  TORSOR_SETTING;
  const Table a = rounded_to<T>(mixed_scene(60, 1));
  const Table b = rounded_to<T>(mixed_scene(60, 2));
  const auto [volume, centroid] = intersections_of<Space, T>(a, b);
  EXPECT_EQ(volume(3), 0);
  EXPECT_TRUE(std::isnan(volume(4)));
  for (int i = 5; i < 53; ++i) {
    const TrueIntersection exact = true_intersection(a.row(i), b.row(i));
    EXPECT_NEAR(volume(i), exact.volume, iou_tolerance<T> * exact.volume) << "row " << i;
    EXPECT_THAT(centroid(i), testing::NanSensitiveDoubleNear(exact.centroid[0], iou_tolerance<T>));
  }
  // A frustum of height 1, from the side 1 to the side 1 / 2.
  const Table frustum{24, tapered(unit_cube, 0.5)};
  const auto [own, middle] = intersections_of<Space, T>(frustum, frustum);
  EXPECT_NEAR(own(0), 7.0 / 12, iou_tolerance<T>);
  EXPECT_NEAR(middle(0, 2), 11.0 / 28, iou_tolerance<T>);
}

TYPED_TEST(BoxIntersection, ASearchMissesNoPairThatIsAFewRoundingsDeep) {
  TORSOR_SETTING;
  // Coordinates reach 2 or 3, whose spacing is two epsilons.
  const auto [a, poses] = pressed_together<T>(16 * 2 * detail::epsilon<T>, 200);
  Table frustums;
  for (std::int64_t i = 0; i < poses.rows(); ++i) {
    frustums.append(tapered(corners_of(poses.row(i)), 1.25));
  }
  Table offsets{1, {}};
  for (std::int64_t i = 0; i <= a.rows(); ++i) {
    offsets.append({static_cast<double>(i)});
  }
  const auto segments = column(upload<Space, std::int64_t>(offsets));
  for (const Table& b : {poses, corners_of(poses), frustums}) {
    const auto found = box::overlap_sparse(Space(), box::Ragged{upload<Space, T>(a), segments},
                                           box::Ragged{upload<Space, T>(b), segments});
    EXPECT_EQ(std::ssize(found.iou), a.rows()) << b.width;
  }
}

} // namespace
} // namespace torsor::test
