#include "box/contact_scenes.hpp"
#include "support/errors.hpp"

#include <torsor/box/batch_backward.hpp>
#include <torsor/box/transform.hpp>

namespace torsor::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::IsNan;
using testing::Pointwise;

TORSOR_SUITE(BoxContact);

/// The bound that docs/contact.md gives, as a share of the longest side.
template <class T>
constexpr double distance_tolerance = sizeof(T) == 4 ? 1e-6 : 1e-13;

double number_of(ContactState state) {
  return static_cast<double>(state);
}

Table moved_by(Table boxes, const Table& origins) {
  for (std::int64_t i = 0; i < boxes.rows(); ++i) {
    for (int k = 0; k < 3; ++k) {
      boxes(i, k) -= origins(i, k);
    }
  }
  return boxes;
}

using PatchTables = box::Patches<Table, Table, Table, Table>;

template <class Space, class T>
PatchTables patches_of(const Table& a, const Table& b, double margin = 0) {
  const auto count = poisoned<Space, std::int32_t>(a.rows(), 1);
  const auto points = poisoned<Space, T>(a.rows(), 24);
  using Points = Kokkos::View<T* [8][3], Kokkos::LayoutRight, typename Space::memory_space>;
  const box::Patches to{poisoned<Space, T>(a.rows(), 3), column(count),
                        Points(points.data(), a.rows()), poisoned<Space, T>(a.rows(), 8)};
  box::patch_paired(Space(), upload<Space, T>(a), upload<Space, T>(b), to, margin);
  return {download(to.normal), download(count), download(points), download(to.depths)};
}

TYPED_TEST(BoxContact, MatchesTheOracleOnHardPairs) {
  TORSOR_SETTING;
  for (const auto& [name, make] : contact_families) {
    SCOPED_TRACE(name);
    const auto [a, b] = contact_pairs<T>(make, 1000);
    const ContactTables found = contacts_of<Space, T>(a, b);
    const PatchTables patches = patches_of<Space, T>(a, b, 1e300);
    double worst = 0;
    for (std::int64_t i = 0; i < a.rows(); ++i) {
      SCOPED_TRACE(i);
      const double size = std::max(max(vector_at(a, i, 3)), max(vector_at(b, i, 3)));
      const double tolerance = distance_tolerance<T> * size;
      const double distance = true_distance(a.row(i), b.row(i));
      ASSERT_NEAR(found.distance(i), distance, tolerance);
      worst = std::max(worst, std::abs(found.distance(i) - distance) / size);

      // The move along the normal parts them, and the witnesses lie on the surfaces.
      const Vec3<double> normal = vector_at(found.normal, i);
      ASSERT_NEAR(norm(normal), 1, 16 * detail::epsilon<T>);
      if (distance < 0) {
        ASSERT_NEAR(true_gap_along(a.row(i), b.row(i), found.normal.row(i)), distance, tolerance);
      }
      const double stored = tolerance + 2 * detail::epsilon<T> * norm(vector_at(a, i));
      const auto expect_on_both = [&](const Vec3<double>& on_a, const Vec3<double>& on_b) {
        EXPECT_NEAR(true_distance(a.row(i), point_box(on_a)), 0, stored);
        EXPECT_NEAR(true_distance(b.row(i), point_box(on_b)), 0, stored);
      };
      expect_on_both(vector_at(found.point_a, i), vector_at(found.point_b, i));
      ASSERT_LT(norm(vector_at(found.point_b, i) - vector_at(found.point_a, i) - distance * normal),
                stored);

      const auto count = static_cast<int>(patches.count(i));
      ASSERT_GT(count, 0);
      ASSERT_EQ(patches.normal.row(i), found.normal.row(i));
      const BoxValues depths = patches.depths.row(i);
      ASSERT_NEAR(*std::max_element(depths.begin(), depths.begin() + count), -distance, tolerance);
      for (int k = 0; k < count && i % 8 == 0; ++k) {
        const Vec3<double> point = vector_at(patches.points, i, 3 * k);
        expect_on_both(point + depths[k] / 2 * normal, point - depths[k] / 2 * normal);
      }
    }
    this->RecordProperty(name, detail::text(worst));
  }
}

