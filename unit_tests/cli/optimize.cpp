#include "support/program.hpp"

namespace torsor::test {
namespace {

using testing::StartsWith;

/// Two steps of 1 along x, which a third edge says are 2.3 together. Each gives way by 0.1.
const std::string planar_edges = "EDGE_SE2 10 11 1 0 0 1 0 0 1 0 1\n"
                                 "EDGE_SE2 11 12 1.000 0 0 1 0 0 1 0 1\n"
                                 "EDGE_SE2 10 12 2.3 0 0 1 0 0 1 0 1\n";

std::string spatial_edge(int from, int to, double x, double first_information = 1) {
  return text("EDGE_SE3:QUAT ", from, ' ', to, ' ', x, " 0 0 0 0 0 1 ", first_information,
              " 0 0 0 0 0 1 0 0 0 0 1 0 0 0 1 0 0 1 0 1\n");
}

class ProgramOptimize : public ProgramTest {
protected:
  /// The x of each vertex of the solution.
  std::vector<double> solved(const std::string& graph, const std::string& options = "") {
    folder.write("in.g2o", graph);
    json = output_of("optimize in.g2o -o out.g2o --force --json " + options);
    std::vector<double> xs;
    for (const auto& line : words_of(contents_of(folder.path("out.g2o")))) {
      if (line[0].starts_with("VERTEX")) {
        xs.push_back(std::stod(line[2]));
      }
    }
    return xs;
  }

  void expect_fault(const std::string& graph, const std::string& reason) {
    folder.write("bad.g2o", graph);
    expect_refusal("optimize bad.g2o -o never.g2o", reason);
    EXPECT_FALSE(exists("never.g2o"));
  }

  static auto near(const std::vector<double>& xs) {
    return testing::Pointwise(testing::DoubleNear(1e-9), xs);
  }

