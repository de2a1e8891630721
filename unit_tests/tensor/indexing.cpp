#include "tensor/naive.hpp"

namespace torsor::test {
namespace {

/// A random index expression, and the position in the array of each element that it selects.
struct Expression {
  std::vector<Key> keys;
  Naive positions{int64, {}, {}};
};

class IndexExpressions : public TensorTest {
protected:
  Expression any_expression(const Shape& shape) {
    Expression expression;
    std::vector<Shape> kept; // the choices along each axis of the result that no tensor picks
    Shape kept_axes;         // which axis of the array that is, or -1 for a new one
    std::vector<std::pair<Index, Naive>> picked;
    Shape common{integer(1, 3), integer(0, 4)}; // that the index tensors broadcast to
    std::vector<std::size_t> picker_keys;
    std::size_t kept_before_picks = 0;
    bool has_tensor = false;
    bool has_ellipsis = false;

    const auto keep = [&](Index axis, Index start, Index stop, Index step) {
      kept_axes.push_back(axis);
      kept.emplace_back();
      for (Index i = start; step > 0 ? i < stop : i > stop; i += step) {
        kept.back().push_back(i);
      }
    };
    const auto note_picker = [&] {
      kept_before_picks = picker_keys.empty() ? kept.size() : kept_before_picks;
      picker_keys.push_back(expression.keys.size());
    };
    for (Index axis = 0; axis < std::ssize(shape);) {
      const Index n = shape[axis];
      const Index choice = integer(0, 9);
      if (choice == 0) {
        expression.keys.emplace_back(new_axis);
        keep(-1, 0, 1, 1);
      } else if (choice == 1 && !std::exchange(has_ellipsis, true)) {
        expression.keys.emplace_back(ellipsis);
        for (const Index end = integer(axis, std::ssize(shape)); axis < end; ++axis) {
          keep(axis, 0, shape[axis], 1);
        }
      } else if (choice <= 4) {
        const Index step = integer(1, 2) * (chance(40) ? -1 : 1);
        const Index start = integer(0, n - 1);
        const Index stop = integer(0, n - 1);
        const bool open = chance(50);
        expression.keys.emplace_back(
            Slice{start - integer(0, 1) * n, open ? std::nullopt : std::optional(stop), step});
        keep(axis++, start, !open ? stop : step > 0 ? n : -1, step);
      } else if (choice == 5 && !has_tensor) {
        const Index end = std::min(axis + integer(1, 2), std::ssize(shape));
        const Naive mask = any_values(bool_, {shape.begin() + axis, shape.begin() + end});
        common.back() = std::ranges::count(mask.values, 1);
        for (Index k = 0; axis < end; ++axis, ++k) {
          Naive& indices = picked.emplace_back(axis, Naive{int64, {common.back()}, {}}).second;
          for_each_position(mask.shape, [&](const Shape& i) {
            indices.values.insert(indices.values.end(), mask.at(i) != 0 ? 1 : 0, i[k]);
          });
        }
        note_picker();
        expression.keys.emplace_back(in_any_layout(mask));
        has_tensor = true;
      } else {
        const bool is_tensor = choice > 7 || chance(40);
        const Naive indices =
            Naive::of(chance(50) ? int64 : int16, is_tensor ? shape_within(common) : Shape{},
                      [&](const Shape& /*index*/) { return integer(-n, n - 1); });
        note_picker();
        expression.keys.push_back(is_tensor ? Key(in_any_layout(indices))
                                            : Key(static_cast<Index>(indices.values[0])));
        picked.emplace_back(axis++, indices);
        has_tensor = has_tensor || is_tensor;
      }
    }

    Dims block;
    for (const auto& [axis, indices] : picked) {
      block = broadcast_shapes(block, indices.shape);
    }
    const bool adjacent =
        picker_keys.empty() || picker_keys.back() - picker_keys.front() + 1 == picker_keys.size();
    const auto block_start = static_cast<Index>(adjacent ? kept_before_picks : 0);
    Shape result(kept.size());
    std::ranges::transform(kept, result.begin(),
                           [](const Shape& choices) { return std::ssize(choices); });
    result.insert(result.begin() + block_start, block.begin(), block.end());

    expression.positions = Naive::of(int64, result, [&](Shape index) {
      const Shape in_block(index.begin() + block_start, index.begin() + block_start + block.size());
      index.erase(index.begin() + block_start, index.begin() + block_start + block.size());
      Shape source(shape.size());
      for (std::size_t k = 0; k < kept.size(); ++k) {
        if (kept_axes[k] >= 0) {
          source[kept_axes[k]] = kept[k][index[k]];
        }
      }
      for (const auto& [axis, indices] : picked) {
        source[axis] = (static_cast<Index>(indices.at(in_block)) + shape[axis]) % shape[axis];
      }
      return Naive{int64, shape, {}}.position(source);
    });
    return expression;
  }
};

TORSOR_ON_EACH_DEVICE(IndexExpressions);
TORSOR_TENSOR_SUITE(Indexing);

TEST_P(IndexExpressions, GetAndSetAgreeWithTheRules) {
  for (int round = 0; round < 500; ++round) {
    SCOPED_TRACE(round);
    Shape shape(integer(0, 4));
    std::ranges::generate(shape, [&] { return integer(1, 5); });
    Naive a = any_values(any_dtype(), shape);
    const Tensor x = in_any_layout(a);
    const Expression expression = any_expression(shape);
    const Naive& positions = expression.positions;
    const auto element = [&](const Shape& i) -> Value& {
      return a.values[static_cast<Index>(positions.at(i))];
    };
    EXPECT_TRUE(matches(x.get(expression.keys), Naive::of(a.dtype, positions.shape, element)));

    const Naive values = any_values(a.dtype, shape_within(positions.shape));
    x.set(expression.keys, in_any_layout(values));
    for_each_position(positions.shape, [&](const Shape& i) { element(i) = values.at(i); });
    EXPECT_TRUE(matches(x, a));
  }
}

TEST_P(Indexing, PlacesPickedAxesAsNumPyDoes) {
  const Tensor x = counting({5, 6, 7});
  const Tensor i = of<int>({0, 1});
  EXPECT_EQ(x.get({Slice{}, i, 3}).shape(), (Dims{5, 2}));
  EXPECT_EQ(x.get({3, Slice{}, i}).shape(), (Dims{2, 6}));
  EXPECT_EQ(x.get({Slice{}, i, ellipsis, i}).shape(), (Dims{2, 5}));
  EXPECT_EQ(x.get({Slice{}, of<bool>(true)}).shape(), (Dims{5, 1, 6, 7}));
  EXPECT_EQ(x.get({of<bool>(false)}).shape(), (Dims{0, 5, 6, 7}));
}

TEST_P(Indexing, TheLastOfManyWritesWins) {
  const Tensor order = counting({300'000});
  const Tensor x = Tensor::zeros({3}, int64, device);
  x.set({order - order / 3 * 3}, order);
  EXPECT_EQ(values_of(x), (Values{299'997, 299'998, 299'999}));
}

TEST_P(Indexing, ReadsValuesAndIndicesBeforeItWrites) {
  const Tensor x = of<Index>({1, 2, 3, 0});
  x.set({x}, x.slice(0, {.step = -1}));
  EXPECT_EQ(values_of(x), (Values{1, 0, 3, 2}));
  x.set({x > 1}, 9);
  EXPECT_EQ(values_of(x), (Values{1, 0, 9, 9}));
}

TEST_P(Indexing, NonzeroListsIndicesInOrder) {
  const Tensor x = of<float>({{0, NAN, -0.0F}, {2, 0, 3}});
  EXPECT_TRUE(matches(x.nonzero(), {int64, {2, 3}, {0, 1, 1, 1, 0, 2}}));
  EXPECT_EQ(values_of(x.T().nonzero_per_axis()[1]), (Values{1, 0, 1}));
  EXPECT_EQ(x.slice(0, 0, 0).nonzero().shape(), (Dims{2, 0}));
  EXPECT_EQ(values_of((counting({200'000}) / 2 == 77'777).nonzero()), (Values{155'554, 155'555}));
}

TEST_P(Indexing, BadIndicesAreNamedAndChangeNothing) {
  const Tensor x = counting({2, 3});
  EXPECT_THAT(error_of([&] { x.set({0, of<int>({0, 3})}, 9); }),
              HasSubstr("index 3 is out of range for axis 1 of length 3"));
  EXPECT_THAT(error_of([&] { x.get({of<int>({-3})}); }), HasSubstr("index -3"));
  EXPECT_THAT(error_of([&] { x.get({of<std::uint64_t>({UINT64_MAX})}); }),
              HasSubstr("out of range"));
  EXPECT_THAT(error_of([&] { x[2]; }), HasSubstr("index 2"));
  EXPECT_THAT(error_of([&] { x.get({0, 0, 0}); }), HasSubstr("too many"));
  EXPECT_THAT(error_of([&] { x.get({of<float>({0})}); }), HasSubstr("float32"));
  EXPECT_THAT(error_of([&] { x.get({x[0] > 0}); }), HasSubstr("mask of shape (3)"));
  EXPECT_THAT(error_of([&] { x.set({x > 0}, x); }), HasSubstr("does not broadcast to (5)"));
  EXPECT_THAT(error_of([&] { x.get({x > 0}) = 0; }), HasSubstr("Use set"));
  EXPECT_THAT(error_of([&] { x[0].expand({2, 3}).set({of<int>({0})}, 1); }), HasSubstr("expanded"));
  EXPECT_EQ(values_of(x), (Values{0, 1, 2, 3, 4, 5}));
}

} // namespace
} // namespace torsor::test
