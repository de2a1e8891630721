// The library's jobs on a communicator of the caller's. Runs on three ranks.

#include "support/errors.hpp"
#include "support/files.hpp"

#include <torsor/batch/jobs.hpp>

#include <Kokkos_Core.hpp>

namespace torsor::test {
namespace {

TEST(Communicators, TwoGroupsRunDifferentJobsAtOnce) {
  int world_rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank == 0 ? 0 : 1, 0, &group);

  const ScratchFolder folder;
  const std::string boxes =
      folder.write("boxes.csv", "0,0,0,2,2,2,0\n0,0,0,1,1,1,0\n0,0,0,1,-1,1,0\n");
  std::ostringstream printed;
  const batch::IouJob job{boxes, boxes,
                          world_rank == 0 ? batch::Pairs::paired : batch::Pairs::sparse};
  const batch::Progress progress =
      batch::iou(group, job, {.print = &printed, .keep_invalid = true});
  const char* const expected[] = {
      "row,volume,iou\n0,8,1\n1,1,1\n2,nan,nan\n",
      "row_a,row_b,volume,iou\n0,0,8,1\n0,1,1,0.125\n1,0,1,0.125\n1,1,1,1\n", ""};
  EXPECT_EQ(printed.str(), expected[world_rank]);
  EXPECT_EQ(progress.done, 3);

  // Only the last rank meets the invalid row.
  EXPECT_THAT(
      error_of([&] { batch::iou(MPI_COMM_WORLD, {boxes, boxes, batch::Pairs::paired}, {}); }),
      HasSubstr("row 2: a size is negative"));
  EXPECT_THAT(error_of([&] { batch::iou(MPI_COMM_WORLD, job, {.keep_invalid = true}); }),
              HasSubstr("rank 1 has other inputs or options than rank 0"));
  MPI_Comm_free(&group);
}

} // namespace
} // namespace torsor::test

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(
      Kokkos::InitializationSettings().set_disable_warnings(true).set_num_threads(1));
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
