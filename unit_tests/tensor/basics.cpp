#include "tensor/naive.hpp"

namespace torsor::test {
namespace {

TORSOR_TENSOR_SUITE(Basics);

TEST_P(Basics, Creation) {
  EXPECT_TRUE(
      matches(Tensor(std::vector{true, false, true}, {-1, 1}, device), {bool_, {3, 1}, {1, 0, 1}}));
  EXPECT_TRUE(matches(of<float>({{1}, {2}}), {float32, {2, 1}, {1, 2}}));
  EXPECT_TRUE(matches(Tensor::full({}, -3, int8, device), {int8, {}, {-3}}));
  EXPECT_TRUE(matches(Tensor::eye(2, uint16, device), {uint16, {2, 2}, {1, 0, 0, 1}}));
  EXPECT_TRUE(matches(Tensor::diag(of<int>({3, 4})), {int32, {2, 2}, {3, 0, 0, 4}}));
  EXPECT_TRUE(matches(Tensor::diag(counting({2, 3})), {int64, {2}, {0, 4}}));
  EXPECT_TRUE(matches(Tensor::arange(5, -2, -3, int8, device), {int8, {3}, {5, 2, -1}}));
  EXPECT_TRUE(
      matches(Tensor::arange(0, 1, 0.25, float32, device), {float32, {4}, {0, 0.25, 0.5, 0.75}}));
  EXPECT_EQ(Tensor::arange(1, 1.3, 0.1, float64, device).size(), 4); // as NumPy rounds it
  EXPECT_EQ(Tensor::arange(3, 0).size(), 0);
  EXPECT_EQ(Tensor().clone().shape(), Dims{0});

  EXPECT_THAT(error_of([] { Tensor(std::vector{1, 2, 3}, {2, 2}); }),
              HasSubstr("(2, 2) to 3 elements"));
  EXPECT_THAT(error_of([] { Tensor::of<int>({{1, 2}, {3}}); }), HasSubstr("equally long"));
  EXPECT_THAT(error_of([] { Tensor::arange(0, 300, 1, uint8); }), HasSubstr("299 does not fit"));
  EXPECT_THAT(error_of([] { Tensor::arange(0, 3, 0); }), HasSubstr("steps of 0"));
  EXPECT_THAT(error_of([&] { Tensor::empty({2, -1}, int8, device); }), HasSubstr("negative"));
  EXPECT_THAT(error_of([&] { Tensor::empty({1LL << 40, 1LL << 40}, int8, device); }),
              HasSubstr("64 bits"));
  EXPECT_THAT(error_of([&] { Tensor::empty({1LL << 61}, int64, device); }), HasSubstr("64 bits"));
  EXPECT_THAT(error_of([&] { Tensor::empty({1LL << 60}, int8, device); }),
              HasSubstr("cannot allocate"));
  EXPECT_THAT(error_of([&] { Tensor::empty(Dims::filled(17, 1)); }), HasSubstr("at most 16 axes"));
}

TEST_P(Basics, Inspection) {
  const Tensor x = counting({2, 3}).T();
  EXPECT_EQ(x.shape(-1), 2);
  EXPECT_EQ(x.stride(-1), 3);
  EXPECT_EQ(x.device(), device);
  EXPECT_FALSE(x.is_contiguous());
  EXPECT_TRUE(x.T().contiguous().is_same(x.T()));
  EXPECT_FALSE(x.clone().is_same(x));
  EXPECT_EQ(x[2][1].item<Index>(), 5);
  x.assert_shape({-1, 2});
  EXPECT_EQ(error_of([&] { x.assert_shape({3}); }), "expected shape (3), but got (3, 2)");
  EXPECT_EQ(error_of([&] { x.to_vector<float>(); }), "expected dtype float32, but got int64");
  EXPECT_THAT(error_of([&] { x.item<Index>(); }), HasSubstr("single element"));
}

TEST_P(Basics, PrintsAsNumPyDoes) {
  EXPECT_EQ((counting({2, 2, 2}) * 3 - 1).to_string(),
            "[[[-1  2]\n  [ 5  8]]\n\n [[11 14]\n  [17 20]]]");
  EXPECT_EQ(of<float>({0.1F, -20, NAN, 3.25F}).to_string(), "[  0.1  -20.      nan   3.25]");
  EXPECT_EQ(of<double>({1e-5, 1.5}).to_string(), "[1.0e-05 1.5e+00]");
  EXPECT_EQ(of<bool>({true, false}).to_string(), "[ True False]");
  EXPECT_EQ(of<std::int8_t>(-5).to_string(), "-5");
  EXPECT_EQ(counting({2, 1000}).to_string(),
            "[[   0    1    2 ...  997  998  999]\n [1000 1001 1002 ... 1997 1998 1999]]");
  EXPECT_EQ(counting({26}).to_string(),
            "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25]");
}

TEST_P(Basics, ViewsShareMemory) {
  const Tensor x = counting({2, 3, 2});
  EXPECT_TRUE(
      matches(x.slice(1, {.step = -2}).index_along(-1, -1), {int64, {2, 2}, {5, 1, 11, 7}}));
  EXPECT_TRUE(matches(x.permute({2, 0, 1})[1], {int64, {2, 3}, {1, 3, 5, 7, 9, 11}}));
  EXPECT_TRUE(matches(x.slice(1, -100, 100, INT64_MAX).squeeze(), {int64, {2, 2}, {0, 1, 6, 7}}));
  EXPECT_TRUE(matches(x[1].as_strided({2, 2}, {-1, 2}, 1), {int64, {2, 2}, {7, 9, 6, 8}}));
  EXPECT_EQ(x.unsqueeze(-2).expand({4, 2, 3, 5, 2}).strides(), (Dims{0, 6, 2, 0, 1}));
  x.transpose(0, 2).view({2, 3, 1, 2})[1] = -1;
  EXPECT_EQ(x.sum().item<Index>(), 24);

  EXPECT_THAT(error_of([&] { x.T().view({12}); }), HasSubstr("Use reshape"));
  EXPECT_THAT(error_of([&] { x.reshape({5, -1}); }), HasSubstr("(5, -1)"));
  EXPECT_THAT(error_of([&] { x.reshape({-1, -1}); }), HasSubstr("negative"));
  EXPECT_THAT(error_of([&] { x.permute({0, 1}); }), HasSubstr("all 3 axes"));
  EXPECT_THAT(error_of([&] { x.squeeze(0); }), HasSubstr("length 1"));
  EXPECT_THAT(error_of([&] { x.as_strided({13}, {1}); }), HasSubstr("beyond the storage"));
  EXPECT_THAT(error_of([&] { x.as_strided({2}, {-1}); }), HasSubstr("beyond the storage"));
  EXPECT_THAT(error_of([&] { x.as_strided({3}, {INT64_MAX}); }), HasSubstr("64 bits"));
  EXPECT_THAT(error_of([&] { x.as_strided({2, 2}, {1, 1}) = 0; }), HasSubstr("self-overlapping"));
}

TEST_P(Basics, ReshapeKeepsTheOrderAndCopiesOnlyWhenItMust) {
  for (int round = 0; round < 300; ++round) {
    Naive a = any_values(int32, any_shape());
    const Tensor x = in_any_layout(a);
    a.shape.clear();
    for (Index rest = x.size(); rest != 1 && a.shape.size() < 6; rest /= a.shape.back()) {
      a.shape.push_back(std::gcd(rest, integer(1, 12)));
    }
    a.shape.push_back(x.size() / detail::element_count(a.shape));
    const Tensor y = x.reshape(a.shape);
    ASSERT_TRUE(matches(y, a));

    // A view exists just when the elements' addresses are linear in the new index.
    Values addresses;
    for_each_position({x.shape().begin(), x.shape().end()}, [&](const Shape& i) {
      addresses.push_back(std::inner_product(i.begin(), i.end(), x.strides().begin(), Index{0}));
    });
    const Naive offsets{int64, a.shape, addresses};
    bool linear = true;
    for_each_position(a.shape, [&](const Shape& i) {
      Value sum = 0;
      for (std::size_t axis = 0; axis < i.size(); ++axis) {
        Shape unit(i.size());
        unit[axis] = 1;
        sum += i[axis] * offsets.at(unit);
      }
      linear = linear && sum == offsets.at(i);
    });
    EXPECT_EQ(y.data() == x.data(), linear) << x.shape() << x.strides() << y.shape();
  }
}

TEST_P(Basics, ANameIsReboundAndATemporaryWrittenThrough) {
  const Tensor x = counting({2, 2});
  Tensor row = x[0];
  row = x[1];
  EXPECT_EQ(values_of(x), (Values{0, 1, 2, 3}));
  x[0] = row;
  x.get({ellipsis, 1}) = 9;
  EXPECT_EQ(values_of(x), (Values{2, 9, 2, 9}));
  x.copy_from(Tensor::of<Index>({{{4, 5}}}));
  EXPECT_EQ(values_of(x), (Values{4, 5, 4, 5}));
  EXPECT_THAT(error_of([&] { x[0] = of<float>(1); }), HasSubstr("int64 and float32"));
}

TEST_P(Basics, Joining) {
  const Tensor x = counting({2, 2});
  EXPECT_TRUE(matches(concatenate({x, x.slice(1, 0, 0), x.T().slice(1, 0, 1)}, -1),
                      {int64, {2, 3}, {0, 1, 0, 2, 3, 1}}));
  EXPECT_TRUE(matches(stack({x[1], x[0], x[1]}, -1), {int64, {2, 3}, {2, 0, 2, 3, 1, 3}}));
  EXPECT_TRUE(x[0].broadcast_to({3, 2}).is_contiguous());
  EXPECT_THAT(error_of([&] { concatenate({x, x[0]}); }), HasSubstr("(2, 2) and (2)"));
  EXPECT_THAT(error_of([&] { stack({}); }), HasSubstr("at least one"));
}

TEST_P(Basics, HoldsObjects) {
  using Label = std::array<std::int16_t, 3>;
  const Label a{1, 2, 3};
  const Label b{4, 5, 6};
  const Label zero{};
  const Tensor x = Tensor::zeros({2, 3}, DType::of<Label>(), device);
  x[0].fill(a);
  x.T()[2] = Tensor(std::vector{b, a}, {2}, device);
  x.set({1, of<int>({0, 0})}, Tensor(std::vector{a, b}, {2}, device));
  EXPECT_EQ(x.T().clone().to_vector<Label>(), (std::vector{a, b, a, zero, b, a}));
  EXPECT_EQ(x.get({Slice{}, of<int>({2, 1})}).to(Device::cpu()).to_vector<Label>(),
            (std::vector{b, a, a, zero}));
  EXPECT_EQ(x[1][0].item<Label>(), b);
  EXPECT_THAT(error_of([&] { x + x; }), HasSubstr("needs numbers"));
  EXPECT_THAT(error_of([&] { x.fill(0); }), HasSubstr("does not fit in object"));
}

TEST(TensorMemory, ForeignMemoryIsSharedAndItsOwnerKept) {
  auto memory = std::make_shared<std::vector<float>>(std::vector<float>{1, 2, 3, 4});
  const std::weak_ptr<void> alive = memory;
  Tensor view = Tensor::wrap(&memory->back(), float32, {2, 2}, {-1, -2}, {}, memory)[0];
  view *= 10;
  EXPECT_EQ(*memory, (std::vector<float>{1, 20, 3, 40}));
  EXPECT_THAT(error_of([&] { Tensor::wrap(std::as_const(*memory).data(), float32, {4})[0] = 0; }),
              HasSubstr("read-only"));
  memory.reset();
  EXPECT_FALSE(alive.expired());
  view = {};
  EXPECT_TRUE(alive.expired());
  EXPECT_THAT(error_of([] { Tensor::empty({1}, int8, Device::cuda(99)); }),
              testing::ContainsRegex("there is no GPU|KOKKOS_DEVICE_ID=99"));
}

} // namespace
} // namespace torsor::test
