// data/released holds what the first release wrote, in format 1, with these commands:
//   torsor iou boxes.csv --sparse -o pairs.h5
//   torsor lie SE3 exp tangents.csv -o poses.h5, and again with -o poses.csv
//   torsor iou boxes.csv --sparse -o killed.h5, which was killed after its only chunk

#include "io/hdf5.hpp"
#include "support/hdf5_files.hpp"
#include "support/program.hpp"

namespace torsor::test {
namespace {

class JobReleased : public ProgramTest {
protected:
  void SetUp() override { folder.copy_data("released"); }

  StoredFile result(const std::string& name) const { return datasets_in(folder.path(name)); }

  std::map<std::string, std::string> files_in(const std::string& name) const {
    std::map<std::string, std::string> files;
    for (const auto& file : std::filesystem::directory_iterator(folder.path(name))) {
      files[file.path()] = contents_of(file);
    }
    return files;
  }
};

TEST_F(JobReleased, ResultsServeAsInputs) {
  for (const std::string poses : {"poses.h5", "poses.csv"}) {
    EXPECT_EQ(output_of("lie SE3 log " + poses), contents_of(folder.path("tangents.csv")));
  }
}

TEST_F(JobReleased, TheSameCommandStillWritesTheSameDatasetsAndAttributes) {
  output_of("iou boxes.csv --sparse -o again.h5");
  EXPECT_THAT(result("pairs.h5").at("iou").values, testing::ElementsAre(0.125));
  EXPECT_TRUE(result("again.h5") == result("pairs.h5"));
  for (const char* name : {"settings", "conventions"}) {
    const std::string released = detail::io::hdf5_attribute(folder.path("pairs.h5"), name);
    EXPECT_NE(released, "");
    EXPECT_EQ(detail::io::hdf5_attribute(folder.path("again.h5"), name), released);
  }
}

TEST_F(JobReleased, AnUnfinishedRunIsKeptForItsOwnBuildUntilForced) {
  const auto before = files_in("killed.h5.partial");
  const std::string job = "iou boxes.csv --sparse -o killed.h5";
  expect_refusal(job, "holds an unfinished run");
  expect_refusal(job + " --resume", "the build changed");
  EXPECT_TRUE(files_in("killed.h5.partial") == before);
  output_of(job + " --force");
  EXPECT_TRUE(result("killed.h5") == result("pairs.h5"));
  EXPECT_FALSE(exists("killed.h5.partial"));
}

} // namespace
} // namespace torsor::test
