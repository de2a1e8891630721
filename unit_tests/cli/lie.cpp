#include "support/program.hpp"

namespace torsor::test {
namespace {

class ProgramLie : public ProgramTest {
protected:
  void SetUp() override {
    folder.write("pose.csv", "qw,qx,qy,qz,x,y,z\n0,0,0,2,1,2,3\n"); // a half turn about z
    folder.write("points.csv", "1,0,0\n0,1,0\n");
  }
};

TEST_F(ProgramLie, AppliesOnePoseToManyPoints) {
  EXPECT_EQ(torsor("lie SE3 act pose.csv points.csv").out, "x,y,z\n0,2,3\n1,1,3\n");
  EXPECT_EQ(torsor("lie sim3 identity").out, "tx,ty,tz,qx,qy,qz,qw,s\n0,0,0,0,0,0,1,1\n");
}

TEST_F(ProgramLie, ReadsWhatItWrites) {
  ASSERT_EQ(torsor("lie SE3 as_matrix pose.csv -o matrix.csv").status, 0);
  ASSERT_EQ(torsor("lie SE3 from_matrix matrix.csv -o again.csv").status, 0);
  EXPECT_EQ(torsor("lie SE3 act again.csv points.csv").out, "x,y,z\n0,2,3\n1,1,3\n");
  ASSERT_EQ(torsor("lie SE3 log pose.csv -o tangent.csv").status, 0);
  EXPECT_EQ(torsor("lie SE3 exp tangent.csv").status, 0);
}

TEST_F(ProgramLie, WritesAGradientForEachInput) {
  EXPECT_THAT(output_of("lie SE3 act_backward points.csv pose.csv points.csv --padded"),
              testing::EndsWith("grad0_padding,grad1_x,grad1_y,grad1_z\n"
                                "1,1,0,-3,3,-1,0,-1,0,0\n,,,,,,,0,-1,0\n"));
  folder.write("none.csv", "");
  EXPECT_THAT(output_of("lie SE3 act_backward none.csv pose.csv none.csv"),
              testing::EndsWith("\n0,0,0,0,0,0,,,\n"));
}

TEST_F(ProgramLie, AHeaderThatPutsWFirstIsObeyed) {
  for (const std::string header : {"# w x y z\n", "w x y z\n", "# qw qx qy qz\n"}) {
    folder.write("q.txt", header + "1 0 0 0\n");
    EXPECT_EQ(output_of("lie SO3 log q.txt"), "phi_x,phi_y,phi_z\n0,0,0\n");
  }
  folder.write("q.txt", "# wxyz\n1 0 0 0\n");
  EXPECT_THAT(torsor("lie SO3 log q.txt").err, HasSubstr("the order qx,qy,qz,qw is assumed"));
  EXPECT_EQ(output_of("lie SO3 log q.txt --columns w,x,y,z"), "phi_x,phi_y,phi_z\n0,0,0\n");
}

TEST_F(ProgramLie, RefusesWithTheCause) {
  folder.write("zero.csv", "0,0,0,1\n0,0,0,0\n0,0,0,1\n");
  folder.write("mirror.csv", "1,0,0,0,1,0,0,0,-1\n");
  folder.write("nan.csv", "0,nan,0\n");
  expect_refusal("lie SE4 exp points.csv", "unknown group 'SE4'");
  expect_refusal("lie SE3 exponential points.csv", "Choose from exp, log");
  expect_refusal("lie SE3 mul pose.csv", "mul takes 2 inputs (X, Y), but got 1");
  expect_refusal("lie SE3 exp points.csv", "found 3 values. Expected tau_x");
  expect_refusal("lie SO3 act zero.csv points.csv", "zero.csv has 3 and points.csv has 2");
  expect_refusal("lie SO3 log zero.csv", "row 1: the quaternion is zero");
  expect_refusal("lie SO3 from_matrix mirror.csv", "row 0: the determinant is not positive");
  folder.write("transposed.csv", "1,0,0,0,0,1,0,0,0,0,1,0,1,2,3,1\n");
  expect_refusal("lie SE3 from_matrix transposed.csv", "row 0: the matrix looks transposed");
  expect_refusal("lie SO3 exp nan.csv", "row 0: a value is not finite");
  EXPECT_EQ(torsor("lie SO3 log zero.csv --keep-invalid").out,
            "phi_x,phi_y,phi_z\n0,0,0\nnan,nan,nan\n0,0,0\n");
}

} // namespace
} // namespace torsor::test
