#include "lie/rows.hpp"
#include "support/files.hpp"

#include <map>
#include <numbers>

namespace torsor::test {
namespace {

constexpr double pi = std::numbers::pi;

struct LieCase {
  Group group;
  Op op;
  std::vector<Table> inputs;
  std::vector<LieRow> answers;

  double error_of(const LieRow& found) const {
    return std::min(relative_error(found, answers.front()), relative_error(found, answers.back()));
  }
};

std::vector<LieCase> lie_cases() {
  std::vector<LieCase> cases;
  for (const auto& words : words_of(contents_of(source_file("unit_tests/data/lie_cases.txt")))) {
    LieCase c{parse_group(words[0]), parse_op(words[1]), {}, {}};
    auto word = words.begin() + 2;
    const auto take = [&](int width) {
      LieRow row(width);
      std::ranges::generate(row, [&] { return std::strtod(word++->c_str(), nullptr); });
      return row;
    };
    for (const ArgumentInfo& input : inputs_of(c.group, c.op)) {
      c.inputs.push_back({input.width, take(input.width)});
    }
    while (word != words.end()) {
      c.answers.push_back(take(outputs_of(c.group, c.op)[0].width));
    }
    cases.push_back(c);
  }
  return cases;
}

TEST(LieOracle, AgreesWithFiftyDigits) {
  for (const LieCase& c : lie_cases()) {
    EXPECT_LT(c.error_of(true_outputs(c.group, c.op, row_of(c.inputs, 0))[0]), 1e-15)
        << name(c.group) << ' ' << name(c.op);
  }
}

TORSOR_SUITE(LieAccuracy);

TYPED_TEST(LieAccuracy, HardCases) {
  TORSOR_SETTING;
  const std::vector<LieCase> cases = lie_cases();
  ASSERT_EQ(cases.size(), 80U);
  double worst = 0;
  for (const LieCase& c : cases) {
    const double error = c.error_of(outputs<Space, T>(c.group, c.op, c.inputs)[0].values);
    EXPECT_LE(error, lie_tolerance<T>) << "case " << &c - cases.data();
    worst = std::max(worst, error);
  }
  this->RecordProperty("worst", detail::text(worst));
}

/// The backward passes meet finite differences here.
TYPED_TEST(LieAccuracy, EveryOpOnRandomRows) {
  TORSOR_SETTING;
  constexpr int count = 5;
  double worst = 0;
  for_each_op([&](Group group, Op op) {
    const std::vector<Table> inputs = RandomRows(group).inputs(op, count);
    const std::vector<Table> found = outputs<Space, T>(group, op, inputs);
    for (int i = 0; i < count; ++i) {
      const std::vector<LieRow> truth = true_outputs(group, op, row_of(inputs, i));
      for (std::size_t k = 0; k < truth.size(); ++k) {
        const double error = relative_error(row_of(found, i)[k], truth[k]);
        EXPECT_LE(error, lie_tolerance<T>) << "row " << i << " of output " << k;
        worst = std::max(worst, error);
      }
    }
  });
  this->RecordProperty("worst", detail::text(worst));
}

/// Angles crossed with log-scales. The library switches to a series at 1 in both, floors the angle
/// at 1e-9 or 1e-20, and changes its reduction at odd multiples of pi / 4 and pi / 2.
Table sweep(Group group) {
  std::vector<double> angles{0,   1e-20, 1e-15, 1e-9, 1e-7, 1e-5, 1e-3, 0.03,
                             0.4, 2,     4,     5.5,  7,    10,   20};
  for (const double centre : {pi / 4, 1.0, pi / 2, 3 * pi / 4, pi, 2 * pi}) {
    for (const double offset : {-1e-3, -1e-6, 1e-6, 1e-3}) {
      angles.push_back(centre + offset);
    }
  }
  std::vector<double> sigmas{0};
  for (const double sigma :
       {1e-10, 1e-6, 1e-3, 0.1, 0.3465, 0.3466, 1 - 1e-6, 1 + 1e-6, 2.5, 5.0}) {
    if (has_scale(group)) {
      sigmas.insert(sigmas.end(), {sigma, -sigma});
    }
  }
  RandomRows random(Group::SE3);
  Table tangents;
  for (const double angle : angles) {
    for (const double sigma : sigmas) {
      const LieRow r = random.row(Kind::tangent);
      const double s = angle / std::hypot(r[3], r[4], r[5]);
      tangents.append(part_for(group, {r[0], r[1], r[2], s * r[3], s * r[4], s * r[5], sigma}));
    }
  }
  return tangents;
}

/// Of an inverse Jacobian: the angle over its distance from the nearest pole.
double condition(Group group, const LieRow& tangent) {
  const double* const phi = tangent.data() + (has_translation(group) ? 3 : 0);
  const double angle = std::hypot(phi[0], phi[1], phi[2]);
  return angle < pi ? 1 : angle / std::abs(std::remainder(angle, 2 * pi));
}

TYPED_TEST(LieAccuracy, SweepOfAnglesAndScales) {
  TORSOR_SETTING;
  std::map<std::string_view, double> worst;
  for (const Group group : all_groups) {
    const Table tangents = rounded_to<T>(sweep(group));
    const Table elements = outputs<Space, T>(group, Op::exp, {tangents})[0];
    const Table vectors = RandomRows(group).rows(Kind::tangent, static_cast<int>(tangents.rows()));
    const std::pair<Op, std::vector<Table>> calls[] = {{Op::exp, {tangents}},
                                                       {Op::log, {elements}},
                                                       {Op::jinv, {elements, vectors}},
                                                       {Op::left_jacobian, {tangents}},
                                                       {Op::left_jacobian_inverse, {tangents}}};
    for (const auto& [op, inputs] : calls) {
      const Table found = outputs<Space, T>(group, op, inputs)[0];
      for (std::int64_t i = 0; i < found.rows(); ++i) {
        const double growth =
            op == Op::left_jacobian_inverse ? condition(group, tangents.row(i)) : 1;
        if (growth * detail::epsilon<T> > 0.01) {
          continue; // at a pole, as far as T can tell
        }
        const double error =
            relative_error(found.row(i), true_outputs(group, op, row_of(inputs, i))[0]);
        EXPECT_LE(error, exp_tolerance<T> * growth)
            << name(group) << ' ' << name(op) << " at " << detail::join(tangents.row(i));
        worst[name(op)] = std::max(worst[name(op)], error / growth);
      }
    }
  }
  for (const auto& [op, error] : worst) {
    this->RecordProperty(std::string(op), detail::text(error));
  }
}

TYPED_TEST(LieAccuracy, TheLogarithmOfAPoseIsWithinThreeEpsilon) {
  TORSOR_SETTING;
  const std::vector<Table> poses = RandomRows(Group::SE3).inputs(Op::log, 5000);
  const Table found = outputs<Space, T>(Group::SE3, Op::log, poses)[0];
  double worst = 0;
  for (std::int64_t i = 0; i < found.rows(); ++i) {
    const LieRow truth = true_outputs(Group::SE3, Op::log, row_of(poses, i))[0];
    worst = std::max(worst, relative_error(found.row(i), truth));
  }
  EXPECT_LE(worst, 3 * detail::epsilon<T>);
  this->RecordProperty("worst", detail::text(worst));
}

TYPED_TEST(LieAccuracy, ExtremeButValidValues) {
  TORSOR_SETTING;
  const double tiny = std::numeric_limits<T>::min();
  const double huge = std::numeric_limits<T>::max() / 8;
  const std::pair<Op, LieRow> calls[] = {{Op::normalize, {0, 3 * tiny, 0, -4 * tiny, 1}},
                                         {Op::normalize, {0, 3 * huge, 0, 4 * huge, 1}},
                                         {Op::log, {0, 0, 0, 1, tiny / 4}},
                                         {Op::log, {0, 0, 0, 1, huge}},
                                         {Op::exp, {0, 0, 0, std::log(huge) + 1}},
                                         {Op::exp, {0, 0, 0, -2000}}};
  for (const auto& [op, values] : calls) {
    const Table input = rounded_to<T>({static_cast<int>(values.size()), values});
    EXPECT_LE(relative_error(outputs<Space, T>(Group::RxSO3, op, {input})[0].values,
                             true_outputs(Group::RxSO3, op, {input.values})[0]),
              lie_tolerance<T>)
        << name(op) << ' ' << detail::join(values);
  }
  EXPECT_LE(relative_error(outputs<Space, T>(Group::SO3, Op::exp, {{3, {0, 0x1p20, 0}}})[0].values,
                           {0, std::sin(0x1p19), 0, std::cos(0x1p19)}),
            lie_tolerance<T>);
}

} // namespace
} // namespace torsor::test