  std::string json;
};

TEST_F(ProgramOptimize, APlanarGraphWithoutVerticesStaysPlanarAndKeepsItsEdges) {
  EXPECT_THAT(solved(planar_edges, "--plot graph.svg"), near({0, 1.1, 2.2}));
  EXPECT_NEAR(json_number(json, "initial_cost"), 0.045, 1e-15);
  EXPECT_NEAR(json_number(json, "cost"), 0.015, 1e-15);
  EXPECT_THAT(json, HasSubstr(R"("converged": true, "reason": "converged")"));
  const std::string written = contents_of(folder.path("out.g2o"));
  EXPECT_THAT(written,
              testing::AllOf(StartsWith("VERTEX_SE2 10 0 0 0\n"), testing::EndsWith(planar_edges)));
  EXPECT_THAT(contents_of(folder.path("graph.svg")), HasSubstr("after: cost 0.015"));

  solved(written, "--cost chordal");
  EXPECT_NEAR(json_number(json, "initial_cost"), 0.03, 1e-15);
  expect_refusal("optimize in.g2o -o out.g2o", "Add --force");
  expect_refusal("optimize in.g2o -o in.g2o --force", "is also an input");
}

TEST_F(ProgramOptimize, FixLinesChooseTheVerticesThatStay) {
  const std::string graph = "FIX 2\r\nVERTEX_SE3:QUAT\t2 5 0 0\t0 0 0 1 # the last\r\n" +
                            spatial_edge(0, 1, 1) + spatial_edge(1, 2, 1) + spatial_edge(0, 2, 2.3);
  EXPECT_THAT(solved(graph), near({5, 2.8, 3.9}));
  EXPECT_THAT(contents_of(folder.path("out.g2o")), HasSubstr("\nFIX 2\n"));
  EXPECT_THAT(solved(graph + "VERTEX_SE3:QUAT 0 2 0 0 0 0 0 1\nFIX 0\n", "--linear-solver cg"),
              near({5, 2, 3.5}));
}

TEST_F(ProgramOptimize, ALossSetsAWrongEdgeAside) {
  const std::string graph = spatial_edge(0, 1, 1) + spatial_edge(0, 1, 1) + spatial_edge(0, 1, 50);
  EXPECT_NEAR(solved(graph, "--loss huber --loss-width 0.2")[1], 1.1, 1e-4);
}

TEST_F(ProgramOptimize, RunningOutOfStepsIsAFailureThatKeepsTheBestPoses) {
  folder.write("in.g2o", planar_edges);
  const Outcome outcome =
      torsor("optimize in.g2o -o out.g2o --start given --max-iterations 1 --progress 0");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("NO: it reached the limit of iterations"));
  EXPECT_THAT(outcome.err, HasSubstr("iteration 0: cost 0.045\niteration 1: cost 0.015"));
  EXPECT_TRUE(exists("out.g2o"));
  EXPECT_EQ(std::ranges::count(output_of("optimize in.g2o --json", on_ranks(most_ranks)), '\n'), 1);
}

TEST_F(ProgramOptimize, AFaultIsNamedByItsLineOrItsVertex) {
  const std::string edge = spatial_edge(0, 1, 1);
  expect_fault(edge + spatial_edge(1, 2, 1, -1), "line 2: its information matrix is indefinite");
  expect_fault(edge + spatial_edge(7, 5, 1), "vertex 5: its part of the graph is not anchored");
  expect_fault(edge + edge.substr(0, 40), "line 2: EDGE_SE3:QUAT needs 30 values");
  expect_fault(edge + planar_edges, "line 2: a graph cannot have both");
  expect_fault(edge + "FIX 3\n", "line 2: there is no vertex 3");
  expect_fault("VERTEX_XY 1 2 3\n" + edge, "line 1: 'VERTEX_XY' is none of");
  expect_fault("VERTEX_SE2 1 0 0 0\nVERTEX_SE2 1 0 0 0\n", "line 2: vertex 1 has a line already");
  expect_fault("VERTEX_SE2 1.5 0 0 0\n", "'1.5' is not the id");
  expect_fault("VERTEX_SE2 1 nan 0 0\n", "'nan' is not a finite number");
  expect_fault("VERTEX_SE3:QUAT 0 0 0 0 0 0 0 0\n" + edge, "vertex 0: the quaternion is zero");
  expect_fault("EDGE_SE3:QUAT 0 1 1 0 0 0 0 0 0" + edge.substr(31), "line 1: in its measurement");
  expect_fault("", "has no EDGE_SE3:QUAT or EDGE_SE2 lines");
}

struct ReferenceDataGraphs : ProgramTest {
  void SetUp() override {
    if (reference_data().empty()) {
      GTEST_SKIP() << "TORSOR_REFERENCE_DATA is not set";
    }
  }

  static std::string command(const std::string& name) {
    return text("optimize ", reference_data() / "pose_graphs" / (name + ".g2o"), " --json");
  }
};

TEST_F(ReferenceDataGraphs, EachReachesItsOptimum) {
  const struct {
    const char *name, *cost;
    double initial, optimum;
  } cases[] = {{"smallGrid3D", "chordal", 120559.7984, 1025.398056},
               {"parking-garage", "chordal", 16723.84021, 1.262524428},
               {"sphere2500", "chordal", 2577260.054, 1687.005814},
               {"cubicle", "chordal", 0, 717.1259907},
               {"parking-garage", "log", 8363.60195, 0.6341924},
               {"sphere2500", "log", 1305657.71, 675.700963},
               {"intel", "log", 276.997898, 22.5021165}};
  for (const auto& [name, cost, initial, optimum] : cases) {
    const std::string json = output_of(text(command(name), " --cost ", cost));
    EXPECT_NEAR(json_number(json, "cost") / optimum, 1, 1e-7) << name << ' ' << cost;
    if (initial > 0) {
      EXPECT_NEAR(json_number(json, "initial_cost") / initial, 1, 1e-8) << name << ' ' << cost;
    }
  }
  expect_refusal(command("cubicle"), "is indefinite. --cost chordal");
}

TEST_F(ReferenceDataGraphs, TheBitsDoNotDependOnTheThreads) {
  for (const int threads : {1, 3}) {
    output_of(text(command("sphere2500"), " -o ", threads, ".g2o"),
              text("env OMP_NUM_THREADS=", threads));
  }
  EXPECT_TRUE(contents_of(folder.path("1.g2o")) == contents_of(folder.path("3.g2o")));
}

} // namespace
} // namespace torsor::test
