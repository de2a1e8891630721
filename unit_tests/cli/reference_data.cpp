#include "support/program.hpp"

#include <torsor/core/error.hpp>

#include <cmath>
#include <functional>
#include <map>

namespace torsor::test {
namespace {

using Pair = std::pair<int, int>;

struct Precision {
  const char* name;
  double tolerance;
};

/// The listed values are exact for the files' own numbers. Rounding those to float32 moves a
/// 5 mm box at 5 m, or a pedestrian at 50 m, by more than the library's own error.
constexpr Precision precisions[] = {{"float64", 1e-10}, {"float32", 1e-4}};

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
        overlaps[{std::stoi(words[first]), std::stoi(words[first + 1])}] = std::stod(words[first + 3]);
      }
    }
    return overlaps;
  }

  /// Of the pairs that the list covers, those in it have its values and all others have none.
  void expect_listed_overlaps(const std::string& a, const std::string& b,
                              const std::map<Pair, double>& listed,
                              const std::function<bool(Pair)>& covered) {
    for (const auto& [precision, tolerance] : precisions) {
      ASSERT_EQ(torsor(detail::text("iou '", a, "' '", b, "' --force -o out.csv --precision ", precision)).status, 0);
      std::map<Pair, double> errors = overlapping_in(folder.path("out.csv"), 0);
      std::erase_if(errors, [&](const auto& entry) { return !covered(entry.first); });
      if (tolerance < 1e-9) {
        EXPECT_EQ(errors.size(), listed.size());
      }
      for (const auto& [pair, iou] : listed) {
        errors[pair] -= iou;
      }
      double worst = 0;
      for (const auto& [pair, error] : errors) {
        EXPECT_LE(std::abs(error), tolerance) << precision << ' ' << pair.first << ", " << pair.second;
        worst = std::max(worst, std::abs(error));
      }
      RecordProperty(precision, detail::text(worst));
    }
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