TYPED_TEST(BoxContact, SwappingFlipsTheNormalAndNothingElse) {
  TORSOR_SETTING;
  for (const auto& [name, make] : contact_families) {
    SCOPED_TRACE(name);
    const auto [a, b] = contact_pairs<T>(make, 300);
    const ContactTables found = contacts_of<Space, T>(a, b);
    const ContactTables swapped = contacts_of<Space, T>(b, a);
    EXPECT_EQ(found.distance.values, swapped.distance.values);
    EXPECT_EQ(found.state.values, swapped.state.values);
    for (std::int64_t i = 0; i < a.rows(); ++i) {
      if (a.row(i) != b.row(i)) {
        ASSERT_EQ(vector_at(found.normal, i), -vector_at(swapped.normal, i)) << i;
        ASSERT_EQ(found.point_a.row(i), swapped.point_b.row(i)) << i;
        ASSERT_EQ(found.point_b.row(i), swapped.point_a.row(i)) << i;
      }
    }
    EXPECT_EQ((patches_of<Space, T>(a, b).points.values),
              (patches_of<Space, T>(b, a).points.values));
  }
}

TYPED_TEST(BoxContact, TellsTheFourStatesAndPutsFlushWitnessesInTheMiddle) {
  TORSOR_SETTING;
  const Table cube{7, {0, 0, 0, 2, 2, 2, 0}};
  const Table others{7, {0,   0, 3, 2, 2, 2, 0, 1, 0, 2, 2, 2, 2, 0,   0, 0, 1.5, 1, 1, 2,  1,
                         0.5, 0, 0, 1, 1, 1, 0, 0, 0, 0, 9, 9, 3, 0.5, 0, 0, 0,   1, 1, -1, 0}};
  const ContactTables found = contacts_of<Space, T>(others, cube);
  EXPECT_THAT(found.distance.values, Pointwise(testing::NanSensitiveDoubleNear(1e-15),
                                               BoxValues{1, 0, -0.5, -1, -2.5, NAN}));
  using enum ContactState;
  EXPECT_EQ(found.state.values,
            (BoxValues{number_of(apart), number_of(touching), number_of(overlapping),
                       number_of(nested), number_of(nested), number_of(invalid)}));
  EXPECT_EQ(found.normal.row(0), (BoxValues{0, 0, -1}));
  EXPECT_EQ(found.point_a.row(0), (BoxValues{0, 0, 2}));
  EXPECT_EQ(found.point_b.row(1), (BoxValues{0.5, 0, 1}));
  for (const Table& output : {found.normal, found.point_a, found.point_b}) {
    EXPECT_THAT(output.row(5), Each(IsNan()));
  }
}

TYPED_TEST(BoxContact, APatchHasTheCornersOfTheSharedFace) {
  TORSOR_SETTING;
  const double eighth = std::numbers::pi / 4;
  const Table cube{7, {0, 0, 0, 2, 2, 2, 0}};
  const Table above{7, {0, 0, 1.75, 2, 2, 2, 0, 0, 0, 1.75, 2, 2, 2,   eighth,
                        2, 0, 1.75, 2, 2, 2, 0, 2, 2, 2,    2, 2, 2,   0,
                        0, 0, 2.25, 2, 2, 2, 0, 0, 0, 0,    1, 1, NAN, 0}};
  const PatchTables found = patches_of<Space, T>(above, cube);
  EXPECT_EQ(found.count.values, (BoxValues{4, 8, 4, 1, 0, 0}));
  EXPECT_EQ(found.depths.row(0), (BoxValues{0.25, 0.25, 0.25, 0.25, 0, 0, 0, 0}));
  for (int k = 0; k < 4; ++k) {
    EXPECT_EQ(detail::magnitudes(vector_at(found.points, 0, 3 * k)), (Vec3<double>{1, 1, 0.875}));
  }
  for (int k = 0; k < 8; ++k) { // a regular octagon
    EXPECT_NEAR(std::hypot(found.points(1, 3 * k), found.points(1, 3 * k + 1)),
                1 / std::cos(eighth / 2), 1e-6);
  }
  EXPECT_EQ(vector_at(found.points, 3), (Vec3<double>{1, 1, 1}));
  EXPECT_THAT(found.normal.row(5), Each(IsNan()));
  EXPECT_EQ((patches_of<Space, T>(above, cube, 0.25).depths.row(4)),
            (BoxValues{-0.25, -0.25, -0.25, -0.25, 0, 0, 0, 0}));
  EXPECT_THAT(error_of([&] { patches_of<Space, T>(above, cube, -1); }), HasSubstr("margin"));
}

