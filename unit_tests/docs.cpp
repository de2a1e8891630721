// Gives each C++ block of the documentation the variables that it takes for granted, and runs it.

#include <torsor/batch/jobs.hpp>
#include <torsor/batch/write.hpp>
#include <torsor/solve/problem.hpp>
#include <torsor/torsor.hpp>

#if TORSOR_HAS_MPI
#include <torsor/distributed/search.hpp>
#endif

#include <gtest/gtest.h>

#include <iostream>

namespace torsor::test {
namespace {

TEST(Docs, Boxes) {
  const float heading = 0;
  const Vec3<float> centre{0, 0, 1};
  const Vec3<float> size{2, 2, 2};
  const Quaternion<float> q{{}, 1};
#include "boxes_1.inc"
  EXPECT_FLOAT_EQ(volume, 8);
  EXPECT_FLOAT_EQ(iou, 0.5);
}

/// nvcc allows no kernel lambda in a test's own body.
void use_an_index() {
  const Kokkos::DefaultExecutionSpace exec;
  const Tensor rows = Tensor::of<float>({{0.25, 0, 0, 1, 1, 1, 0}, {9.5, 0, 0, 1, 1, 1, 0}});
  const Kokkos::View<YawBox<float>*> boxes("boxes", 2);
  from_view(boxes).slice(0, 0, 2) = rows.to(Device::kokkos_default());
  const auto& moved = boxes;
  const auto& probes = boxes;
  const double skin = 0.1;
  const Kokkos::View<float*> volume("volume", 1);
  const Kokkos::View<float*> shared("shared", 2);
#include "box_index_1.inc"
#include "box_index_2.inc"
  EXPECT_FLOAT_EQ(from_view(volume).item<float>(), 0.25);
  EXPECT_FLOAT_EQ(from_view(shared)[1].item<float>(), 1.25);
}

TEST(Docs, BoxIndex) {
  use_an_index();
}

TEST(Docs, Contact) {
  const PoseBox<double> cube{{}, {1, 1, 1}, {{}, 1}};
  const double k = 100;
#include "contact_1.inc"
  EXPECT_NEAR(distance, -0.1, 1e-15);
  EXPECT_EQ(state, ContactState::overlapping);
  EXPECT_LT(norm(on_floor - on_block - distance * normal), 1e-15);
  EXPECT_NEAR(force[2], 10, 1e-13);
  EXPECT_LT(norm(torque), 1e-13);
}

#if TORSOR_HAS_METIS
#include "solve_2.inc"

TEST(Docs, LeastSquares) {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<SE3<double>*> values("values", 2);
  const Kokkos::View<std::int64_t* [2]> pairs("pairs", 1);
  const Kokkos::View<SE3<double>*> measured("measured", 1);
  const Kokkos::View<Mat<double, 6>*> information("information", 1);
  const Kokkos::View<double* [6][6]> covariances("covariances", 2);
  Kokkos::deep_copy(Kokkos::subview(pairs, 0, 1), 1);
  Kokkos::deep_copy(measured, SE3<double>::exp({2, 0, 0, 0, 0, 0}));
  Kokkos::deep_copy(information, 4.0 * Mat<double, 6>::identity());
#include "solve_1.inc"
  EXPECT_TRUE(report.converged());
  EXPECT_NEAR(from_view(covariances)[1].sum().item<double>(), 1.5, 1e-14);

  const Kokkos::View<Vec3<double>*> landmarks("landmarks", 2);
  const Kokkos::View<double*> metres("metres", 1);
  Kokkos::deep_copy(landmarks, Vec3<double>{0, 1, 0});
  Kokkos::deep_copy(metres, 5);
  const auto marks = problem.add_variables<3>(landmarks);
  problem.add_factors(Range{metres}, pairs, poses, marks);
  problem.fix(marks, 0);
  EXPECT_TRUE(problem.solve().converged());
  EXPECT_NEAR(from_view(landmarks)[1][1].item<double>(), 5, 1e-12);
}
#endif

TEST(Docs, LieGroups) {
  const Kokkos::DefaultExecutionSpace exec;
  const Vec3<double> t{};
  const Vec3<double> p{};
  const Quaternion<double> q{{}, 1};
  const Kokkos::View<SE3<double>*> pose("pose", 1);
  const Kokkos::View<SE3<double>::Tangent*> pose_grad("pose_grad", 1);
  const Kokkos::View<Vec3<double>*> points("points", 5);
  const Kokkos::View<double* [3]> moved_points("moved", 5);
  const auto& grad = points;
  Kokkos::deep_copy(points, Vec3<double>{1, 2, 3});
#include "lie_1.inc"
#include "lie_2.inc"
  EXPECT_NEAR(by_tangent[0][1], J[0][1], 1e-15);
  EXPECT_NEAR(moved[0], std::sin(0.5) / 0.5, 1e-15);
  EXPECT_EQ(J[5][5], 1);
  EXPECT_EQ(from_view(moved_points).sum().item<double>(), 30);
  EXPECT_EQ(from_view(pose_grad)[0][2].item<double>(), 15);
}

TEST(Docs, Searching) {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<YawBox<float>*> labels("labels", 1);
  const Kokkos::View<std::int64_t*> frames("frames", 2);
  const Kokkos::View<std::int64_t*> classes("classes", 1);
  const Kokkos::View<float*> scores("scores", 1);
  const Kokkos::View<bool*> ignored("ignored", 1);
  Kokkos::deep_copy(labels, YawBox<float>{{}, {1, 1, 1}, 0});
  from_view(frames)[1] = 1;
  const auto& boxes = labels;
  const auto& label_frames = frames;
  const auto& label_classes = classes;
  testing::internal::CaptureStdout();
#include "search_1.inc"
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "0 0.5 1\n0 0.7 1\n");
}

TEST(Docs, Scores) {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<YawBox<double>*> boxes("boxes", 1);
  const Kokkos::View<Vec<double, 7>*> label_columns("columns", 1);
  Kokkos::deep_copy(boxes, YawBox<double>{{}, {1, 1, 1}, 0});
  Kokkos::deep_copy(label_columns, Vec<double, 7>{0, 0, 0, 0, 0, 50, 50});
  const auto& detection_columns = label_columns;
  const box::Truth truth{boxes};
  const box::Detections found{boxes, Kokkos::View<double*>("scores", 1)};
  testing::internal::CaptureStdout();
#include "scores_1.inc"
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "Car 0.0909091\nPedestrian 0\nCyclist 0\n");
}

