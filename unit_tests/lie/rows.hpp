#pragma once

#include "support/kokkos.hpp"
#include "support/lie_oracle.hpp"

#include <torsor/dispatch/lie.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace torsor::test {

using detail::Kind;

/// The bounds that docs/lie.md gives: for any op, for exp, log and the Jacobians, and for
/// from_matrix, whose bound grows with the condition number.
template <class T>
inline constexpr double lie_tolerance = sizeof(T) == 4 ? 3e-6 : 2e-14;
template <class T>
inline constexpr double exp_tolerance = sizeof(T) == 4 ? 1e-6 : 2e-15;
template <class T>
inline constexpr double fit_tolerance = sizeof(T) == 4 ? 2e-6 : 1e-12;

/// Relative to the largest component. Infinite if anything is NaN.
inline double relative_error(const LieRow& found, const LieRow& truth) {
  double error = found.size() == truth.size() ? 0 : HUGE_VAL;
  double largest = 0;
  for (std::size_t i = 0; i < truth.size() && error < HUGE_VAL; ++i) {
    error =
        std::isnan(found[i] - truth[i]) ? HUGE_VAL : std::max(error, std::abs(found[i] - truth[i]));
    largest = std::max(largest, std::abs(truth[i]));
  }
  return error == 0 ? 0 : error / largest;
}

/// The group's own part of one of Sim3's elements or tangents.
inline LieRow part_for(Group group, const LieRow& whole) {
  return {whole.begin() + (has_translation(group) ? 0 : 3),
          whole.end() - (has_scale(group) ? 0 : 1)};
}

/// Runs an op on Views of any one type.
template <class Space, class View>
void apply_to(Group group, Op op, const std::vector<View>& views) {
  using T = typename View::value_type;
  std::vector<detail::LieArgument<T>> arguments(views.size());
  std::ranges::transform(views, arguments.begin(), detail::lower_argument<T, Space, View>);
  detail::LieBatch<Space, T>::run(Space(), group, op, arguments);
}

/// Gradients get the rows of their inputs.
template <class Space, class T, class Layout = Kokkos::LayoutRight>
std::vector<Table> outputs(Group group, Op op, const std::vector<Table>& inputs) {
  std::vector<Matrix<Space, T, Layout>> views;
  std::int64_t rows = 1;
  for (const Table& input : inputs) {
    views.push_back(upload<Space, T, Layout>(input));
    rows = input.rows() == 1 ? rows : input.rows();
  }
  for (const ArgumentInfo& output : outputs_of(group, op)) {
    const std::size_t k = views.size() - inputs.size();
    views.push_back(poisoned<Space, T, Layout>(
        detail::signature(op).is_backward() ? inputs[k + 1].rows() : rows, output.width));
  }
  apply_to<Space>(group, op, views);
  std::vector<Table> results(views.size() - inputs.size());
  std::transform(views.begin() + std::ssize(inputs), views.end(), results.begin(),
                 download<Matrix<Space, T, Layout>>);
  return results;
}

/// Seeded rows, exact in float32. Quaternions are not normalised, and matrices are off by 1e-5.
class RandomRows {
public:
  explicit RandomRows(Group group) : group_(group) {}

  LieRow row(Kind kind) {
    LieRow values(detail::row_shape(kind, group_).width());
    std::ranges::generate(values, [&] { return uniform_(random_); });
    if (kind == Kind::transform) {
      const LieRow exact = true_outputs(group_, Op::as_matrix, {row(Kind::element)})[0];
      std::ranges::transform(values, exact, values.begin(), [](double noise, double x) {
        return static_cast<float>(x * (1 + 1e-5 * noise));
      });
    } else if ((kind == Kind::element || kind == Kind::stored_element) && has_scale(group_)) {
      values.back() = static_cast<float>(std::exp(values.back() / 2));
    }
    return values;
  }

  Table rows(Kind kind, int count) {
    Table table{detail::row_shape(kind, group_).width(), {}};
    for (int i = 0; i < count; ++i) {
      table.append(row(kind));
    }
    return table;
  }

  std::vector<Table> inputs(Op op, int count) {
    const detail::Signature& signature = detail::signature(op);
    std::vector<Table> tables(signature.inputs);
    for (int i = 0; i < signature.inputs; ++i) {
      tables[i] = rows(signature.arguments[i].kind, count);
    }
    return tables;
  }

private:
  Group group_;
  std::mt19937 random_{1};
  std::uniform_real_distribution<float> uniform_{-2, 2};
};

inline std::vector<LieRow> row_of(const std::vector<Table>& tables, std::int64_t i) {
  std::vector<LieRow> rows(tables.size());
  std::ranges::transform(tables, rows.begin(),
                         [i](const Table& t) { return t.row(t.rows() == 1 ? 0 : i); });
  return rows;
}

/// Calls check(group, op) for every row of the dispatch table.
template <class Check>
void for_each_op(const Check& check) {
  for (const Group group : all_groups) {
    for (const Op op : all_ops) {
      SCOPED_TRACE(detail::text(name(group), ' ', name(op)));
      check(group, op);
    }
  }
}

} // namespace torsor::test
