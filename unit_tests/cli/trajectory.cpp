#include "support/program.hpp"

#include <functional>
#include <iomanip>

namespace torsor::test {
namespace {

struct Sample {
  double time, x, y, z, qz, qw;
};

/// Along a helix, a pose every `period` seconds for four seconds.
std::string helix(double period, double scale,
                  const std::function<std::string(const Sample&)>& line) {
  std::string lines;
  for (int i = 0; i * period < 4; ++i) {
    const double t = i * period;
    lines += line({t, scale * std::cos(t), scale * std::sin(t), scale * t, std::sin(t / 2),
                   std::cos(t / 2)}) +
             '\n';
  }
  return lines;
}

template <class... Values>
std::string row(char separator, const Values&... values) {
  return detail::join(std::vector{text(std::setprecision(17), values)...}, text(separator).c_str());
}

std::string as_tum(const Sample& s) {
  return row(' ', 1.4e9 + s.time, s.x, s.y, s.z, 0, 0, s.qz, s.qw);
}

std::string as_kitti(const Sample& s) {
  const double c = std::cos(s.time);
  return row(' ', c, -std::sin(s.time), 0, s.x, std::sin(s.time), c, 0, s.y, 0, 0, 1, s.z);
}

class ProgramTrajectory : public ProgramTest {
protected:
  std::string compare(const std::string& truth, const std::string& estimate,
                      const std::string& options = "") {
    folder.write("truth.txt", truth);
    folder.write("estimate.txt", estimate);
    const Outcome outcome = torsor("trajectory truth.txt estimate.txt --json " + options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    notes = outcome.err;
    return outcome.out;
  }

  std::string notes;
};

TEST_F(ProgramTrajectory, AScaleIsFoundAndDrawn) {
  const std::string json =
      compare(helix(0.25, 1, as_kitti), helix(0.25, 0.5, as_kitti), "--plot a.svg");
  EXPECT_EQ(json_number(json, "pairs"), 16);
  EXPECT_NEAR(json_number(json, "scale"), 2, 1e-14);
  EXPECT_NEAR(json_number(json, "ape_sim3"), 0, 1e-14);
  EXPECT_NEAR(json_number(json, "rpe"), std::hypot(2 * std::sin(0.125), 0.25) / 2, 1e-14);
  EXPECT_THAT(contents_of(folder.path("a.svg")), HasSubstr("aligned by Sim3"));
  EXPECT_EQ(notes, "");
}

TEST_F(ProgramTrajectory, EveryLayoutGivesThePosesOfThePlainFile) {
  const auto nanoseconds = [](const Sample& s) {
    return 1400000000000000000 + std::llround(s.time * 1e9);
  };
  const auto w_first = [](const Sample& s) {
    return row(' ', 1.4e9 + s.time, s.x, s.y, s.z, s.qw, 0, 0, s.qz);
  };
  const auto euroc = [&](const Sample& s) {
    return row(',', nanoseconds(s), s.x, s.y, s.z, s.qw, 0, 0, s.qz) + ",1,2,3,4,5,6,7,8,9";
  };
  const std::string names =
      "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], "
      "q_RS_x [], q_RS_y [], q_RS_z [], v_RS_R_x [m s^-1], b, c, d, e, f, g, h, i\n";
  for (const std::string& estimate :
       {"# timestamp tx ty tz qw qx qy qz\n" + helix(0.25, 1, w_first),
        "# format: time x y z qw qx qy qz\n" + helix(0.25, 1, w_first),
        names + helix(0.25, 1, euroc), helix(0.25, 1, euroc), helix(0.25, 1, [&](const Sample& s) {
          return row(' ', nanoseconds(s), s.x, s.y, s.z, 0, 0, s.qz, s.qw);
        })}) {
    const std::string json = compare(helix(0.25, 1, as_tum), estimate);
    EXPECT_EQ(json_number(json, "pairs"), 16) << estimate;
    EXPECT_LT(json_number(json, "ape") + json_number(json, "rpe") + json_number(json, "rpe_angle"),
              1e-14);
    EXPECT_EQ(notes.empty(), estimate.starts_with('#')) << notes;
  }
}

TEST_F(ProgramTrajectory, TimesArePairedFromTheShorterFile) {
  const std::string sparse = helix(0.25, 1, as_tum);
  const std::string dense = helix(1.0 / 256, 1, as_tum);
  for (const std::string& json : {compare(sparse, dense), compare(dense, sparse)}) {
    EXPECT_EQ(json_number(json, "pairs"), 16);
    EXPECT_LT(json_number(json, "ape"), 1e-14);
  }
  EXPECT_EQ(json_number(compare(sparse, sparse, "--offset 3"), "pairs"), 4);
  EXPECT_THAT(notes, HasSubstr("only 4 of 16 poses"));
  expect_refusal("trajectory truth.txt estimate.txt --offset 0.1",
                 "no two poses are within 0.01 s");
}

TEST_F(ProgramTrajectory, AnEstimateThatStandsStillHasNoScale) {
  const std::string json = compare(helix(0.25, 1, as_tum), helix(0.25, 0, as_tum));
  EXPECT_THAT(json, HasSubstr(R"("ape_sim3": null, "scale": null)"));
  EXPECT_GT(json_number(json, "ape"), 1);
  EXPECT_THAT(notes, HasSubstr("no scale can be found"));
}

TEST_F(ProgramTrajectory, FilesThatCannotBePairedAreRefused) {
  folder.write("long.txt", helix(0.25, 1, as_kitti));
  folder.write("short.txt", helix(0.5, 1, as_kitti));
  folder.write("timed.txt", helix(0.5, 1, as_tum));
  folder.write("mirrored.txt", helix(0.5, 1, as_kitti) + "1 0 0 0 0 1 0 0 0 0 -1 0\n");
  expect_refusal("trajectory long.txt short.txt", "long.txt has 16 and short.txt has 8");
  expect_refusal("trajectory timed.txt short.txt", "short.txt has KITTI's matrices and no times");
  expect_refusal("trajectory short.txt mirrored.txt", "line 9");
}

} // namespace
} // namespace torsor::test
