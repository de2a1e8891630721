#include "box/gradient_checks.hpp"

#include <torsor/box/backward.hpp>
#include <torsor/box/batch_backward.hpp>
#include <torsor/box/batch_transform.hpp>

#include <gmock/gmock.h>

namespace torsor::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::IsNan;
using testing::Pointwise;

TORSOR_SUITE(BoxTraining);

/// The volume of the smallest parallelepiped around both that has the edges of the first.
double enclosing_volume(const BoxValues& host, const BoxValues& guest) {
  const auto corner = [](const BoxValues& corners, std::size_t k) {
    return Vec3<double>{corners[3 * k], corners[3 * k + 1], corners[3 * k + 2]};
  };
  const Vec3<double> origin = corner(host, 0);
  const Mat3<double> edges{corner(host, 1) - origin, corner(host, 3) - origin,
                           corner(host, 4) - origin};
  double volume = std::abs(det(edges));
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> places{0, 1};
    for (int k = 0; k < 8; ++k) {
      places.push_back(dot(cofactors(edges)[axis], corner(guest, k) - origin) / det(edges));
    }
    volume *= std::ranges::max(places) - std::ranges::min(places);
  }
  return volume;
}

double true_giou_loss(const BoxValues& a, const BoxValues& b) {
  const TrueOverlap shared = true_overlap(a, b);
  const double united = true_overlap(a, a).volume + true_overlap(b, b).volume - shared.volume;
  const double around = std::min(enclosing_volume(corners_of(a), corners_of(b)),
                                 enclosing_volume(corners_of(b), corners_of(a)));
  return 1 - shared.iou + (around - united) / around;
}

template <class Space, class T>
Table giou_losses(const Table& a, const Table& b) {
  const auto loss = poisoned<Space, T>(a.rows(), 1);
  box::giou_loss(Space(), upload<Space, T>(a), upload<Space, T>(b), column(loss));
  return download(loss);
}

template <class Space, class T>
Gradients<Table> giou_gradients(const Table& a, const Table& b) {
  const auto grad_a = poisoned<Space, T>(a.rows(), a.width);
  const auto grad_b = poisoned<Space, T>(b.rows(), b.width);
  box::giou_loss_backward(Space(), column(filled<Space, T>(a.rows(), 1)), upload<Space, T>(a),
                          upload<Space, T>(b), grad_a, grad_b);
  return {download(grad_a), download(grad_b)};
}

TYPED_TEST(BoxTraining, TheGeneralisedLossAndItsGradientsAreRightNearAndFar) {
  TORSOR_SETTING;
  for (const double spread : {0.4, 5.0}) {
    const std::vector<Table> a = boxes_of_each_form<T>(3, 4, spread);
    const std::vector<Table> b = boxes_of_each_form<T>(4, 4, spread);
    for (int form = 0; form < 3; ++form) {
      const Table& other = b[(form + 1) % 3];
      const Table losses = giou_losses<Space, T>(a[form], other);
      for (int row = 0; row < 4; ++row) {
        EXPECT_NEAR(losses(row), true_giou_loss(a[form].row(row), other.row(row)),
                    iou_tolerance<T>);
      }
      EXPECT_LT(
          worst_error(true_giou_loss, a[form], other, giou_gradients<Space, T>(a[form], other)),
          gradient_tolerance<T>);
    }
  }
}

TYPED_TEST(BoxTraining, TheGeneralisedLossRestsAtEqualBoxesAndTakesUnusualOnes) {
  TORSOR_SETTING;
  for (const Table& boxes : boxes_of_each_form<T>(6, 50, 9)) {
    EXPECT_THAT((giou_losses<Space, T>(boxes, boxes).values), Each(DoubleNear(0, 1e-9)));
    EXPECT_THAT((giou_gradients<Space, T>(boxes, boxes).first.values), Each(DoubleNear(0, 1e-9)));
  }
  const Table points{7, {2, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, 1, 1, 0}};
  const Table others{7, {0, 0, 0, 2, 2, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0}};
  EXPECT_THAT((giou_losses<Space, T>(points, others).values),
              Pointwise(testing::NanSensitiveDoubleNear(1e-7), BoxValues{4. / 3, 1, NAN}));

  const Table cube{7, {0.25, 0.375, 0.25, 1, 1, 1, 0}};
  const Table frustum{24, tapered(unit_cube, 0.5)};
  const auto [of_cube, of_frustum] = giou_gradients<Space, T>(cube, frustum);
  EXPECT_THAT(of_cube.values, Each(testing::Not(IsNan())));
  EXPECT_THAT(of_frustum.values, Each(IsNan()));
}

