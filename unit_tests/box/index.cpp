#include "box/curve.hpp"
#include "box/lists.hpp"
#include "support/errors.hpp"

#include <torsor/box/batch_backward.hpp>
#include <torsor/box/index.hpp>

#include <map>
#include <set>

namespace torsor::test {
namespace {

TORSOR_SUITE(BoxIndexing);

using Key = std::array<int, 5>; ///< the two rows, and the shift
using Keys = std::vector<Key>;

template <class List>
Keys keys_of(const List& list) {
  const std::vector<double> pairs = values_in(list.pairs);
  std::vector<double> shifts = values_in(list.shifts);
  shifts.resize(pairs.size() / 2 * 3);
  Keys keys(pairs.size() / 2);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    for (std::size_t k = 0; k < 5; ++k) {
      keys[i][k] = static_cast<int>(k < 2 ? pairs[2 * i + k] : shifts[3 * i + k - 2]);
    }
  }
  return keys;
}

/// Of the two ways to name a pair within one set, the one that an index gives.
bool is_first_way(const Key& key) {
  return key > Key{key[0], key[0]};
}

/// With centres that stay exact when they move by whole periods.
Table on_grid(Table boxes) {
  for (double& value : boxes.values) {
    value = std::round(256 * value) / 256;
  }
  return boxes;
}

Table moved(Table rows, const Vec3<double>& step) {
  for (Index i = 0; i < rows.rows(); ++i) {
    for (int k = 0; k < 3; ++k) {
      rows(i, k) += step[k];
    }
  }
  return rows;
}

/// The IoU of each pair that overlaps, from the dense result with each image of b.
template <class Space, class T>
std::map<Key, double> overlapping_images(const Table& a, const Table& b,
                                         const box::Period& period) {
  constexpr int reach = 7;
  std::map<Key, double> found;
  for (int x = -reach; x <= reach; ++x) {
    for (int z = -reach; z <= reach; ++z) {
      const Table iou = all_overlaps<Space, T>(a, moved(b, {x * period[0], 0, z * period[2]})).iou;
      for (int i = 0; i < iou.rows() * iou.width; ++i) {
        if (iou.values[i] > 0) {
          found[{i / iou.width, i % iou.width, x, 0, z}] = iou.values[i];
        }
      }
    }
  }
  return found;
}

template <class T, class List, class Wanted>
void expect_overlaps(const List& list, const std::map<Key, double>& all, const Wanted& is_wanted) {
  Keys keys;
  std::vector<double> iou;
  for (const auto& [key, value] : all) {
    if (is_wanted(key)) {
      keys.push_back(key);
      iou.push_back(value);
    }
  }
  EXPECT_GT(keys.size(), 20U);
  ASSERT_EQ(keys_of(list), keys);
  EXPECT_THAT(values_in(list.iou), testing::Pointwise(testing::DoubleNear(iou_tolerance<T>), iou));
}

/// The point of a box in the pose form that is nearest to a point.
Vec3<double> nearest_in(const BoxValues& box, const Vec3<double>& point) {
  const Vec3<double> centre{box[0], box[1], box[2]};
  const BoxValues corners = corners_of(box);
  Vec3<double> nearest = centre;
  for (const int next : {3, 9, 12}) {
    const Vec3<double> edge{corners[next] - corners[0], corners[next + 1] - corners[1],
                            corners[next + 2] - corners[2]};
    if (edge != Vec3<double>{}) {
      nearest += std::clamp(dot(point - centre, edge) / dot(edge, edge), -0.5, 0.5) * edge;
    }
  }
  return nearest;
}

/// Projecting onto each of two convex sets in turn converges to their nearest points.
double distance_between(const BoxValues& a, const BoxValues& b) {
  Vec3<double> on_b{b[0], b[1], b[2]};
  Vec3<double> on_a{a[0], a[1], a[2]};
  for (int turn = norm(on_a - on_b) < 4 ? 60 : 1; turn > 0; --turn) {
    on_a = nearest_in(a, on_b);
    on_b = nearest_in(b, on_a);
  }
  return norm(on_a - on_b);
}

TYPED_TEST(BoxIndexing, FindsTheDensePairsInEveryBitBeforeAndAfterARefit) {
  TORSOR_SETTING;
  const Table others = mixed_scene(57, 3);
  BoxIndex index(Space(), upload<Space, T>(mixed_scene(300, 1)));
  for (const unsigned seed : {1, 2}) {
    const Table boxes = mixed_scene(300, seed);
    if (seed > 1) {
      index.refit(Space(), upload<Space, T>(boxes));
    }
    const Overlaps within = all_overlaps<Space, T>(boxes, boxes);
    EXPECT_EQ(listed(index.query(Space(), box::overlapping(0.0625))),
              chosen_from(within, [](int i, int j, double iou) { return i < j && iou > 0.0625; }));
    Index invalid = 0;
    const auto list = index.query(Space(), box::overlapping(upload<Space, T>(others)),
                                  box::QueryOptions{.invalid_count = &invalid});
    const Found expected = chosen_from(all_overlaps<Space, T>(others, boxes),
                                       [](int, int, double iou) { return iou > 0; });
    EXPECT_EQ(listed(list), expected);
    EXPECT_EQ(invalid, 6 + 2);
    std::vector<double> offsets;
    for (int row = 0; row <= others.rows(); ++row) {
      offsets.push_back(static_cast<double>(
          std::ranges::count_if(expected, [&](const auto& pair) { return pair[0] < row; })));
    }
    EXPECT_EQ(values_in(list.offsets), offsets);
  }
  EXPECT_EQ(index.size(), 300);
  EXPECT_THAT(error_of([&] { index.refit(Space(), upload<Space, T>(others)); }),
              HasSubstr("there must again be 300 boxes of 24 values, but there are 57"));

  const BoxIndex none(Space(), Matrix<Space, T>("none", 0, 7));
  EXPECT_EQ(values_in(none.query(Space(), box::within(1)).offsets), BoxValues{0});
  EXPECT_EQ(none.query(Space(), box::overlapping(upload<Space, T>(others))).pairs.size(), 0U);
}

TYPED_TEST(BoxIndexing, ANeighbourListHasEveryNearPairAndNoFarOne) {
  TORSOR_SETTING;
  Table boxes = rounded_to<T>(RandomBoxes(1).boxes(120, 4));
  boxes(5, 3) = boxes(6, 4) = boxes(6, 5) = 0; // a plate and a line
  const BoxIndex index(Space(), upload<Space, T>(boxes));
  constexpr double margin = 0.4;
  const Keys keys = keys_of(index.query(Space(), box::within(margin)));
  const std::set<Key> listed(keys.begin(), keys.end());
  EXPECT_EQ(keys, Keys(listed.begin(), listed.end()));
  int near = 0;
  for (int j = 0; j < boxes.rows(); ++j) {
    for (int i = 0; i < j; ++i) {
      const double distance = distance_between(boxes.row(i), boxes.row(j));
      near += distance <= margin ? 1 : 0;
      EXPECT_TRUE(listed.contains(Key{i, j}) ? distance <= std::numbers::sqrt3 * margin
                                             : distance > margin)
          << i << ' ' << j << ' ' << distance;
    }
  }
  EXPECT_GT(near, 100);
  EXPECT_EQ(keys_of(index.query(Space(), box::within(upload<Space, T>(boxes), margin))).size(),
            2 * keys.size() + boxes.rows());
  EXPECT_THAT(error_of([&] { index.query(Space(), box::within(-1)); }),
              HasSubstr("the margin must be finite and not negative, but is -1"));
}

TYPED_TEST(BoxIndexing, APeriodicCellGivesEachImageOnceAndLeavesOutGhostPairs) {
  TORSOR_SETTING;
  // So thin that boxes meet their own images, and most lie outside it.
  const box::Period period{4, 0, 1.25};
  constexpr int owned = 25;
  RandomBoxes random(1);
  const Table others = on_grid(random.boxes(20, 2.5));
  BoxIndex index(Space(), upload<Space, T>(random.boxes(40, 9)), box::IndexOptions{period, owned});
  const Table boxes = on_grid(random.boxes(40, 2.5));
  index.refit(Space(), upload<Space, T>(boxes));

  const auto own = overlapping_images<Space, T>(boxes, boxes, period);
  const auto is_pair = [](const Key& key) {
    return std::min(key[0], key[1]) < owned && key != Key{key[0], key[0]};
  };
  const auto list = index.query(Space(), box::overlapping());
  expect_overlaps<T>(list, own, [&](const Key& key) { return is_pair(key) && is_first_way(key); });
  expect_overlaps<T>(index.query(Space(), box::overlapping(), box::QueryOptions{.both_ways = true}),
                     own, is_pair);
  // With little room, the queries take turns.
  expect_overlaps<T>(
      index.query(Space(), box::overlapping(), box::QueryOptions{.max_pairs = list.iou.size()}),
      own, [&](const Key& key) { return is_pair(key) && is_first_way(key); });
  expect_overlaps<T>(index.query(Space(), box::overlapping(upload<Space, T>(others))),
                     overlapping_images<Space, T>(others, boxes, period),
                     [](const Key&) { return true; });

  const auto iou = poisoned<Space, T>(list.iou.size(), 1);
  box::overlap_listed(Space(), upload<Space, T>(boxes), upload<Space, T>(boxes),
                      box::Shifted{list.pairs, list.shifts, period}, skip, column(iou));
  EXPECT_EQ(download(iou).values, values_in(list.iou));
  EXPECT_THAT(error_of([&] { index.query(Space(), box::within(1e3)); }),
              HasSubstr("but may span only 60"));
  EXPECT_THAT(
      error_of([&] { BoxIndex(Space(), upload<Space, T>(boxes), box::IndexOptions{{1, -1, 1}}); }),
      HasSubstr("a period must be finite and positive"));
  EXPECT_THAT(
      error_of([&] { BoxIndex(Space(), upload<Space, T>(boxes), box::IndexOptions{{}, 41}); }),
      HasSubstr("owned must lie in [0, 40], but is 41"));
}

TYPED_TEST(BoxIndexing, TakesSeparateViewsAndFillsTheCallers) {
  TORSOR_SETTING;
  const Table table = RandomBoxes(1).boxes(90, 2);
  const auto boxes = upload<Space, T>(table);
  const auto expected = BoxIndex(Space(), boxes).query(Space(), box::overlapping());
  Table w_first;
  for (Index i = 0; i < table.rows(); ++i) {
    w_first.append({table(i, 9), table(i, 6), table(i, 7), table(i, 8)});
  }
  const auto columns = [&](int first, int end) {
    return Kokkos::subview(boxes, Kokkos::ALL, Kokkos::make_pair(first, end));
  };
  BoxIndex index(Space(), box::Separate{columns(0, 3), columns(3, 6), columns(6, 10)});
  EXPECT_EQ(listed(index.query(Space(), box::overlapping())), listed(expected));
  index.refit(Space(), box::Separate{columns(0, 3), columns(3, 6),
                                     upload<Space, T, Kokkos::LayoutLeft>(w_first),
                                     box::QuaternionOrder::w_first});

  const auto count = static_cast<Index>(expected.iou.size());
  const auto seconds = poisoned<Space, Index>(count + 1, 1);
  const auto offsets = poisoned<Space, Index>(91, 1);
  try {
    index.query(Space(), box::overlapping(),
                box::PairList{Matrix<Space, Index>(seconds.data(), 9, 2), column(offsets)});
    ADD_FAILURE();
  } catch (const box::TooManyPairs& error) {
    EXPECT_EQ(error.pairs(), count);
    EXPECT_EQ(download(offsets)(0), -777);
  }
  EXPECT_EQ(
      index.query(Space(), box::overlapping(), box::PairList{column(seconds), column(offsets)}),
      count);
  std::vector<double> rows;
  for (const Key& key : keys_of(expected)) {
    rows.push_back(key[1]);
  }
  rows.push_back(-777);
  EXPECT_EQ(download(seconds).values, rows);
  EXPECT_EQ(download(offsets).values, values_in(expected.offsets));
}

TYPED_TEST(BoxIndexing, BoundsHoldTheCornersClosely) {
  TORSOR_SETTING;
  const Table boxes = rounded_to<T>(RandomBoxes(1).boxes(50, 5));
  const Table corners = corners_of(boxes);
  const auto limits = poisoned<Space, T>(50, 6);
  box::bounds(Space(), upload<Space, T>(boxes), limits);
  const Table found = download(limits);
  const Bounds<T> whole = BoxIndex(Space(), upload<Space, T>(boxes)).bounds(Space());
  for (int k = 0; k < 6; ++k) {
    const double sign = k < 3 ? -1 : 1;
    double outermost = -HUGE_VAL;
    for (int i = 0; i < 50; ++i) {
      double beyond = HUGE_VAL;
      for (int corner = 0; corner < 8; ++corner) {
        beyond = std::min(beyond, sign * (found(i, k) - corners(i, 3 * corner + k % 3)));
      }
      EXPECT_TRUE(beyond >= 0 && beyond < 200 * std::numeric_limits<T>::epsilon()) << beyond;
      outermost = std::max(outermost, sign * found(i, k));
    }
    EXPECT_EQ(k < 3 ? -whole.low[k] : whole.high[k - 3], outermost);
  }
}

TYPED_TEST(BoxIndexing, LocatesPointsInRaggedBatches) {
  TORSOR_SETTING;
  RandomBoxes random(1);
  Table boxes = rounded_to<T>(random.boxes(150, 1));
  Table points;
  for (int i = 0; i < 900; ++i) {
    const Vec3<T> point = random.vector(-1.5, 1.5).cast<T>();
    points.append({point[0], point[1], i == 7 ? NAN : point[2]});
  }
  const Offsets of_boxes = any_offsets(random, 150, 6);
  const Offsets of_points = any_offsets(random, 900, 6);
  Keys expected;
  std::vector<double> first(900, -1);
  std::vector<double> counts(150);
  for (int i = 0; i < 900; ++i) {
    const Vec3<double> point{points(i, 0), points(i, 1), points(i, 2)};
    for (int j = 0; j < 150; ++j) {
      if (segment_of(of_points, i) == segment_of(of_boxes, j) &&
          norm(nearest_in(boxes.row(j), point) - point) < 1e-12) {
        expected.push_back({i, j});
        first[i] = first[i] < 0 ? j : first[i];
        ++counts[j];
      }
    }
  }
  EXPECT_GT(expected.size(), 300U);
  for (const Table& form : {boxes, corners_of(boxes)}) {
    const auto given = ragged<Space, T>(form, of_boxes);
    const auto cloud = ragged<Space, T>(points, of_points);
    EXPECT_EQ(keys_of(BoxIndex(Space(), given).query(Space(), box::containing(cloud))), expected);
    const auto found_first = poisoned<Space, Index>(900, 1);
    const auto found_counts = poisoned<Space, Index>(150, 1);
    EXPECT_EQ(
        box::points_in_boxes(Space(), given, cloud, column(found_first), column(found_counts)), 0);
    EXPECT_EQ(download(found_first).values, first);
    EXPECT_EQ(download(found_counts).values, counts);
  }
}

TYPED_TEST(BoxIndexing, ManyPointsAtOnceAreFoundAsAFewAre) {
  TORSOR_SETTING;
  // So many are searched in an order of their own.
  constexpr int count = 70'000;
  RandomBoxes random(1);
  const BoxIndex index(Space(), upload<Space, T>(random.boxes(300, 5)));
  Table cloud;
  for (int i = 0; i < count; ++i) {
    const Vec3<double> point = random.vector(-6, 6);
    cloud.append({point[0], i == 5 ? 1e30 : point[1], i == 7 ? NAN : point[2]});
  }
  const auto points = upload<Space, T>(cloud);
  Keys expected;
  std::vector<double> first(count, -1);
  for (const int start : {0, count / 2}) {
    const auto half =
        Kokkos::subview(points, Kokkos::make_pair(start, start + count / 2), Kokkos::ALL);
    for (const Key& key : keys_of(index.query(Space(), box::containing(half)))) {
      const int i = start + key[0];
      expected.push_back({i, key[1]});
      first[i] = first[i] < 0 ? key[1] : first[i];
    }
  }
  EXPECT_GT(expected.size(), 5000U);
  EXPECT_EQ(keys_of(index.query(Space(), box::containing(points))), expected);
  const auto found = poisoned<Space, Index>(count, 1);
  index.locate(Space(), points, column(found), skip);
  EXPECT_EQ(download(found).values, first);
}

TYPED_TEST(BoxIndexing, APointOnAFaceIsInsideAndAFrustumIsNotItsBounds) {
  TORSOR_SETTING;
  Table boxes;
  boxes.append(unit_cube);
  boxes.append(tapered(unit_cube, 0));
  boxes.append(corners_of({0.5, 0.5, 0.5, 1, 1, 0, 0}));
  const Table points{
      3, {1, 1, 1, 0.5, 0.5, 0.5, 0.125, 0.5, 0.5, 1 + 0x1p-20, 0.5, 0.5, -7.5, 0.5, 0.25}};
  const BoxIndex index(Space(), upload<Space, T>(boxes), box::IndexOptions{{4, 0, 0}});
  EXPECT_EQ(keys_of(index.query(Space(), box::containing(upload<Space, T>(points)))),
            (Keys{{0, 0}, {1, 0}, {1, 1}, {2, 0}, {4, 0, -2}, {4, 1, -2}}));
}

/// Sums over what each kind of query finds for one of the index's own boxes.
template <class Space, class T>
struct AskTheIndex {
  BoxIndexView<Space, T> index;
  Matrix<Space, T> boxes;

