#include "box/scenes.hpp"
#include "support/errors.hpp"

#include <torsor/core/memory.hpp>

namespace torsor::test {
namespace {

TORSOR_SUITE(BoxBatch);

/// Within one batch, so that pairs of all the formulas share their lanes.
TYPED_TEST(BoxBatch, EachFormulaHasTheSameBitsInEveryCall) {
  TORSOR_SETTING;
  RandomBoxes random(11);
  Table poses;
  for (int i = 0; i < 48; ++i) {
    RandomBoxes::Pose pose = random.box(0.7);
    pose.rotation.xyz *= i % 4 < 3 ? Mat3<double>::identity()[i % 4] : Vec3<double>{1, 1, 1};
    pose.size = i % 3 == 0 ? Vec3<double>{1, 1, 1} : pose.size; // rounding then orders the edges
    poses.append(RandomBoxes::values(pose));
  }
  Table corners = corners_of(poses);
  std::ranges::copy(tapered(corners.row(7), 0.5), &corners(7));
  for (const Table& boxes : {poses, corners, random.upright_boxes(48, 0.7)}) {
    Table a;
    Table b;
    Table list;
    for (int k = 0; k < 48 * 48; ++k) {
      const int i = k / 48;
      a.append(boxes.row(i));
      b.append(boxes.row(k % 48));
      list.append({static_cast<double>(i), static_cast<double>(k % 48)});
    }
    const Overlaps all = all_overlaps<Space, T>(boxes, boxes);
    EXPECT_EQ((paired_overlaps<Space, T>(a, b).iou.values), all.iou.values) << boxes.width;
    const auto listed = poisoned<Space, T>(list.rows(), 1);
    box::overlap_listed(Space(), upload<Space, T>(boxes), upload<Space, T>(boxes),
                        upload<Space, std::int64_t>(list), skip, column(listed));
    EXPECT_EQ(download(listed).values, all.iou.values) << boxes.width;
  }
}

TYPED_TEST(BoxBatch, AllPairsEqualPairedInEveryBitAtAnySize) {
  TORSOR_SETTING;
  for (const auto& [n, m] : std::vector<std::pair<int, int>>{
           {1, 1}, {1, 700}, {700, 1}, {9, 7}, {3, 17}, {131, 129}, {20, 600}}) {
    const Table a = mixed_scene(n, 1);
    const Table b = mixed_scene(m, 2);
    Table each_a;
    Table each_b;
    for (int k = 0; k < n * m; ++k) {
      each_a.append(a.row(k / m));
      each_b.append(b.row(k % m));
    }
    const Overlaps all = all_overlaps<Space, T>(a, b);
    const Overlaps paired = paired_overlaps<Space, T>(each_a, each_b);
    EXPECT_TRUE(std::ranges::equal(all.iou.values, paired.iou.values, same_bits))
        << n << " x " << m;
    EXPECT_TRUE(std::ranges::equal(all.volume.values, paired.volume.values, same_bits));
  }
}

TYPED_TEST(BoxBatch, ABadBoxSpoilsOnlyItsOwnResults) {
  TORSOR_SETTING;
  const Table clean = RandomBoxes(1).boxes(20, 1);
  Table spoilt = clean;
  spoilt(4, 0) = NAN;
  spoilt(9, 3) = 0;
  const Table expected = all_overlaps<Space, T>(clean, clean).iou;
  const Table found = all_overlaps<Space, T>(spoilt, spoilt).iou;
  for (int i = 0; i < 20; ++i) {
    for (int j = 0; j < 20; ++j) {
      const double value = i == 4 || j == 4 ? NAN : i == 9 || j == 9 ? 0 : expected(i, j);
      EXPECT_PRED2(same_bits, found(i, j), value) << i << ", " << j;
    }
  }
}

TYPED_TEST(BoxBatch, TakesAnyLayoutAndLeavesOutEitherOutput) {
  TORSOR_SETTING;
  using Memory = typename Space::memory_space;
  const Table boxes = corners_of(RandomBoxes(1).boxes(37, 1));
  const Overlaps expected = all_overlaps<Space, T>(boxes, boxes);

  const auto by_column = upload<Space, T, Kokkos::LayoutLeft>(boxes);
  const Kokkos::View<const T***, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged> strided(
      by_column.data(), Kokkos::LayoutStride(37, by_column.stride(0), 8, 3 * by_column.stride(1), 3,
                                             by_column.stride(1)));
  const auto transposed = poisoned<Space, T, Kokkos::LayoutLeft>(37, 37);
  box::overlap(Space(), strided, by_column, skip, transposed);
  EXPECT_EQ(download(transposed).values, expected.iou.values);

  const auto wide = poisoned<Space, T>(37, 39);
  box::overlap(Space(), by_column, strided, Kokkos::subview(wide, Kokkos::ALL, std::pair(1, 38)),
               skip);
  const Table framed = download(wide);
  for (int i = 0; i < 37; ++i) {
    std::vector<double> row = expected.volume.row(i);
    row.insert(row.begin(), -777);
    row.push_back(-777);
    EXPECT_EQ(framed.row(i), row);
  }
}

TYPED_TEST(BoxBatch, EmptyBatchesWork) {
  TORSOR_SETTING;
  const Matrix<Space, T> none("none", 0, 7);
  const auto some = upload<Space, T>(RandomBoxes(1).boxes(3, 1));
  EXPECT_NO_THROW(box::overlap(Space(), none, some, skip, Matrix<Space, T>("iou", 0, 3)));
  EXPECT_NO_THROW(box::overlap(Space(), some, none, skip, Matrix<Space, T>("iou", 3, 0)));
  EXPECT_NO_THROW(
      box::overlap_paired(Space(), none, none, skip, Kokkos::View<T*, Space>("iou", 0)));
  EXPECT_TRUE(box::validate(Space(), none).empty());
}

TYPED_TEST(BoxBatch, AWrongShapeIsNamed) {
  TORSOR_SETTING;
  const Matrix<Space, T> boxes("boxes", 3, 7);
  const Matrix<Space, T> other("other", 4, 9);
  EXPECT_EQ(error_of([&] { box::overlap(Space(), boxes, other, skip, skip); }),
            "torsor::box::overlap: b must have shape (N, 8, 3), (N, 24), (N, 10) or (N, 7), but "
            "has (4, 9)");
  EXPECT_EQ(error_of([&] { box::overlap(Space(), boxes, boxes, skip, other); }),
            "torsor::box::overlap: iou must have shape (3, 3), but has (4, 9)");
  EXPECT_THAT(error_of([&] {
                box::overlap_paired(Space(), boxes, Matrix<Space, T>("b", 2, 7), skip, skip);
              }),
              HasSubstr("b must have 3 rows, as a has, but has 2"));
  EXPECT_THAT(error_of([&] { box::volume(Space(), boxes, column(other)); }),
              HasSubstr("volumes must have shape (3), but has (4)"));
}

TYPED_TEST(BoxBatch, ExtraMemoryIsProportionalToTheBoxes) {
  TORSOR_SETTING;
  const Table boxes = RandomBoxes(1).boxes(1000, 20);
  release_memory();
  all_overlaps<Space, T>(boxes, boxes);
  EXPECT_GT(cached_memory(), 0U);
  EXPECT_LT(cached_memory(), 2000U * 200);
}

/// The output's rows overlap in memory, so that element (i, j) is cell i + j and 2^32 pairs fit.
/// Every cell is zero but the last, which only the last pair writes.
TEST(BoxLargeBatch, ReachesPairsBeyondTwoToThe32) {
  using Space = Kokkos::DefaultExecutionSpace;
  constexpr int n = 65600;
  Table a;
  Table b;
  for (int i = 0; i < n; ++i) {
    a.append({2.0 * i, 0, 0, 1, 1, 1, 0});
    b.append({2.0 * i, i == n - 1 ? 0.5 : 9, 0, 1, 1, 1, 0});
  }
  const auto cells = poisoned<Space, float>(2 * n - 1, 1);
  const Kokkos::View<float**, Kokkos::LayoutStride, Space> volume(cells.data(),
                                                                  Kokkos::LayoutStride(n, 1, n, 1));
  box::overlap(Space(), upload<Space, float>(a), upload<Space, float>(b), volume, skip);
  const Table found = download(cells);
  EXPECT_EQ(std::ranges::count(found.values, 0), 2 * n - 2);
  EXPECT_FLOAT_EQ(static_cast<float>(found.values.back()), 0.5F);
}

} // namespace
} // namespace torsor::test
