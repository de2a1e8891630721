#include "support/errors.hpp"
#include "support/kokkos.hpp"

#include <torsor/box/batch_transform.hpp>
#include <torsor/box/transform.hpp>
#include <torsor/box/upright.hpp>

#include <numbers>
#include <random>

namespace torsor::test {
namespace {

using box::Convention;
using std::numbers::pi;

TORSOR_SUITE(BoxConventions);

Table random_rows(int count, int width, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> value(-2, 2);
  Table table{width, std::vector<double>(static_cast<std::size_t>(count) * width)};
  std::ranges::generate(table.values, [&] { return value(random); });
  return table;
}

Table random_boxes(int count, int width) {
  Table boxes = random_rows(count, width, 1);
  for (int row = 0; row < count; ++row) {
    for (int k = 3; k < 6; ++k) {
      boxes(row, k) += 3;
    }
  }
  return boxes;
}

void expect_near(const Table& found, const Table& expected, double tolerance) {
  EXPECT_THAT(found.values,
              testing::Pointwise(testing::NanSensitiveDoubleNear(tolerance), expected.values));
}

/// The batched calls, from tables to tables.
template <class Space, class T>
struct Calls {
  static constexpr double tolerance = sizeof(T) == 4 ? 2e-5 : 1e-13;

  template <class Call>
  static Table run(const Table& given, int width, const Call& call) {
    const auto result = poisoned<Space, T>(given.rows(), width);
    call(upload<Space, T>(given), result);
    return download(result);
  }

  static Table from(const Table& rows, const std::string& name) {
    const Convention own = Convention::named(name);
    constexpr int widths[] = {24, 10, 7};
    return run(
        rows, widths[static_cast<int>(own.box_form())],
        [&](const auto& in, const auto& out) { box::from_convention(Space(), in, own, out); });
  }

  static Table to(const Table& boxes, const std::string& name) {
    const Convention own = Convention::named(name);
    return run(boxes, own.width(),
               [&](const auto& in, const auto& out) { box::to_convention(Space(), in, own, out); });
  }

  static Table upright(const Table& boxes, int width, BirdsEye up) {
    return run(boxes, width,
               [&](const auto& in, const auto& out) { box::upright(Space(), in, out, up); });
  }