  KOKKOS_FUNCTION Vec<double, 4> operator()(int i) const {
    Vec<double, 4> sums{};
    const Box<T> own = index.box(i);
    const auto adding_to = [&](int k) {
      return [&sums, k](std::int64_t row, const Shift& shift) {
        sums[k] += 1e3 * static_cast<double>(row + 1) + shift[0];
      };
    };
    index.for_each_within(own, 0.25, adding_to(0));
    index.for_each_containing({boxes(i, 0), boxes(i, 1), boxes(i, 2)}, adding_to(1));
    index.for_each_overlapping(own, [&](std::int64_t row, const Shift& shift, Overlap<T> overlap) {
      adding_to(2)(row, shift);
      sums[3] += overlap.iou;
    });
    index.for_each_within(own, 0.25, adding_to(0), 1); // there is no such segment
    return sums;
  }
};

TYPED_TEST(BoxIndexing, AKernelFindsWhatTheHostDoes) {
  TORSOR_SETTING;
  constexpr int count = 200;
  const auto boxes = upload<Space, T>(RandomBoxes(1).boxes(count, 3));
  const BoxIndex index(Space(), boxes, box::IndexOptions{{3.5, 0, 0}});
  std::vector<Vec<double, 4>> expected(count);
  int kind = 0;
  for (const auto& list :
       {index.query(Space(), box::within(boxes, 0.25)),
        index.query(Space(),
                    box::containing(Kokkos::subview(boxes, Kokkos::ALL, Kokkos::make_pair(0, 3)))),
        index.query(Space(), box::overlapping(boxes))}) {
    const std::vector<double> iou = values_in(list.iou);
    for (std::size_t i = 0; const Key& key : keys_of(list)) {
      expected[key[0]][kind] += 1e3 * (key[1] + 1) + key[2];
      expected[key[0]][3] += iou.empty() ? 0 : iou[i++];
    }
    ++kind;
  }
  const auto found = in_kernel<Space>(count, AskTheIndex<Space, T>{index.view(), boxes});
  for (int i = 0; i < count; ++i) {
    EXPECT_LT(max(detail::magnitudes(found[i] - expected[i])), 10 * iou_tolerance<T>) << i;
  }
}

TYPED_TEST(BoxIndexing, DiagonalRodsThatDoNotTouchAreNoCandidates) {
  TORSOR_SETTING;
  Table rods;
  for (int i = 0; i < 500; ++i) {
    rods.append({0.1 * i, -0.1 * i, 0, 1000, 0.05, 0.05, std::numbers::pi / 4});
  }
  EXPECT_EQ(BoxIndex(Space(), upload<Space, T>(rods)).query(Space(), box::within(0)).pairs.size(),
            0U);
}

TYPED_TEST(BoxIndexing, AListGivesWhatItsGatheredPairsDo) {
  TORSOR_SETTING;
  RandomBoxes random(1);
  const box::Period period{2, 0, 0};
  const Table a = on_grid(random.boxes(9, 0.5));
  const Table b = on_grid(random.upright_boxes(14, 0.5));
  constexpr int count = 300; // so pairs come twice, and the last rows never
  Table pairs;
  Table shifts;
  Table weights;
  Table firsts;
  Table seconds;
  for (int i = 0; i < count; ++i) {
    const int shift = random.integer(-1, 1);
    pairs.append({1.0 * random.integer(0, 7), 1.0 * random.integer(0, 12)});
    shifts.append({1.0 * shift, 0, 0});
    weights.append({random.uniform(-1, 1), random.uniform(-1, 1)});
    firsts.append(a.row(static_cast<Index>(pairs(i, 0))));
    seconds.append(b.row(static_cast<Index>(pairs(i, 1))));
    seconds(i, 0) += shift * period[0];
  }
  const box::Shifted list{upload<Space, Index>(pairs), upload<Space, std::int32_t>(shifts), period};
  const auto values = poisoned<Space, T>(count, 1);
  box::overlap_listed(Space(), upload<Space, T>(a), upload<Space, T>(b), list, skip,
                      column(values));
  EXPECT_EQ(download(values).values, (paired_overlaps<Space, T>(firsts, seconds).iou.values));

  const auto grad = upload<Space, T>(weights);
  const Matrix<Space, T> by_pair[] = {poisoned<Space, T>(count, 10), poisoned<Space, T>(count, 7)};
  box::overlap_paired_backward(Space(), column(grad, 0), column(grad, 1), upload<Space, T>(firsts),
                               upload<Space, T>(seconds), by_pair[0], by_pair[1]);
  const auto gradients = [&] {
    const Matrix<Space, T> by_box[] = {poisoned<Space, T>(9, 10), poisoned<Space, T>(14, 7)};
    box::overlap_listed_backward(Space(), column(grad, 0), column(grad, 1), upload<Space, T>(a),
                                 upload<Space, T>(b), list, by_box[0], by_box[1]);
    return std::array{download(by_box[0]).values, download(by_box[1]).values};
  };
  const auto found = gradients();
  EXPECT_EQ(gradients(), found);
  for (int side = 0; side < 2; ++side) {
    const Table terms = download(by_pair[side]);
    Table sums{terms.width, std::vector<double>(found[side].size())};
    for (int i = 0; i < count * terms.width; ++i) {
      sums(static_cast<Index>(pairs(i / terms.width, side)), i % terms.width) += terms.values[i];
    }
    EXPECT_THAT(found[side],
                testing::Pointwise(testing::DoubleNear(20 * iou_tolerance<T>), sums.values));
  }

  pairs(17, 1) = 14;
  EXPECT_THAT(error_of([&] {
                box::overlap_listed(Space(), upload<Space, T>(a), upload<Space, T>(b),
                                    upload<Space, Index>(pairs), skip, column(values));
              }),
              HasSubstr("pair 17 must have one of the 9 rows of a and one of the 14 of b"));
}

struct KeyOfCell {
  static constexpr int side = 8;