TYPED_TEST(BoxContact, AgainstAHalfSpaceOrAPoint) {
  TORSOR_SETTING;
  RandomBoxes random(1);
  const Table boxes = rounded_to<T>(random.boxes(200, 1.5));
  // Within the boxes' reach, the floor is the top of this slab.
  const BoxValues slab{0, 0, -9.75, 20, 20, 20, 0};
  const ContactTables floor = contacts_of<Space, T>(boxes, {4, {0, 0, 4, 1}});
  const PatchTables patches = patches_of<Space, T>(boxes, {4, {0, 0, 4, 1}});
  const ContactTables point = contacts_of<Space, T>(boxes, {3, {0.25, 0, 0.5}});
  const double tolerance = distance_tolerance<T>;
  for (std::int64_t i = 0; i < boxes.rows(); ++i) {
    const BoxValues corners = corners_of(boxes.row(i));
    int below = 0;
    for (int k = 0; k < 8; ++k) {
      below += corners[3 * k + 2] < 0.25 ? 1 : 0;
    }
    EXPECT_NEAR(floor.distance(i), true_distance(boxes.row(i), slab), tolerance);
    EXPECT_EQ(floor.normal.row(i), (BoxValues{0, 0, -1}));
    EXPECT_NEAR(floor.point_b(i, 2), 0.25, tolerance);
    EXPECT_NEAR(true_distance(boxes.row(i), point_box(vector_at(floor.point_a, i))), 0, tolerance);
    EXPECT_EQ(floor.state(i), below == 0 ? 0 : below < 8 ? 2 : 3);
    EXPECT_EQ(patches.count(i), below);
    EXPECT_NEAR(point.distance(i), true_distance(boxes.row(i), point_box({0.25, 0, 0.5})),
                tolerance);
    EXPECT_THAT(point.point_b.row(i), Pointwise(DoubleNear(tolerance), BoxValues{0.25, 0, 0.5}));
  }
  const Table cubes{7, {3, 4, 1, 2, 2, 2, 0.5, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 0}};
  const ContactTables rest =
      contacts_of<Space, T>(cubes, {4, {0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, NAN}});
  EXPECT_THAT(rest.point_a.row(0), Pointwise(DoubleNear(tolerance), BoxValues{3, 4, 0}));
  EXPECT_EQ(rest.state.values, (BoxValues{1, 4, 4}));
}

TYPED_TEST(BoxContact, TakesFlatBoxesAndRectangularCorners) {
  TORSOR_SETTING;
  // Crossed segments, a plate through a plate, and two points in one place.
  const Table a{7, {0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 2, 2, 0, 0, 1, 2, 3, 0, 0, 0, 0}};
  const Table b{7, {0, 0, 1, 0, 2, 0, 0, 0, 0, 0.75, 0, 1, 2, 0, 1, 2, 3, 0, 0, 0, 0}};
  const ContactTables flat = contacts_of<Space, T>(a, b);
  EXPECT_EQ(flat.distance.values, (BoxValues{1, -0.25, 0}));
  EXPECT_EQ(flat.point_a.row(2), (BoxValues{1, 2, 3}));

  const auto [first, second] = contact_pairs<T>(contact_families.at("random"), 100);
  Table corners = corners_of(first);
  std::rotate(&corners(0), &corners(0, 12), &corners(1)); // left-handed
  const Table exact = contacts_of<Space, T>(first, second).distance;
  EXPECT_THAT((contacts_of<Space, T>(corners, second).distance.values),
              Pointwise(DoubleNear(distance_tolerance<T>), exact.values));

  std::ranges::copy(tapered(corners.row(1), 0.99), &corners(1));
  EXPECT_EQ((contacts_of<Space, T>(corners, second).state(1)), number_of(ContactState::invalid));
  const std::vector<InvalidBox> invalid = box::validate_contact(Space(), upload<Space, T>(corners));
  ASSERT_EQ(invalid.size(), 1U);
  EXPECT_EQ(invalid[0].row, 1);
  EXPECT_THAT(detail::text(invalid[0].status), HasSubstr("fit gives the nearest"));
}

