#include "support/program.hpp"

namespace torsor::test {
namespace {

using ProgramConvert = ProgramTest;
using testing::DoubleNear;
using testing::Pointwise;

/// The first so many values of each line under the header.
std::vector<double> numbers_in(const std::string& csv, std::size_t width) {
  std::vector<double> values;
  for (const auto& words : words_of(csv.substr(csv.find('\n') + 1))) {
    for (std::size_t k = 0; k < width; ++k) {
      values.push_back(std::stod(words.at(k)));
    }
  }
  return values;
}

TEST_F(ProgramConvert, ConventionsAreNamedInTheCommandAndInTheHeader) {
  folder.write("bare.csv", "1,2,3,2,4,1,1,0,0,0\n");
  EXPECT_EQ(output_of("convert bare.csv --from pose,wlh,wxyz --to yaw"),
            "cx,cy,cz,sx,sy,sz,yaw\n1,2,3,4,2,1,0\n");
  folder.write("box.csv", "1,2,3,4,2,1,0\n");
  for (const auto& [form, text_of_it] :
       {std::pair("pose,wlh,wxyz", "cx,cy,cz,sy,sx,sz,qw,qx,qy,qz\n1,2,3,2,4,1,1,0,0,0\n"),
        {"yaw,bottom", "bottom_x,bottom_y,bottom_z,sx,sy,sz,yaw\n1,2,2.5,4,2,1,0\n"},
        {"euler,ZYX", "cx,cy,cz,sx,sy,sz,angle_z,angle_y,angle_x\n1,2,3,4,2,1,0,0,0\n"},
        {"aligned", "cx,cy,cz,sx,sy,sz\n1,2,3,4,2,1\n"}}) {
    output_of(text("convert box.csv --force -o other.csv --to ", form));
    EXPECT_EQ(contents_of(folder.path("other.csv")), text_of_it);
    EXPECT_THAT(output_of(text("convert other.csv --to yaw --from ", form)),
                testing::EndsWith("\n1,2,3,4,2,1,0\n"));
  }
  EXPECT_EQ(output_of("convert box.csv --to planar"), "cx,cy,sx,sy,yaw\n1,2,4,2,0\n");
  output_of("convert box.csv --to yaw,bottom -o bottom.csv");
  expect_refusal("iou bottom.csv box.csv", "unknown column 'bottom_x'");
  expect_refusal("convert box.csv --to euler", "needs the order of its angles");
  expect_refusal("convert box.csv --from planar --to yaw", "found 7 values");
}

TEST_F(ProgramConvert, FramesClassesAndScoresSurviveInEitherFormat) {
  folder.write("found.csv", "x,y,z,l,w,h,yaw,frame,class,score,ignore\n0,0,0,2,2,2,0,07,Van,0.5,"
                            "no\n9,0,0,2,2,2,0,12,Car,1,yes\n");
  const std::string expected = "cx,cy,cz,sx,sy,sz,yaw,frame,class,score,ignore\n0,0,0,2,2,2,0,7,"
                               "\"Van\",0.5,0\n9,0,0,2,2,2,0,12,\"Car\",1,1\n";
  EXPECT_EQ(output_of("convert found.csv --to yaw"), expected);
  const std::string file = TORSOR_HAS_HDF5 != 0 ? "poses.h5" : "poses.csv";
  output_of("convert found.csv --fit --to pose -o " + file, on_ranks(most_ranks));
  EXPECT_EQ(output_of("convert --to yaw " + file), expected);
}

TEST_F(ProgramConvert, ABoxIsNeverBentUnlessAsked) {
  folder.write("leaning.csv", "0,0,0,1,1,1,0,0,0,1\n1,2,3,4,2,1,0.02,0,0,1\n");
  expect_refusal("convert leaning.csv --to yaw -o level.csv",
                 "row 1: the box is not rectangular and upright along z");
  EXPECT_FALSE(exists("level.csv") || exists("level.csv.partial"));
  EXPECT_THAT(output_of("convert leaning.csv --to yaw --keep-invalid"),
              testing::EndsWith("nan,nan\n"));
  EXPECT_THAT(output_of("convert --upright leaning.csv --to yaw"),
              testing::EndsWith("\n1,2,3,4,2,1,0\n"));
  folder.write("rounded.csv", "0 0 0  4 0 0  4 2 0  0 2 0  0 0 1  4 0 1  4 2 1.1  0 2 1\n");
  expect_refusal("convert rounded.csv --to pose", "fit");
  const std::string fitted = output_of("convert rounded.csv --fit --to pose");
  EXPECT_THAT(fitted, HasSubstr("qw,fit_distance\n"));
  EXPECT_NEAR(numbers_in(fitted, 11).back(), 0.06, 0.03);
}

TEST_F(ProgramConvert, APoseIsAnElementOrAMatrix) {
  folder.write("boxes.csv", "1,0,0,4,2,1,0\n2,0,0,4,2,1,0\n");
  const std::string job = "convert boxes.csv --to aligned --pose pose.csv";
  for (const char* pose : {"0,0,5,0,0,1,1,2\n", "0 -2 0 0\n2 0 0 0\n0 0 2 5\n0 0 0 1\n",
                           "0 -2 0 0 2 0 0 0 0 0 2 5\n"}) {
    folder.write("pose.csv", pose);
    EXPECT_THAT(numbers_in(output_of(job), 6),
                Pointwise(DoubleNear(1e-14), {0, 2, 5, 4, 8, 2, 0, 4, 5, 4, 8, 2}))
        << pose;
  }
  folder.write("pose.csv", "1,0,0,0,0,0,1\n0,1,0,0,0,0,1\n");
  EXPECT_THAT(output_of(job), testing::EndsWith("\n2,0,0,4,2,1\n2,1,0,4,2,1\n"));
  for (const auto& [pose, reason] :
       {std::pair("2 0 0 0 0 1 0 0 0 0 1 0\n", "not the matrix of a rigid motion"),
        {"1 0 0 0\n0 1 0 0\n0 0 1 0\n5 0 0 1\n", "not the matrix of a rigid motion"},
        {"1,0,0,0,0,0,1\n1,0,0,0,0,0,0\n", "pose.csv, row 1: "},
        {"1 0 0 0\n0 1 0 0\n", "one for each of the 2 rows"}}) {
    folder.write("pose.csv", pose);
    expect_refusal(job, reason);
  }
}

TEST_F(ProgramConvert, EachKittiFrameHasItsCalibration) {
  for (const char* name : {"labels", "calib"}) {
    std::filesystem::create_directory(folder.path(name));
  }
  for (const int frame : {0, 1}) {
    folder.write(text("labels/00000", frame, ".txt"), "Car 0 0 0 1 2 3 4 1.5 2 4 1 2 30 0\n");
    folder.write(text("calib/00000", frame, ".txt"),
                 text("P2: 7 0 6 0 0 7 1 0 0 0 1 0\nR0_rect: 1 0 0 0 1 0 0 0 1\nTr_velo_to_cam: 0 "
                      "-1 0 0 0 0 -1 0 1 0 0 ",
                      -frame, "\n\n"));
  }
  output_of("convert labels --camera-to-lidar calib --to yaw -o lidar.csv");
  EXPECT_THAT(
      numbers_in(contents_of(folder.path("lidar.csv")), 6),
      Pointwise(DoubleNear(1e-13), {30., -1., -1.25, 4., 2., 1.5, 31., -1., -1.25, 4., 2., 1.5}));
  EXPECT_THAT(
      numbers_in(output_of("convert lidar.csv --lidar-to-camera calib --to kitti,hwl"), 7),
      Pointwise(DoubleNear(1e-13), {1., 2., 30., 1.5, 2., 4., 0., 1., 2., 30., 1.5, 2., 4., 0.}));
  expect_refusal("convert labels --from yaw --to pose", "Leave out --from");
  folder.write("identity.csv", "0,0,0,0,0,0,1\n");
  expect_refusal("convert labels --camera-to-lidar identity.csv --to yaw", "as KITTI's do");
  folder.write("calib/000001.txt", "R0_rect: 1 0 0 0 1 0 0 0 1\n");
  expect_refusal("convert labels --camera-to-lidar calib --to yaw",
                 "000001.txt lacks R0_rect or Tr_velo_to_cam");
}

using ReferenceDataConvert = ProgramTest;

TEST_F(ReferenceDataConvert, KittisCameraBoxesBecomeThePublishedLidarBoxes) {
  if (reference_data().empty() || TORSOR_HAS_HDF5 == 0) {
    GTEST_SKIP() << "this needs TORSOR_REFERENCE_DATA and HDF5";
  }
  const std::string scan = reference_data() / "lidar/kitti_000008.h5";
  const std::string lidar =
      output_of(text("convert ", scan, ":/boxes_camera --from kitti --camera-to-lidar ", scan,
                     ":/lidar_to_camera --to yaw"));
  EXPECT_THAT(numbers_in(lidar, 7),
              Pointwise(DoubleNear(1e-5), numbers_in(output_of("convert --to yaw " + scan), 7)));
}

class ProgramView : public ProgramTest {
protected:
  void SetUp() override {
    folder.write("truth.csv", "frame,class,x,y,z,l,w,h,yaw\n1,<b> & "
                              "5%,0,0,0,4,2,1,0\n1,Car,10,0,0,4,2,1,0\n2,Car,0,0,0,1,1,1,0\n");
    folder.write("found.csv", "frame,class,x,y,z,l,w,h,yaw,score\n1,<b> & "
                              "5%,0,0,0,4,2,1,0,0.9\n1,Car,12,0,0,4,2,1,0,0.2\n");
  }
};

TEST_F(ProgramView, ThePictureTellsHitsFromMisses) {
  EXPECT_THAT(torsor("view truth.csv found.csv -o frame.svg").err,
              HasSubstr("frame 1, the first of 2"));
  const std::string svg = contents_of(folder.path("frame.svg"));
  for (const char* part :
       {R"(d="M50 50L250 50L250 150L50 150ZM150 100L250 100")",
        "<title>label, row 0, &lt;b&gt; &amp; 5%</title>",
        "<title>missed label, row 1, Car</title>",
        "<title>false detection, row 1, Car, score 0.2, below_threshold, IoU 0.333</title>",
        ">detection: 1<"}) {
    EXPECT_THAT(svg, HasSubstr(part));
  }
  expect_refusal("view truth.csv -o frame.svg", "frame.svg exists");
  output_of("view truth.csv found.csv -o frame.svg --force --min-score 0.5 --class car",
            on_ranks(most_ranks));
  EXPECT_THAT(contents_of(folder.path("frame.svg")), testing::Not(HasSubstr("detection")));
  expect_refusal("view truth.csv -o other.svg --frame 3", "no input has rows in the frame '3'");
  expect_refusal("view truth.csv -o other.png", "must end in .svg or .vtk");
}

TEST_F(ProgramView, TheVtkFileHasAHexahedronForEachBox) {
  output_of("view truth.csv found.csv --frame 01 -o frame.vtk");
  const std::string vtk = contents_of(folder.path("frame.vtk"));
  for (const char* part :
       {"POINTS 32 double\n-2 -1 -0.5 2 -1 -0.5 2 1 -0.5 ", "CELLS 4 36\n8 0 1 2 3 4 5 6 7\n8 8 9 ",
        "LOOKUP_TABLE default\n0\n1\n3\n4\n", "string\n%3Cb%3E%20%26%205%25\nCar\n"}) {
    EXPECT_THAT(vtk, HasSubstr(part));
  }
}

} // namespace
} // namespace torsor::test
