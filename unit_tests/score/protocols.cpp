#include "support/errors.hpp"
#include "support/kokkos.hpp"

#include <torsor/box/box.hpp>
#include <torsor/score/evaluate.hpp>

#include <numbers>
#include <random>

namespace torsor::test {
namespace {

using score::Outcome;
using testing::ElementsAre;
using Index = std::int64_t;

TORSOR_SUITE(ScoreProtocols);

struct Object {
  Index frame, class_id;
  std::vector<double> box;
  double score = 0;
  std::vector<double> more = {}; ///< what the protocol needs besides
  bool is_ignored = false;
};

using ObjectList = std::vector<Object>;

/// A cube of side 2.
std::vector<double> cube_at(double x, double z = 0) {
  return {x, 0, z, 2, 2, 2, 0};
}

template <class Space, class T, class Get>
auto rows_of(const ObjectList& objects, int width, const Get& get) {
  Table table{width, {}};
  for (const Object& object : objects) {
    table.append(get(object));
  }
  return upload<Space, T>(table);
}

template <class Space, class T, class Member>
auto list_of(const ObjectList& objects, Member member) {
  return column(rows_of<Space, T>(objects, 1, [&](const Object& object) {
    return std::vector{static_cast<double>(object.*member)};
  }));
}

/// Some of the values in `more`.
template <class Space, class T>
auto more_of(const ObjectList& objects, int first, int width) {
  return rows_of<Space, T>(objects, width, [=](const Object& object) {
    return std::vector(object.more.begin() + first, object.more.begin() + first + width);
  });
}

template <class Space, class T>
auto boxes_of(const ObjectList& objects, Index frames) {
  Table offsets{1, {}};
  for (Index frame = 0; frame <= frames; ++frame) {
    const auto is_earlier = [&](const Object& object) { return object.frame < frame; };
    // NOLINTNEXTLINE(modernize-use-ranges): nvcc 12.1 cannot resolve that
    const auto earlier = std::count_if(objects.begin(), objects.end(), is_earlier);
    offsets.append({static_cast<double>(earlier)});
  }
  return box::Ragged{rows_of<Space, T>(objects, 7, [](const Object& object) { return object.box; }),
                     column(upload<Space, Index>(offsets))};
}

template <class Space, class T>
struct Inputs {
  ObjectList labels, found;
  Index frames = 1;

