// Runs on three ranks, with the main function of batch/communicators.cpp.

#include "box/lists.hpp"
#include "support/errors.hpp"

#include <torsor/distributed/search.hpp>

namespace torsor::test {
namespace {

TORSOR_SUITE(DistributedSearch);

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

Table own_rows(const Table& all, const Offsets& starts) {
  const auto at = [&](int rank) { return all.values.begin() + starts.at(rank) * all.width; };
  return {all.width, {at(own_rank()), at(own_rank() + 1)}};
}

Found own_pairs(Found all, const Offsets& starts) {
  std::erase_if(all, [&](const auto& pair) {
    return segment_of(starts, static_cast<Index>(pair[0])) != own_rank() + 1;
  });
  return all;
}

/// Along x in the order of their rows, as a simulation's ranks have them.
Table in_slabs(int count, unsigned seed) {
  Table boxes = RandomBoxes(seed).boxes(count, 2);
  for (int i = 0; i < count; ++i) {
    boxes(i, 0) = 100.0 * i / count;
  }
  return boxes;
}

/// Checks both searches against one process's, and returns what each sent.
template <class Space, class T>
std::array<distributed::Traffic, 2> expect_one_result(const Table& a, const Offsets& of_a,
                                                      const Table& b, const Offsets& of_b,
                                                      Measure measure = {}) {
  std::array<distributed::Traffic, 2> traffic;
  Index invalid[] = {-1, -2};
  const box::SparseOptions alone{0.03125, measure, {}, &invalid[0]};
  const box::SparseOptions together{0.03125, measure, {}, &invalid[1]};
  const auto own = upload<Space, T>(own_rows(a, of_a));
  EXPECT_EQ(listed(distributed::overlap_sparse(MPI_COMM_WORLD, Space(), own,
                                               upload<Space, T>(own_rows(b, of_b)), together,
                                               &traffic.front())),
            own_pairs(listed(box::overlap_sparse(Space(), upload<Space, T>(a), upload<Space, T>(b),
                                                 alone)),
                      of_a));
  EXPECT_EQ(invalid[0], invalid[1]);
  EXPECT_EQ(
      listed(distributed::overlap_within(MPI_COMM_WORLD, Space(), own, together, &traffic.back())),
      own_pairs(listed(box::overlap_within(Space(), upload<Space, T>(a), alone)), of_a));
  EXPECT_EQ(invalid[0], invalid[1]);
  return traffic;
}

TYPED_TEST(DistributedSearch, GivesOneProcesssPairsInEveryBitWhereverTheBoxesAre) {
  TORSOR_SETTING;
  for (const Offsets& starts :
       {Offsets{0, 200, 400, 600}, Offsets{0, 0, 1, 600}, Offsets{0, 600, 600, 600}}) {
    expect_one_result<Space, T>(mixed_scene(600, 1), starts, uneven_scene(300, 2),
                                {0, 100, 100, 300}, {Ratio::over_a});
    expect_one_result<Space, T>(uneven_scene(600, 1), starts, uneven_scene(600, 2), starts);
  }
  const Table upright = RandomBoxes(1).upright_boxes(300, 9);
  const Offsets thirds{0, 100, 200, 300};
  expect_one_result<Space, T>(upright, thirds, upright, thirds, {.birds_eye = BirdsEye::z_up});
  expect_one_result<Space, T>({7, {}}, {0, 0, 0, 0}, upright, thirds);
  expect_one_result<Space, T>(upright, thirds, {7, {}}, {0, 0, 0, 0});
}

TYPED_TEST(DistributedSearch, MovesOnlyBordersUnlessTheRanksAreIntermixed) {
  TORSOR_SETTING;
  constexpr int each = 3000;
  const Offsets starts{0, each, Index{2} * each, Index{3} * each};
  Table a = in_slabs(3 * each, 1);
  // Bounds around these two would hold all the other ranks' boxes.
  for (int k = 0; k < 3; ++k) {
    a(0, k) = 1e6;
    a(1, k) = -1e6;
  }
  const Table b = in_slabs(3 * each, 2);
  for (const distributed::Traffic& traffic : expect_one_result<Space, T>(a, starts, b, starts)) {
    EXPECT_FALSE(traffic.repartitioned);
    EXPECT_LT(traffic.bytes_sent, sizeof(T) * 10 * each / 2);
  }
  const Table mixed = RandomBoxes(1).boxes(3 * each, 15);
  for (const distributed::Traffic& traffic :
       expect_one_result<Space, T>(mixed, starts, mixed, starts)) {
    EXPECT_TRUE(traffic.repartitioned);
  }
}

TYPED_TEST(DistributedSearch, ARefusalOnOneRankIsThrownOnAll) {
  TORSOR_SETTING;
  const auto refusal = [](const Table& boxes, const box::SparseOptions& options) {
    return error_of([&] {
      distributed::overlap_within(MPI_COMM_WORLD, Space(), upload<Space, T>(boxes), options);
    });
  };
  const Table boxes = RandomBoxes(1).boxes(50, 0.5);
  EXPECT_THAT(refusal(own_rank() == 2 ? Table{5, boxes.values} : boxes, {}),
              testing::ContainsRegex("rank 2: .* must have shape"));
  EXPECT_THAT(refusal(boxes, {0.1 * own_rank()}),
              testing::ContainsRegex("rank 1: .* differ from rank 0's"));
  EXPECT_THAT(refusal(boxes, {.max_pairs = 10}), HasSubstr("there is room for 10"));
}

} // namespace
} // namespace torsor::test
