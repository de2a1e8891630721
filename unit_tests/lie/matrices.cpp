#include "lie/rows.hpp"
#include "support/wide_matrix.hpp"

#include <torsor/lie/backward.hpp>

#include <gmock/gmock.h>

namespace torsor::test {
namespace {

using testing::Each;
using testing::IsNan;

TORSOR_SUITE(LieMatrices);

/// Seeded 4x4 matrices [U diag(singular values) V^T, t; 0 1], whose nearest rotation is U V^T.
class StretchedPoses {
public:
  LieRow next(const Vec3<double>& singular_values) {
    const WideMatrix stretch =
        WideMatrix::of(3, [&](int i, int j) { return i == j ? singular_values[i] : 0; });
    const WideMatrix left = rotation();
    const WideMatrix linear = left * stretch * rotation();
    LieRow values = random_.row(Kind::matrix);
    for (int k = 0; k < 9; ++k) {
      values[4 * (k / 3) + k % 3] = static_cast<double>(linear.at[k / 3][k % 3]);
    }
    std::ranges::copy(LieRow{0, 0, 0, 1}, values.begin() + 12);
    return values;
  }

private:
  WideMatrix rotation() {
    const LieRow m = true_outputs(Group::SO3, Op::as_matrix, {random_.row(Kind::element)})[0];
    return WideMatrix::of(3, [&](int i, int j) { return m[4 * i + j]; });
  }