  auto truth() const {
    return box::Truth{boxes_of<Space, T>(labels, frames),
                      list_of<Space, Index>(labels, &Object::class_id),
                      list_of<Space, bool>(labels, &Object::is_ignored)};
  }
  auto detections() const {
    return box::Detections{boxes_of<Space, T>(found, frames),
                           list_of<Space, T>(found, &Object::score),
                           list_of<Space, Index>(found, &Object::class_id)};
  }
  template <class Protocol>
  score::Scores under(const Protocol& protocol) const {
    return score::evaluate(Space(), protocol, truth(), detections(),
                           score::Options{.with_matches = true});
  }
};

/// Crowded, and with few distinct scores and image boxes, so that there are many ties.
ObjectList crowd(std::mt19937& random, Index frames, bool are_labels) {
  const auto pick = [&](int count) { return static_cast<double>(random() % count); };
  std::normal_distribution<double> jitter(0, 0.3);
  ObjectList objects;
  for (Index frame = 0; frame < frames; ++frame) {
    for (auto count = random() % (are_labels ? 10 : 16); count > 0; --count) {
      const double left = 6 * pick(5);
      const double top = 4 * pick(3);
      const double height = std::array{24, 25, 30, 40, 48, 48, 48}[random() % 7];
      objects.push_back(
          {frame,
           static_cast<Index>(random() % 4 > 0 ? random() % 2 : random() % (are_labels ? 7 : 4)),
           {jitter(random), jitter(random), jitter(random) / 2, 4, 2, 2, jitter(random) / 2},
           pick(16) / 16,
           {pick(4) / 8, pick(2) * pick(4), pick(8) / 2, left, top, left + 60, top + height}});
    }
  }
  return objects;
}

TYPED_TEST(ScoreProtocols, ThePlainOneIsTheRuleOfBoxEvaluate) {
  TORSOR_SETTING;
  std::mt19937 random(1);
  Inputs<Space, T> given{crowd(random, 30, true), crowd(random, 30, false), 30};
  for (Object& label : given.labels) {
    label.is_ignored = random() % 5 == 0;
    label.class_id = 7 * (label.class_id % 4);
  }
  for (Object& detection : given.found) {
    detection.class_id *= 7;
  }
  const auto expected = box::evaluate(Space(), given.truth(), given.detections(), {0.3, 0.6});
  const score::Scores scores = given.under(score::Plain{{0.3, 0.6}});
  ASSERT_EQ(scores.results.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto counts = [](const box::ClassScore& s) {
      return std::tuple(s.class_id, s.threshold, s.labels, s.detections, s.matches, s.set_aside,
                        s.ap);
    };
    EXPECT_EQ(counts(scores.results[i]), counts(expected[i]));
  }
}

TYPED_TEST(ScoreProtocols, EachDetectionIsToldWhyItMissed) {
  TORSOR_SETTING;
  const Inputs<Space, T> given{{{0, 0, cube_at(0)},
                                {0, 0, cube_at(10)},
                                {0, 0, cube_at(20), 0, {}, true},
                                {0, 1, cube_at(30)}},
                               {{0, 0, cube_at(0), 0.5},
                                {0, 0, cube_at(0.5), 0.9},
                                {0, 0, cube_at(11), 0.8},
                                {0, 0, cube_at(20), 0.7},
                                {0, 0, cube_at(30), 0.6},
                                {0, -1, {0, 0, 0, -1, -1, -1, 0}, 1}}};
  const score::Matches matches = given.under(score::Plain{}).matches.at(0);
  EXPECT_EQ(matches.name, "3d 0.5");
  EXPECT_THAT(matches.outcomes,
              ElementsAre(Outcome::duplicate, Outcome::matched, Outcome::below_threshold,
                          Outcome::ignored, Outcome::no_label, Outcome::left_out));
  EXPECT_THAT(matches.labels, ElementsAre(0, 0, 1, 2, -1, -1));
  EXPECT_THAT(matches.missed, ElementsAre(1, 3));
  EXPECT_NEAR(matches.measures[1], 0.6, 1e-6);
  EXPECT_NEAR(matches.measures[2], 1.0 / 3, 1e-6);
}

TYPED_TEST(ScoreProtocols, IndoorsADetectionHasOnlyItsNearestLabel) {
  TORSOR_SETTING;
  // The second detection reaches the free label, but is nearer to the taken one.
  const Inputs<Space, T> given{
      {{0, 0, cube_at(0)}, {0, 0, cube_at(0.5)}, {0, 0, cube_at(9)}},
      {{0, 0, cube_at(0), 0.9}, {0, 0, cube_at(0.125), 0.8}, {0, 0, cube_at(10), 0.7}}};
  const score::Scores scores = given.under(score::Indoor{});
  EXPECT_THAT(scores.matches[0].outcomes,
              ElementsAre(Outcome::matched, Outcome::duplicate, Outcome::matched));
  EXPECT_NEAR(scores.summary.at("mAP_0.25"), (1 + 2.0 / 3) / 3, 1e-15);
  EXPECT_NEAR(scores.summary.at("mAP_0.5"), 1.0 / 3, 1e-15);
  EXPECT_NEAR(scores.summary.at("mAR_0.25"), 2.0 / 3, 1e-15);
  EXPECT_EQ(given.under(score::Plain{{0.25}}).results[0].matches, 3);
}

/// KITTI's rules as they are stated, with a fresh matching for each least score.
class KittiOracle {
public:
  KittiOracle(const ObjectList& labels, const ObjectList& found, const score::Result& wanted)
      : labels_(labels), found_(found), wanted_(wanted), level_(wanted.subset == "easy"       ? 0
                                                                : wanted.subset == "moderate" ? 1
                                                                                              : 2) {
  }

