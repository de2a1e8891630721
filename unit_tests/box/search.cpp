#include "box/lists.hpp"
#include "support/errors.hpp"

#include <torsor/box/evaluate.hpp>
#include <torsor/box/sparse.hpp>

#include <numbers>
#include <numeric>
#include <set>

namespace torsor::test {
namespace {

TORSOR_SUITE(BoxSearch);

TYPED_TEST(BoxSearch, SparsePairsEqualTheDenseOnesInEveryBit) {
  TORSOR_SETTING;
  const std::pair<Table, Table> scenes[] = {{mixed_scene(130, 1), mixed_scene(57, 2)},
                                            {uneven_scene(700, 1), uneven_scene(513, 2)},
                                            {mixed_scene(1, 1), uneven_scene(300, 1)},
                                            {mixed_scene(1, 1), mixed_scene(1, 1)}};
  for (const auto& [a, b] : scenes) {
    const Overlaps between = all_overlaps<Space, T>(a, b);
    const Overlaps within = all_overlaps<Space, T>(a, a);
    for (const double least : {0.0, 0.0625}) {
      EXPECT_EQ(listed(box::overlap_sparse(Space(), upload<Space, T>(a), upload<Space, T>(b),
                                           box::SparseOptions{.min_iou = least})),
                chosen_from(between, [&](int, int, double iou) { return iou > least; }));
      EXPECT_EQ(
          listed(box::overlap_within(Space(), upload<Space, T>(a),
                                     box::SparseOptions{.min_iou = least})),
          chosen_from(within, [&](int i, int j, double iou) { return i < j && iou > least; }));
    }
  }
  const Matrix<Space, T> none("none", 0, 7);
  EXPECT_EQ(box::overlap_within(Space(), none).iou.size(), 0U);
  EXPECT_EQ(box::overlap_sparse(Space(), none, upload<Space, T>(mixed_scene(9, 1))).iou.size(), 0U);
}

TYPED_TEST(BoxSearch, AResultTooLargeIsRefusedWithItsSize) {
  TORSOR_SETTING;
  const Table crowd = RandomBoxes(1).boxes(300, 0.2);
  const auto boxes = upload<Space, T>(crowd);
  const Found best = chosen_from(all_overlaps<Space, T>(crowd, crowd),
                                 [](int i, int j, double iou) { return i < j && iou > 0.625; });
  const auto within = [&](Index most) {
    return box::overlap_within(Space(), boxes,
                               box::SparseOptions{.min_iou = 0.625, .max_pairs = most});
  };
  EXPECT_EQ(listed(within(std::ssize(best))), best); // in several turns
  EXPECT_THAT(error_of([&] { within(std::ssize(best) - 1); }),
              testing::ContainsRegex("there are .*[0-9]+ pairs, which need .* room for"));

  constexpr int million = 1'000'000;
  const Kokkos::View<T**, Kokkos::LayoutStride, Space> copies(
      boxes.data(), Kokkos::LayoutStride(million, 0, 10, 1));
  try {
    box::overlap_sparse(Space(), copies, copies, box::SparseOptions{.max_pairs = million});
    ADD_FAILURE();
  } catch (const box::TooManyPairs& error) {
    EXPECT_NEAR(static_cast<double>(error.pairs()), 1e12, 5e11);
  }
  EXPECT_THAT(
      error_of([&] { box::overlap_within(Space(), boxes, box::SparseOptions{.min_iou = -1}); }),
      HasSubstr("min_iou must lie in [0, 1], but is -1"));
}

TYPED_TEST(BoxSearch, SegmentsDoNotSeeEachOther) {
  TORSOR_SETTING;
  RandomBoxes random(1);
  const Table a = mixed_scene(200, 1);
  const Table b = mixed_scene(150, 2);
  const Offsets of_a = any_offsets(random, 200, 25);
  const Offsets of_b = any_offsets(random, 150, 25);
  const auto together = [&](int i, int j, double) {
    return segment_of(of_a, i) == segment_of(of_b, j);
  };
  const Overlaps dense = all_overlaps<Space, T>(a, b);
  EXPECT_EQ(
      listed(box::overlap_sparse(Space(), ragged<Space, T>(a, of_a), ragged<Space, T>(b, of_b))),
      chosen_from(dense, [&](int i, int j, double iou) { return together(i, j, 0) && iou > 0; }));
  EXPECT_EQ(listed(box::overlap_within(Space(), ragged<Space, T>(a, of_a))),
            chosen_from(all_overlaps<Space, T>(a, a), [&](int i, int j, double iou) {
              return i < j && segment_of(of_a, i) == segment_of(of_a, j) && iou > 0;
            }));

  const Found blocks = chosen_from(dense, together);
  const auto outputs = poisoned<Space, T>(std::ssize(blocks), 2);
  const auto run = [&](const Offsets& offsets) {
    box::overlap_ragged(Space(), ragged<Space, T>(a, of_a), ragged<Space, T>(b, offsets),
                        column(outputs, 0), column(outputs, 1));
  };
  run(of_b);
  const Table found = download(outputs);
  for (Index k = 0; k < found.rows(); ++k) {
    EXPECT_TRUE(same_bits(found(k, 0), blocks[k][2]) && same_bits(found(k, 1), blocks[k][3])) << k;
  }
  EXPECT_THAT(error_of([&] { run({0, 149}); }), HasSubstr("from 0 to 150, but run from 0 to 149"));
  EXPECT_THAT(error_of([&] { run({0, 9, 8, 150}); }), HasSubstr("number 2 is 8 after 9"));
  EXPECT_THAT(error_of([&] { run({0, 150}); }), HasSubstr("segments, but have 25 and 1"));
}

TYPED_TEST(BoxSearch, OtherMeasuresFollowFromTheOverlap) {
  TORSOR_SETTING;
  RandomBoxes random(1);
  const Table a = rounded_to<T>(random.upright_boxes(40, 1));
  const Table b = rounded_to<T>(random.upright_boxes(40, 1));
  const auto lying = [](const Table& boxes) { // as in KITTI
    Table poses;
    for (Index i = 0; i < boxes.rows(); ++i) {
      poses.append({boxes(i, 1), boxes(i, 2), boxes(i, 0), boxes(i, 4), boxes(i, 5), boxes(i, 3), 0,
                    std::sin(boxes(i, 6) / 2), 0, std::cos(boxes(i, 6) / 2)});
    }
    return poses;
  };
  for (const BirdsEye view : {BirdsEye::off, BirdsEye::z_up, BirdsEye::y_up}) {
    for (const Ratio ratio : {Ratio::over_union, Ratio::over_a, Ratio::over_b}) {
      const auto first = upload<Space, T>(view == BirdsEye::y_up ? lying(a) : a);
      const auto second = upload<Space, T>(corners_of(view == BirdsEye::y_up ? lying(b) : b));
      const auto volume = poisoned<Space, T>(40, 40);
      const auto values = poisoned<Space, T>(40, 40);
      box::overlap(Space(), first, second, volume, values, {ratio, view});
      const Overlaps dense{download(volume), download(values)};
      for (int i = 0; i < 40; ++i) {
        BoxValues pair[] = {a.row(i), b.row(i)};
        if (view != BirdsEye::off) {
          pair[0][2] = pair[1][2] = pair[0][5] = pair[1][5] = 1;
        }
        const TrueOverlap exact = true_overlap(pair[0], pair[1]);
        const BoxValues& own = pair[ratio == Ratio::over_a ? 0 : 1];
        const double tolerance = 8 * iou_tolerance<T>; // the library sees b's corners rounded
        EXPECT_NEAR(dense.volume(i, i), exact.volume, tolerance);
        EXPECT_NEAR(dense.iou(i, i),
                    ratio == Ratio::over_union ? exact.iou
                                               : exact.volume / (own[3] * own[4] * own[5]),
                    tolerance);
      }
      EXPECT_EQ(listed(box::overlap_sparse(Space(), first, second,
                                           box::SparseOptions{.measure = {ratio, view}})),
                chosen_from(dense, [](int, int, double value) { return value > 0; }));
    }
  }
  const auto invalid = box::validate(Space(), upload<Space, T>(a), BirdsEye::y_up);
  ASSERT_EQ(invalid.size(), 40U);
  EXPECT_EQ(invalid[0].status, BoxStatus::tilted);
}

/// With many ties.
std::vector<double> any_scores(RandomBoxes& random, Index count) {
  std::vector<double> scores(count);
  std::ranges::generate(scores, [&] { return random.integer(-20, 20) / 4.0; });
  return scores;
}

std::vector<int> ranked(const Offsets& offsets, const std::vector<double>& scores) {
  std::vector<int> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) {
    return std::tuple(segment_of(offsets, i), std::isnan(scores[i]) ? HUGE_VAL : -scores[i], i);
  });
  return order;
}