  static Table moved(const Table& motions, const Table& boxes) {
    return run(boxes, boxes.width == 24 ? 24 : 10, [&](const auto& in, const auto& out) {
      box::transform(Space(), upload<Space, T>(motions), in, out);
    });
  }
};

TYPED_TEST(BoxConventions, EachWordMeansWhatItSays) {
  TORSOR_SETTING;
  using C = Calls<Space, T>;
  const double root = std::sqrt(0.5);
  const std::tuple<const char*, std::vector<double>, std::vector<double>> cases[] = {
      {"pose,wlh,wxyz", {1, 2, 3, 2, 4, 1, 0.8, 0, 0, 0.6}, {1, 2, 3, 4, 2, 1, 0, 0, 0.6, 0.8}},
      {"pose,bottom", {1, 2, 3, 4, 2, 1, root, 0, 0, root}, {1, 1.5, 3, 4, 2, 1, root, 0, 0, root}},
      {"yaw, hwl, bottom", {1, 2, 3, 1, 2, 4, 7}, {1, 2, 3.5, 4, 2, 1, 7}},
      {"euler,ZXY", {1, 2, 3, 4, 2, 1, pi / 2, 0, pi / 2}, {1, 2, 3, 4, 2, 1, -0.5, 0.5, 0.5, 0.5}},
      {"euler,zxy", {1, 2, 3, 4, 2, 1, pi / 2, 0, pi / 2}, {1, 2, 3, 4, 2, 1, 0.5, 0.5, 0.5, 0.5}},
      {"planar,wl", {1, 2, 2, 4, 0.5}, {1, 2, 0, 4, 2, 1, 0.5}},
      {"aligned", {1, 2, 3, 4, 2, 1}, {1, 2, 3, 4, 2, 1, 0}},
      {"kitti,hwl", {1, 2, 3, 1, 2, 4, pi / 2}, {1, 1.5, 3, 4, 1, 2, 0, root, 0, root}}};
  for (const auto& [name, theirs, ours] : cases) {
    SCOPED_TRACE(name);
    const Table rows{static_cast<int>(theirs.size()), theirs};
    const Table boxes{static_cast<int>(ours.size()), ours};
    expect_near(C::from(rows, name), boxes, C::tolerance);
    expect_near(C::to(boxes, name), rows, C::tolerance);
  }
  expect_near(C::to({7, {1, 2, 3, 4, 2, 1, -pi / 2}}, "aligned"), {6, {1, 2, 3, 2, 4, 1}}, 0);
}

TYPED_TEST(BoxConventions, WhatAConventionCannotDescribeBecomesNaN) {
  TORSOR_SETTING;
  for (const char* name : {"yaw,wlh", "planar", "aligned", "kitti"}) {
    const Table rows = Calls<Space, T>::to(
        {10, {1, 2, 3, 4, 2, 1, 0.01, 0, 0, 1, 1, 2, 3, 4, -2, 1, 0, 0, 0, 1}}, name);
    EXPECT_THAT(rows.values, testing::Each(testing::IsNan())) << name;
  }
}

TYPED_TEST(BoxConventions, EulerAnglesKeepTheBoxInEveryOrderAndAtTheirPoles) {
  TORSOR_SETTING;
  using C = Calls<Space, T>;
  Table rows = random_boxes(40, 9);
  for (int row = 0; row < 16; ++row) {
    rows(row, 7) = (row % 4 - 1) * pi / 2 + std::array{0.0, 1e-12, 1e-7, -1e-4}[row / 4];
  }
  for (const std::string letters : {"xyz", "XYZ"}) {
    for (int number = 0; number < 12; ++number) {
      const int first = number / 4;
      const int second = (first + 1 + number / 2 % 2) % 3;
      const int third = (second + 1 + number % 2) % 3;
      const std::string name =
          detail::text("euler,", letters[first], letters[second], letters[third]);
      SCOPED_TRACE(name);
      const Table boxes = C::from(rows, name);
      expect_near(C::to(C::from(C::to(boxes, name), name), "corners"), C::to(boxes, "corners"),
                  C::tolerance);
    }
  }
}

TEST(BoxConventionNames, NothingIsGuessed) {
  const std::pair<const char*, const char*> refused[] = {
      {"nuscenes", "starts with one of"},  {"euler", "needs the order"},
      {"euler,ZyX", "three axes"},         {"euler,XXY", "three axes"},
      {"yaw,wxyz", "does not suit"},       {"planar,lwh", "does not suit"},
      {"corners,bottom", "does not suit"}, {"pose,wlh,lwh", "twice"}};
  for (const auto& [name, reason] : refused) {
    EXPECT_THAT(error_of([given = name] { Convention::named(given); }), HasSubstr(reason));
  }
}

TYPED_TEST(BoxConventions, ALeaningBoxStandsUpWithItsSizesAndHeading) {
  TORSOR_SETTING;
  using C = Calls<Space, T>;
  const Table level = random_boxes(50, 7);
  Table leaning{9, {}};
  for (int row = 0; row < 50; ++row) {
    std::vector<double> values = level.row(row);
    values.insert(values.end(), {0.035 * (row % 3 - 1), 0.035 * (row % 5 - 2)});
    leaning.append(values);
  }
  const Table poses = C::from(leaning, "euler,ZYX");
  expect_near(C::upright(poses, 7, BirdsEye::z_up), level, C::tolerance);
  expect_near(C::upright(C::to(poses, "corners"), 7, BirdsEye::z_up), level, C::tolerance);

  const Table in_camera = C::upright(C::from(leaning, "euler,YZX"), 10, BirdsEye::y_up);
  EXPECT_TRUE(box::validate(Space(), upload<Space, T>(in_camera), BirdsEye::y_up).empty());
  EXPECT_NEAR(C::to(in_camera, "kitti")(7, 6), level(7, 6), C::tolerance);
  EXPECT_THAT(error_of([&] { C::upright(poses, 7, BirdsEye::y_up); }),
              HasSubstr("must have shape (50, 10)"));
}

TYPED_TEST(BoxConventions, KittisFramesLeadToEachOther) {
  TORSOR_SETTING;
  using C = Calls<Space, T>;
  const auto to_lidar = [](const Table& calibration, const Table& boxes) {
    return C::run(boxes, 7, [&](const auto& in, const auto& out) {
      box::camera_to_lidar(Space(), upload<Space, T>(calibration), in, out);
    });
  };
  const Table camera = C::from({7, {1, 2, 30, 4, 1.5, 2, 0.5}}, "kitti");
  expect_near(to_lidar({7, {0, 0, -1, 0.5, -0.5, 0.5, 0.5}}, camera),
              {7, {31, -1, -1.25, 4, 2, 1.5, -0.5 - pi / 2}}, C::tolerance);

  const Table askew{7, {0.1, 0, -1, 0.51, -0.5, 0.49, 0.5}};
  const Table back = C::run(to_lidar(askew, camera), 10, [&](const auto& in, const auto& out) {
    box::lidar_to_camera(Space(), upload<Space, T>(askew), in, out);
  });
  expect_near(back, camera, C::tolerance);
  EXPECT_THAT(to_lidar({7, {0, 0, 0, 0, 0, 0, 1}}, camera).values, testing::Each(testing::IsNan()));
}

template <class Space, class T, class G>
void check_transform(const Table& boxes) {
  using Exact = Calls<Kokkos::DefaultHostExecutionSpace, double>;
  const int count = static_cast<int>(boxes.rows());
  const Table steps = random_rows(count, G::dof, 2);
  const auto motions_after = [&](int k, double step) {
    Table motions;
    for (int row = 0; row < count; ++row) {
      typename G::Tangent own;
      typename G::Tangent nudge{};
      std::ranges::copy(steps.row(row), &own[0]);
      nudge[k] = step;
      const auto values = (G::exp(nudge) * G::exp(0.4 * own)).values();
      motions.append({&values[0], &values[0] + G::size});
    }
    return motions;
  };
  const Table motions = motions_after(0, 0);
  const Table moved = Calls<Space, T>::moved(motions, boxes);
  expect_near(Exact::to(moved, "corners"), Exact::moved(motions, Exact::to(boxes, "corners")),
              Calls<Space, T>::tolerance);

  const Table grad = random_rows(count, moved.width, 3);
  const auto by_motions = poisoned<Space, T>(count, G::dof);
  const auto by_boxes = poisoned<Space, T>(count, boxes.width);
  box::transform_backward(Space(), upload<Space, T>(grad), upload<Space, T>(motions),
                          upload<Space, T>(boxes), by_motions, by_boxes);
  const auto differences = [&](int width, const auto& moved_after) {
    constexpr double step = 1e-6;
    Table slopes{width, std::vector<double>(static_cast<std::size_t>(count) * width)};
    for (int k = 0; k < width; ++k) {
      const Table above = moved_after(k, step);
      const Table below = moved_after(k, -step);
      for (int i = 0; i < std::ssize(grad.values); ++i) {
        slopes(i / grad.width, k) +=
            grad.values[i] * (above.values[i] - below.values[i]) / (2 * step);
      }
    }
    return slopes;
  };
  const double tolerance = sizeof(T) == 4 ? 1e-4 : 1e-7;
  expect_near(
      download(by_motions),
      differences(G::dof,
                  [&](int k, double step) { return Exact::moved(motions_after(k, step), boxes); }),
      tolerance);
  expect_near(download(by_boxes),
              differences(boxes.width,
                          [&](int k, double step) {
                            Table nudged = boxes;
                            for (int row = 0; row < count; ++row) {
                              nudged(row, k) += step;
                            }
                            return Exact::moved(motions, nudged);
                          }),
              tolerance);
}

TYPED_TEST(BoxConventions, AMotionTakesTheCornersAlongAndHasTheirGradient) {
  TORSOR_SETTING;
  using C = Calls<Space, T>;
  const Table poses = random_boxes(12, 10);
  for (const Table& boxes :
       {poses, random_boxes(12, 7), Calls<Space, double>::to(poses, "corners")}) {
    check_transform<Space, T, SE3<double>>(boxes);
    check_transform<Space, T, Sim3<double>>(boxes);
  }
  EXPECT_NEAR(C::moved({8, {1, 0, 0, 0, 0, 0, 1, 2}}, poses)(11, 0), 2 * poses(11, 0) + 1,
              C::tolerance);
  EXPECT_THAT(error_of([&] { C::moved(random_rows(2, 7, 1), poses); }),
              HasSubstr("12 rows or one"));
}

} // namespace
} // namespace torsor::test