template <class T>
struct OnePair {
  KOKKOS_FUNCTION Vec2<T> operator()(int /*i*/) const {
    const YawBox<T> a{{3, 0, 0}, {1, 2, 4}, 0};
    const PoseBox<T> b{{}, {1, 2, 4}, {{}, 1}};
    return {box::giou_loss(a, b), box::giou_loss_backward(2, a, b).first.centre[0]};
  }
};

/// At a distance x along their unit sides, the loss is 2 - 2 / (x + 1).
TYPED_TEST(BoxTraining, TheGeneralisedLossOfOnePairInAKernel) {
  TORSOR_SETTING;
  const Vec2<T> found = in_kernel<Space>(1, OnePair<T>())[0];
  EXPECT_NEAR(found[0], 1.5, iou_tolerance<T>);
  EXPECT_NEAR(found[1], 0.25, gradient_tolerance<T>);
}

TYPED_TEST(BoxTraining, GradientsFromAboveIgnoreHeights) {
  TORSOR_SETTING;
  const auto from_above = [](BoxValues a, BoxValues b) {
    a[2] = b[2] = 0;
    a[5] = b[5] = 1;
    return true_overlap(a, b).iou;
  };
  constexpr int count = 12;
  RandomBoxes random(9);
  Table a = rounded_to<T>(random.upright_boxes(count, 0.5));
  const Table b = rounded_to<T>(random.upright_boxes(count, 0.5));
  a(0, 2) = 50;
  const auto grad_a = poisoned<Space, T>(count, 7);
  const auto grad_b = poisoned<Space, T>(count, 7);
  box::overlap_paired_backward(Space(), skip, column(filled<Space, T>(count, 1)),
                               upload<Space, T>(a), upload<Space, T>(b), grad_a, grad_b,
                               BirdsEye::z_up);
  const Gradients<Table> paired{download(grad_a), download(grad_b)};
  EXPECT_LT(worst_error(from_above, a, b, paired), gradient_tolerance<T>);

  Table diagonal{2, {}};
  for (int i = 0; i < count; ++i) {
    diagonal.append({1. * i, 1. * i});
  }
  box::overlap_listed_backward(Space(), skip, column(filled<Space, T>(count, 1)),
                               upload<Space, T>(a), upload<Space, T>(b),
                               upload<Space, std::int64_t>(diagonal), grad_a, skip, BirdsEye::z_up);
  EXPECT_THAT(download(grad_a).values,
              Pointwise(DoubleNear(gradient_tolerance<T>), paired.first.values));

  const auto leaning = upload<Space, T>({10, {0, 0, 0, 1, 1, 1, 0.1, 0, 0, 1}});
  EXPECT_EQ(box::validate_backward(Space(), leaning, BirdsEye::z_up).at(0).status,
            BoxStatus::tilted);
}

/// A conversion and its inverse give the rows back, so their backward passes give the gradient
/// back.
TYPED_TEST(BoxTraining, GradientsOfAConversionAndOfItsInverseCancel) {
  TORSOR_SETTING;
  for (const char* const name :
       {"yaw,wlh,bottom", "euler,ZXY,bottom", "euler,xyx", "kitti", "planar"}) {
    const auto convention = box::Convention::named(name);
    const int width = convention.width();
    const int own = convention.box_form() == BoxForm::yaw ? 7 : 10;
    BoxValues values(width);
    std::iota(values.begin(), values.end(), 1);
    std::ranges::transform(values, values.begin(), [](double k) { return 1.5 - k / 8; });
    const auto rows = upload<Space, T>({width, values});
    const auto boxes = poisoned<Space, T>(1, own);
    const auto corners = poisoned<Space, T>(1, 24);
    box::from_convention(Space(), rows, convention, boxes);
    box::convert(Space(), boxes, corners);

    const auto by_corners = poisoned<Space, T>(1, 24);
    const auto by_boxes = poisoned<Space, T>(1, own);
    const auto by_rows = poisoned<Space, T>(1, width);
    box::to_convention_backward(Space(), rows, corners, convention, by_corners);
    box::convert_backward(Space(), by_corners, boxes, by_boxes);
    box::from_convention_backward(Space(), by_boxes, rows, convention, by_rows);
    EXPECT_THAT(download(by_rows).values, Pointwise(DoubleNear(64 * detail::epsilon<T>), values))
        << name;
  }
  const auto by_pose = poisoned<Space, T>(1, 10);
  box::convert_backward(Space(), filled<Space, T>(1, 1, 7),
                        upload<Space, T>({10, {0, 0, 0, 1, 1, 1, 0.1, 0, 0, 1}}), by_pose);
  EXPECT_THAT(download(by_pose).values, Each(IsNan()));
}

} // namespace
} // namespace torsor::test