TYPED_TEST(BoxSearch, SuppressionIsTheGreedyResult) {
  TORSOR_SETTING;
  RandomBoxes random(1);
  // The last is a crowd, which is settled in parts.
  for (const Table& boxes : {mixed_scene(300, 1), uneven_scene(400, 1), random.boxes(1800, 0.3)}) {
    const int count = static_cast<int>(boxes.rows());
    const Table iou = all_overlaps<Space, T>(boxes, boxes).iou;
    std::vector<double> scores = any_scores(random, count);
    scores[7] = NAN;
    scores[8] = -0.0;
    for (const Offsets& offsets : {Offsets{0, count}, any_offsets(random, count, 9)}) {
      for (const double threshold : {0.0, 0.625}) {
        std::vector<double> kept;
        for (const int i : ranked(offsets, scores)) {
          if (std::ranges::none_of(kept, [&](double better) {
                const int j = static_cast<int>(better);
                return iou(i, j) > threshold && segment_of(offsets, i) == segment_of(offsets, j);
              })) {
            kept.push_back(i);
          }
        }
        EXPECT_EQ(values_in(box::nms(Space(), ragged<Space, T>(boxes, offsets),
                                     list_of<Space, T>(scores), threshold)),
                  kept);
      }
    }
  }
}

TYPED_TEST(BoxSearch, SuppressionKeepsToItsClassesAndLimits) {
  TORSOR_SETTING;
  RandomBoxes random(2);
  // The second has a segment long enough to get a tree.
  for (const auto& [count, spread] : {std::pair(500, 1.0), std::pair(9500, 12.0)}) {
    const auto boxes = upload<Space, T>(random.boxes(count, spread));
    std::set<std::pair<int, int>> rivals;
    for (const auto& pair :
         listed(box::overlap_sparse(Space(), boxes, boxes, box::SparseOptions{0.125}))) {
      rivals.emplace(pair[0], pair[1]);
    }
    const Offsets offsets{0, 0, 200, 203, count};
    const std::vector<double> scores = any_scores(random, count);
    std::vector<int> classes(count);
    std::ranges::generate(classes, [&] { return random.integer(-1, 1); });
    for (const auto& [max_taken, max_kept] :
         {std::pair(count, count), std::pair(150, count), std::pair(9000, 20), std::pair(0, 5),
          std::pair(5, 0)}) {
      std::vector<int> taken(offsets.size());
      std::vector<int> kept_in(offsets.size());
      std::vector<bool> is_dropped(count);
      std::vector<double> kept;
      for (const int i : ranked(offsets, scores)) {
        const Index segment = segment_of(offsets, i);
        if (++taken[segment] > max_taken || is_dropped[i] || ++kept_in[segment] > max_kept) {
          continue;
        }
        kept.push_back(i);
        for (auto pair = rivals.lower_bound({i, 0}); pair != rivals.lower_bound({i + 1, 0});
             ++pair) {
          const int j = pair->second;
          is_dropped[j] =
              is_dropped[j] || (classes[i] == classes[j] && segment_of(offsets, j) == segment);
        }
      }
      EXPECT_EQ(
          values_in(box::nms(Space(), box::Ragged{boxes, list_of<Space, Index>(offsets)},
                             list_of<Space, T>(scores), list_of<Space, Index>(classes), 0.125,
                             box::SearchOptions{.max_taken = max_taken, .max_kept = max_kept})),
          kept);
    }
    EXPECT_THAT(error_of([&] {
                  box::nms(Space(), boxes, column(boxes), 0.5, box::SearchOptions{.max_kept = -1});
                }),
                HasSubstr("must not be negative, but one is -1"));
  }
}

