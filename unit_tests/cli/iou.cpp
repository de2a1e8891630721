#include "support/program.hpp"

namespace torsor::test {
namespace {

class ProgramIou : public ProgramTest {
protected:
  void SetUp() override {
    folder.write("a.csv", "0,0,0,2,2,2,0\n9,0,0,1,1,1,0\n");
    folder.write("b.csv", "0,0,0,2,2,2,0,0,0,1\n0,0,0,1,1,1,0,0,0,1\n");
    folder.write("bad.csv", "0,0,0,2,2,2,0\n0,0,0,1,-1,1,0\n");
  }

  const std::string table = "row_a,row_b,volume,iou\n0,0,8,1\n0,1,1,0.125\n1,0,0,0\n1,1,0,0\n";
};

TEST_F(ProgramIou, PrintsASmallResultAsCsvAndTheRateAsAMessage) {
  const Outcome all = torsor("iou a.csv b.csv");
  EXPECT_EQ(all.status, 0);
  EXPECT_EQ(all.out, table);
  EXPECT_THAT(all.err, testing::MatchesRegex("4 pairs in .* pairs/s .*float64.\n"));

  const Outcome paired = torsor("iou a.csv b.csv --paired --precision float32 --device cpu");
  EXPECT_EQ(paired.out, "row,volume,iou\n0,8,1\n1,0,0\n");
  EXPECT_THAT(paired.err, HasSubstr("float32"));

  folder.write("none.txt", "");
  EXPECT_EQ(torsor("iou a.csv none.txt").out, "row_a,row_b,volume,iou\n");
}

TEST_F(ProgramIou, SummarisesALargeResultOverSeveralBlocks) {
  std::string boxes;
  for (int i = 0; i < 4200; ++i) {
    boxes += std::to_string(2 * i) + ",0,0,1,1,2,0\n";
  }
  folder.write("row.csv", boxes);
  EXPECT_THAT(torsor("iou row.csv row.csv").out,
              HasSubstr("volume (4200, 4200): 4200 nonzero, 0 NaN, min 0, max 2, sum 8400\n"
                        "iou (4200, 4200): 4200 nonzero, 0 NaN, min 0, max 1, sum 4200\n"));
}

TEST_F(ProgramIou, RefusesInvalidRowsUnlessAskedToKeepThem) {
  expect_refusal("iou a.csv bad.csv",
                 "bad.csv has invalid rows, counting from 0:\n  row 1: a size is negative");
  EXPECT_EQ(torsor("iou a.csv bad.csv --paired --keep-invalid").out,
            "row,volume,iou\n0,8,1\n1,nan,nan\n");
}

TEST_F(ProgramIou, ReplacesOnlyWhatItIsToldTo) {
  folder.write("out.csv", "precious");
  expect_refusal("iou a.csv b.csv -o out.csv", "Add --force");
  expect_refusal("iou a.csv bad.csv -o out.csv --force", "invalid rows");
  expect_refusal("iou a.csv b.csv -o ./a.csv --force", "is also an input");
  EXPECT_EQ(contents_of(folder.path("out.csv")), "precious");
  EXPECT_EQ(torsor("iou a.csv b.csv -o out.csv --force").status, 0);
  EXPECT_EQ(contents_of(folder.path("out.csv")), table);
}

TEST_F(ProgramIou, AFailedWriteLeavesNoOutput) {
  const std::string pile = "'" + source_file("examples/data/pile.csv").string() + "' ";
  for (const std::string name : {"out.csv", TORSOR_HAS_HDF5 != 0 ? "out.h5" : "again.csv"}) {
    const Outcome outcome = torsor(text("iou ", pile, pile, "-o ", name),
                                   R"(sh -c 'trap "" XFSZ; ulimit -f 100; exec "$@"' sh)");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.err, "torsor: cannot write " + name + ".partial/result: File too large\n");
    EXPECT_FALSE(exists(name) || exists(name + ".partial"));
  }
}

TEST_F(ProgramIou, BadUsageEndsWithStatusTwo) {
  folder.write("one.csv", "0,0,0,1,1,1,0\n");
  expect_refusal("", "Usage");
  expect_refusal("overlap", "overlap");
  expect_refusal("iou a.csv", "B is required");
  expect_refusal("iou a.csv missing.csv", "cannot open missing.csv: No such file");
  expect_refusal("iou a.csv .", "is a folder without KITTI label files");
  expect_refusal("iou a.csv one.csv --paired", "a.csv has 2 and one.csv has 1");
  expect_refusal("iou a.csv b.csv --precision half", "float32");
  expect_refusal("iou a.csv b.csv -o out.txt", "must end in .h5 or .csv");
  expect_refusal("iou a.csv b.csv -o nowhere/out.csv", "nowhere does not exist");
}

TEST_F(ProgramIou, ExplainsItself) {
  EXPECT_THAT(torsor("iou --help").out, HasSubstr("quaternion x y z w"));
  EXPECT_THAT(torsor("info").out,
              testing::ContainsRegex("back ends +[A-Z].*vector width +[0-9]+ bits"));
}

} // namespace
} // namespace torsor::test