template <class Space>
auto list_across_a_cell() {
  return box::Shifted{
      upload<Space, std::int64_t>({2, {2, 0, 0, 1, 2, 1, 2, 0, 1, 1}}),
      upload<Space, std::int32_t>({3, {0, 0, 0, 0, 0, 0, 1, 0, 0, 0, -1, 0, 0, 0, 0}}),
      {0.5, 2, 0}};
}

TYPED_TEST(BoxContact, AListGivesTheBitsOfItsRows) {
  TORSOR_SETTING;
  const Table a = rounded_to<T>(RandomBoxes(2).boxes(3, 1));
  const Table b{7, {0.25, 0, 0, 1, 2, 1, 0.5, 0, 0.5, 1, 1, 1, 1, -1}};
  const Table each_b{7, {0.25, 0, 0,  1,    2,  1, 0.5, 0, 0.5, 1,   1, 1,   1, -1, 0.5, 0.5, 1, 1,
                         1,    1, -1, 0.25, -2, 0, 1,   2, 1,   0.5, 0, 0.5, 1, 1,  1,   1,   -1}};
  Table each_a;
  for (const int row : {2, 0, 2, 2, 1}) {
    each_a.append(a.row(row));
  }
  const ContactTables listed = contacts_of<Space, T>(a, b, 5, list_across_a_cell<Space>());
  const ContactTables paired = contacts_of<Space, T>(each_a, each_b);
  EXPECT_EQ(listed.distance.values, paired.distance.values);
  EXPECT_EQ(listed.point_b.values, paired.point_b.values);
  EXPECT_THAT(error_of([&] { contacts_of<Space, T>(a, b); }),
              HasSubstr("b must have 3 rows, as a has, or one, but has 2"));
  EXPECT_THAT(error_of([&] { contacts_of<Space, T>(b, b, 5, list_across_a_cell<Space>()); }),
              HasSubstr("pair 0 must have one of the 2 rows"));
}

template <class Space, class T>
Gradients<Table> distance_gradients(const Table& a, const Table& b, double weight = 1) {
  const auto grad_a = poisoned<Space, T>(a.rows(), a.width);
  const auto grad_b = poisoned<Space, T>(b.rows(), b.width);
  box::distance_paired_backward(Space(), column(upload<Space, T>({1, BoxValues(a.rows(), weight)})),
                                upload<Space, T>(a), upload<Space, T>(b), grad_a, grad_b);
  return {download(grad_a), download(grad_b)};
}

/// Takes a box, a half-space or a point second.
double distance_to_any(const BoxValues& box, const BoxValues& other) {
  if (other.size() == 4) {
    const BoxValues normal(other.begin(), other.begin() + 3);
    return true_gap_along(point_box({}), box, normal) -
           other[3] / std::hypot(other[0], other[1], other[2]);
  }
  return true_distance(box, other.size() == 3 ? point_box({other[0], other[1], other[2]}) : other);
}

