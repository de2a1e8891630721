#include "box/scenes.hpp"

#include <torsor/box/box.hpp>

#include <functional>
#include <map>

namespace torsor::test {
namespace {

using Pose = RandomBoxes::Pose;
using PairMaker = std::function<std::pair<Pose, Pose>(RandomBoxes&)>;

std::pair<Pose, Pose> general(RandomBoxes& random) {
  return {random.box(0.6), random.box(0.6)};
}

/// Sides and offsets on a grid, so that faces coincide or touch, then a turn of this size.
std::pair<Pose, Pose> on_grid(RandomBoxes& random, double turn) {
  const auto halves = [&](int low, int high) {
    return Vec3<int>{random.integer(low, high), random.integer(low, high),
                     random.integer(low, high)}
               .cast<double>() /
           2;
  };
  const Quaternion<double> frame = random.integer(0, 1) == 0 ? random.rotation() : random.nudge(0);
  return {{{}, 2 * halves(1, 3), frame},
          {rotation_matrix(frame) * halves(-2, 2), 2 * halves(1, 3),
           frame * random.quarter_turns() * random.nudge(turn)}};
}

/// Two shapes alike to within their thickness, or else turned by up to a radian.
std::pair<Pose, Pose> thin(RandomBoxes& random, int thin_sides) {
  const double thickness = random.power_of_ten(-4, -1);
  Pose a = random.box(1);
  for (int i = 0, first = random.integer(0, 2); i < thin_sides; ++i) {
    a.size[(first + i) % 3] *= thickness;
  }
  const Vec3<double> shift = rotation_matrix(a.rotation) * (a.size * random.vector(-0.4, 0.4));
  const double turn = random.power_of_ten(std::log10(thickness) - 2, 0);
  return {a, {a.centre + shift, a.size * random.vector(0.7, 1.3), a.rotation * random.nudge(turn)}};
}

const std::map<std::string, PairMaker> families = {
    {"general", general},
    {"coplanar or touching", [](RandomBoxes& random) { return on_grid(random, 0); }},
    {"nearly coplanar",
     [](RandomBoxes& random) { return on_grid(random, random.power_of_ten(-15, -1)); }},
    {"nested",
     [](RandomBoxes& random) {
       auto [a, b] = general(random);
       b.centre = a.centre + random.vector(-0.3, 0.3);
       b.size *= random.power_of_ten(-4, 0);
       return std::pair(a, b);
     }},
    {"plates", [](RandomBoxes& random) { return thin(random, 1); }},
    {"needles", [](RandomBoxes& random) { return thin(random, 2); }},
    {"any proportions",
     [](RandomBoxes& random) {
       const auto box = [&] {
         const Vec3<double> size{random.power_of_ten(-2, 2), random.power_of_ten(-2, 2), 1};
         const Quaternion<double> turn = random.rotation();
         return Pose{rotation_matrix(turn) * (size * random.vector(-0.5, 0.5)),
                     size / std::cbrt(size[0] * size[1]), turn};
       };
       return std::pair{box(), box()};
     }},
    {"scaled",
     [](RandomBoxes& random) {
       auto [a, b] = general(random);
       const double scale = random.power_of_ten(-6, 9);
       return std::pair(Pose{scale * a.centre, scale * a.size, a.rotation},
                        Pose{scale * b.centre, scale * b.size, b.rotation});
     }},
    {"far from the origin", [](RandomBoxes& random) {
       auto [a, b] = general(random);
       const Vec3<double> place = random.power_of_ten(2, 6) * random.vector(-1, 1);
       a.centre += place;
       b.centre += place;
       return std::pair(a, b);
     }}};

std::pair<Table, Table> make_pairs(const PairMaker& make, int count) {
  RandomBoxes random(testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle));
  std::pair<Table, Table> pairs;
  for (int i = 0; i < count; ++i) {
    const auto [a, b] = make(random);
    pairs.first.append(RandomBoxes::values(a));
    pairs.second.append(RandomBoxes::values(b));
  }
  return pairs;
}

using Slack = std::function<double(std::int64_t row)>;

/// Checks the values, their range, and the two exact laws. Returns the worst error of the IoU.
template <class Space, class T>
double expect_exact(const Table& given_a, const Table& given_b, const Slack& slack = {}) {
  const Table a = rounded_to<T>(given_a);
  const Table b = rounded_to<T>(given_b);
  const Overlaps found = paired_overlaps<Space, T>(a, b);
  const Overlaps swapped = paired_overlaps<Space, T>(b, a);
  EXPECT_EQ(found.iou.values, swapped.iou.values);
  EXPECT_EQ(found.volume.values, swapped.volume.values);
  EXPECT_EQ((paired_overlaps<Space, T>(a, a).iou.values), std::vector<double>(a.rows(), 1));

  double worst = 0;
  std::int64_t overlapping = 0;
  for (std::int64_t i = 0; i < a.rows(); ++i) {
    const TrueOverlap truth = true_overlap(a.row(i), b.row(i));
    const double smaller =
        std::min(true_overlap(a.row(i), a.row(i)).volume, true_overlap(b.row(i), b.row(i)).volume);
    const double tolerance = iou_tolerance<T> + (slack ? slack(i) : 0);
    EXPECT_NEAR(found.iou(i), truth.iou, tolerance) << "row " << i;
    EXPECT_NEAR(found.volume(i), truth.volume, tolerance * smaller) << "row " << i;
    EXPECT_TRUE(found.iou(i) >= 0 && found.iou(i) <= 1) << "row " << i;
    if (truth.volume == 0 && !slack) {
      EXPECT_EQ(found.iou(i), 0) << "row " << i;
    }
    worst = std::max(worst, std::abs(found.iou(i) - truth.iou));
    overlapping += truth.volume > 0;
  }
  EXPECT_GT(overlapping, a.rows() / 10) << "the pairs test too little";
  return worst;
}

TORSOR_SUITE(BoxAccuracy);

TEST(BoxOracle, AgreesWithRationalArithmetic) {
  for (const BoxCase& c : box_cases()) {
    if (!c.name.starts_with("invalid")) {
      EXPECT_NEAR(true_overlap(c.a, c.b).iou, c.overlap.iou, 1e-14) << c.name;
    }
  }
}

template <class T, class View>
struct CornerPair {
  View a, b;

