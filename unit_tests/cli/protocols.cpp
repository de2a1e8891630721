#include "io/json.hpp"
#include "support/program.hpp"

#include <torsor/score/protocols.hpp>

#include <algorithm>

namespace torsor::test {
namespace {

using detail::io::JsonRecord;
using detail::io::read_json;
using testing::Not;

class ProgramKitti : public ProgramTest {
protected:
  static std::string car_at(double x) {
    return text("Car 0 0 0.5 ", 100 * x, " 0 ", 100 * x + 60, " 50 1.5 1.6 4 ", 9 * x, " 1 30 0");
  }

  /// Frames 0 to 2 have 40 cars each. Those of frame 0 are found, and frame 1 has an empty file.
  void SetUp() override {
    std::string labels;
    std::string results;
    for (int i = 0; i < 40; ++i) {
      labels += car_at(i) + '\n';
      results += text(car_at(i), ' ', i, '\n');
    }
    for (const char* name : {"labels", "results"}) {
      std::filesystem::create_directory(folder.path(name));
    }
    for (const char* name : {"labels/000000.txt", "labels/000001.txt", "labels/000002.txt"}) {
      folder.write(name, labels);
    }
    folder.write("results/000000.txt", results);
    folder.write("results/000001.txt", "");
  }

  const std::string job = "eval labels results --protocol kitti";
};

TEST_F(ProgramKitti, ItScoresTheFramesThatHaveResultsOrAreListed) {
  const Outcome two = torsor(job);
  EXPECT_THAT(two.out,
              HasSubstr("Car AP_R40@0.70, 0.70, 0.70:\nbbox AP:50.0000, 50.0000, 50.0000\n"
                        "bev  AP:50.0000, 50.0000, 50.0000\n3d   AP:50.0000, 50.0000, 50.0000\n"
                        "aos  AP:50.00, 50.00, 50.00\n"));
  EXPECT_THAT(two.err, HasSubstr("results for 2 of the 3 label files"));
  // The official sampling has only 40 scores for its 41 points here.
  EXPECT_THAT(output_of(job + " --frames 0 --loose"),
              HasSubstr("AP_R40@0.70, 0.50, 0.50:\nbbox AP:97.5000"));
  folder.write("val.txt", "\xEF\xBB\xBF"
                          "000000\r\n000001\r\n\r\n000002\r\n");
  const Outcome three = torsor(job + " --frames val.txt --json");
  EXPECT_THAT(
      three.out,
      HasSubstr(R"("metric": "3d", "difficulty": "hard", "threshold": 0.7, "labels": 120,)"));
  EXPECT_THAT(three.err, HasSubstr("1 of the 3 files that --frames names are not in results"));
  expect_refusal(job + " --frames 0,7", "--frames names 7, which has no label file");
  expect_refusal(job + " --frames absent.txt", "cannot open absent.txt");
  folder.write("results/000009.txt", "");
  expect_refusal(job, "results/000009.txt has no label file in labels");
}

TEST_F(ProgramKitti, ThePlainRuleWarnsOfFramesWithoutDetections) {
  const Outcome all = torsor("eval labels results --json");
  EXPECT_THAT(
      all.err,
      HasSubstr("results has rows in 1 of the 3 frames. All labels of the others count as missed"));
  const Outcome one = torsor("eval labels results --json --frames 000000");
  EXPECT_THAT(one.out, HasSubstr(R"("matches": 40, "ap": 1,)"));
  EXPECT_THAT(one.err, Not(HasSubstr("note")));
  expect_refusal("eval labels results --frames 8,9", "none of the frames");
}

TEST_F(ProgramKitti, WhatADetectorLacksIsNoError) {
  folder.write("results/000000.txt", "car -1 -1 -10 0 0 60 50 -1 -1 -1 -1000 -1000 -1000 -10 1\n"
                                     "car -1 -1 -10 100 0 160 50 -1 1.6 4 9 -1000 30 0 1\n");
  const std::string table = output_of(job + " --frames 0");
  EXPECT_THAT(table, HasSubstr("bbox AP:2.5000"));
  EXPECT_THAT(table, HasSubstr("bev  AP:4.5455, 4.5455, 4.5455\n3d   AP:0.0000"));
  EXPECT_THAT(table, Not(HasSubstr("aos")));
  folder.write("results/000000.txt", "Car 0 0 0 0 0 0 0 1.5 1.6 4 0 1 30 0 1\n");
  EXPECT_THAT(torsor(job).err, HasSubstr("no detection that is 25 pixels high"));
}

TEST_F(ProgramKitti, OtherFilesAndOtherRulesAreRefused) {
  for (const char* option :
       {"--threshold 0.5", "--class Car", "--ignore Van", "--birds-eye y", "--proximity on"}) {
    expect_refusal(text(job, ' ', option), "does not go with --protocol kitti");
  }
  expect_refusal("eval labels results --loose", "--loose does not go with --protocol plain");
  expect_refusal("eval labels labels --protocol kitti", "labels has no score");
  for (const auto& [line, reason] :
       {std::pair<std::string, const char*>("0 0 0 4 2 1 0 Car", "does not hold KITTI's"),
        {"3 -1 " + car_at(0) + " 1", "the object layout and the tracking layout are mixed"},
        {car_at(0) + " nan", "the score is NaN"},
        {"Car 0 0 0 0 0 60 50 1.5 -2 4 0 1 30 0 1",
         "a size is negative (results/000001.txt, line 1)"}}) {
    folder.write("results/000001.txt", line);
    expect_refusal(job, reason);
  }
}

TEST_F(ProgramKitti, MatchesCurvesAndPlotsAreTheSameOnAnyRanks) {
  const std::string table = output_of(job + " --matches one.csv --plot one.svg");
  EXPECT_EQ(
      output_of(job + " --matches many.csv --plot many.svg --memory 2M", on_ranks(most_ranks)),
      table);
  const std::string matches = contents_of(folder.path("one.csv"));
  EXPECT_THAT(
      matches,
      testing::StartsWith(
          "trial,frame,detection,label,outcome,measure\n\"bbox easy\",\"0\",0,0,\"matched\",1\n"));
  EXPECT_THAT(matches, HasSubstr("\"3d hard\",\"1\",-1,79,\"missed\",nan\n"));
  EXPECT_EQ(contents_of(folder.path("many.csv")), matches);
  EXPECT_THAT(contents_of(folder.path("one.svg")), HasSubstr("moderate, 0.7: AP 0.500"));
  EXPECT_EQ(contents_of(folder.path("many.svg")), contents_of(folder.path("one.svg")));
  expect_refusal(job + " --plot one.svg", "one.svg exists");
  expect_refusal(job + " --plot one.png", "must end in .svg");
  output_of(job + " -o curves.csv");
  EXPECT_THAT(contents_of(folder.path("curves.csv")),
              HasSubstr("\n\"Car\",\"bev moderate\",39,1,0\n"));
}

class ProgramJson : public ProgramTest {
protected:
  void SetUp() override {
    if (TORSOR_HAS_JSON == 0) {
      GTEST_SKIP() << "this build reads no JSON";
    }
  }

