// Runs on three ranks.

#include "support/errors.hpp"
#include "support/files.hpp"

#include <torsor/batch/read.hpp>
#include <torsor/batch/write.hpp>

namespace torsor::test {
namespace {

TEST(WriteArrays, JoinsTheRanksRowsAndKeepsTheOldFileOnFailure) {
  if (TORSOR_HAS_HDF5 == 0) {
    GTEST_SKIP() << "needs HDF5";
  }
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const ScratchFolder folder;
  std::string file = folder.path("state.h5");
  MPI_Bcast(file.data(), static_cast<int>(file.size()), MPI_CHAR, 0, MPI_COMM_WORLD);

  // Rank r has r rows, which are strided.
  const Tensor rows = Tensor::arange(0, 2 * rank, 1, float32).reshape({2, rank}).T() + 10 * rank;
  const auto write = [&](const std::vector<batch::NamedArray>& arrays, bool force) {
    batch::write_arrays(MPI_COMM_WORLD, file, arrays, {.force = force});
  };
  write({{"rows", rows}, {"rank", Tensor::of<std::int64_t>({rank})}}, false);

  EXPECT_THAT(error_of([&] { write({{"rows", rows}}, false); }), HasSubstr("exists"));
  EXPECT_THAT(error_of([&] { write({{"rows", rank == 2 ? rows.to(float64) : rows}}, true); }),
              HasSubstr("but rank 2"));
  EXPECT_THAT(error_of([&] { write({{"a/b", rows}}, true); }), HasSubstr("without a slash"));
  EXPECT_THAT(error_of([&] { write({{"rows", rows.to(int8)}}, true); }), HasSubstr("dtype int8"));
  EXPECT_EQ(batch::read_table(file + ":/rows", {"u v"}).to_vector<double>(),
            (std::vector<double>{10, 11, 20, 22, 21, 23}));
  EXPECT_EQ(batch::read_table(file + ":/rank", {"r"}).to_vector<double>(),
            (std::vector<double>{0, 1, 2}));
  MPI_Barrier(MPI_COMM_WORLD);
}

} // namespace
} // namespace torsor::test