  KOKKOS_FUNCTION Overlap<T> operator()(int row) const {
    CornerBox<T> first{};
    CornerBox<T> second{};
    for (int k = 0; k < 24; ++k) {
      first.corners[k / 3][k % 3] = a(row, k);
      second.corners[k / 3][k % 3] = b(row, k);
    }
    return box::overlap(first, second);
  }
};

TYPED_TEST(BoxAccuracy, HardCasesAtAllThreeLevels) {
  TORSOR_SETTING;
  const std::vector<BoxCase> cases = box_cases();
  ASSERT_EQ(cases.size(), 40U);
  Table a;
  Table b;
  for (const BoxCase& c : cases) {
    a.append(c.a);
    b.append(c.b);
  }
  const Overlaps paired = paired_overlaps<Space, T>(a, b);
  const Overlaps all = all_overlaps<Space, T>(a, b);
  const auto single = in_kernel<Space>(
      40, CornerPair<T, Matrix<Space, T>>{upload<Space, T>(a), upload<Space, T>(b)});

  for (int i = 0; i < 40; ++i) {
    const BoxCase& c = cases[i];
    for (const auto [volume, iou] : {TrueOverlap{paired.volume(i), paired.iou(i)},
                                     TrueOverlap{all.volume(i, i), all.iou(i, i)},
                                     TrueOverlap{single[i].volume, single[i].iou}}) {
      if (c.name.starts_with("invalid")) {
        EXPECT_TRUE(std::isnan(volume) && std::isnan(iou));
        continue;
      }
      const bool exact = c.overlap.iou == 0 || c.a == c.b;
      // Float takes corners for a parallelepiped's if they miss one by no more than its rounding.
      // That moves one case, a car 110 m from the origin, by 9e-7.
      const double tolerance = iou_tolerance<T> + c.slack + (sizeof(T) == 4 ? 1e-6 : 0);
      EXPECT_NEAR(iou, c.overlap.iou, exact ? 0 : tolerance) << c.name;
      EXPECT_NEAR(volume, c.overlap.volume, 4 * tolerance * c.overlap.volume) << c.name;
    }
  }
}

TYPED_TEST(BoxAccuracy, RandomPoses) {
  TORSOR_SETTING;
  for (const auto& [name, make] : families) {
    SCOPED_TRACE(name);
    const auto [a, b] = make_pairs(make, 1000);
    this->RecordProperty(name, detail::text(expect_exact<Space, T>(a, b)));
  }
}

/// An error in the shared volume counts twice in an IoU near 1, since the union has it too.
TYPED_TEST(BoxAccuracy, NearlyIdenticalPoses) {
  TORSOR_SETTING;
  const auto [a, b] = make_pairs(
      [](RandomBoxes& random) {
        const Pose box = random.box(1);
        const double change = random.power_of_ten(-5, -1);
        return std::pair(box, Pose{box.centre + change * random.vector(-1, 1),
                                   box.size + change * random.vector(-1, 1),
                                   box.rotation * random.nudge(change)});
      },
      1000);
  const auto again = [](std::int64_t /*row*/) { return iou_tolerance<T>; };
  this->RecordProperty("worst", detail::text(expect_exact<Space, T>(a, b, again)));
}

TYPED_TEST(BoxAccuracy, RandomCornersToWithinTheirRounding) {
  TORSOR_SETTING;
  for (const auto& [name, make] : families) {
    SCOPED_TRACE(name);
    const std::pair<Table, Table> poses = make_pairs(make, 60);
    // Rounding moves a face by epsilon times its coordinates, and the IoU by that over the side.
    const auto slack = [&](std::int64_t i) {
      double total = 0;
      for (const BoxValues& box : {poses.first.row(i), poses.second.row(i)}) {
        const double reach =
            std::hypot(box[0], box[1], box[2]) + std::hypot(box[3], box[4], box[5]);
        total += detail::epsilon<T> * reach * (1 / box[3] + 1 / box[4] + 1 / box[5]);
      }
      return total;
    };
    expect_exact<Space, T>(corners_of(poses.first), corners_of(poses.second), slack);
  }
}

TYPED_TEST(BoxAccuracy, YawBoxesOnOneFloor) {
  TORSOR_SETTING;
  RandomBoxes random(1);
  Table boxes[2];
  for (int i = 0; i < 1000; ++i) {
    const Vec3<double> size = random.vector(1, 4);
    const double yaw =
        i % 3 == 0 ? std::numbers::pi / 2 * random.integer(-2, 2) : random.uniform(-7, 7);
    boxes[i % 2].append({random.uniform(50, 53), random.uniform(0, 3), size[2] / 2, size[0],
                         size[1], size[2], yaw});
  }
  expect_exact<Space, T>(boxes[0], boxes[1]);
}

TYPED_TEST(BoxAccuracy, PairsThatShareAnAxis) {
  TORSOR_SETTING;
  const auto upright = [](RandomBoxes& random) {
    const int up = random.integer(0, 2);
    const auto turn = [&](double angle) {
      return Quaternion<double>{std::sin(angle / 2) * Mat3<double>::identity()[up],
                                std::cos(angle / 2)};
    };
    const int kind = random.integer(0, 3);
    const double yaw = random.integer(0, 1) * random.uniform(-4, 4);
    const double quarter = std::numbers::pi / 2 * random.integer(0, 3);
    const double nudge = random.integer(0, 1) * random.power_of_ten(-15, 0);
    const auto halves = [&](int low, int high) {
      return Vec3<int>{random.integer(low, high), random.integer(low, high),
                       random.integer(low, high)}
                 .cast<double>() /
             2;
    };
    // On a grid; thin; of any proportions; and of any scale, far from the origin.
    const Vec3<double> stretch =
        kind == 1 || kind == 2
            ? Vec3<double>{random.power_of_ten(-4, 0), random.power_of_ten(-4, 0), 1}
            : Vec3<double>::filled(kind == 3 ? random.power_of_ten(-6, 9) : 1);
    const Vec3<double> place = kind == 3 ? stretch * random.vector(-1e4, 1e4) : Vec3<double>{};
    const Vec3<double> shift = stretch * (kind == 0 ? halves(-2, 2) : random.vector(-0.6, 0.6));
    return std::pair(Pose{place, stretch * 2 * halves(1, 3), turn(yaw)},
                     Pose{place + rotate(turn(yaw), shift),
                          (kind == 2 ? random.vector(0.1, 1) : stretch) * 2 * halves(1, 3),
                          turn(yaw + (kind == 1 ? 0 : quarter) + nudge)});
  };
  const auto [a, b] = make_pairs(upright, 4000);
  this->RecordProperty("worst", detail::text(expect_exact<Space, T>(a, b)));
}

TYPED_TEST(BoxAccuracy, CornersRoundedToMillimetres) {
  TORSOR_SETTING;
  for (const char* name : {"general", "coplanar or touching", "nearly coplanar"}) {
    SCOPED_TRACE(name);
    const auto [first, second] = make_pairs(families.at(name), 150);
    Table sets[] = {corners_of(first), corners_of(second)};
    for (Table& corners : sets) {
      for (double& value : corners.values) {
        value = std::round(value * 1024) / 1024;
      }
    }
    expect_exact<Space, T>(sets[0], sets[1], [](std::int64_t /*row*/) { return 0; });
  }
}

TYPED_TEST(BoxAccuracy, ShearedBoxes) {
  TORSOR_SETTING;
  RandomBoxes random(2);
  Table boxes[2];
  for (int pair = 0; pair < 150; ++pair) {
    // Whole numbers, so that the corners are a parallelepiped's exactly.
    const int shear = static_cast<int>(random.power_of_ten(0, 3));
    const Vec3<int> lean{random.integer(-shear, shear), random.integer(-shear, shear), 2 * shear};
    for (Table& table : boxes) {
      const auto small = [&] {
        return Vec3<int>{random.integer(-2, 2), random.integer(-2, 2), random.integer(-2, 2)};
      };
      const Mat3<int> edges{small() + Vec3<int>{7, 0, 0}, small() + Vec3<int>{0, 7, 0},
                            small() + Vec3<int>{0, 0, 7}};
      const Vec3<int> origin = small();
      BoxValues corners;
      for (std::size_t k = 0; k < 24; k += 3) {
        const Vec3<int> p =
            origin +
            Vec3<double>{unit_cube[k], unit_cube[k + 1], unit_cube[k + 2]}.cast<int>() * edges;
        const Vec3<int> moved = p + (pair % 2 == 0 || &table == boxes ? sum(p) : p[2]) * lean;
        corners.insert(corners.end(), moved.values, moved.values + 3);
      }
      table.append(corners);
    }
  }
  expect_exact<Space, T>(boxes[0], boxes[1]);
}

TYPED_TEST(BoxAccuracy, FrustumsAndPyramids) {
  TORSOR_SETTING;
  for (const char* name : {"general", "coplanar or touching", "nearly coplanar", "scaled"}) {
    SCOPED_TRACE(name);
    auto [a, b] = make_pairs(families.at(name), 40);
    Table first;
    Table second;
    for (int i = 0; i < 40; ++i) {
      first.append(tapered(corners_of(a.row(i)), i % 5 == 0 ? 0 : 0.5));
      second.append(tapered(corners_of(b.row(i)), 0.5 * (1 + i % 3)));
    }
    expect_exact<Space, T>(first, second, [](std::int64_t /*row*/) { return 0; });
  }
}

using Reshape = std::function<BoxValues(const BoxValues& corners, int row)>;

/// Only a GPU's calls take this way, so it is called directly. Returns how many pairs it answered.
int expect_exact_by_edges(const PairMaker& make, const Reshape& reshape, int count) {
  const auto [a, b] = make_pairs(make, count);
  int answered = 0;
  for (int i = 0; i < count; ++i) {
    const BoxValues values[] = {reshape(corners_of(a.row(i)), i),
                                reshape(corners_of(b.row(i)), i / 4)};
    CornerBox<double> boxes[2] = {};
    for (int k = 0; k < 48; ++k) {
      boxes[k / 24].corners[k % 24 / 3][k % 3] = values[k / 24][k % 24];
    }
    const detail::Solid solids[] = {detail::prepare(boxes[0]), detail::prepare(boxes[1])};
    const int smaller = solids[0].volume < solids[1].volume ? 0 : 1;
    const double volume = detail::volume_by_edges(solids[smaller], boxes[smaller],
                                                  solids[1 - smaller], boxes[1 - smaller]);
    if (!std::isnan(volume)) {
      ++answered;
      const double truth = true_overlap(values[0], values[1]).volume;
      EXPECT_NEAR(volume, truth, truth == 0 ? 0 : iou_tolerance<double> * solids[smaller].volume)
          << "row " << i;
    }
  }
  return answered;
}

TEST(BoxHulls, EdgesGiveTheVolumeInGeneralPositionAndOtherwiseNoAnswer) {
  const auto flat_faced = [](const BoxValues& corners, int i) {
    return tapered(corners, 1 - 0.25 * (i % 4));
  };
  const auto rounded = [&](const BoxValues& exact, int i) {
    BoxValues corners = flat_faced(exact, i);
    const double grid = i % 3 == 0 ? 0x1p-10 : 0x1p-30;
    for (double& value : corners) {
      value = std::round(value / grid) * grid;
    }
    if (i % 5 == 0) { // mirrored
      std::swap_ranges(corners.begin(), corners.begin() + 12, corners.begin() + 12);
    }
    return corners;
  };
  for (const Reshape& reshape : {Reshape(flat_faced), Reshape(rounded)}) {
    EXPECT_GE(expect_exact_by_edges(general, reshape, 200), 198);
    for (const char* name : {"coplanar or touching", "nearly coplanar"}) {
      SCOPED_TRACE(name);
      const int answered = expect_exact_by_edges(families.at(name), reshape, 200);
      EXPECT_TRUE(answered > 10 && answered < 190) << answered;
    }
  }
  const auto pyramid = [](const BoxValues& corners, int /*i*/) { return tapered(corners, 0); };
  EXPECT_EQ(expect_exact_by_edges(general, pyramid, 20), 0);
}

TYPED_TEST(BoxAccuracy, ASlabsWidthDoesNotBlurASolidThatDipsIntoIt) {
  TORSOR_SETTING;
  constexpr double depth = 0x1p-20;
  Table solids;
  Table slabs;
  for (const double width : {10.0, 1e9, 1e15}) {
    for (const double taper : {1.0, 0.5}) {
      solids.append(tapered(unit_cube, taper));
      slabs.append({3, -2, depth - 0.5, width, width, 1, 0.3});
    }
  }
  const Table volume = paired_overlaps<Space, T>(solids, slabs).volume;
  for (int i = 0; i < solids.rows(); ++i) {
    // The frustum's section at height z is (1 - z / 2)^2.
    const double exact = i % 2 == 0 ? depth : depth * (1 - depth / 2 + depth * depth / 12);
    EXPECT_NEAR(volume(i), exact, iou_tolerance<T>) << "row " << i;
    EXPECT_GT(volume(i), 0) << "row " << i;
  }
}

TYPED_TEST(BoxAccuracy, SolidsWhoseBoundsMeetButWhichAreApartGiveExactlyZero) {
  TORSOR_SETTING;
  RandomBoxes random(3);
  Table a = corners_of(random.boxes(200, 0.8));
  const Table b = rounded_to<T>(random.boxes(200, 0.8));
  for (int i = 0; i < 200; i += 2) {
    std::ranges::copy(tapered(a.row(i), 0.3), &a(i));
  }
  a = rounded_to<T>(a);
  const Overlaps found = paired_overlaps<Space, T>(a, b);
  int apart = 0;
  for (int i = 0; i < 200; ++i) {
    if (true_overlap(a.row(i), b.row(i)).volume == 0) {
      ++apart;
      EXPECT_EQ(found.volume(i), 0) << "row " << i;
    }
  }
  EXPECT_GT(apart, 30);
}

} // namespace
} // namespace torsor::test
