#include "support/program.hpp"

namespace torsor::test {
namespace {

class ProgramInside : public ProgramTest {
protected:
  void SetUp() override {
    folder.write("boxes.csv", "0,0,0,2,2,2,0\n1,0,0,2,2,2,0\n9,9,9,1,1,1,0\n");
  }
};

TEST_F(ProgramInside, GivesEachPointsFirstBoxAndEachBoxsCount) {
  folder.write("points.csv", "intensity,z,y,x\n7,0,0,0.5\n7,0,0,2\n7,0,0,5\n");
  EXPECT_EQ(output_of("inside boxes.csv points.csv"), "box,count\n0,1\n1,2\n-1,0\n");
}

TEST_F(ProgramInside, RefusesAPointThatIsNowhere) {
  folder.write("points.csv", "0,0,0\nnan,0,0\n");
  expect_refusal("inside boxes.csv points.csv", "row 1: ");
  EXPECT_EQ(output_of("inside boxes.csv points.csv --keep-invalid"), "box,count\n0,1\n-1,1\n,0\n");
}

} // namespace
} // namespace torsor::test
