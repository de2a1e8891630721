#include "box/gradient_checks.hpp"
#include "support/errors.hpp"

#include <torsor/box/backward.hpp>
#include <torsor/box/batch_backward.hpp>

namespace torsor::test {
namespace {

TORSOR_SUITE(BoxGradients);

constexpr double volume_weight = 0.75;
constexpr double iou_weight = -1.25;

double weighted_overlap(const BoxValues& a, const BoxValues& b) {
  const TrueOverlap exact = true_overlap(a, b);
  return volume_weight * exact.volume + iou_weight * exact.iou;
}

double true_loss(const BoxValues& a, const BoxValues& b) {
  const BoxValues corners[] = {corners_of(a), corners_of(b)};
  double distance = 0;
  double diagonal = 0;
  for (int axis = 0; axis < 3; ++axis) {
    double gap = 0;
    std::vector<double> all;
    for (int k = 0; k < 8; ++k) {
      gap += (corners[0][3 * k + axis] - corners[1][3 * k + axis]) / 8;
      all.insert(all.end(), {corners[0][3 * k + axis], corners[1][3 * k + axis]});
    }
    distance += gap * gap;
    diagonal += std::pow(std::ranges::max(all) - std::ranges::min(all), 2);
  }
  return 1 - true_overlap(a, b).iou + distance / diagonal;
}

enum class Of : std::uint8_t { overlap, volume, iou, loss };

template <class Space, class T>
Gradients<Table> paired_gradients(const Table& a, const Table& b, Of what = Of::overlap) {
  const auto grad_a = poisoned<Space, T>(a.rows(), a.width);
  const auto grad_b = poisoned<Space, T>(b.rows(), b.width);
  const auto weight = [&](double value) { return column(filled<Space, T>(a.rows(), value)); };
  if (what == Of::loss) {
    box::diou_loss_backward(Space(), weight(1), upload<Space, T>(a), upload<Space, T>(b), grad_a,
                            grad_b);
  } else {
    box::overlap_paired_backward(Space(), weight(what == Of::iou ? 0 : volume_weight),
                                 weight(what == Of::volume ? 0 : iou_weight), upload<Space, T>(a),
                                 upload<Space, T>(b), grad_a, grad_b);
  }
  return {download(grad_a), download(grad_b)};
}

TYPED_TEST(BoxGradients, MatchFiniteDifferencesInEveryForm) {
  TORSOR_SETTING;
  double worst = 0;
  for (const Table& a : boxes_of_each_form<T>(1, 6, 0.5)) {
    for (const Table& b : boxes_of_each_form<T>(2, 6, 0.5)) {
      worst =
          std::max(worst, worst_error(weighted_overlap, a, b, paired_gradients<Space, T>(a, b)));
    }
  }
  EXPECT_LT(worst, gradient_tolerance<T>);
  this->RecordProperty("worst", detail::text(worst));
}

TYPED_TEST(BoxGradients, OfTheLossAlsoPullBoxesThatAreApart) {
  TORSOR_SETTING;
  for (const double spread : {0.4, 5.0}) {
    const std::vector<Table> a = boxes_of_each_form<T>(3, 5, spread);
    const std::vector<Table> b = boxes_of_each_form<T>(4, 5, spread);
    for (int form = 0; form < 3; ++form) {
      const Table& other = b[(form + 1) % 3];
      EXPECT_LT(worst_error(true_loss, a[form], other,
                            paired_gradients<Space, T>(a[form], other, Of::loss)),
                gradient_tolerance<T>);
      const auto loss = poisoned<Space, T>(5, 1);
      box::diou_loss(Space(), upload<Space, T>(a[form]), upload<Space, T>(other), column(loss));
      EXPECT_NEAR(download(loss)(4), true_loss(a[form].row(4), other.row(4)), iou_tolerance<T>);
    }
  }
}

TYPED_TEST(BoxGradients, AreRightForUprightBoxesOnOneFloor) {
  TORSOR_SETTING;
  RandomBoxes random(5);
  Table a = rounded_to<T>(random.upright_boxes(20, 0.5));
  Table b = rounded_to<T>(random.upright_boxes(20, 0.5));
  for (int i = 0; i < 20; ++i) {
    b(i, 5) = i % 2 == 0 ? a(i, 5) : b(i, 5); // the same ceiling too
    b(i, 6) = i % 3 == 0 ? a(i, 6) : b(i, 6);
    a(i, 2) = a(i, 5) / 2;
    b(i, 2) = b(i, 5) / 2;
  }
  EXPECT_LT(worst_error(weighted_overlap, a, b, paired_gradients<Space, T>(a, b)),
            gradient_tolerance<T>);
}

TYPED_TEST(BoxGradients, ASlabsWidthDoesNotMakeANearFaceCoincide) {
  TORSOR_SETTING;
  const Quaternion<double> upright{{}, 1};
  const Quaternion<double> turned{{0, 0, 0.25}, 1};
  const Quaternion<double> leaning{{0.5, -0.25, 0.125}, 1};
  for (const Quaternion<double>& q : {upright, turned, leaning}) {
    const Vec3<double> up =
        rotate(Quaternion<double>::from_values(normalize(q.values())), {0, 0, 1});
    // The cube's bottom is just inside the slab, and its top is outside or just inside too.
    for (const auto& [thickness, by_height] : {std::pair{0.5, -1.0}, std::pair{1 + 2e-6, 0.0}}) {
      const double height = by_height == 0 ? 0 : 0.75 - 1e-6;
      Table cubes;
      Table slabs;
      for (const Vec2<double>& sides :
           std::vector<Vec2<double>>{{9, 9}, {1e9, 1e9}, {1e15, 1e15}, {9, 1e15}}) {
        cubes.append(RandomBoxes::values({height * up, {1, 1, 1}, q}));
        slabs.append(RandomBoxes::values({{}, {sides[0], sides[1], thickness}, q}));
      }
      const auto [of_cubes, of_slabs] = paired_gradients<Space, T>(cubes, slabs, Of::volume);
      for (int i = 0; i < cubes.rows(); ++i) {
        SCOPED_TRACE(detail::join(slabs.row(i)));
        const auto expect = [](double found, double exact) {
          EXPECT_NEAR(found, volume_weight * exact, gradient_tolerance<T>);
        };
        for (int k = 0; k < 3; ++k) {
          expect(of_cubes(i, k), by_height * up[k]);
          expect(of_slabs(i, k), -by_height * up[k]);
        }
        expect(of_cubes(i, 5), 1 + by_height / 2);
        expect(of_slabs(i, 5), -by_height / 2);
      }
    }
  }
}

/// Rounding must not decide on which side of the kink a pair lies.
TYPED_TEST(BoxGradients, FacesCoincideInAnyFrameAndAtAnyWidth) {
  TORSOR_SETTING;
  RandomBoxes random(8);
  Table cubes;
  Table slabs;
  for (int i = 0; i < 300; ++i) {
    // Whole numbers, so that both quaternions are exact in float. They differ by a turn about z.
    const Vec3<double> axis = (8 * random.vector(-1, 1)).cast<int>().cast<double>();
    const Quaternion<double> q{axis, static_cast<double>(random.integer(1, 8))};
    const Vec3<double> centre = random.power_of_ten(-1, 4) * random.vector(-1, 1);
    const double width = random.power_of_ten(0.5, 12);
    cubes.append(RandomBoxes::values({centre, {1, 1, 1}, q * Quaternion<double>{{0, 0, 3}, 4}}));
    slabs.append(RandomBoxes::values({centre, {width, 2 * width, 1}, q}));
  }
  // Making either box thinner loses volume, and making it thicker gains none.
  const auto [of_cubes, of_slabs] = paired_gradients<Space, T>(cubes, slabs, Of::volume);
  for (int i = 0; i < cubes.rows(); ++i) {
    EXPECT_NEAR(of_cubes(i, 5), volume_weight / 2, gradient_tolerance<T>) << "row " << i;
    EXPECT_NEAR(of_slabs(i, 5), volume_weight / 2, iou_tolerance<T>) << "row " << i;
  }
}

TYPED_TEST(BoxGradients, VanishForIdenticalBoxesAndAreFiniteForTheHardCases) {
  TORSOR_SETTING;
  for (const Table& boxes : boxes_of_each_form<T>(6, 50, 9)) {
    for (const Of what : {Of::iou, Of::loss}) {
      const Gradients<Table> found = paired_gradients<Space, T>(boxes, boxes, what);
      EXPECT_THAT(found.first.values, testing::Each(testing::DoubleNear(0, 1e-9)));
      EXPECT_THAT(found.second.values, testing::Each(testing::DoubleNear(0, 1e-9)));
    }
  }
  Table a;
  Table b;
  for (const BoxCase& hard : box_cases()) {
    Table both;
    both.append(hard.a);
    both.append(hard.b);
    if (box::validate_backward(Space(), upload<Space, T>(both)).empty()) {
      a.append(hard.a);
      b.append(hard.b);
    }
  }
  EXPECT_GT(a.rows(), 25);
  for (const Of what : {Of::overlap, Of::loss}) {
    const Gradients<Table> found = paired_gradients<Space, T>(a, b, what);
    const auto finite = testing::Truly([](double x) { return std::isfinite(x); });
    EXPECT_THAT(found.first.values, testing::Each(finite));
    EXPECT_THAT(found.second.values, testing::Each(finite));
  }
}

TYPED_TEST(BoxGradients, OfAllPairsSumThePairedOnes) {
  TORSOR_SETTING;
  constexpr int n = 37;
  constexpr int m = 70;
  RandomBoxes random(7);
  Table a = random.boxes(n, 1);
  const Table b = random.upright_boxes(m, 1);
  a(5, 0) = NAN;
  Table each_a;
  Table each_b;
  for (int k = 0; k < n * m; ++k) {
    each_a.append(a.row(k / m));
    each_b.append(b.row(k % m));
  }
  const Gradients<Table> each = paired_gradients<Space, T>(each_a, each_b);
  Gradients<Table> sums{{10, BoxValues(a.values.size())}, {7, BoxValues(b.values.size())}};
  for (int k = 0; k < n * m; ++k) {
    for (int i = 0; i < 10; ++i) {
      sums.first(k / m, i) += each.first(k, i);
      sums.second(k % m, i % 7) += k / m == 5 || i >= 7 ? 0 : each.second(k, i);
    }
  }
  const auto grad_a = poisoned<Space, T>(n, 10);
  const auto grad_b = poisoned<Space, T, Kokkos::LayoutLeft>(m, 7);
  const auto run = [&](const auto& first, const auto& second) {
    box::overlap_backward(Space(), filled<Space, T>(n, volume_weight, m),
                          filled<Space, T>(n, iou_weight, m), upload<Space, T>(a),
                          upload<Space, T>(b), first, second);
  };
  run(grad_a, skip);
  run(skip, grad_b);
  // Each of a sum's terms was rounded to T here.
  const auto near = testing::NanSensitiveDoubleNear(m * detail::epsilon<T>);
  EXPECT_THAT(download(grad_a).values, testing::Pointwise(near, sums.first.values));
  EXPECT_THAT(download(grad_b).values, testing::Pointwise(near, sums.second.values));
  EXPECT_THAT(error_of([&] { run(grad_b, skip); }),
              HasSubstr("grad_a must have the shape of its boxes, (37, 10), but has (70, 7)"));
}

TYPED_TEST(BoxGradients, AreReportedAsUnsupportedForFrustums) {
  TORSOR_SETTING;
  Table a;
  a.append(rounded_to<float>({24, corners_of({0.3, 0.2, 0.1, 1, 1, 1, 0.4})}).values);
  a.append(tapered(unit_cube, 0.5));
  const std::vector<InvalidBox> invalid = box::validate_backward(Space(), upload<Space, T>(a));
  ASSERT_EQ(invalid.size(), 1U);
  EXPECT_EQ(invalid[0].row, 1);
  EXPECT_EQ(invalid[0].status, BoxStatus::not_parallelepiped);

  const Table cubes{7, {0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 0}};
  const Gradients<Table> found = paired_gradients<Space, T>(a, cubes);
  EXPECT_THAT(found.first.row(0), testing::Each(testing::Not(testing::IsNan())));
  EXPECT_THAT(found.first.row(1), testing::Each(testing::IsNan()));
  EXPECT_THAT(found.second.values, testing::Each(testing::Not(testing::IsNan())));
}

TYPED_TEST(BoxGradients, OfAParallelepipedHoldAgainstAnyValidSolid) {
  TORSOR_SETTING;
  Table solids;
  RandomBoxes random(9);
  for (int i = 0; i < 6; ++i) {
    BoxValues corners = tapered(corners_of(random.boxes(1, 0.4).row(0)), i < 3 ? i / 3.0 : 1);
    for (double& value : corners) {
      value = i < 3 ? value : std::round(value * 1000) / 1000;
    }
    solids.append(corners);
  }
  solids = rounded_to<T>(solids);
  for (const Table& a : boxes_of_each_form<T>(10, 6, 0.4)) {
    for (const Of what : {Of::overlap, Of::loss}) {
      const Gradients<Table> found = paired_gradients<Space, T>(a, solids, what);
      EXPECT_LT(worst_error(what == Of::loss ? true_loss : weighted_overlap, a, solids,
                            {found.first, {}}),
                gradient_tolerance<T>);
      EXPECT_THAT(
          (paired_gradients<Space, T>(solids, a, what).second.values),
          testing::Pointwise(testing::DoubleNear(gradient_tolerance<T>), found.first.values));
    }
  }
  // A frustum's bottom is flush with a box's, and then dips into a very wide slab.
  const Table frustum{24, tapered(unit_cube, 0.5)};
  const Table flush =
      paired_gradients<Space, T>({7, {0, 0, 2, 9, 9, 4, 0}}, frustum, Of::volume).first;
  EXPECT_NEAR(flush(0, 2), -volume_weight / 2, gradient_tolerance<T>);
  const Table slab =
      paired_gradients<Space, T>({7, {0, 0, 0, 1e15, 1e15, 1, 0.3}}, frustum, Of::volume).first;
  EXPECT_NEAR(slab(0, 2), volume_weight * 0.75 * 0.75, gradient_tolerance<T>);
}

TYPED_TEST(BoxGradients, OfUprightBoxesHoldForTiltsTooAndAboutEachAxis) {
  TORSOR_SETTING;
  RandomBoxes random(11);
  Table sets[2];
  for (int i = 0; i < 36; ++i) {
    RandomBoxes::Pose pose = random.box(0.5);
    pose.rotation.xyz *= Mat3<double>::identity()[i / 12];
    sets[i % 2].append(RandomBoxes::values(pose));
  }
  const Table a = rounded_to<T>(sets[0]);
  const Table b = rounded_to<T>(sets[1]);
  EXPECT_LT(worst_error(weighted_overlap, a, b, paired_gradients<Space, T>(a, b)),
            gradient_tolerance<T>);
}

template <class T, class View>
struct OfSinglePoses {
  View a, b;

