#include "lie/rows.hpp"
#include "tensor/naive.hpp"

#include <torsor/dispatch/box_index.hpp>
#include <torsor/dispatch/tensor.hpp>

namespace torsor::test {
namespace {

TORSOR_TENSOR_SUITE(Geometry);

/// One row of the op at a time, on the host, with gradients summed by hand.
std::vector<Naive> row_by_row(Group group, Op op, const std::vector<Naive>& inputs,
                              const std::vector<Shape>& leading, const Shape& whole) {
  std::vector<Naive> results;
  for (const ArgumentInfo& output : outputs_of(group, op)) {
    Shape shape = detail::signature(op).is_backward() ? leading[results.size() + 1] : whole;
    shape.insert(shape.end(), output.shape.begin(), output.shape.end());
    results.push_back({float64, shape, Values(detail::element_count(shape))});
  }
  for_each_position(whole, [&](const Shape& index) {
    std::vector<Table> rows;
    for (const ArgumentInfo& input : inputs_of(group, op)) {
      const auto first = inputs[rows.size()].values.begin() +
                         Naive{float64, leading[rows.size()], {}}.position(index) * input.width;
      rows.push_back({input.width, {first, first + input.width}});
    }
    const std::vector<Table> found =
        outputs<Kokkos::DefaultHostExecutionSpace, double>(group, op, rows);
    for (std::size_t k = 0; k < found.size(); ++k) {
      const Shape& own = detail::signature(op).is_backward() ? leading[k + 1] : whole;
      const auto first =
          results[k].values.begin() + Naive{float64, own, {}}.position(index) * found[k].width;
      std::transform(found[k].values.begin(), found[k].values.end(), first, first, std::plus());
    }
  });
  return results;
}

TEST_P(Geometry, EveryLieOpBroadcastsOverLeadingAxes) {
  for_each_op([&](Group group, Op op) {
    if (op == Op::identity) {
      return;
    }
    Shape whole(integer(0, 3));
    std::ranges::generate(whole,
                          [&] { return chance(3) ? 0 : integer(1, whole.size() == 2 ? 11 : 3); });
    std::vector<Shape> leading;
    std::vector<Naive> inputs;
    std::vector<Tensor> tensors;
    for (const ArgumentInfo& input : inputs_of(group, op)) {
      Shape shape = leading.emplace_back(leading.empty() ? whole : shape_within(whole));
      const Table rows = RandomRows(group).rows(detail::signature(op).arguments[inputs.size()].kind,
                                                static_cast<int>(detail::element_count(shape)));
      shape.insert(shape.end(), input.shape.begin(), input.shape.end());
      tensors.push_back(in_any_layout(
          inputs.emplace_back(Naive{float64, shape, {rows.values.begin(), rows.values.end()}})));
    }
    const std::vector<Tensor> found = lie::apply(group, op, tensors);
    const std::vector<Naive> expected = row_by_row(group, op, inputs, leading, whole);
    for (std::size_t k = 0; k < expected.size(); ++k) {
      EXPECT_TRUE(matches(found[k], expected[k], 1e-12, 10));
    }
  });
}

TEST_P(Geometry, APoseForEachCloudOfPoints) {
  const Tensor poses = lie::identity(Group::SE3, {3, 1}, float32, device);
  poses.get({ellipsis, 0}) = counting({3, 1}, float32);
  const Tensor points = counting({1500, 3}, float32);
  const Tensor moved = lie::act<SE3>(poses, points);
  EXPECT_TRUE(moved.allclose(points + poses.slice(-1, 0, 3), 0, 0));

  const Tensor ones = Tensor::ones({}, float32, device).expand({1500, 3});
  const auto [by_pose, by_point] = lie::act_backward<SE3>(ones, poses[0][0], points[0]);
  EXPECT_TRUE(matches(by_pose, {float32, {6}, {1500, 1500, 1500, -1500, 3000, -1500}}));
  EXPECT_TRUE(matches(by_point, {float32, {3}, {1500, 1500, 1500}}));

  poses[2] = 0;
  EXPECT_EQ(lie::validate(Group::SE3, poses).at(0).row, 2);
  EXPECT_THAT(error_of([&] { lie::log<Sim3>(poses); }), HasSubstr("(..., 8), but has (3, 1, 7)"));
  EXPECT_THAT(error_of([&] { lie::act<SE3>(poses, points.to(float64)); }),
              HasSubstr("float32 and float64"));
  EXPECT_THAT(error_of([&] { lie::exp<SO3>(counting({3})); }), HasSubstr("int64"));
}

TEST_P(Geometry, BoxOpsBroadcastOverLeadingAxes) {
  const Tensor cubes =
      of<double>({{0, 0, 0, 2, 2, 2, 0}, {0, 0, 0, 1, 1, 1, 0}, {9, 0, 0, 1, 1, 1, 0}});
  const Tensor corners = box::convert(cubes, BoxForm::corners);
  const Naive iou{float64, {3, 3}, {1, 0.125, 0, 0.125, 1, 0, 0, 0, 1}};
  EXPECT_TRUE(matches(box::overlap(cubes, corners).iou, iou, 1e-15));
  EXPECT_TRUE(
      matches(box::overlap_paired(cubes.unsqueeze(1), corners.view({3, 24})).iou, iou, 1e-15));
  EXPECT_TRUE(matches(box::overlap(cubes.unsqueeze(1), corners).iou.squeeze(1), iou, 1e-15));
  EXPECT_TRUE(matches(box::overlap_paired(cubes[0], corners[1]).volume, {float64, {}, {1}}, 1e-15));
  EXPECT_TRUE(matches(box::volume(corners.slice(0, {.step = -1}).expand({2, 3, 8, 3})),
                      {float64, {2, 3}, {1, 1, 8, 1, 1, 8}}));
  EXPECT_EQ(box::overlap(cubes.slice(0, 0, 0), cubes).iou.shape(), (Dims{0, 3}));
  cubes[1][4] = -1;
  EXPECT_EQ(box::validate(cubes).at(0).status, BoxStatus::negative_size);
  EXPECT_THAT(error_of([&] { box::volume(cubes.T()); }), HasSubstr("but have (7, 3)"));
}

TEST_P(Geometry, BoxGradientsAreSummedOverBroadcastAxes) {
  const Tensor cube = of<double>({0, 0, 0, 1, 1, 1, 0});
  const Tensor walls = of<double>({{0.75, 0, 0, 1, 4, 4, 0}, {0.5, 0, 0, 1, 4, 4, 0}});
  const Tensor one = of<double>(1);
  const Naive by_cube{float64, {7}, {2, 0, 0, 1, 0.75, 0.75, 0}};
  const Naive by_walls{float64, {2, 7}, {-1, 0, 0, 0.5, 0, 0, 0, -1, 0, 0, 0.5, 0, 0, 0}};
  const auto paired = box::overlap_paired_backward({one, {}}, cube, walls);
  EXPECT_TRUE(matches(paired.first, by_cube, 1e-14, 1));
  EXPECT_TRUE(matches(paired.second, by_walls, 1e-14, 1));
  const auto all = box::overlap_backward({one, {}}, walls.unsqueeze(1), cube.unsqueeze(0));
  EXPECT_TRUE(matches(all.first.squeeze(1), by_walls, 1e-14, 1));
  EXPECT_TRUE(matches(all.second[0], by_cube, 1e-14, 1));

  EXPECT_TRUE(matches(box::volume_backward(one, walls)[0], {float64, {7}, {0, 0, 0, 16, 4, 4, 0}}));
  EXPECT_NEAR(box::diou_loss(cube, walls)[1].item<double>(), 1 - 0.5 / 16.5 + 0.25 / 34.25, 1e-14);
  EXPECT_GT(box::diou_loss_backward(one, cube, walls).second[0][0].item<double>(), 0);
  EXPECT_TRUE(box::validate_backward(walls).empty());
}

TEST_P(Geometry, ListsOfBoxesAreSearchedSuppressedAndMatched) {
  const Tensor boxes =
      of<float>({{0, 0, 0, 2, 2, 2, 0}, {0, 0, 0, 2, 2, 1, 0}, {0, 0, 0, 1, 1, 1, 0}});
  const Tensor scores = of<float>({1, 2, 3});
  const box::BoxList frames{boxes, of<Index>({0, 2, 3})};
  EXPECT_TRUE(
      matches(box::overlap_within(boxes, {.min_iou = 0.2}).pairs, {int64, {2, 2}, {0, 1, 1, 2}}));
  EXPECT_TRUE(
      matches(box::overlap_sparse(frames, frames).iou, {float32, {5}, {1, 0.5, 0.5, 1, 1}}, 1e-6));
  EXPECT_TRUE(matches(box::overlap_ragged(frames, frames, {Ratio::over_a}).iou,
                      {float32, {5}, {1, 0.5, 1, 1, 1}}, 1e-6));
  EXPECT_TRUE(matches(box::nms(boxes, scores, 0.2), {int64, {2}, {2, 0}}));
  EXPECT_TRUE(matches(box::nms(frames, scores, 0.9, {BirdsEye::z_up}), {int64, {2}, {1, 2}}));

  const Tensor truth = boxes.slice(0, 0, 1);
  EXPECT_TRUE(matches(box::match({truth}, {boxes, scores}, {0.4, 1}),
                      {int64, {2, 3}, {-1, 0, -1, 0, -1, -1}}));
  EXPECT_EQ(box::evaluate({truth}, {boxes, scores}, {0.4}).at(0).ap, 0.5);
  EXPECT_THAT(error_of([&] { box::nms(boxes, scores.to(float64), 0.5); }),
              HasSubstr("scores must be a list of float32, but has shape (3) and dtype float64"));
}

TEST_P(Geometry, AnIndexIsQueriedAndRefitted) {
  Tensor boxes = of<float>({{0, 0, 0, 2, 2, 2, 0}, {9, 0, 0, 2, 2, 2, 0}, {4, 0, 0, 1, 1, 1, 0}});
  box::TensorIndex index(boxes, {.period = {10, 0, 0}});
  const box::TensorPairs found = index.query(box::overlapping());
  EXPECT_TRUE(matches(found.pairs, {int64, {1, 2}, {0, 1}}));
  EXPECT_TRUE(matches(found.offsets, {int64, {4}, {0, 1, 1, 1}}));
  EXPECT_TRUE(matches(found.shifts.value_or(Tensor()), {int32, {1, 3}, {-1, 0, 0}}));
  EXPECT_TRUE(matches(found.volume.value_or(Tensor()), {float32, {1}, {4}}, 1e-6));

  const box::TensorList list{found.pairs, found.shifts, {10, 0, 0}};
  EXPECT_TRUE(matches(box::overlap_listed(boxes, boxes, list).volume, {float32, {1}, {4}}, 1e-6));
  const Tensor by_first =
      box::overlap_listed_backward({of<float>({1}), {}}, boxes, boxes, list).first;
  EXPECT_NEAR(by_first[0][0].item<float>(), -4, 1e-5);

  boxes[2][0] = 1.75;
  index.refit(boxes);
  EXPECT_TRUE(matches(index.query(box::within(0.5)).pairs, {int64, {2, 2}, {0, 1, 0, 2}}));
  const auto [first, counts] = index.locate(of<float>({{-0.5, 0, 0}, {12, 0, 0}, {5, 0, 0}}));
  EXPECT_TRUE(matches(first, {int64, {3}, {0, 2, -1}}));
  EXPECT_TRUE(matches(counts, {int64, {3}, {1, 1, 1}}));
  EXPECT_TRUE(matches(box::bounds(boxes[1]), {float32, {6}, {8, -1, -1, 10, 1, 1}}, 1e-4));
  EXPECT_THAT(error_of([&] { index.refit(boxes.to(float64)); }), HasSubstr("float32"));
}

} // namespace
} // namespace torsor::test
