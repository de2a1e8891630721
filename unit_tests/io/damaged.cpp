#include "io/fuzz.hpp"
#include "support/files.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace torsor::test {
namespace {

namespace fs = std::filesystem;

/// With a few bytes changed, dropped or repeated, or its end cut off.
std::string damaged(std::string bytes, std::mt19937& random) {
  const std::string telling = ",;\t \n\r\"#.-e019([:'";
  for (int changes = 1 + static_cast<int>(random() % 3); changes > 0 && !bytes.empty(); --changes) {
    const std::size_t at = random() % bytes.size();
    const std::size_t length = 1 + random() % 12;
    switch (random() % 8) {
    case 0:
      bytes.resize(at);
      break;
    case 1:
      bytes.erase(at, length);
      break;
    case 2:
      bytes.insert(at, bytes.substr(random() % bytes.size(), length));
      break;
    case 3:
      bytes[at] = static_cast<char>(random());
      break;
    default:
      bytes[at] = telling[random() % telling.size()];
    }
  }
  return bytes;
}

TEST(IoFuzz, DamagedFilesAreReadOrRefusedWithAnError) {
  for (const std::string reader :
       {"csv", "kitti", "folder", "array", "columns", "npy", "pickle", "g2o", "trajectory"}) {
    const fs::path seeds =
        source_file("unit_tests/data") / (reader == "npy" ? "saved" : "fuzz") / reader;
    int taken = 0;
    int refused = 0;
    for (const fs::path& seed : fs::directory_iterator(seeds)) {
      const std::string whole = contents_of(seed);
      std::mt19937 random(whole.size());
      for (int round = 0; round < 400; ++round) {
        const std::string bytes = damaged(whole, random);
        ASSERT_NO_THROW(++(fuzz(reader, bytes) ? taken : refused))
            << seed << ": " << testing::PrintToString(bytes);
      }
    }
    EXPECT_GT(std::min(taken, refused), 20) << reader;
  }
}

} // namespace
} // namespace torsor::test