  /// Single quotes stand for double ones.
  void write_json(const std::string& name, std::string json) const {
    std::ranges::replace(json, '\'', '"');
    folder.write(name, json);
  }
};

class ProgramNuScenes : public ProgramJson {
protected:
  static std::string box_at(double x) {
    return text("'translation': [", x, ", 0, 0], 'size': [2, 4, 1], 'rotation': [1, 0, 0, 0]");
  }

  static std::string detection(double x, const char* name = "car") {
    return text('{', box_at(x), ", 'velocity': [1, 0], 'detection_name': '", name,
                "', 'detection_score': 0.5, 'attribute_name': 'vehicle.moving'}");
  }

  void submit(const std::string& results) const {
    write_json("found.json", "{'meta': {}, 'results': {" + results + "}}");
  }

  /// In one scene a car drives at 4 m/s through two samples, past a bicycle in a rack and a car
  /// without points. The vehicle is at x = 100, but the camera's pose and a sweep's are far off.
  void SetUp() override {
    ProgramJson::SetUp();
    std::filesystem::create_directories(folder.path("data/v1.0-mini"));
    const auto table = [&](const char* name, const std::vector<std::string>& rows) {
      write_json(text("data/v1.0-mini/", name, ".json"), "[{" + detail::join(rows, "},\n{") + "}]");
    };
    table("scene", {"'token': 'x', 'name': 'scene-1'", "'token': 'y', 'name': 'scene-2'"});
    table("sample", {"'token': 'a', 'timestamp': 1000000, 'scene_token': 'x'",
                     "'token': 'b', 'timestamp': 1500000, 'scene_token': 'x'",
                     "'token': 'c', 'timestamp': 9000000, 'scene_token': 'y'"});
    table("sensor",
          {"'token': 'l', 'channel': 'LIDAR_TOP'", "'token': 'c', 'channel': 'CAM_BACK'"});
    table("calibrated_sensor",
          {"'token': 'l', 'sensor_token': 'l'", "'token': 'c', 'sensor_token': 'c'"});
    const auto reading = [](char sample, char sensor, const char* is_key, const char* pose) {
      return text("'sample_token': '", sample, "', 'calibrated_sensor_token': '", sensor,
                  "', 'is_key_frame': ", is_key, ", 'ego_pose_token': '", pose, "'");
    };
    table("sample_data", {reading('a', 'l', "true", "here"), reading('b', 'l', "true", "here"),
                          reading('a', 'l', "false", "far"), reading('b', 'c', "true", "far")});
    table("ego_pose", {"'token': 'here', 'translation': [100, 0, 0]",
                       "'token': 'far', 'translation': [900, 0, 0]"});
    table("attribute", {"'token': 'm', 'name': 'vehicle.moving'"});
    std::vector<std::string> categories;
    std::vector<std::string> instances;
    for (const char* name :
         {"vehicle.car", "vehicle.bicycle", "static_object.bicycle_rack", "animal"}) {
      categories.push_back(text("'token': '", name, "', 'name': '", name, "'"));
      instances.push_back(text("'token': '", name, "', 'category_token': '", name, "'"));
    }
    table("category", categories);
    table("instance", instances);
    const auto label = [](const char* chain, char sample, const char* instance, double x,
                          int points = 1) {
      return text(chain, ", 'sample_token': '", sample, "', 'instance_token': '", instance, "', ",
                  box_at(x),
                  ", 'attribute_tokens': ['m'], 'num_lidar_pts': 0, 'num_radar_pts': ", points);
    };
    const char* const alone = "'token': 'o', 'prev': '', 'next': ''";
    table("sample_annotation",
          {label(alone, 'a', "animal", 100),
           label("'token': '2', 'prev': '1', 'next': ''", 'b', "vehicle.car", 112),
           label("'token': '1', 'prev': '', 'next': '2'", 'a', "vehicle.car", 110),
           label(alone, 'a', "vehicle.car", 130, 0),
           label(alone, 'a', "static_object.bicycle_rack", 90),
           label(alone, 'a', "vehicle.bicycle", 91.5), label(alone, 'c', "vehicle.car", 110)});
    submit(text("'a': [", detection(110.25), ", ", detection(91.5, "bicycle"), "], 'b': [",
                detection(112.25), "]"));
  }