  RandomRows random_{Group::SO3};
};

/// From nearly orthogonal, through both precisions' switch to iterating, to nearly a disc or a rod.
std::vector<Vec3<double>> stretches(double greatest_condition) {
  std::vector<Vec3<double>> all;
  for (const double excess : {1e-6, 1e-4, 2e-4, 1e-2, 2e-2, 0.3, 1.0, 9.0, 1e3, 1e5, 1e9, 1e13}) {
    const double c = 1 + excess;
    if (excess <= greatest_condition) {
      all.insert(all.end(), {{c, 1, 1}, {c, c, 1}, {c, std::sqrt(c), 1}});
    }
  }
  return all;
}

TYPED_TEST(LieMatrices, AStretchedRotationGivesThatRotation) {
  TORSOR_SETTING;
  // The quaternion (1, 2, 2, 4) / 5 as a matrix, times diag(250, 25, 25).
  const Table matrix{12, {90, -12, 20, 7, 200, 15, 0, 8, -120, 16, 15, 9}};
  for (const Group group : all_groups) {
    EXPECT_LE(relative_error(outputs<Space, T>(group, Op::from_matrix, {matrix})[0].values,
                             part_for(group, {7, 8, 9, 0.2, 0.4, 0.4, 0.8, 100})),
              lie_tolerance<T>)
        << name(group);
  }
}

TYPED_TEST(LieMatrices, TheNearestElementIsFoundAtAnyConditionAndScale) {
  TORSOR_SETTING;
  const std::vector<Vec3<double>> shapes = stretches(sizeof(T) == 4 ? 1e5 : 1e13);
  const double far = std::pow(std::numeric_limits<T>::max(), 0.7);
  double worst = 0;
  for (const double scale : {1.0, far, 1 / far}) {
    StretchedPoses poses;
    Table matrices;
    for (const Vec3<double>& shape : shapes) {
      matrices.append(poses.next(scale * shape));
    }
    matrices = rounded_to<T>(matrices);
    for (const Group group : all_groups) {
      const Table found = outputs<Space, T>(group, Op::from_matrix, {matrices})[0];
      for (int i = 0; i < matrices.rows(); ++i) {
        LieRow element = found.row(i);
        LieRow truth = true_outputs(group, Op::from_matrix, {matrices.row(i)})[0];
        if (has_scale(group)) { // so that it hides no error of the rotation, nor that of it
          element.back() /= std::exchange(truth.back(), 1);
        }
        const double error = relative_error(element, truth) / shapes[i][0];
        EXPECT_LE(error, fit_tolerance<T>) << name(group) << ", scale " << scale << ", row " << i;
        worst = std::max(worst, error);
      }
    }
  }
  this->RecordProperty("worst", detail::text(worst));
}

TYPED_TEST(LieMatrices, TheGradientIsThatOfTheNearestElement) {
  TORSOR_SETTING;
  const std::vector<Vec3<double>> shapes = stretches(1e3);
  StretchedPoses poses;
  Table matrices;
  for (const Vec3<double>& shape : shapes) {
    matrices.append(poses.next(shape));
  }
  matrices = rounded_to<T>(matrices);
  double worst = 0;
  for (const Group group : all_groups) {
    const std::vector<Table> inputs{
        RandomRows(group).rows(Kind::gradient, static_cast<int>(matrices.rows())), matrices};
    const Table found = outputs<Space, T>(group, Op::from_matrix_backward, inputs)[0];
    for (int i = 0; i < matrices.rows(); ++i) {
      const LieRow truth = true_outputs(group, Op::from_matrix_backward, row_of(inputs, i))[0];
      const double error = relative_error(found.row(i), truth) / shapes[i][0];
      EXPECT_LE(error, fit_tolerance<T>) << name(group) << ", row " << i;
      worst = std::max(worst, error);
    }
  }
  this->RecordProperty("worst", detail::text(worst));
}

/// Rows that need different numbers of steps share a SIMD register here.
TYPED_TEST(LieMatrices, ARowsBitsDoNotDependOnHowStretchedItsNeighboursAre) {
  TORSOR_SETTING;
  StretchedPoses poses;
  Table matrices;
  for (const Vec3<double>& shape : stretches(1e5)) {
    for (const Vec3<double>& each : std::vector<Vec3<double>>{shape, {1, 1, 1}, {1, 1, -1}}) {
      matrices.append(poses.next(each));
    }
  }
  const auto same = testing::NanSensitiveDoubleNear(0);
  for (const Group group : all_groups) {
    const Table grad = RandomRows(group).rows(Kind::gradient, static_cast<int>(matrices.rows()));
    const Table elements = outputs<Space, T>(group, Op::from_matrix, {matrices})[0];
    const Table gradients = outputs<Space, T>(group, Op::from_matrix_backward, {grad, matrices})[0];
    for (int i = 0; i < matrices.rows(); ++i) {
      const Table alone{16, matrices.row(i)};
      EXPECT_THAT((outputs<Space, T>(group, Op::from_matrix, {alone})[0].values),
                  testing::Pointwise(same, elements.row(i)));
      EXPECT_THAT(
          (outputs<Space, T>(group, Op::from_matrix_backward, {{grad.width, grad.row(i)}, alone})[0]
               .values),
          testing::Pointwise(same, gradients.row(i)));
    }
  }
}

template <class Space, class T>
std::vector<InvalidElement> invalid_matrices(Group group, const Table& matrices) {
  const auto view = upload<Space, T>(matrices);
  return detail::LieBatch<Space, T>::invalid(Space(), group, Kind::transform,
                                             detail::lower<const T, Space>(view));
}

TYPED_TEST(LieMatrices, WhatIsNoTransformGivesNaNAndSaysWhy) {
  TORSOR_SETTING;
  using enum ElementStatus;
  const std::pair<LieRow, ElementStatus> cases[] = {
      {{0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1}, transposed},
      {{0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 1e-4, 0, 1}, transposed},
      {{1, 0, 0, 1, 0, 1, 0, 2, 0, 0, 1, 3, 0, 0, 0, 2}, transposed},
      {{1, 0, 0, 1, 0, 1, 0, 2, 0, 0, 1, 3, 0, 0, 0, NAN}, not_finite},
      {{1, 0, 0, 1, 0, INFINITY, 0, 2, 0, 0, 1, 3, 0, 0, 0, 1}, not_finite},
      {{1, 0, 0, 1, 0, 1, 0, 2, 0, 0, -1, 3, 0, 0, 0, 1}, bad_matrix},
      {{9, 0, 0, 1, 0, 1, 0, 2, 0, 0, -1e-20, 3, 0, 0, 0, 1}, bad_matrix},
      {{1, 2, 3, 1, 4, 5, 6, 2, 7, 8, 9, 3, 0, 0, 0, 1}, bad_matrix},
      {{3, 5, 7, 1, 9, 15, 21, 2, 33, 55, 77, 3, 0, 0, 0, 1}, bad_matrix},
      {{0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 1}, bad_matrix}};
  for (const Group group : all_groups) {
    const Table grad = RandomRows(group).rows(Kind::gradient, 1);
    for (const auto& [values, status] : cases) {
      SCOPED_TRACE(detail::text(name(group), " of ", detail::join(values)));
      const Table matrix{16, values};
      EXPECT_THAT((outputs<Space, T>(group, Op::from_matrix, {matrix})[0].values), Each(IsNan()));
      LieRow gradient =
          outputs<Space, T>(group, Op::from_matrix_backward, {grad, matrix})[0].values;
      gradient.resize(12);
      EXPECT_THAT(gradient, Each(IsNan()));
      const std::vector<InvalidElement> invalid = invalid_matrices<Space, T>(group, matrix);
      ASSERT_EQ(invalid.size(), 1U);
      EXPECT_EQ(invalid[0].status, status);
    }
  }
}

TYPED_TEST(LieMatrices, ALastRowMayBeRoundedOrZeroOrAbsent) {
  TORSOR_SETTING;
  const LieRow top{0, -1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3};
  const LieRow pose{1, 2, 3, 0, 0, std::sqrt(0.5), std::sqrt(0.5)};
  for (const LieRow& last : {LieRow{1e-7, 0, -1e-7, 1 - 1e-6}, LieRow(4), LieRow()}) {
    LieRow values = top;
    values.insert(values.end(), last.begin(), last.end());
    const Table matrix{static_cast<int>(values.size()), values};

    // A launch that leaves a bad last row in the memory that the next one works in.
    outputs<Space, T>(Group::SE3, Op::from_matrix, {{16, LieRow(16, 5)}});
    EXPECT_LE(
        relative_error(outputs<Space, T>(Group::SE3, Op::from_matrix, {matrix})[0].values, pose),
        lie_tolerance<T>);
    EXPECT_TRUE((invalid_matrices<Space, T>(Group::SE3, matrix).empty()));
  }
}

template <class T>
struct FitInAKernel {
  KOKKOS_FUNCTION Vec4<T> operator()(int i) const {
    const Mat3<T> stretched{{{90, -12, 20}, {200, 15, 0}, {-120, 16, 15}}};
    const Mat4<T> pose = SE3<T>({1, 2, 3}, rotation_quaternion(stretched)).matrix();
    return SE3<T>::from_matrix(i == 0 ? pose : transpose(pose)).rotation().values();
  }
};

TYPED_TEST(LieMatrices, TheValueTypesFollowTheSameRules) {
  TORSOR_SETTING;
  const std::vector<Vec4<T>> q = in_kernel<Space>(2, FitInAKernel<T>{});
  EXPECT_LE(relative_error({q[0][0], q[0][1], q[0][2], q[0][3]}, {0.2, 0.4, 0.4, 0.8}),
            lie_tolerance<T>);
  EXPECT_TRUE(std::isnan(q[1][3]));
}

} // namespace
} // namespace torsor::test
