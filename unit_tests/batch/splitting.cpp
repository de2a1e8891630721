#include "batch/inputs.hpp"
#include "cli/progress.hpp"
#include "io/hdf5.hpp"

#include <thread>

namespace torsor::test {
namespace {

class JobSplitting : public JobTest {};

TEST_F(JobSplitting, ChangesNoBitOfAnyResult) {
  for (const std::string job : {dense, wide, paired, sparse, spilled, within, inside, contact, near,
                                summed, logarithm, nms, eval}) {
    const std::string printed = output_of(job + " -o whole.h5 --force");
    const StoredFile whole = result("whole.h5");
    ASSERT_FALSE(whole.empty()) << job;
    EXPECT_GT(whole.rbegin()->second.values.size(), 100U) << job;
    for (int ranks = 1; ranks <= most_ranks; ++ranks) {
      const std::string memory = text(" --memory ",
                                      (job == wide   ? 4
                                       : job == eval ? 1
                                                     : 0) +
                                          ranks,
                                      'M');
      EXPECT_EQ(output_of(job + memory + " -o out.h5 --force",
                          "env OMP_NUM_THREADS=1 " + on_ranks(ranks)),
                printed);
      EXPECT_TRUE(result() == whole) << job << " on " << ranks;
      EXPECT_FALSE(exists("out.h5.partial"));
    }
  }
}

TEST_F(JobSplitting, GivesTheSameTextToAFileAndToTheScreen) {
  folder.write("two.csv", "0,0,0,1,1,1,0\n0.5,0,0,1,1,1,0\n");
  for (const std::string job :
       {"iou two.csv two.csv", "iou two.csv --sparse", "lie SO3 identity", summed, nms}) {
    const std::string printed = output_of(job);
    EXPECT_EQ(output_of(job + " --memory 1M", on_ranks(most_ranks)), printed) << job;
    output_of(job + " --memory 1M -o out.csv --force", on_ranks(most_ranks));
    EXPECT_EQ(contents_of(folder.path("out.csv")), printed) << job;
  }
}

TEST_F(JobSplitting, PutsEachValueInItsPlace) {
  output_of(wide + std::string(" -o dense.h5"));
  output_of("iou in.h5:/few in.h5:/wide --sparse -o sparse.h5");
  const std::vector<double> all = result("dense.h5").at("iou").values;
  std::vector<double> scattered(all.size());
  const StoredFile listed = result("sparse.h5");
  const std::vector<double>& pairs = listed.at("pairs").values;
  for (std::size_t i = 0; i < pairs.size() / 2; ++i) {
    scattered.at(static_cast<std::size_t>(pairs[2 * i] * 8300 + pairs[2 * i + 1])) =
        listed.at("iou").values[i];
  }
  EXPECT_TRUE(scattered == all);
  EXPECT_EQ(listed.at("iou").value_bytes, 4U);

  const auto attribute = [&](const char* name) {
    return detail::io::hdf5_attribute(folder.path("sparse.h5"), name);
  };
  EXPECT_EQ(attribute("torsor_version"), TORSOR_VERSION_STRING);
  EXPECT_THAT(attribute("command"), testing::EndsWith("--sparse -o sparse.h5"));
  EXPECT_THAT(attribute("conventions"), HasSubstr("x y z w"));

  // Moving a pose along x moves every point with it.
  output_of(summed + std::string(" -o out.h5"));
  const std::vector<double> points = result("in.h5").at("points").values;
  double along_x = 0;
  for (std::size_t i = 0; i < points.size(); i += 3) {
    along_x += points[i];
  }
  EXPECT_NEAR(result().at("grad0").values.at(0), along_x, 1e-10);
}

TEST_F(JobSplitting, PeakMemoryDoesNotGrowWithTheInputOrTheResult) {
  constexpr long budget = 8 << 20;
  add_random("many", 10 * budget / 28 + 1, 7, H5T_IEEE_F32LE);
  const auto peak = [&](const std::string& job) {
    const Outcome outcome = torsor(job + " --memory 8M --force -o out.h5");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.peak_bytes;
  };
  const auto expect_bounded = [&](const std::string& tiny, const std::string& large) {
    const long idle = peak(tiny);
    EXPECT_LT(peak(large), idle + budget) << large;
  };
  expect_bounded("iou in.h5:/few in.h5:/few", "iou in.h5:/truth in.h5:/found --precision float64");
  EXPECT_GT(std::filesystem::file_size(folder.path("out.h5")), 10U * budget);
  expect_bounded("lie SE3 log in.h5:/pose", "lie SE3 log in.h5:/many");
  expect_bounded("iou in.h5:/few in.h5:/few --sparse", "iou in.h5:/wide in.h5:/truth --sparse");
  add_boxes("vast", 2 * budget / 40, 40);
  expect_bounded("iou in.h5:/few --sparse", "iou in.h5:/vast --sparse");
}

TEST_F(JobSplitting, RefusesWhatMustFitInMemoryAndDoesNot) {
  expect_refusal("inside in.h5:/wide in.h5:/points --memory 1M",
                 "the index of in.h5:/wide/boxes must fit in memory, which needs at least ");
  expect_refusal("nms in.h5:/wide --threshold 0.5 --memory 2M", "the 8300 boxes of one scene");
  expect_refusal("eval in.h5:/wide in.h5:/wide --memory 1M",
                 "every row of in.h5:/wide/boxes must fit");
  expect_refusal(dense + std::string(" --memory 9"), "at least 1M");
  expect_refusal(dense + std::string(" --memory lots"), "--memory");
}

#if TORSOR_HAS_MPI
/// A shell that runs the program, which is $0, with its rank in $R.
std::string with_rank(const std::string& arguments) {
  return text(R"( sh -c 'R=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; "$0" )", arguments, "'");
}

TEST_F(JobSplitting, AnErrorOnOneRankEndsAllWithOneMessage) {
  std::vector<double> poses(std::size_t{30'000} * 4, 0.5);
  std::fill_n(&poses[std::size_t{4} * 21'234], 4, 0);
  add_dataset(folder.path("in.h5"), "bad", H5T_IEEE_F64LE, {30'000, 4}, poses.data());
  for (const int ranks : {2, 3}) {
    const Outcome outcome = torsor("lie SO3 log in.h5:/bad --memory 1M -o out.h5", on_ranks(ranks));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err,
                HasSubstr("torsor: in.h5:/bad has invalid rows, counting from 0:\n  row 21234: "));
    EXPECT_EQ(outcome.err.find("torsor: "), outcome.err.rfind("torsor: "));
    EXPECT_FALSE(exists("out.h5") || exists("out.h5.partial"));
  }
  const Outcome missing = torsor("lie SO3 log in.h5:/nothing", on_ranks(2));
  EXPECT_THAT(missing.err, HasSubstr("has no dataset /nothing. It has: /bad, /few/boxes"));
  EXPECT_THAT(missing.err, testing::Not(HasSubstr("HDF5-DIAG")));
}

TEST_F(JobSplitting, RanksWithDifferentInputsOfOneShapeAreRefused) {
  add_random("a0", 5, 4);
  add_random("a1", 5, 4);
  folder.write("a0.csv", "0,0,0,1\n");
  folder.write("a1.csv", "0,0,1,0\n");
  for (const char* arguments : {"in.h5:/a$R", "a$R.csv", "a0.csv -o out$R.csv"}) {
    const Outcome outcome = torsor("", on_ranks(2) + with_rank(text("lie SO3 log ", arguments)));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::ContainsRegex("rank 1 has other inputs .* add --alone"));
  }
}

TEST_F(JobSplitting, UnderALauncherEachProcessCanRunAlone) {
  folder.write("a0.csv", "1,0,0\n");
  folder.write("a1.csv", "2,0,0\n");
  output_of("", on_ranks(2) + with_rank(R"(lie SO3 identity --alone -o one$R.csv &&
      TORSOR_ALONE=1 "$0" lie SO3 act one$R.csv a$R.csv -o out$R.csv)"));
  EXPECT_EQ(contents_of(folder.path("out0.csv")), "x,y,z\n1,0,0\n");
  EXPECT_EQ(contents_of(folder.path("out1.csv")), "x,y,z\n2,0,0\n");
}

TEST_F(JobSplitting, InvalidBoxesAreCountedOnceHoweverTheJobIsCut) {
  std::string boxes = "x,y,z,l,w,h,yaw,score,frame\n";
  for (int row = 0; row < 3000; ++row) {
    boxes += text(row, ",0,0,1,1,", row % 100 == 7 ? -1 : 1, ",0,1,", row / 10, '\n');
  }
  folder.write("bad.csv", boxes);
  const std::string job = "nms bad.csv --threshold 0.5 --by-frame --memory 1M";
  for (const int ranks : {1, 3}) {
    EXPECT_THAT(torsor(job, on_ranks(ranks)).err,
                HasSubstr("row 907: a size is negative (bad.csv, line 909)\n  30 in all\n"));
    EXPECT_THAT(torsor(job + " --keep-invalid", on_ranks(ranks)).err,
                HasSubstr("30 invalid boxes, which overlap nothing. The first is row 7: "));
  }
}

TEST_F(JobSplitting, RanksShareTheCores) {
  const std::string info = output_of(
      "info", "env -u OMP_NUM_THREADS OMPI_MCA_hwloc_base_binding_policy=none " + on_ranks(2));
  EXPECT_THAT(info, HasSubstr("ranks         2\n"));
  const unsigned threads = std::stoi(info.substr(info.find("host threads") + 12));
  EXPECT_LE(threads, std::max(std::thread::hardware_concurrency() / 2, 1U));
}
#endif

TEST(JobProgress, IsOneLineOnATerminalAndOccasionalLinesInALog) {
  const auto shown = [](bool is_terminal) {
    std::ostringstream out;
    detail::cli::ProgressLine line(out, is_terminal, 30);
    for (const int seconds : {10, 40, 50, 80}) {
      line.show(
          {"rows", 8'200'000'000, 200'000'000 + 2'000'000 * seconds, 200'000'000, 1.0 * seconds});
    }
    return out.str();
  };
  const std::string first = "3% of 8200000000 rows, 2 M rows/s, 1:06:00 left";
  const std::string second = "4% of 8200000000 rows, 2 M rows/s, 1:05:20 left";
  EXPECT_EQ(shown(false), first + '\n' + second + '\n');
  EXPECT_EQ(shown(true), first + "\r\x1B[K" + second);
}

} // namespace
} // namespace torsor::test