TYPED_TEST(BoxContact, TheDistancesGradientMatchesFiniteDifferences) {
  TORSOR_SETTING;
  constexpr int count = 30;
  RandomBoxes random(3);
  Table a = random.boxes(count, 0.8);
  a(0, 9) = 3;
  a = rounded_to<T>(a);
  Table spaces;
  Table points;
  for (int i = 0; i < count; ++i) {
    const Vec3<double> v = random.vector(-1, 1);
    spaces.append({v[0], v[1], v[2], random.uniform(-1, 1)});
    points.append({v[0], v[1], v[2]});
  }
  for (const Table& given :
       {random.boxes(count, 0.8), random.upright_boxes(count, 0.8), spaces, points}) {
    const Table b = rounded_to<T>(given);
    const Gradients<Table> found = distance_gradients<Space, T>(a, b, -2);
    for (int i = 0; i < count; ++i) {
      for (int k = 0; k < a.width + b.width; ++k) {
        const auto moved = [&](double by) {
          Gradients<BoxValues> both{a.row(i), b.row(i)};
          (k < a.width ? both.first[k] : both.second[k - a.width]) += by;
          return distance_to_any(both.first, both.second);
        };
        const double slope = -2 * (moved(1e-6) - moved(-1e-6)) / 2e-6;
        EXPECT_NEAR(k < a.width ? found.first(i, k) : found.second(i, k - a.width), slope,
                    (1 + std::abs(slope)) * (sizeof(T) == 4 ? 2e-7 : 1e-8))
            << "row " << i << ", value " << k << " against " << b.width;
      }
    }
  }
}

TYPED_TEST(BoxContact, GradientsSumOverAListAndOverOneFloor) {
  TORSOR_SETTING;
  Table a = rounded_to<T>(RandomBoxes(4).boxes(70, 1));
  a(1, 3) = NAN;
  const Table floor{4, {0, 1, 2, 0.5}};
  Table floors;
  for (int i = 0; i < 70; ++i) {
    floors.append(floor.values);
  }
  const Gradients<Table> each = distance_gradients<Space, T>(a, floors);
  const Gradients<Table> one = distance_gradients<Space, T>(a, floor);
  EXPECT_THAT(each.second.row(1), Each(IsNan()));
  EXPECT_THAT(one.first.row(1), Each(IsNan()));
  for (int k = 0; k < 4; ++k) {
    double total = 0;
    for (int i = 0; i < 70; ++i) {
      total += i == 1 ? 0 : each.second(i, k);
    }
    EXPECT_NEAR(one.second(0, k), total, 70 * detail::epsilon<T> * (1 + std::abs(total)));
  }

  const Table b{7, {0.25, 0, 0, 1, 2, 1, 0.5, 0, 0.5, 1, 1, 1, 1, -1}};
  const auto grad_a = poisoned<Space, T>(70, 10);
  const auto grad_b = poisoned<Space, T>(2, 7);
  box::distance_listed_backward(Space(), column(upload<Space, T>({1, {1, 1, 0, 1, 1}})),
                                upload<Space, T>(a), upload<Space, T>(b),
                                list_across_a_cell<Space>(), grad_a, grad_b);
  Table twice;
  twice.append(a.row(2));
  twice.append(a.row(2));
  const Gradients<Table> parts = distance_gradients<Space, T>(
      twice, {7, {0.25, 0, 0, 1, 2, 1, 0.5, 0.25, -2, 0, 1, 2, 1, 0.5}});
  for (int k = 0; k < 7; ++k) {
    EXPECT_NEAR(download(grad_a)(2, k), parts.first(0, k) + parts.first(1, k), 1e-6);
    EXPECT_NEAR(download(grad_b)(0, k), parts.second(0, k) + parts.second(1, k), 1e-6);
  }
  EXPECT_THAT(download(grad_a).row(1), Each(IsNan()));
  EXPECT_THAT(download(grad_a).row(3), Each(0));
  EXPECT_THAT(download(grad_b).row(1), Each(testing::Not(IsNan())));
}

template <class Space, class T>
Table wrenches_of(const Table& gradient, const Table& boxes) {
  const auto wrenches = poisoned<Space, T>(boxes.rows(), 6);
  box::wrench(Space(), upload<Space, T>(gradient), upload<Space, T>(boxes), wrenches);
  return download(wrenches);
}