  double corner, step;

  KOKKOS_FUNCTION static Vec3<int> cell(int i) {
    return {i % side, i / side % side, i / side / side};
  }

  KOKKOS_FUNCTION detail::SortItem operator()(int i) const {
    return detail::curve_key(
        step * cell(i).cast<double>() + Vec3<double>::filled(corner + step / 2), 0, 0);
  }
};

TEST(BoxCurve, StepsFromNeighbourToNeighbourAtEveryScale) {
  constexpr int count = KeyOfCell::side * KeyOfCell::side * KeyOfCell::side;
  for (const double step : {0x1p-20, 1.0, 0x1p100}) {
    // A cube of the grid, whose planes lie at a third of a power of two.
    const double radius = std::exp2(8 * std::floor((std::log2(step) + 11) / 8) + 9);
    const KeyOfCell keys{radius * (1.75 - 4.0 / 3), step};
    std::map<detail::SortItem, Vec3<int>> cells;
    for (int i = 0; const auto& key : in_kernel<Kokkos::DefaultExecutionSpace>(count, keys)) {
      cells[key] = KeyOfCell::cell(i++);
    }
    ASSERT_EQ(cells.size(), count);
    for (auto cell = std::next(cells.begin()); cell != cells.end(); ++cell) {
      EXPECT_EQ(sum(detail::magnitudes((cell->second - std::prev(cell)->second).cast<double>())), 1)
          << step;
    }
  }
}

} // namespace
} // namespace torsor::test