  KOKKOS_FUNCTION Gradients<PoseBox<T>> operator()(int i) const {
    const auto pose = [i](const View& rows) {
      return PoseBox<T>{{rows(i, 0), rows(i, 1), rows(i, 2)},
                        {rows(i, 3), rows(i, 4), rows(i, 5)},
                        {{rows(i, 6), rows(i, 7), rows(i, 8)}, rows(i, 9)}};
    };
    return box::overlap_backward({+volume_weight, +iou_weight}, pose(a), pose(b));
  }
};

TYPED_TEST(BoxGradients, WithinAKernelAreTheBatchedOnes) {
  TORSOR_SETTING;
  RandomBoxes random(12);
  Table a = random.boxes(300, 0.8);
  Table b = random.boxes(300, 0.8);
  for (int i = 0; i < 100; ++i) { // with two flush faces, and every other pair identical
    std::ranges::copy(a.row(i), &b(i));
    b(i, 3) *= i % 2 == 0 ? 1 : 0.5;
  }
  const Gradients<Table> batched = paired_gradients<Space, T>(a, b);
  const auto single = in_kernel<Space>(
      300, OfSinglePoses<T, Matrix<Space, T>>{upload<Space, T>(a), upload<Space, T>(b)});
  for (int i = 0; i < 300; ++i) {
    for (const bool of_a : {true, false}) {
      const auto [centre, size, q] = of_a ? single[i].first : single[i].second;
      EXPECT_THAT(RandomBoxes::values({centre.template cast<double>(),
                                       size.template cast<double>(),
                                       {q.xyz.template cast<double>(), q.w}}),
                  testing::Pointwise(testing::DoubleNear(sizeof(T) == 4 ? 2e-6 : 1e-12),
                                     (of_a ? batched.first : batched.second).row(i)))
          << "row " << i;
    }
  }
}

template <class T>
struct StepTowardsACube {
  KOKKOS_FUNCTION Gradients<YawBox<T>, PoseBox<T>> operator()(int i) const {
    const YawBox<T> moving{{T(0.5) + 3 * i, 0, 0}, {1, 4, 4}, 0};
    const PoseBox<T> cube{{}, {1, 1, 1}, {{}, 1}};
    return i == 0 ? box::overlap_backward({1, 0}, moving, cube)
                  : box::diou_loss_backward(1, moving, cube);
  }
};

/// Each backward pass on prepared Boxes, and then on the corners of their forms.
template <class T>
struct PreparedAndByCorners {
  template <class A, class B>
  KOKKOS_FUNCTION static CornerBox<T> gradient(int which, const A& a, const B& b) {
    return which == 0   ? box::overlap_backward({1, 2}, a, b).first
           : which == 1 ? box::diou_loss_backward(1, a, b).second
                        : box::volume_backward(1, a);
  }

