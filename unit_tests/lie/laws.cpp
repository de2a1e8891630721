#include "lie/rows.hpp"

#include <torsor/lie/backward.hpp>

#include <numbers>

namespace torsor::test {
namespace {

TORSOR_SUITE(LieLaws);

/// Random elements, then the identity of either sign, a tiny turn, and half turns.
Table awkward_elements(Group group, RandomRows& random) {
  Table elements = random.rows(Kind::element, 20);
  for (const LieRow& q : std::vector<LieRow>{{0, 0, 0, 1},
                                             {0, 0, 0, -1},
                                             {1e-20, 0, 0, 1},
                                             {1, 0, 0, 0},
                                             {0, 1, 0, 0},
                                             {0, 0, -1, 0},
                                             {2, -3, 6, 0},
                                             {2, 3, 6, -1e-7}}) {
    elements.append(part_for(group, {0, 0, 0, q[0], q[1], q[2], q[3], 1}));
    elements.append(part_for(group, {1, -2, 3, q[0], q[1], q[2], q[3], 2}));
  }
  return elements;
}

TYPED_TEST(LieLaws, HoldInEveryGroup) {
  TORSOR_SETTING;
  using enum Op;
  for (const Group group : all_groups) {
    SCOPED_TRACE(name(group));
    const auto of = [&](Op op, const auto&... inputs) {
      return outputs<Space, T>(group, op, {inputs...})[0];
    };
    // Each side of a law takes up to three ops.
    const auto expect_near = [](const char* law, const Table& found, const Table& expected) {
      for (std::int64_t i = 0; i < found.rows(); ++i) {
        EXPECT_LE(relative_error(found.row(i), row_of({expected}, i)[0]), 3 * lie_tolerance<T>)
            << law << ", row " << i;
      }
    };
    // As matrices, since q and -q are one rotation.
    const auto expect_same = [&](const char* law, const Table& found, const Table& expected) {
      expect_near(law, of(as_matrix, found), of(as_matrix, expected));
    };
    RandomRows random(group);
    const Table x = awkward_elements(group, random);
    const int count = static_cast<int>(x.rows());
    const Table y = random.rows(Kind::element, count);
    const Table z = random.rows(Kind::element, count);
    const Table a = random.rows(Kind::tangent, count);
    const Table p = random.rows(Kind::point, count);

    expect_same("identity", of(mul, of(identity), x), x);
    expect_same("inverse", of(mul, x, of(inv, x)), of(identity));
    expect_same("associativity", of(mul, of(mul, x, y), z), of(mul, x, of(mul, y, z)));
    expect_near("action", of(act, of(mul, x, y), p), of(act, x, of(act, y, p)));
    expect_same("exp of log", of(exp, of(log, x)), x);
    expect_same("matrix", of(from_matrix, of(as_matrix, x)), x);
    expect_same("adjoint", of(retract, x, of(adj, x, a)), of(mul, x, of(exp, a)));
    expect_near("vee of hat", of(vee, of(hat, a)), a);
    expect_same("relative", of(mul, x, of(relative, x, y)), y);
    expect_same("start", of(interpolate, x, y, Table{1, {0}}), x);
    expect_same("end", of(interpolate, y, x, Table{1, {1}}), x);
    expect_near("gradients", of(to_tangent_gradient, of(to_stored_gradient, a, x), x), a);

    const Table zero{a.width, LieRow(a.width)};
    EXPECT_EQ(of(exp, zero).values, of(identity).values);
    EXPECT_EQ(of(log, of(identity)).values, zero.values);
  }
}

TYPED_TEST(LieLaws, EveryOpIsFiniteAtTheIdentityAndAtHalfTurns) {
  TORSOR_SETTING;
  for_each_op([](Group group, Op op) {
    RandomRows random(group);
    const Table x = awkward_elements(group, random);
    std::vector<Table> inputs = random.inputs(op, static_cast<int>(x.rows()));
    for (std::size_t i = detail::signature(op).is_backward() ? 1 : 0; i < inputs.size(); ++i) {
      const Kind kind = detail::signature(op).arguments[i].kind;
      if (kind == Kind::element || kind == Kind::stored_element) {
        inputs[i] = x;
      } else if (kind == Kind::tangent || kind == Kind::transform) {
        inputs[i] =
            outputs<Space, T>(group, kind == Kind::tangent ? Op::log : Op::as_matrix, {x})[0];
      }
    }
    for (const Table& output : outputs<Space, T>(group, op, inputs)) {
      EXPECT_TRUE(
          std::ranges::all_of(output.values, [](double value) { return std::isfinite(value); }));
    }
  });
}

template <class T>
struct AskAboutAnElement {
  KOKKOS_FUNCTION Vec3<int> operator()(int i) const {
    const Group group = i == 0 ? Group::RxSO3 : Group::SE3;
    const ElementStatus status = lie::validate<RxSO3<T>>({0, 0, 0, 1, T(1 - i)});
    return {is_valid(status) ? 1 : 0, tangent_size(group), element_size(group)};
  }
};

TYPED_TEST(LieLaws, StatusesAndSizesCanBeAskedForInsideAKernel) {
  TORSOR_SETTING;
  const std::vector<Vec3<int>> found = in_kernel<Space>(2, AskAboutAnElement<T>{});
  EXPECT_TRUE((found[0] == Vec3<int>{1, 4, 5}));
  EXPECT_TRUE((found[1] == Vec3<int>{0, 6, 7}));
}

template <class T>
struct UseValueTypes {
  KOKKOS_FUNCTION Mat<T, 7, 3> operator()(int /*index*/) const {
    const Quaternion<T> quarter_turn{{0, 0, 1}, 1};
    const SE3<T> x({1, 2, 3}, quarter_turn);
    const Sim3<T> y({1, 2, 3}, quarter_turn, 2);
    const SE3<T> screw = SE3<T>::exp({0, 0, 5, 0, 0, T(std::numbers::pi / 2)});
    const Vec3<T> p{1, 0, 0};

    SO3<T> chain;
    const SO3<T> step = SO3<T>::exp({T(0.1), T(0.2), T(0.3)});
    for (int i = 0; i < 100'000; ++i) {
      chain = chain * step;
    }
    return {x * p,
            y.inverse() * Vec3<T>{1, 4, 3},
            x * screw * p,
            RxSO3<T>::from_matrix(T(3) * rotation_matrix(x.rotation())) * p,
            lie::interpolate(SE3<T>(), screw, 2) * p,
            lie::act_backward(p, y, p).second,
            {norm(chain.values()), SO3<T>(quarter_turn).log()[2], y.scale()}};
  }
};

TYPED_TEST(LieLaws, ValueTypesWorkInsideAKernel) {
  TORSOR_SETTING;
  static_assert(sizeof(SE3<T>) == 7 * sizeof(T) && std::is_trivially_copyable_v<SE3<T>>);
  const Mat<T, 7, 3> found = in_kernel<Space>(1, UseValueTypes<T>{})[0];
  const LieRow expected[] = {{1, 3, 3},
                             {1, 0, 0},
                             {0, 2, 8},
                             {0, 3, 0},
                             {-1, 0, 10},
                             {0, -2, 0},
                             {1, std::numbers::pi / 2, 2}};
  for (int i = 0; i < 7; ++i) {
    EXPECT_LE(relative_error({found[i][0], found[i][1], found[i][2]}, expected[i]),
              lie_tolerance<T>)
        << i;
  }
}

} // namespace
} // namespace torsor::test