TYPED_TEST(BoxSearch, SuppressionSettlesALongChainAndAHeapOfCopies) {
  TORSOR_SETTING;
  constexpr int count = 20'000;
  Table chain;
  Table heap;
  std::vector<double> every_other;
  for (int i = 0; i < count; ++i) {
    chain.append({0.5 * i, 0, 0, 1, 1, 1, 0});
    heap.append({0, 0, 0, 1, 1, 1, 0});
    every_other.resize(i / 2 + 1, i);
  }
  const auto scores = list_of<Space, T>(std::vector<double>(count));
  EXPECT_EQ(values_in(box::nms(Space(), upload<Space, T>(chain), scores, 0.25)), every_other);
  EXPECT_EQ(values_in(box::nms(Space(), upload<Space, T>(heap), scores, 0.25)), BoxValues{0});
  EXPECT_THAT(
      error_of([&] { box::nms(Space(), upload<Space, T>(mixed_scene(2, 1)), scores, 0.5); }),
      HasSubstr("scores must have shape (2), but has (20000)"));
}

TYPED_TEST(BoxSearch, InvalidBoxesAreCounted) {
  TORSOR_SETTING;
  const double lean = std::sin(0.5 * std::numbers::pi / 180); // in a quaternion, one degree
  Table table;
  table.append({0, 0, 0, 4, 2, 1.5, 0, 0, 0, 1});
  table.append({0, 0, 0, 4, 2, 1.5, lean, 0, 0, 1});
  table.append({0, 0, 0, 4, 2, 1.5, 0, lean, 0, 1});
  table.append({0, 0, 0, 4, -2, 1.5, 0, 0, 0, 1});
  table.append({0, 0, 0, 4, 2, 0, 0, 0, 0, 1}); // flat, which is valid
  const auto boxes = upload<Space, T>(table);
  const auto scores = column(boxes, 3);
  for (const auto& [up, expected] : {std::pair(BirdsEye::off, 1), std::pair(BirdsEye::z_up, 3)}) {
    std::int64_t count = -1;
    const box::SparseOptions sparse{.measure = {.birds_eye = up}, .invalid_count = &count};
    const box::SearchOptions search{.birds_eye = up, .invalid_count = &count};
    box::overlap_within(Space(), boxes, sparse);
    EXPECT_EQ(std::exchange(count, -1), expected);
    box::overlap_sparse(Space(), boxes, boxes, sparse);
    EXPECT_EQ(std::exchange(count, -1), 2 * expected);
    box::nms(Space(), boxes, scores, 0.5, search);
    EXPECT_EQ(std::exchange(count, -1), expected);
    box::evaluate(Space(), box::Truth{boxes}, box::Detections{boxes, scores}, {0.5}, search);
    EXPECT_EQ(std::exchange(count, -1), 2 * expected);
    box::overlap_within(Space(), upload<Space, T>({10, {}}), sparse);
    EXPECT_EQ(count, 0);
  }
}

