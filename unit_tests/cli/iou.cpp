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

TEST_F(ProgramIou, AnOutputKeepsItsLinkAndItsPermissions) {
  namespace fs = std::filesystem;
  fs::create_directory(folder.path("far"));
  fs::create_symlink("far/target.csv", folder.path("link.csv"));
  output_of("iou a.csv a.csv -o link.csv");
  expect_refusal("iou a.csv b.csv -o link.csv", "link.csv exists");
  for (const auto mode : {fs::perms(0600), fs::perms(0444)}) {
    fs::permissions(folder.path("far/target.csv"), mode);
    output_of("iou a.csv b.csv -o link.csv --force");
    EXPECT_TRUE(fs::is_symlink(folder.path("link.csv")));
    EXPECT_EQ(contents_of(folder.path("far/target.csv")), table);
    EXPECT_EQ(fs::status(folder.path("link.csv")).permissions(), mode);
  }
  fs::create_symlink("a.csv", folder.path("input.csv"));
  expect_refusal("iou a.csv b.csv -o input.csv --force", "is also an input");
  fs::create_symlink("loop.csv", folder.path("loop.csv"));
  expect_refusal("iou a.csv b.csv -o loop.csv", "leads back to itself");
}

TEST_F(ProgramIou, ClosedStandardStreamsLeaveTheResultAlone) {
  const std::string pile = "'" + source_file("examples/data/pile.csv").string() + "' ";
  const std::string job = "iou " + pile + pile + "--memory 1M --progress 0 -o ";
  const std::string closed = R"(sh -c 'exec "$@" <&- >&- 2>&-' sh)";
  output_of(job + "usual.csv");
  output_of(job + "out.csv", closed);
  EXPECT_TRUE(contents_of(folder.path("out.csv")) == contents_of(folder.path("usual.csv")));
  EXPECT_EQ(torsor("iou a.csv b.csv", closed).status, 1);
}

TEST_F(ProgramIou, AnEmptyRowShiftsNoPairs) {
  folder.write("gap.csv", ",,,,,,\n9,0,0,1,1,1,0\n,,,,,,\n");
  expect_refusal("iou a.csv gap.csv --paired", "gap.csv, line 1: the row is empty");
  EXPECT_EQ(output_of("iou a.csv gap.csv --paired --keep-invalid"),
            "row,volume,iou\n0,nan,nan\n1,1,1\n");
  EXPECT_THAT(torsor("iou a.csv gap.csv").err, HasSubstr("note: gap.csv, line 1: this and any"));
}

TEST_F(ProgramIou, ColumnsAreGivenForAllInputsOrForEach) {
  folder.write("speed.csv", "x,y,z,l,w,h,yaw,vx\n0,0,0,2,2,2,0,5\n9,0,0,1,1,1,0,5\n");
  folder.write("id.csv", "7,0,2,2,2,0,0,0\n8,0,1,1,1,9,0,0\n");
  expect_refusal("iou speed.csv b.csv", "add --columns 'vx='");
  EXPECT_EQ(output_of("iou speed.csv b.csv --columns vx="), table);
  EXPECT_EQ(output_of("iou --columns -,yaw,l,w,h,x,y,z id.csv --columns '' b.csv"), table);
  expect_refusal("iou a.csv b.csv --columns vx=", "there is no column of that name");
  expect_refusal("iou a.csv --sparse --columns a= --columns b=", "there are 2 for 1");
}

TEST_F(ProgramIou, NoControlCharacterReachesTheTerminal) {
  folder.write("column.csv", "x,y,z,l,w,h,yaw,\x1B[2J\n1,2,3,4,5,6,7,8\n");
  folder.write("\x1B[2J\n.csv", "0,0,0,1,-1,1,0\n");
  folder.write("\x1B[2J.txt", "");
  for (const char* arguments : {"iou column.csv a.csv", "iou '\x1B[2J\n.csv' a.csv",
                                "iou '\x1B[2J.txt' a.csv", "'\x1B[2J'", "lie '\x1B[2J' log"}) {
    const std::string message = torsor(arguments).err;
    EXPECT_THAT(message, HasSubstr("\\x1b[2J"));
    EXPECT_EQ(message.find('\x1B'), std::string::npos) << message;
  }
}

TEST_F(ProgramIou, ProcessesThatCannotReachEachOtherDoNotAllRunTheJob) {
  for (const std::string rank : {"env PALS_RANKID=", "env FLUX_TASK_RANK="}) {
    const Outcome second = torsor("iou a.csv b.csv", rank + "1");
    EXPECT_EQ(second.status, 2);
    EXPECT_THAT(second.err, HasSubstr("cannot reach each other"));
    EXPECT_EQ(output_of("iou a.csv b.csv", rank + "0"), table);
    EXPECT_EQ(output_of("iou a.csv b.csv --alone", rank + "1"), table);
    EXPECT_EQ(output_of("iou a.csv b.csv", rank + "1 TORSOR_ALONE=1"), table);
  }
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