  const std::string job = "eval data found.json --protocol nuscenes";
};

TEST_F(ProgramNuScenes, TheLabelsComeFromTheTables) {
  const Outcome outcome = torsor(job + " --matches matches.csv", on_ranks(most_ranks));
  EXPECT_THAT(outcome.out, testing::StartsWith("mAP: 0.1000\nmATE: 0.9250\n"));
  EXPECT_THAT(outcome.out,
              HasSubstr("\ncar                   1.000  0.250  0.000  0.000  3.000  0.000\n"));
  EXPECT_THAT(outcome.err, HasSubstr("2 samples, in 1 of the 2 scenes"));
  EXPECT_THAT(
      contents_of(folder.path("matches.csv")),
      testing::EndsWith(
          "\"distance 4\",\"a\",0,2,\"matched\",0.25\n\"distance 4\",\"a\",1,-1,\"left_out\",nan\n"
          "\"distance 4\",\"b\",2,1,\"matched\",0.25\n"));
  EXPECT_THAT(
      output_of(job + " --json"),
      HasSubstr(R"("vel_err": null, "attr_err": null}}, "tp_errors": {"trans_err": 0.925,)"));
}

TEST_F(ProgramNuScenes, ASubmissionMustBeWholeAndKeepTheRules) {
  submit("'a': [" + detection(110) + "]");
  expect_refusal(job, "found.json lacks the sample b of scene-1");
  expect_refusal(job + " --frames scene-1", "lacks the sample b");
  EXPECT_THAT(output_of(job + " --frames a"), HasSubstr("mAP: 0.1000"));
  const std::vector many(501, detection(110));
  for (const auto& [results, reason] :
       {std::pair<std::string, const char*>("'a': [], 'b': [], 'z': []", "has the sample z"),
        {"'a': [], 'a': []", "the sample a comes twice"},
        {"'a': [" + detection(1, "Car") + "]", "nuScenes has no class 'Car'"},
        {"'a': [{'translation': [1, 2]}]", "has no '"},
        {"'a': {}", "line 1, column 32: this format does not have an object here"},
        {"'a': [" + detail::join(many) + "]", "more than the 500 boxes"},
        {"", "has no samples"}}) {
    submit(results);
    expect_refusal(job, reason);
  }
  submit("'a': [], 'b': [" + detail::join(std::span(many).first(500)) + "], 'c': [" +
         detail::join(std::span(many).first(500)) + "]");
  expect_refusal(job, "no pose of the vehicle");
  expect_refusal("eval . found.json --protocol nuscenes", "is not a folder of nuScenes's tables");
}

TEST_F(ProgramJson, Omni3dIgnoresWhatItsFiltersDo) {
  const auto corners = [](double x) {
    std::vector<std::string> points;
    for (const int sides : {0, 1, 3, 2, 4, 5, 7, 6}) {
      points.push_back(
          text('[', x + (sides & 1), ", ", sides >> 1 & 1, ", ", 5 + (sides >> 2), ']'));
    }
    return text('[', detail::join(points), ']');
  };
  std::vector<std::string> labels;
  std::vector<std::string> found;
  for (const char* flaw : {"'truncation': 0.3", "'truncation': 0.4", "'visibility': 0.3",
                           "'behind_camera': true", "'valid3D': false", "'lidar_pts': 0",
                           "'depth_error': 0.6", "'bbox2D_trunc': [0, 0, 50, 150]"}) {
    const auto x = static_cast<double>(2 * labels.size());
    labels.push_back(
        text("{'image_id': 100000, 'category_id': 3, 'bbox2D_proj': [0, 0, 50, 50], 'bbox3D_cam': ",
             corners(x), ", ", flaw, '}'));
    found.push_back(text("{'image_id': 100000, 'category_id': 3, 'bbox': [0, 0, 50, 50], 'score': ",
                         x, ", 'bbox3D': ", corners(x), '}'));
  }
  found.push_back(
      text("{'image_id': 100000, 'category_id': 3, 'bbox': [70, 0, 9, 9], 'score': 99, 'bbox3D': ",
           corners(-9), '}'));
  write_json("found.json", '[' + detail::join(found) + ']');
  for (const char* name : {"KITTI_test.json", "SUNRGBD_test.json"}) {
    write_json(name, text("{'annotations': [", detail::join(labels),
                          "], 'images': [{'id': 100000, 'height': 100}], ",
                          "'categories': [{'id': 3, 'name': 'a<b'}, {'id': 4, 'name': 'lamp'}]}"));
  }
  const std::string rest = " found.json --protocol omni3d --json";
  EXPECT_THAT(
      output_of("eval KITTI_test.json --frames 100000 --plot ap.svg" + rest),
      HasSubstr(
          R"({"class": "a<b", "labels": 1, "AP": 0.5, "AP15": 0.5, "AP25": 0.5, "AP50": 0.5, "APn": 0.5, "APm": null,)"));
  EXPECT_THAT(contents_of(folder.path("ap.svg")), HasSubstr(">a&lt;b, 3d<"));
  EXPECT_THAT(output_of("eval SUNRGBD_test.json" + rest), testing::StartsWith(R"({"AP": 1,)"));
  EXPECT_THAT(output_of("eval SUNRGBD_test.json --proximity off" + rest),
              testing::StartsWith(R"({"AP": 0.5,)"));
  expect_refusal("eval KITTI_test.json --class sofa" + rest, "has no category 'sofa'");
  expect_refusal("eval found.json" + rest, "this format does not have a list here");
}

using ProgramIndoor = ProgramTest;

TEST_F(ProgramIndoor, ItPrintsPrecisionAndRecallAtBothThresholds) {
  folder.write("truth.csv", "class,x,y,z,l,w,h,yaw\nbed,0,0,0,2,2,2,0\nsofa,9,0,0,2,2,2,0\n");
  folder.write("found.csv",
               "class,x,y,z,l,w,h,yaw,score\nbed,0,0,0,2,2,2,0,1\nsofa,10,0,0,2,2,2,0,1\n");
  EXPECT_EQ(output_of("eval truth.csv found.csv --protocol indoor"),
            "classes  AP_0.25  AR_0.25  AP_0.50  AR_0.50\n"
            "bed       1.0000   1.0000   1.0000   1.0000\n"
            "sofa      1.0000   1.0000   0.0000   0.0000\n"
            "Overall   1.0000   1.0000   0.5000   0.5000\n");
}

class ReferenceDataScores : public ProgramJson {
protected:
  void SetUp() override {
    ProgramJson::SetUp();
    if (reference_data().empty()) {
      GTEST_SKIP() << "TORSOR_REFERENCE_DATA is not set";
    }
  }