  std::vector<double> curve() const {
    Counts all = match(std::nullopt);
    std::ranges::sort(all.scores, std::greater());
    std::vector<double> values;
    double recall = 0;
    for (std::size_t i = 0; i < all.scores.size(); ++i) {
      const auto below = static_cast<double>(i + 1);
      if (i + 1 == all.scores.size() ||
          (below + 1) / all.labels - recall >= recall - below / all.labels) {
        const Counts own = match(all.scores[i]);
        const auto hits = static_cast<double>(own.scores.size());
        values.push_back((wanted_.metric == "aos" ? own.similarity : hits) /
                         std::max(hits + own.false_ones, 1.0));
        recall += 1.0 / 40;
      }
    }
    values.resize(41);
    for (int i = 39; i >= 0; --i) {
      values[i] = std::max(values[i], values[i + 1]);
    }
    return values;
  }

private:
  struct Counts {
    std::vector<double> scores;
    double labels = 0, false_ones = 0, similarity = 0;
  };

  bool is_in_image() const { return wanted_.metric == "bbox" || wanted_.metric == "aos"; }
  static double height(const Object& object) { return object.more[6] - object.more[4]; }
  bool is_low(const Object& detection) const { return height(detection) < (level_ == 0 ? 40 : 25); }

  static double shared(const Object& a, const Object& b) {
    const auto along = [&](int k) {
      return std::max(std::min(a.more[k + 2], b.more[k + 2]) - std::max(a.more[k], b.more[k]), 0.0);
    };
    return along(3) * along(4);
  }

  double overlap(const Object& a, const Object& b) const {
    const auto solid = [&](const std::vector<double>& v) {
      return YawBox<double>{
          {v[0], v[1], wanted_.metric == "bev" ? 0 : v[2]}, {v[3], v[4], v[5]}, v[6]};
    };
    return is_in_image() ? shared(a, b) / (60 * (height(a) + height(b)) - shared(a, b))
                         : box::overlap(solid(a.box), solid(b.box)).iou;
  }

  Counts match(std::optional<double> least) const {
    Counts counts;
    std::vector<const Object*> free;
    for (const Object& detection : found_) {
      if ((is_low(detection) || detection.class_id == wanted_.class_id) &&
          detection.score >= least.value_or(0)) {
        free.push_back(&detection);
      }
    }
    for (const Object& label : labels_) {
      const bool is_own = label.class_id == wanted_.class_id;
      if (!is_own && (wanted_.class_id == 2 || label.class_id != wanted_.class_id + 3)) {
        continue;
      }
      const bool counts_label = is_own && height(label) > (level_ == 0 ? 40 : 25) &&
                                label.more[1] <= level_ &&
                                label.more[0] <= std::array{0.15, 0.3, 0.5}[level_];
      counts.labels += counts_label ? 1 : 0;
      const auto merit = [&](const Object* own) {
        const double iou = own->frame == label.frame ? overlap(label, *own) : 0;
        return iou <= wanted_.threshold ? -1 : !least ? own->score : is_low(*own) ? 0 : iou;
      };
      const auto best = std::ranges::max_element(free, {}, merit);
      if (best == free.end() || merit(*best) < 0) {
        continue;
      }
      if (counts_label && !is_low(**best)) {
        counts.scores.push_back((*best)->score);
        counts.similarity += (1 + std::cos(label.more[2] - (*best)->more[2])) / 2;
      }
      free.erase(best);
    }
    for (const Object* own : free) {
      const bool is_excused =
          is_in_image() && std::ranges::any_of(labels_, [&](const Object& region) {
            return region.class_id == 5 && region.frame == own->frame &&
                   shared(region, *own) / (60 * height(*own)) > wanted_.threshold;
          });
      counts.false_ones += is_low(*own) || is_excused ? 0 : 1;
    }
    return counts;
  }

