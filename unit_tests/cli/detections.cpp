#include "support/program.hpp"

namespace torsor::test {
namespace {

class ProgramDetections : public ProgramTest {
protected:
  void SetUp() override {
    folder.write("truth.csv", "frame,class,x,y,z,l,w,h,yaw\n"
                              "1,Car,0,0,0,2,2,2,0\n"
                              "1,Van,9,0,0,2,2,2,0\n"
                              "2,Car,0,0,0,2,2,2,0\n"
                              "2,\"=a,\"\"b\",5,0,0,1,1,1,0\n");
    folder.write("found.csv", "x,y,z,l,w,h,yaw,score,class,frame\n"
                              "0,0,0,2,2,1,0,0.5,car,2\n"
                              "9,0,0,2,2,2,0,0.9,car,01\n"
                              "0,0,0,2,2,2,0,0.7,car,1\n"
                              "0,0,0,2,2,2,0,0.6,van,1\n");
  }
};

TEST_F(ProgramDetections, SuppressionTakesOneSceneUnlessAsked) {
  const std::string nms = "nms found.csv --threshold 0.4";
  EXPECT_EQ(output_of(nms), "row\n1\n2\n");
  EXPECT_EQ(output_of(nms + " --by-frame"), "row\n1\n2\n0\n");
  EXPECT_EQ(output_of(nms + " --by-class"), "row\n1\n2\n3\n");
  EXPECT_EQ(output_of("nms found.csv --threshold 0.6 --birds-eye z"), "row\n1\n2\n");

  // These scores differ only in float64.
  folder.write("scores.csv", "score\n1.000000001\n0\n1\n1\n");
  EXPECT_EQ(output_of(nms + " --scores scores.csv --precision float32"), "row\n0\n1\n");
  folder.write("short.csv", "1\n");
  folder.write("nan.csv", "1\nnan\n1\n1\n");
  expect_refusal(nms + " --scores short.csv", "has 1 scores, but found.csv has 4 rows");
  expect_refusal(nms + " --scores nan.csv", "nan.csv, row 1: the score is NaN");
  expect_refusal("nms truth.csv --threshold 0.4", "truth.csv has no score");
  expect_refusal("nms found.csv --threshold 40", "must lie in [0, 1]");
}

TEST_F(ProgramDetections, EvaluationPrintsATableOrJson) {
  EXPECT_EQ(output_of("eval truth.csv found.csv --class Car --threshold 0.4,0.7"),
            "class   threshold      labels  detections   set_aside     matches          ap\n"
            "Car           0.4           2           3           0           2    0.666667\n"
            "Car           0.7           2           3           0           1    0.250000\n");
  const std::string counts =
      R"("threshold": 0.4, "labels": 2, "detections": 3, "set_aside": 1, "matches": 2, "ap": 1)";
  EXPECT_EQ(output_of("eval --class Car --ignore Van --threshold 0.4 truth.csv found.csv --json"),
            text('{', counts, ", \"results\": [\n  {\"class\": \"Car\", ", counts, "}\n]}\n"));
  EXPECT_THAT(output_of("eval truth.csv found.csv --json"), HasSubstr(R"({"class": "=a,\"b", )"));
  expect_refusal("eval truth.csv found.csv --class Bus", "neither input has the class 'Bus'");
  expect_refusal("eval found.csv truth.csv", "truth.csv has no score");
  folder.write("plain.csv", "0,0,0,1,1,1,0\n");
  expect_refusal("eval plain.csv found.csv", "plain.csv has no frame");
  folder.write("none.txt", "");
  EXPECT_THAT(output_of("eval truth.csv none.txt --class Car --json"), HasSubstr(R"("ap": 0,)"));
}

TEST_F(ProgramDetections, AClassWhoseLabelsAreAllIgnoredKeepsItsLine) {
  folder.write("crowd.csv", "frame,class,x,y,z,l,w,h,yaw,ignore\n1,Bus,0,0,0,1,1,1,0,1\n");
  EXPECT_THAT(output_of("eval crowd.csv found.csv --class Bus --json"),
              HasSubstr(R"({"class": "Bus", "threshold": 0.5, "labels": 0, "detections": 0,)"));
}

TEST_F(ProgramDetections, TheCurveKeepsClassNamesAsText) {
  folder.write("odd.csv", "frame,class,x,y,z,l,w,h,yaw,score\n2,\"=a,\"\"b\",5,0,0,1,1,1,0,3\n"
                          "2,007,5,0,0,1,1,1,0,4\n");
  output_of("eval truth.csv odd.csv -o curve.csv");
  EXPECT_EQ(
      contents_of(folder.path("curve.csv")),
      "class,threshold,score,precision,recall\n\"007\",0.5,4,0,nan\n\"'=a,\"\"b\",0.5,3,1,1\n");
}

TEST_F(ProgramDetections, FoldersOfKittiFilesAreFrames) {
  const std::string car = "Car 0 0 0 1 2 3 4 1.5 1.75 4 2 1.25 30 0.5";
  for (const char* name : {"labels", "results"}) {
    std::filesystem::create_directory(folder.path(name));
  }
  folder.write("labels/000000.txt",
               "DontCare -1 -1 -10 1 2 3 4 -1 -1 -1 -1000 -1000 -1000 -10\n" + car);
  folder.write("labels/000001.txt", car);
  folder.write("labels/._000001.txt", "Mac OS X");
  folder.write("results/000000.txt", "");
  folder.write("results/000001.txt", car + " 0.5\n" + car + " 0.9\n");
  EXPECT_THAT(
      output_of("eval labels results --json"),
      HasSubstr(R"("labels": 2, "detections": 2, "set_aside": 0, "matches": 1, "ap": 0.5,)"));
  EXPECT_EQ(output_of("nms results --threshold 0.5 --by-frame"), "row\n1\n");
  folder.write("results/000002.txt", car);
  expect_refusal("eval labels results", "results/000002.txt, line 1: this row has no score");
}

TEST_F(ProgramDetections, ANumberIsTheSameClassOrFrameHoweverItIsSpelt) {
  const std::string header = "x,y,z,l,w,h,yaw,score,class,frame\n";
  const std::string box = "0,0,0,4,2,1.5,0,1,";
  folder.write("ints.csv", header + box + "1,100000\n");
  folder.write("floats.csv", header + box + "1.0,1.000000000000000000e+05\n");
  for (const std::string option : {"", " --class 1.00"}) {
    EXPECT_THAT(output_of("eval ints.csv floats.csv --json" + option),
                HasSubstr(R"("matches": 1, "ap": 1,)"));
  }
  folder.write("named.csv", header + box + "Car,100000\n");
  EXPECT_THAT(torsor("eval ints.csv named.csv").err,
              HasSubstr("ints.csv has no labels for 1 of the 2 classes, such as 'Car'"));
  folder.write("codes.csv", header + box + "1.1,0\n" + box + "1.10,0\n");
  EXPECT_EQ(output_of("nms codes.csv --threshold 0.5 --by-class"), "row\n0\n1\n");
}

TEST_F(ProgramDetections, AClassFromTheCommandLineIsEscaped) {
  folder.write("plain.csv", "x,y,z,l,w,h,yaw,score\n0,0,0,1,1,1,0,1\n");
  const std::string job = "eval plain.csv plain.csv --class 'a\nb\xFF'";
  EXPECT_THAT(output_of(job + " --json"), HasSubstr(R"({"class": "a\u000ab\u00ff", )"));
  EXPECT_THAT(output_of(job), HasSubstr("\na\\x0ab\\xff "));
}

TEST_F(ProgramDetections, AnInvalidBoxInAFolderIsNamedByItsFileAndLine) {
  std::filesystem::create_directory(folder.path("labels"));
  folder.write("labels/0.txt", "0 0 0 1 1 1 0 Car\n");
  folder.write("labels/1.txt", "0 0 0 1 1 1 0 Car\n0 0 0 1 -1 1 0 Car\n0 0 0 1 -1 1 0 Van\n");
  expect_refusal("iou labels --sparse", "  row 2: a size is negative (labels/1.txt, line 2)\n"
                                        "  row 3: a size is negative (labels/1.txt, line 3)\n"
                                        "  2 in all\n");
}

TEST_F(ProgramDetections, BoxesThatArePassedOverAreCounted) {
  const std::string tilted = "0,0,0,4,2,1.5,0.0087,0,0,1,1,"; // by one degree
  folder.write("tilted.csv", text("x,y,z,l,w,h,qx,qy,qz,qw,score,class\n", tilted, "Car\n", tilted,
                                  "Car\n", tilted, "DontCare\n"));
  const std::string options = " --birds-eye z --keep-invalid";
  const Outcome nms = torsor("nms tilted.csv --threshold 0.5" + options);
  EXPECT_EQ(nms.out, "row\n0\n1\n");
  EXPECT_THAT(nms.err, HasSubstr("note: tilted.csv has 2 invalid boxes, which overlap nothing. The "
                                 "first is row 0: the box is not upright"));
  EXPECT_THAT(torsor("iou tilted.csv --sparse" + options).err, HasSubstr("has 3 invalid boxes"));
  EXPECT_THAT(output_of("eval tilted.csv tilted.csv --json" + options),
              HasSubstr(R"("ap": 0, "invalid": 4,)"));
}

TEST_F(ProgramDetections, SparseOverlapAndOtherMeasures) {
  EXPECT_EQ(output_of("iou found.csv --sparse --min-iou 0.6"), "row_a,row_b,volume,iou\n2,3,8,1\n");
  EXPECT_THAT(output_of("iou found.csv truth.csv --sparse --over a"), HasSubstr("\n0,0,4,1\n"));
  EXPECT_THAT(output_of("iou found.csv truth.csv --birds-eye z"), HasSubstr("\n0,0,4,1\n"));
  folder.write("turned.csv", "0,0,0,1,1,1,0.5\n");
  expect_refusal("iou turned.csv turned.csv --birds-eye y", "row 0: the box is not upright");
  expect_refusal("iou found.csv truth.csv --min-iou 0.5", "requires --sparse");
}

} // namespace
} // namespace torsor::test