TYPED_TEST(BoxSearch, MatchingIsTheGreedyResult) {
  TORSOR_SETTING;
  RandomBoxes random(2);
  constexpr int n = 200;
  constexpr int m = 300;
  const Table labels = random.boxes(n, 0.7);
  const Table found = mixed_scene(m, 1);
  const Offsets of_labels = any_offsets(random, n, 7);
  const Offsets of_found = any_offsets(random, m, 7);
  const std::vector<double> scores = any_scores(random, m);
  std::vector<int> classes(n + m);
  std::vector<int> ignored(n);
  std::ranges::generate(classes, [&] { return random.integer(4, 5); });
  std::ranges::generate(ignored, [&] { return random.integer(0, 4) / 4; });
  const std::vector<double> thresholds{0.125, 0.03125};

  const Table iou = all_overlaps<Space, T>(found, labels).iou;
  Table expected{m, std::vector<double>(thresholds.size() * m, box::unmatched)};
  for (int k = 0; k < 2; ++k) {
    std::vector<bool> taken(n);
    for (const int i : ranked(of_found, scores)) {
      std::vector<std::tuple<int, double, int>> choices;
      for (int j = 0; j < n; ++j) {
        if (!taken[j] && classes[j] == classes[n + i] && iou(i, j) >= thresholds[k] &&
            segment_of(of_found, i) == segment_of(of_labels, j)) {
          choices.emplace_back(ignored[j], -iou(i, j), j);
        }
      }
      if (!choices.empty()) {
        // NOLINTNEXTLINE(modernize-use-ranges): nvcc 12.1 cannot resolve that
        const int j = std::get<2>(*std::min_element(choices.begin(), choices.end()));
        taken[j] = true;
        expected(k, i) = static_cast<double>(ignored[j] != 0 ? box::set_aside : j);
      }
    }
  }

  const box::Truth truth{ragged<Space, T>(labels, of_labels),
                         list_of<Space, Index>(std::vector(classes.begin(), classes.begin() + n)),
                         list_of<Space, bool>(ignored)};
  const box::Detections detections{
      ragged<Space, T>(found, of_found), list_of<Space, T>(scores),
      list_of<Space, Index>(std::vector(classes.begin() + n, classes.end()))};
  const auto matches = poisoned<Space, Index>(2, m);
  box::match(Space(), truth, detections, thresholds, matches);
  EXPECT_EQ(download(matches).values, expected.values);

  const std::vector<box::ClassScore> results =
      box::evaluate(Space(), truth, detections, thresholds);
  ASSERT_EQ(results.size(), 4U);
  EXPECT_EQ(results[3].class_id, 5);
  EXPECT_EQ(results[1].labels + results[3].labels, std::ranges::count(ignored, 0));
  EXPECT_EQ(results[1].set_aside + results[3].set_aside,
            std::ranges::count(expected.row(1), box::set_aside));
  const std::vector<double> taken = expected.row(0);
  EXPECT_EQ(results[0].matches + results[2].matches,
            std::count_if(taken.begin(), taken.end(), [](double j) { return j >= 0; }));
  EXPECT_THAT(error_of([&] { box::evaluate(Space(), box::Truth{truth.boxes}, detections, {0.5}); }),
              HasSubstr("both have classes, or neither"));
}

TEST(BoxPrecision, IsTheMeanOfTheBestPrecisionsAtFortyRecalls) {
  // By falling score: a match, one set aside, a miss, and two matches, of four labels.
  const std::vector<double> scores{1, 9, 5, 5, 8};
  const std::vector<Index> matches{2, 0, box::unmatched, 1, box::set_aside};
  const box::ClassScore score = box::average_precision(scores, matches, 4);
  EXPECT_DOUBLE_EQ(score.ap, (10 * 1 + 20 * 0.75) / 40);
  ASSERT_EQ(score.curve.size(), 4U);
  EXPECT_EQ(score.curve[1].precision, 0.5);
  EXPECT_EQ(score.curve[2].recall, 0.5);
  EXPECT_EQ(box::average_precision({}, {}, 3).ap, 0);
  EXPECT_TRUE(std::isnan(box::average_precision({}, {}, 0).ap));
}

} // namespace
} // namespace torsor::test
