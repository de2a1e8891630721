#include "support/contact_oracle.hpp"
#include "support/program.hpp"

#include <map>
#include <random>

namespace torsor::test {
namespace {

class ProgramContact : public ProgramTest {
protected:
  void SetUp() override {
    folder.write("cube.csv", "0,0,0,2,2,2,0\n");
    folder.write("others.csv", "0,0,3,2,2,2,0\n1,0,1.5,2,2,2,0\n");
  }
};

TEST_F(ProgramContact, OfRowWithRow) {
  EXPECT_EQ(output_of("contact others.csv cube.csv --paired"),
            "row,distance,normal_x,normal_y,normal_z,point_a_x,point_a_y,point_a_z,point_b_x,"
            "point_b_y,point_b_z\n0,1,0,0,-1,0,0,2,0,0,1\n1,-0.5,0,0,-1,0.5,0,0.5,0.5,0,1\n");
  EXPECT_EQ(output_of("contact others.csv cube.csv --paired --intersection"),
            "row,volume,centroid_x,centroid_y,centroid_z\n0,0,nan,nan,nan\n1,1,0.5,0,0.75\n");
  EXPECT_THAT(output_of("contact others.csv cube.csv --paired --patch"),
              testing::EndsWith(",0.5,0.5,0.5,0.5,0,0,0,0\n"));
  folder.write("floor.csv", "offset,nx,ny,nz\n2,0,0,2\n");
  EXPECT_THAT(output_of("contact others.csv floor.csv --paired --against half-spaces"),
              HasSubstr("\n1,-0.5,0,0,-1,1,0,0.5,1,0,1\n"));
  folder.write("point.csv", "4,5,0\n");
  EXPECT_THAT(output_of("contact cube.csv point.csv --paired --against points"),
              HasSubstr("\n0,5,0.6,0.8,0,"));
}

TEST_F(ProgramContact, ListsJustThePairsWithinADistance) {
  std::mt19937 random(1);
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution<int>(low * 64, high * 64)(random) / 64.0;
  };
  std::vector<BoxValues> boxes(1200);
  std::string lines;
  for (BoxValues& box : boxes) {
    box = {between(0, 25), between(0, 25), between(0, 25), between(0, 1),  between(1, 2),
           between(1, 2),  between(-1, 1), between(-1, 1), between(-1, 1), 1};
    for (const double value : box) {
      lines += std::to_string(value) + ' ';
    }
    lines += '\n';
  }
  folder.write("bin.csv", lines);
  const std::string printed = output_of("contact bin.csv --within 0.5");
  EXPECT_EQ(output_of("contact bin.csv --within 0.5 --memory 1M", on_ranks(most_ranks)), printed);

  std::map<std::pair<int, int>, double> expected;
  for (int i = 0; i < std::ssize(boxes); ++i) {
    for (int j = i + 1; j < std::ssize(boxes); ++j) {
      const BoxValues& a = boxes[i];
      const BoxValues& b = boxes[j];
      if (std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) < 3.5 && true_distance(a, b) <= 0.5) {
        expected[{i, j}] = true_distance(a, b);
      }
    }
  }
  const auto rows = words_of(printed);
  ASSERT_EQ(rows.size(), expected.size() + 1);
  ASSERT_GT(expected.size(), 500U);
  for (std::size_t line = 1; const auto& [pair, distance] : expected) {
    const std::vector<std::string>& row = rows[line++];
    ASSERT_EQ(std::pair(std::stoi(row[0]), std::stoi(row[1])), pair);
    EXPECT_NEAR(std::stod(row[2]), distance, 1e-13);
  }
}

TEST_F(ProgramContact, RefusesWhatItCannotMeasure) {
  expect_refusal("contact cube.csv others.csv", "--paired");
  expect_refusal("contact cube.csv --paired", "B is required");
  expect_refusal("contact cube.csv others.csv --paired", "as many rows in B as in A, or one");
  expect_refusal("contact cube.csv --within -1", "not negative");
  expect_refusal("contact cube.csv cube.csv --within 1 --against points", "need --paired");
  folder.write("floor.csv", "0,0,0,1\n");
  expect_refusal("contact cube.csv floor.csv --paired --against half-spaces", "the normal is zero");

  folder.write("rounded.csv", "0,0,0,1,0,0,1,1,0,0,1,0,0,0,1,1,0,1,1,1,1.002,0,1,1\n");
  for (const char* job : {"contact rounded.csv cube.csv --paired", "contact rounded.csv --within 1",
                          "contact cube.csv rounded.csv --within 1"}) {
    expect_refusal(job, "fit gives the nearest");
  }
  EXPECT_THAT(output_of("contact rounded.csv cube.csv --paired --keep-invalid"),
              HasSubstr("0,nan,"));
  const auto shared = words_of(output_of("contact rounded.csv cube.csv --paired --intersection"));
  EXPECT_NEAR(std::stod(shared.at(1).at(1)), 1, 1e-14);
}

} // namespace
} // namespace torsor::test