TEST(Docs, Conventions) {
  const Tensor rows = Tensor::of<double>({{1, 2, 3, 2, 4, 1, 1, 0.02, 0, 0}});
#include "conventions_1.inc"
  EXPECT_EQ(level.to_vector<double>(), (std::vector<double>{1, 2, 3, 4, 2, 1, 0}));
}

TEST(Docs, Tensor) {
#include "tensor_1.inc"
  EXPECT_FLOAT_EQ(s[0].item<float>(), 13.5);
  EXPECT_EQ(rotations.shape(), (Dims{2, 4}));
}

#if TORSOR_HAS_MPI
[[maybe_unused]] void jobs() {
#include "jobs_1.inc"
}

[[maybe_unused]] void checkpoint(const Kokkos::View<PoseBox<double>*>& boxes,
                                 const Kokkos::View<Vec3<double>*>& velocities) {
#include "jobs_2.inc"
}

[[maybe_unused]] std::size_t over_ranks(const Kokkos::DefaultExecutionSpace& exec,
                                        const Kokkos::View<YawBox<float>*>& a,
                                        const Kokkos::View<YawBox<float>*>& b) {
#include "search_2.inc"
  return pairs.size() + volume.size() + iou.size();
}
#endif

} // namespace
} // namespace torsor::test
