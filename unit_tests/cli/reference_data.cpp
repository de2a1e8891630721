#include "io/read.hpp"
#include "support/box_oracle.hpp"
#include "support/program.hpp"

#include <torsor/core/error.hpp>

#include <cmath>
#include <functional>
#include <map>

namespace torsor::test {
namespace {

using Pair = std::pair<int, int>;

BoxValues in_float32(const detail::io::Array& boxes, int row) {
  const auto first = boxes.values.begin() + row * boxes.width();
  const std::vector<float> rounded(first, first + boxes.width());
  return {rounded.begin(), rounded.end()};
}

class ReferenceData : public ProgramTest {
protected:
  void SetUp() override {
    if (reference_data().empty()) {
      GTEST_SKIP() << "TORSOR_REFERENCE_DATA is not set";
    }
  }

  static std::string file(const std::string& name) { return reference_data() / "boxes" / name; }

  /// The IoU of each pair in a table whose columns from `first` on are row, row, volume, IoU.
  static std::map<Pair, double> overlapping_in(const std::string& table, int first) {
    std::map<Pair, double> overlaps;
    std::istringstream lines(contents_of(table));
    std::string line;
    for (std::getline(lines, line); std::getline(lines, line);) {
      if (!line.ends_with(",0,0")) {
        const std::vector<std::string> words = words_of(line).front();
        overlaps[{std::stoi(words[first]), std::stoi(words[first + 1])}] =
            std::stod(words[first + 3]);
      }
    }
    return overlaps;
  }

  /// Of the pairs that the list covers, those in it have its values and all others have none.
  void expect_listed_overlaps(const std::string& a, const std::string& b,
                              const std::map<Pair, double>& listed,
                              const std::function<bool(Pair)>& covered) {
    const auto expect = [&](const char* precision, double tolerance, const auto& exact) {
      ASSERT_EQ(
          torsor(detail::text("iou '", a, "' '", b, "' --force -o out.csv --precision ", precision))
              .status,
          0);
      std::map<Pair, double> found = overlapping_in(folder.path("out.csv"), 0);
      std::erase_if(found, [&](const auto& entry) { return !covered(entry.first); });
      EXPECT_EQ(found.size(), listed.size()) << precision;
      double worst = 0;
      for (const auto& [pair, iou] : listed) {
        const double error = std::abs(found[pair] - exact(pair));
        EXPECT_LE(error, tolerance) << precision << ' ' << pair.first << ", " << pair.second;
        worst = std::max(worst, error);
      }
      RecordProperty(precision, detail::text(worst));
    };
    expect("float64", 1e-10, [&](Pair pair) { return listed.at(pair); });

    // The list is exact for the files' own numbers, which rounding to float32 changes.
    const auto a_boxes = detail::io::read_boxes(detail::io::Location(a));
    const auto b_boxes = detail::io::read_boxes(detail::io::Location(b));
    expect("float32", 1e-5, [&](Pair pair) {
      return true_overlap(in_float32(a_boxes, pair.first), in_float32(b_boxes, pair.second)).iou;
    });
  }

  void expect_kitti(const std::string& sequence, const std::string& type, std::size_t pairs) {
    const std::string stem = file("kitti/" + sequence);
    const auto labels = words_of(contents_of(stem + "_label.txt"));
    const auto detections = words_of(contents_of(stem + "_detections.txt"));
    const auto listed = overlapping_in(stem + "_iou.csv", 1);
    ASSERT_EQ(listed.size(), pairs);
    expect_listed_overlaps(stem + "_label.txt", stem + "_detections.txt", listed, [&](Pair pair) {
      return labels[pair.first][2] == type && labels[pair.first][0] == detections[pair.second][0];
    });
  }
};

TEST_F(ReferenceData, KittiCars) {
  expect_kitti("0006", "Car", 532);
}

TEST_F(ReferenceData, KittiPedestrians) {
  expect_kitti("0016", "Pedestrian", 1819);
}

TEST_F(ReferenceData, AriaApartment) {
  const auto listed = overlapping_in(file("aria/iou.csv"), 0);
  ASSERT_EQ(listed.size(), 664U);
  expect_listed_overlaps(file("aria/boxes.csv"), file("aria/boxes.csv"), listed,
                         [](Pair pair) { return pair.first < pair.second; });
}

} // namespace
} // namespace torsor::test