  static std::string file(const std::string& name) { return reference_data() / "scores" / name; }

  /// Of the object at the end of a path.
  static double number_in(const std::string& json, const std::vector<std::string_view>& path,
                          std::string_view name) {
    double value = -1;
    read_json(json, {{path, [&](const JsonRecord& record) { value = record.number(name); }}});
    return value;
  }
};

TEST_F(ReferenceDataScores, AllOfKittisFiguresAreTheOfficialOnes) {
  const std::string ours = folder.write(
      "ours.json", output_of(text("eval ", file("kitti/labels"), ' ', file("kitti/detections"),
                                  " --protocol kitti --json")));
  int figures = 0;
  read_json(ours,
            {{{"results", "[]"}, [&](const JsonRecord& own) {
                for (const auto& [theirs, name] : {std::pair("R40", "ap40"), {"R11", "ap11"}}) {
                  EXPECT_NEAR(100 * own.number(name),
                              number_in(file("kitti/official.json"),
                                        {"official", own.word("class"), own.word("metric"), theirs},
                                        own.word("difficulty")),
                              1e-9);
                  ++figures;
                }
              }}});
  EXPECT_EQ(figures, 72);
}

TEST_F(ReferenceDataScores, AllOfNuScenessFiguresAreTheOfficialOnes) {
  const std::string official = file("nuscenes/official.json");
  const std::string ours =
      folder.write("ours.json", output_of(text("eval ", file("nuscenes/ground_truth.json"), ' ',
                                               file("nuscenes/centerpoint_results.json"),
                                               " --protocol nuscenes --json")));
  const auto compare = [&](const std::vector<std::string_view>& path, std::string_view name) {
    const double expected = number_in(official, path, name);
    EXPECT_NE(expected, -1);
    EXPECT_THAT(number_in(ours, path, name), testing::NanSensitiveDoubleNear(expected, 1e-12))
        << detail::join(path) << ' ' << name;
  };
  const auto errors = {"trans_err", "scale_err", "orient_err", "vel_err", "attr_err"};
  compare({}, "mean_ap");
  compare({}, "nd_score");
  for (const char* error : errors) {
    compare({"tp_errors"}, error);
    compare({"tp_scores"}, error);
  }
  for (const std::string_view name : std::span(score::nuscenes_classes).first(10)) {
    compare({"mean_dist_aps"}, name);
    for (const char* distance : {"0.5", "1.0", "2.0", "4.0"}) {
      compare({"label_aps", name}, distance);
    }
    for (const char* error : errors) {
      compare({"label_tp_errors", name}, error);
    }
  }
}

TEST_F(ReferenceDataScores, RealDetectionsStandUpForABirdsEyeView) {
  const std::string results = file("nuscenes/centerpoint_results.json");
  const std::string nms = " --threshold 0.2 --by-frame --by-class --birds-eye z";
  expect_refusal("nms " + results + nms, "not upright");
  output_of("convert " + results + " --upright --to yaw -o level.csv");
  EXPECT_THAT(output_of("nms level.csv" + nms), HasSubstr("keep"));
}

} // namespace
} // namespace torsor::test