  const ObjectList &labels_, &found_;
  const score::Result& wanted_;
  int level_;
};

TYPED_TEST(ScoreProtocols, KittiGivesWhatAFreshMatchingAtEachScoreDoes) {
  TORSOR_SETTING;
  std::mt19937 random(2);
  const Inputs<Space, T> given{crowd(random, 40, true), crowd(random, 40, false), 40};
  for (const bool loose : {false, true}) {
    const score::Scores scores =
        given.under(score::Kitti{more_of<Space, T>(given.labels, 0, 7),
                                 more_of<Space, T>(given.found, 0, 7), loose, BirdsEye::z_up});
    ASSERT_EQ(scores.results.size(), 36);
    EXPECT_EQ(scores.results[11].threshold, loose ? 0.5 : 0.7);
    EXPECT_GT(scores.results[23].ap, 0.05);
    for (const score::Result& result : scores.results) {
      const std::vector<double> expected = KittiOracle(given.labels, given.found, result).curve();
      for (int i = 0; i <= 40; ++i) {
        ASSERT_NEAR(result.curve.at(i).precision, expected[i], 1e-12)
            << result.class_id << ' ' << result.metric << ' ' << result.subset << ' ' << i;
      }
      EXPECT_NEAR(result.ap, std::accumulate(expected.begin() + 1, expected.end(), 0.0) / 40,
                  1e-12);
    }
  }
}

/// `more` is the velocity and the attribute.
template <class Space, class T>
auto nuscenes_for(const Inputs<Space, T>& given) {
  return score::NuScenes{
      more_of<Space, T>(given.labels, 0, 2), more_of<Space, T>(given.found, 0, 2),
      column(more_of<Space, Index>(given.labels, 2, 1)),
      column(more_of<Space, Index>(given.found, 2, 1)), upload<Space, T>({2, {100, 0}})};
}

TYPED_TEST(ScoreProtocols, NuScenesMeasuresItsFiveErrors) {
  TORSOR_SETTING;
  constexpr double pi = std::numbers::pi;
  const Inputs<Space, T> given{{{0, 0, {110, 0, 0, 4, 2, 2, 0}, 0, {1, 0, 5}},
                                {0, 9, {120, 0, 0, 1, 2, 1, 0}, 0, {0, 0, -1}}},
                               {{0, 0, {110.75, 0, 9, 4, 2, 1, 0.25}, 0.5, {4, 4, 6}},
                                {0, 9, {120, 0, 0, 1, 2, 1, pi - 0.5}, 0.5, {0, 0, 1}}}};
  const score::Scores scores = given.under(nuscenes_for(given));
  ASSERT_EQ(scores.results.size(), 40);
  EXPECT_EQ(scores.results[0].ap, 0);
  EXPECT_NEAR(scores.results[1].ap, 1, 1e-12);
  for (const auto& [name, value] : score::Figures{{"trans_err", 0.75},
                                                  {"scale_err", 0.5},
                                                  {"orient_err", 0.25},
                                                  {"vel_err", 5},
                                                  {"attr_err", 1}}) {
    EXPECT_NEAR(scores.results[2].figures.at(name), value, 1e-6) << name;
  }
  EXPECT_NEAR(scores.results[38].figures.at("orient_err"), 0.5, 1e-6);
  EXPECT_TRUE(std::isnan(scores.results[38].figures.at("vel_err")));
  // The eight classes without labels have an AP of 0 and errors of 1.
  EXPECT_NEAR(scores.summary.at("mean_ap"), 0.175, 1e-12);
  EXPECT_NEAR(scores.summary.at("nd_score"), (5 * 0.175 + 0.125 + 0.15 + 1.25 / 9) / 10, 1e-6);
}

TYPED_TEST(ScoreProtocols, NuScenesFiltersByRangePointsAndRacks) {
  TORSOR_SETTING;
  const std::vector<double> still{0, 0, -1};
  const Inputs<Space, T> given{{{0, 10, cube_at(110), 0, still},
                                {0, 7, cube_at(110.5), 0, still},
                                {0, 0, cube_at(120), 0, still, true},
                                {0, 0, cube_at(149), 0, still},
                                {0, 5, cube_at(140), 0, still}},
                               {{0, 7, cube_at(110.5), 1, still},
                                {0, 7, cube_at(110.5, 3), 1, still},
                                {0, 0, cube_at(120), 1, still},
                                {0, 0, cube_at(150), 1, still},
                                {0, 0, cube_at(149), 0.5, still},
                                {0, 0, cube_at(149.25), 0.5, still}}};
  const score::Matches matches = given.under(nuscenes_for(given)).matches.at(2);
  // Of two equal scores the later row comes first.
  EXPECT_THAT(matches.outcomes,
              ElementsAre(Outcome::left_out, Outcome::no_label, Outcome::below_threshold,
                          Outcome::left_out, Outcome::duplicate, Outcome::matched));
  EXPECT_THAT(matches.missed, ElementsAre());
}

TYPED_TEST(ScoreProtocols, Omni3dScoresByDepthAndProximity) {
  TORSOR_SETTING;
  // `more` is the depth and the box in the image. The second label is found at an IoU of 1/3.
  Inputs<Space, T> given{
      {{0, 0, cube_at(0, 5), 0, {5, 0, 0, 9, 9}}, {0, 0, cube_at(0, 35), 0, {35, 20, 0, 29, 9}}},
      {{0, 0, cube_at(9, 50), 0.9, {50, 50, 0, 59, 9}},
       {0, 0, cube_at(0, 5), 0.8, {5, 0, 0, 9, 9}},
       {0, 0, cube_at(1, 35), 0.7, {35, 20, 0, 29, 9}}}};
  const auto depths = [&](const ObjectList& objects) {
    return column(more_of<Space, T>(objects, 0, 1));
  };
  const score::Figures all =
      given.under(score::Omni3d{depths(given.labels), depths(given.found)}).summary;
  EXPECT_NEAR(all.at("AP25"), 2.0 / 3, 1e-12);
  EXPECT_NEAR(all.at("AP50"), 0.5 * 51 / 101, 1e-12);
  EXPECT_NEAR(all.at("APn"), 1, 1e-12);
  EXPECT_NEAR(all.at("APm"), 0.6, 1e-12);
  EXPECT_NEAR(all.at("APf"), 0.3, 1e-12);
  EXPECT_EQ(all.at("AR1"), 0);
  const score::Scores near = given.under(score::Omni3d{depths(given.labels), depths(given.found),
                                                       more_of<Space, T>(given.labels, 1, 4),
                                                       more_of<Space, T>(given.found, 1, 4)});
  EXPECT_NEAR(near.summary.at("AP25"), 1, 1e-12);
  EXPECT_EQ(near.matches[0].outcomes[0], Outcome::excused);

  given.found.insert(given.found.begin(), 99, Object(given.found[0]));
  const score::Scores cut = given.under(score::Omni3d{depths(given.labels), depths(given.found)});
  EXPECT_EQ(cut.summary.at("AR"), 0);
  EXPECT_EQ(cut.matches[0].outcomes[100], Outcome::left_out);
}

TYPED_TEST(ScoreProtocols, BadInputIsRefusedAndNoInputIsNot) {
  TORSOR_SETTING;
  using Given = Inputs<Space, T>;
  const ObjectList good{{0, 0, cube_at(0), 1, std::vector<double>(7)}};
  const auto error_under = [](const Given& given, const auto& protocol) {
    return error_of([&] { given.under(protocol); });
  };
  EXPECT_THAT(error_under({good, {{0, 0, {0, 0, 0, 1, -1, 1, 0}}}}, score::Indoor{}),
              HasSubstr("row 0 of the detections is invalid: a size is negative"));
  EXPECT_THAT(error_under({good, {{0, 0, cube_at(0), std::nan("")}}}, score::Plain{}),
              HasSubstr("score of row 0 is NaN"));
  const auto columns = more_of<Space, T>(good, 0, 7);
  EXPECT_THAT(error_under({good, good}, score::Kitti{more_of<Space, T>(good, 0, 4), columns}),
              HasSubstr("labels must have shape (1, 7)"));
  EXPECT_THAT(
      error_under({{{0, 0, {0, 0, 0, 4, 2, 1, 0.5}}}, good}, score::Kitti{columns, columns}),
      HasSubstr("not upright"));
  EXPECT_EQ((Given{good, {}}.under(score::Indoor{}).summary.at("mAP_0.5")), 0);
  EXPECT_TRUE((Given{{}, {}}.under(score::Indoor{}).results.empty()));
}

} // namespace
} // namespace torsor::test
