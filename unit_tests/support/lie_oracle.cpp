#include "support/lie_oracle.hpp"

#include "support/wide_matrix.hpp"

#include <torsor/lie/detail/signature.hpp>

#include <algorithm>
#include <functional>
#include <numeric>

namespace torsor::test {
namespace {

using detail::Kind;
using Matrix = WideMatrix;
using Vector = WideVector;

Wide dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0L);
}

Vector scaled(Vector v, Wide s) {
  std::ranges::for_each(v, [s](Wide& x) { x *= s; });
  return v;
}

Vector step(std::size_t size, std::size_t axis, Wide length) {
  Vector v(size);
  v[axis] = length;
  return v;
}

/// At 0, to fourth order.
Wide derivative(const std::function<Wide(Wide)>& f) {
  constexpr Wide h = 1e-4L;
  return (8 * (f(h) - f(-h)) - (f(2 * h) - f(-2 * h))) / (12 * h);
}

/// p -> q p, on quaternions.
Matrix left_product(Wide x, Wide y, Wide z, Wide w) {
  return {4, {{{w, -z, y, x}, {z, w, -x, y}, {-y, x, w, z}, {-x, -y, -z, w}}}};
}

/// Takes and gives a group's own values, and computes on all of Sim3's.
class Oracle {
public:
  explicit Oracle(Group group)
      : group_(group), first_(has_translation(group) ? 0 : 3), dof_(tangent_size(group)) {}

  Vector forward(Op op, const std::vector<Vector>& in) const {
    switch (op) {
    case Op::identity:
      return exp(Vector(dof_));
    case Op::normalize:
      return unit(in[0]);
    case Op::exp:
      return exp(in[0]);
    case Op::log:
      return log(in[0]);
    case Op::inv:
      return inv(in[0]);
    case Op::mul:
      return mul(in[0], unit(in[1]));
    case Op::retract:
      return mul(exp(in[1]), unit(in[0]));
    case Op::relative:
      return mul(inv(in[0]), unit(in[1]));
    case Op::interpolate:
      return mul(in[0], exp(scaled(log(mul(inv(in[0]), in[1])), in[2][0])));
    case Op::act: {
      const Vector y = matrix(in[0]) * Vector{in[1][0], in[1][1], in[1][2], 1};
      return {y.begin(), y.end() - 1};
    }
    case Op::act4:
      return matrix(in[0]) * in[1];
    case Op::as_matrix:
      return matrix(in[0]).flat();
    case Op::from_matrix:
      return from_matrix(square(in[0]));
    case Op::hat:
      return hat(in[0]).flat();
    case Op::vee:
      return vee(square(in[0]));
    case Op::adj:
      return adjoint(in[0]) * in[1];
    case Op::adjT:
      return adjoint(in[0]).transposed() * in[1];
    case Op::Ad:
      return adjoint(in[0]).flat();
    case Op::ad:
      return bracket(in[0]).flat();
    case Op::left_jacobian:
      return jacobian(in[0]).flat();
    case Op::left_jacobian_inverse:
      return jacobian(in[0]).inverse().flat();
    case Op::right_jacobian:
      return right_jacobian(in[0]).flat();
    case Op::right_jacobian_inverse:
      return right_jacobian(in[0]).inverse().flat();
    case Op::jinv:
      return jacobian(log(in[0])).inverse() * in[1];
    case Op::projector:
      return values_by_step(unit(in[0])).flat();
    case Op::to_tangent_gradient: {
      const Vector padded = values_by_step(in[1]).transposed() * in[0];
      return {padded.begin(), padded.end() - 1};
    }
    case Op::to_stored_gradient:
      return gradient(Op::normalize, in[0], {in[1]}, 0, false);
    default:
      return {};
    }
  }

  /// Of grad . op(inputs), with respect to input k.
  Vector gradient(Op op, const Vector& grad, const std::vector<Vector>& inputs, int k,
                  bool by_left_step) const {
    const detail::Signature& row = detail::signature(op);
    const Vector unmoved = forward(op, inputs);
    Vector result(by_left_step ? dof_ : inputs[k].size());
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] = derivative([&](Wide h) {
        std::vector<Vector> moved = inputs;
        if (by_left_step) {
          moved[k] = mul(exp(step(dof_, i, h)), inputs[k]);
        } else {
          moved[k][i] += h;
        }
        const Vector output = forward(op, moved);
        const bool is_element = row.arguments[row.inputs].kind == Kind::element;
        return dot(grad, is_element ? log(mul(output, inv(unmoved))) : output);
      });
    }
    return result;
  }