TYPED_TEST(BoxContact, WrenchesActAtTheWitnessesInEveryForm) {
  TORSOR_SETTING;
  RandomBoxes random(5);
  Table poses = random.boxes(40, 0.7);
  poses(0, 9) = 5;
  poses = rounded_to<T>(poses);
  const Table b = rounded_to<T>(random.upright_boxes(40, 0.7));
  Table corners = rounded_to<T>(corners_of(poses));
  std::rotate(&corners(0), &corners(0, 12), &corners(1)); // left-handed
  const double tolerance = 32 * detail::epsilon<T>;
  for (const Table& a : {poses, corners}) {
    const ContactTables found = contacts_of<Space, T>(a, b);
    const Gradients<Table> gradients = distance_gradients<Space, T>(a, b);
    const Table on_a = wrenches_of<Space, T>(gradients.first, a);
    const Table on_b = wrenches_of<Space, T>(gradients.second, b);
    const Table arms_a = moved_by(found.point_a, poses);
    const Table arms_b = moved_by(found.point_b, b);
    for (int i = 0; i < 40; ++i) {
      const Vec3<double> pull = vector_at(found.normal, i);
      EXPECT_LT(norm(vector_at(on_a, i) - pull), tolerance);
      EXPECT_LT(norm(vector_at(on_b, i) + pull), tolerance);
      EXPECT_LT(norm(vector_at(on_a, i, 3) - cross(vector_at(arms_a, i), pull)), tolerance);
      EXPECT_NEAR(on_b(i, 5), cross(vector_at(arms_b, i), -pull)[2], tolerance);
    }
  }
}

template <class T>
struct Single {
  Contact<T> boxes, floor, point;
  ContactPatch<T> patch;
  Wrench<T> by_distance, by_volume;
};

template <class T>
struct TiltedOverACube {
  KOKKOS_FUNCTION Single<T> operator()(int /*i*/) const {
    const YawBox<T> cube{{}, {2, 2, 2}, 0};
    // An edge along y, 0.25 deep in the cube's top, at x = 0.5.
    const SE3<T> motion({T(0.5), 0, T(0.75) + Kokkos::sqrt(T(0.5))},
                        SO3<T>::exp({0, T(std::numbers::pi / 4), 0}).rotation());
    const PoseBox<T> tilted = motion * PoseBox<T>{{}, {1, 1, 1}, {{}, 1}};
    return {box::contact(cube, tilted),
            box::contact(tilted, HalfSpace<T>{{0, 0, 1}, 1}),
            box::contact(box::to_corners(cube), Vec3<T>{4, 5, 0}),
            box::patch(cube, tilted),
            box::wrench(box::distance_backward(-1, box::to_pose(cube), tilted).first,
                        box::to_pose(cube)),
            box::wrench(box::overlap_backward({1, 0}, box::to_pose(cube), tilted).first,
                        box::to_pose(cube))};
  }
};

TYPED_TEST(BoxContact, WithinAKernel) {
  TORSOR_SETTING;
  const Single<T> found = in_kernel<Space>(1, TiltedOverACube<T>())[0];
  const auto expect = [](const Vec3<T>& actual, const Vec3<T>& exact) {
    EXPECT_LT(norm(actual - exact), 8 * detail::epsilon<T>) << actual;
  };
  EXPECT_NEAR(found.boxes.distance, -0.25, distance_tolerance<T>);
  EXPECT_NEAR(found.floor.distance, -0.25, distance_tolerance<T>);
  EXPECT_EQ(detail::text(found.point),
            "{apart, distance 5, normal [0.6, 0.8, 0], from [1, 1, 0] to [4, 5, 0]}");
  expect(found.boxes.point_a, {0.5, 0, 1});
  expect(found.floor.point_a, {0.5, 0, 0.75});
  EXPECT_EQ(found.patch.count, 2);
  expect(found.patch.points[0] + found.patch.points[1], {1, 0, 1.75});
  // Both energies push the cube down at x = 0.5. The wedge is 0.5 wide and 1 long.
  expect(found.by_distance.force, {0, 0, -1});
  expect(found.by_distance.torque, {0, 0.5, 0});
  expect(found.by_volume.force, {0, 0, -0.5});
  expect(found.by_volume.torque, {0, 0.25, 0});
}

} // namespace
} // namespace torsor::test