  KOKKOS_FUNCTION Gradients<CornerBox<T>> operator()(int i) const {
    // The sides are not in order of length, as a Box keeps them.
    const YawBox<T> a{{T(0.3), T(0.1), T(0.2)}, {3, 1, 2}, T(0.4)};
    const PoseBox<T> b{{}, {2, 3, 1}, {{1, 2, 3}, 9}};
    return {gradient(i, Box<T>(a), Box<T>(b)), gradient(i, box::to_corners(a), box::to_corners(b))};
  }
};

TYPED_TEST(BoxGradients, OfAPreparedBoxAreByItsCorners) {
  TORSOR_SETTING;
  for (const auto& [prepared, by_corners] : in_kernel<Space>(3, PreparedAndByCorners<T>())) {
    EXPECT_GT(norm(by_corners.corners[0]), 0.01);
    for (int k = 0; k < 8; ++k) {
      EXPECT_LT(norm(prepared.corners[k] - by_corners.corners[k]), 16 * detail::epsilon<T>);
    }
  }
  const YawBox<T> moving{{T(0.5), 0, 0}, {1, 4, 4}, 0};
  const CornerBox<T> cube = box::to_corners(YawBox<T>{{}, {1, 1, 1}, 0});
  EXPECT_NEAR(box::overlap_backward({1, 0}, moving, Box<T>(cube)).first.centre[0], -1,
              gradient_tolerance<T>);
  EXPECT_EQ(box::diou_loss(moving, Box<T>(cube)), box::diou_loss(moving, cube));

  CornerBox<T> wedge = cube;
  wedge.corners[4] = wedge.corners[7];
  wedge.corners[5] = wedge.corners[6];
  EXPECT_TRUE(is_valid(box::validate(wedge)));
  EXPECT_TRUE(
      std::isnan(box::overlap_backward({1, 0}, moving, Box<T>(wedge)).second.corners[0][0]));
}

TYPED_TEST(BoxGradients, OfSinglePairsAndOfOwnVolumes) {
  TORSOR_SETTING;
  const auto found = in_kernel<Space>(2, StepTowardsACube<T>());
  EXPECT_NEAR(found[0].first.centre[0], -1, 1e-6);
  EXPECT_NEAR(found[0].second.size[1], 0.5, 1e-6);
  const double diagonal = 4.5 * 4.5 + 32;
  EXPECT_NEAR(found[1].first.centre[0], 7 / diagonal - 3.5 * 3.5 * 9 / (diagonal * diagonal), 1e-6);

  const auto grad = poisoned<Space, T>(2, 7);
  box::volume_backward(Space(), column(filled<Space, T>(2, 2)),
                       upload<Space, T>({7, {9, 9, 9, 1, 2, 3, 0.5, 0, 0, 0, 0, 2, 3, 1}}), grad);
  EXPECT_THAT(download(grad).values,
              testing::Pointwise(testing::DoubleNear(1e-6),
                                 BoxValues{0, 0, 0, 12, 6, 4, 0, 0, 0, 0, 12, 0, 0, 0}));
}

} // namespace
} // namespace torsor::test
