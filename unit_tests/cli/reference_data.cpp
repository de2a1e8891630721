#include "io/read.hpp"
#include "support/box_oracle.hpp"
#include "support/program.hpp"

#include <torsor/core/error.hpp>

#include <cmath>
#include <functional>
#include <map>

#if TORSOR_HAS_HDF5
#include "support/hdf5_files.hpp"
#endif

namespace torsor::test {
namespace {

using Pair = std::pair<int, int>;

std::vector<BoxValues> in_float32(const std::string& file) {
  detail::io::Budget budget(1 << 30);
  const auto boxes = detail::io::open_boxes(detail::io::Location(file), {budget}).boxes;
  std::vector<BoxValues> rows;
  std::vector<float> row(boxes->width());
  while (std::ssize(rows) < boxes->rows()) {
    boxes->read(std::ssize(rows), 1, row.data());
    rows.emplace_back(row.begin(), row.end());
  }
  return rows;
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
  static std::map<Pair, double> overlapping_in(const std::string& table, int first, int iou = 3) {
    std::map<Pair, double> overlaps;
    std::istringstream lines(contents_of(table));
    std::string line;
    for (std::getline(lines, line); std::getline(lines, line);) {
      if (!line.ends_with(",0,0")) {
        const std::vector<std::string> words = words_of(line).front();
        overlaps[{std::stoi(words[first]), std::stoi(words[first + 1])}] =
            std::stod(words[first + iou]);
      }
    }
    return overlaps;
  }

  /// Of the pairs that the list covers, those in it have its values and all others have none.
  void expect_listed_overlaps(const std::string& a, const std::string& b,
                              const std::map<Pair, double>& listed,
                              const std::function<bool(Pair)>& covered, const char* flags = "") {
    const auto expect = [&](const char* precision, double tolerance, const auto& exact) {
      ASSERT_EQ(torsor(detail::text("iou '", a, "' '", b, "' --force -o out.csv --precision ",
                                    precision, flags))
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
    expect("float64", 1e-13, [&](Pair pair) { return listed.at(pair); });

    // The list is exact for the files' own numbers, which rounding to float32 changes.
    const auto a_boxes = in_float32(a);
    const auto b_boxes = in_float32(b);
    expect("float32", 4e-7,
           [&](Pair pair) { return true_overlap(a_boxes[pair.first], b_boxes[pair.second]).iou; });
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

    output_of(text("iou '", stem, "_label.txt' '", stem,
                   "_detections.txt' --sparse --birds-eye y -o bev.csv"));
    std::map<Pair, double> from_above = overlapping_in(folder.path("bev.csv"), 0);
    for (const auto& [pair, iou] : overlapping_in(stem + "_iou.csv", 1, 4)) {
      EXPECT_NEAR(from_above[pair], iou, 1e-10);
    }
  }

  void expect_score(const std::string& sequence, const std::string& options,
                    const std::string& line) const {
    const std::string stem = file("kitti/" + sequence);
    for (const char* precision : {"float32", "float64"}) {
      const auto table =
          words_of(output_of(text("eval '", stem, "_label.txt' '", stem, "_detections.txt' ",
                                  options, " --precision ", precision)));
      EXPECT_EQ(detail::join(table.at(1), " "), line);
    }
  }
};

TEST_F(ReferenceData, KittiCars) {
  expect_kitti("0006", "Car", 532);
  expect_score("0006", "--class Car --threshold 0.7", "Car 0.7 550 918 0 464 0.772803");
}

TEST_F(ReferenceData, KittiPedestrians) {
  expect_kitti("0016", "Pedestrian", 1819);
  expect_score("0016", "--class Pedestrian --threshold 0.5",
               "Pedestrian 0.5 2027 1562 0 1347 0.648947");
}

TEST_F(ReferenceData, KittiSuppression) {
  std::map<std::string, std::string> kept;
  for (const auto& words : words_of(contents_of(file("kitti/0016_pooled_nms.csv")))) {
    kept[words[0]] += words[1] + '\n';
  }
  for (const char* threshold : {"0.1", "0.25", "0.5"}) {
    for (const char* precision : {"float32", "float64"}) {
      EXPECT_EQ(output_of(text("nms '", file("kitti/0016_detections.txt"), "' --threshold ",
                               threshold, " --precision ", precision)),
                "row\n" + kept.at(threshold));
    }
  }
}

#if TORSOR_HAS_HDF5
TEST_F(ReferenceData, KittiLidarHasThePublishedCounts) {
  const std::string scan = reference_data() / "lidar/kitti_000008.h5";
  for (const char* precision : {"float32", "float64"}) {
    output_of(text("inside '", scan, ":/boxes' '", scan, ":/points' --force -o out.h5 --precision ",
                   precision));
    EXPECT_EQ(datasets_in(folder.path("out.h5")).at("count").values,
              datasets_in(scan).at("counts").values);
  }
}
#endif

TEST_F(ReferenceData, AriaApartment) {
  const auto listed = overlapping_in(file("aria/iou.csv"), 0);
  ASSERT_EQ(listed.size(), 664U);
  for (const char* flags : {"", " --sparse"}) {
    expect_listed_overlaps(
        file("aria/boxes.csv"), file("aria/boxes.csv"), listed,
        [](Pair pair) { return pair.first < pair.second; }, flags);
  }
}

} // namespace
} // namespace torsor::test