private:
  Vector within(Vector whole, const Vector& own) const {
    for (std::size_t i = 0; i < own.size(); ++i) {
      whole.at(first_ + i) = own[i];
    }
    return whole;
  }
  Vector whole_element(const Vector& x) const { return within({0, 0, 0, 0, 0, 0, 1, 1}, x); }
  Vector own(const Vector& whole) const {
    return {whole.begin() + first_, whole.end() - (has_scale(group_) ? 0 : 1)};
  }
  static Matrix square(const Vector& flat) {
    return Matrix::of(4, [&](int i, int j) { return flat[4 * i + j]; });
  }
  Vector element(const Matrix& m, const Vector& q, Wide s) const {
    return own({m.at[0][3], m.at[1][3], m.at[2][3], q[0], q[1], q[2], q[3], s});
  }
  Vector quaternion(const Vector& x) const {
    return {x.begin() + 3 - first_, x.begin() + 7 - first_};
  }

  Vector unit(Vector x) const {
    const Vector q = quaternion(x);
    for (int i = 0; i < 4; ++i) {
      x.at(3 - first_ + i) /= std::sqrt(dot(q, q));
    }
    return x;
  }

  Matrix hat(const Vector& a) const {
    const Vector v = within(Vector(7), a);
    return {4, {{{v[6], -v[5], v[4], v[0]}, {v[5], v[6], -v[3], v[1]}, {-v[4], v[3], v[6], v[2]}}}};
  }

  /// The generators are orthogonal.
  Vector vee(const Matrix& m) const {
    Vector a(dof_);
    for (int i = 0; i < dof_; ++i) {
      const Vector generator = hat(step(dof_, i, 1)).flat();
      a[i] = dot(generator, m.flat()) / dot(generator, generator);
    }
    return a;
  }

  Matrix matrix(const Vector& x) const {
    const Vector v = whole_element(unit(x));
    const Matrix u = hat(own({0, 0, 0, v[3], v[4], v[5], 0}));
    Matrix m = (Matrix::identity(4) + u * (2 * v[6]) + u * u * 2) * v[7];
    for (int i = 0; i < 4; ++i) {
      m.at[i][3] = i < 3 ? v[i] : 1;
    }
    return m;
  }

  Vector exp(const Vector& a) const {
    const Vector v = within(Vector(7), a);
    const Matrix turn = (left_product(v[3], v[4], v[5], 0) * 0.5L).exp_series().first;
    return element(hat(a).exp_series().first, turn * Vector{0, 0, 0, 1}, std::exp(v[6]));
  }

  Vector log(const Vector& x) const {
    const Vector v = whole_element(x);
    const Wide sin = std::hypot(v[3], v[4], v[5]);
    const Wide rate = sin == 0 ? 0 : std::copysign(2 * std::atan2(sin, std::abs(v[6])), v[6]) / sin;
    Vector a{0, 0, 0, rate * v[3], rate * v[4], rate * v[5], std::log(v[7])};
    std::ranges::copy(hat(own(a)).block(0, 3).exp_series().second.inverse() * v, a.begin());
    return own(a);
  }

  Vector inv(const Vector& x) const {
    const Vector v = whole_element(unit(x));
    return element(matrix(x).inverse(), {-v[3], -v[4], -v[5], v[6]}, 1 / v[7]);
  }

  /// The quaternion keeps the length of y's.
  Vector mul(const Vector& x, const Vector& y) const {
    const Vector v = whole_element(unit(x));
    return element(matrix(x) * matrix(y), left_product(v[3], v[4], v[5], v[6]) * quaternion(y),
                   v[7] * whole_element(y)[7]);
  }

  /// By Newton's iteration for the polar decomposition, unscaled. Not for half turns.
  Vector from_matrix(const Matrix& m) const {
    const auto length = [](const Matrix& a) { return std::sqrt(dot(a.flat(), a.flat())); };
    Matrix r = m.block(0, 3) * (1 / length(m.block(0, 3)));
    for (Wide change = 1; change > 1e-10L;) { // the error is the square of the last change
      const Matrix next = (r + r.inverse().transposed()) * 0.5L;
      change = length(next + r * -1);
      r = next;
    }
    const Vector q{r.at[2][1] - r.at[1][2], r.at[0][2] - r.at[2][0], r.at[1][0] - r.at[0][1],
                   1 + r.at[0][0] + r.at[1][1] + r.at[2][2]};
    return unit(element(m, q, dot(r.flat(), m.block(0, 3).flat()) / 3));
  }

  Matrix on_generators(const std::function<Matrix(const Matrix&)>& map) const {
    Matrix columns{dof_};
    for (int j = 0; j < dof_; ++j) {
      const Vector column = vee(map(hat(step(dof_, j, 1))));
      for (int i = 0; i < dof_; ++i) {
        columns.at[j][i] = column[i];
      }
    }
    return columns.transposed();
  }
  Matrix adjoint(const Vector& x) const {
    const Matrix m = matrix(x);
    return on_generators([&, inverse = m.inverse()](const Matrix& e) { return m * e * inverse; });
  }
  Matrix bracket(const Vector& a) const {
    return on_generators([m = hat(a)](const Matrix& e) { return m * e + e * m * -1; });
  }
  Matrix jacobian(const Vector& a) const { return bracket(a).exp_series().second; }
  Matrix right_jacobian(const Vector& a) const { return adjoint(inv(exp(a))) * jacobian(a); }

  Matrix values_by_step(const Vector& x) const {
    return Matrix::of(dof_ + 1, [&](int i, int j) {
      return j == dof_ ? 0 : derivative([&](Wide h) { return mul(exp(step(dof_, j, h)), x)[i]; });
    });
  }

  Group group_;
  int first_; ///< where the group's values start among Sim3's
  int dof_;
};

} // namespace

std::vector<LieRow> true_outputs(Group group, Op op, const std::vector<LieRow>& inputs) {
  const Oracle oracle(group);
  const detail::Signature& row = detail::signature(op);
  std::vector<Vector> wide(inputs.size());
  std::ranges::transform(inputs, wide.begin(),
                         [](const LieRow& r) { return Vector(r.begin(), r.end()); });

  std::vector<LieRow> outputs;
  for (int k = 0; k < row.outputs; ++k) {
    Vector output;
    if (row.is_backward()) {
      const auto forward_name = row.name.substr(0, row.name.rfind('_'));
      const Op forward =
          *std::ranges::find(all_ops, forward_name, [](Op o) { return detail::signature(o).name; });
      output = oracle.gradient(forward, wide[0], {wide.begin() + 1, wide.end()}, k,
                               row.arguments[k + 1].kind == Kind::element);
    } else {
      output = oracle.forward(op, wide);
    }
    outputs.emplace_back(output.begin(), output.end());
  }
  return outputs;
}

} // namespace torsor::test
