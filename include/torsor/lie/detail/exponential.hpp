#pragma once

#include <torsor/math/detail/complex.hpp>
#include <torsor/math/detail/series.hpp>
#include <torsor/math/quaternion.hpp>

/// The exponential map and its derivative, exact for all four groups.
///
/// hat(phi) + sigma multiplies by u = sigma along the axis of phi, and by z = u + v, v = i angle,
/// across it, where i is a quarter turn. So every block of a Jacobian is a divided difference of
/// exp over some of 0, u, v and z. Each of those is a mean of
///   E(x) = (e^x - 1) / x  and  F(x) = (E(x) - 1) / x
/// at u and v, weighted by u / z and v / z. Neither weight exceeds 1, since u and v are at right
/// angles, so nothing cancels and only F needs a series.
namespace torsor::detail {

/// E and F at one point.
template <class Number>
struct ExpQuotients {
  Number e, f;
};

/// F takes its series below this magnitude, where its closed form starts to cancel.
inline constexpr int series_limit = 1;

template <class S>
struct Turn {
  Vec3<S> axis; ///< fades to zero with a negligible angle
  S angle;      ///< never quite zero
  Complex<S> half;

  TORSOR_FUNCTION static Turn of(const Vec3<S>& phi) {
    const S length = floored_norm(phi);
    return {S(1) / length * phi, length, unit_complex(S(0.5) * length)};
  }

  /// The shorter way round.
  TORSOR_FUNCTION static Turn of(const Quaternion<S>& q) {
    const Complex<S> root{abs(q.w), floored_norm(q.xyz)};
    return {copysign(S(1), q.w) / root.im * q.xyz, S(2) * angle_in_first_quadrant(root), root};
  }

  TORSOR_FUNCTION Quaternion<S> quaternion() const { return {half.im * axis, half.re}; }

  TORSOR_FUNCTION ExpQuotients<Complex<S>> quotients() const {
    const S sinc = S(2) * half.im / angle;
    const Complex<S> e = sinc * half;
    const S series = angle * factorial_series<3, 2, 11, 19>(-angle * angle);
    return {e,
            {S(0.5) * sinc * sinc, select(angle < S(series_limit), series, (S(1) - e.re) / angle)}};
  }

  /// 1 / E, with half the rounding error of inverting it.
  TORSOR_FUNCTION Complex<S> reciprocal_quotient() const {
    const S half_angle = S(0.5) * angle;
    return {half_angle / half.im * half.re, -half_angle};
  }

private:
  TORSOR_FUNCTION static S floored_norm(const Vec3<S>& v) {
    return sqrt(dot(v, v) + S(by_precision<S>(1e-18F, 1e-40)));
  }
};

template <class S>
struct Stretch {
  S sigma, scale;

  TORSOR_FUNCTION static Stretch of_sigma(const S& value) { return {value, exp(value)}; }
  TORSOR_FUNCTION static Stretch of_scale(const S& value) { return {log(value), value}; }

  TORSOR_FUNCTION ExpQuotients<S> quotients() const {
    const auto small = abs(sigma) < S(series_limit);
    const S series = factorial_series<2, 1, 11, 19>(sigma);
    const S per_sigma = S(1) / select(small, S(1), sigma);
    const S e = select(small, S(1) + sigma * series, (scale - S(1)) * per_sigma);
    return {e, select(small, series, (e - S(1)) * per_sigma)};
  }
};

/// A linear map that commutes with turns about an axis.
template <class S>
struct AxialMap {
  S along;
  Complex<S> across;

  TORSOR_FUNCTION AxialMap inverse() const { return {S(1) / along, across.inverse()}; }

  TORSOR_FUNCTION Mat3<S> matrix(const Vec3<S>& axis) const {
    return plus_diagonal(cross_matrix(across.im * axis) + outer((along - across.re) * axis, axis),
                         across.re);
  }
};

/// A left Jacobian or its inverse, by how each part of the result answers to each part of a step.
template <class S>
struct JacobianSpectrum {
  AxialMap<S> tau_by_tau; ///< also takes tau to the translation of exp
  AxialMap<S> phi_by_phi;
  AxialMap<S> tau_by_sigma; ///< acts on -tau, and couples tau to a step in phi along the axis
  Complex<S> sideways;      ///< couples tau along the axis to a step in phi across it
  Complex<S> lengthways;    ///< couples tau across the axis to the same step

  /// Without scale, z is v.
  TORSOR_FUNCTION static JacobianSpectrum of(const Turn<S>& turn) {
    const auto [e, f] = turn.quotients();
    return {{S(1), e}, {S(1), e}, {S(0.5), f}, e - f, f};
  }

  TORSOR_FUNCTION static JacobianSpectrum of(const Turn<S>& turn, const Stretch<S>& stretch) {
    const auto [e_u, f_u] = stretch.quotients();
    const auto [e_v, f_v] = turn.quotients();
    const S z_squared = stretch.sigma * stretch.sigma + turn.angle * turn.angle;
    const Complex<S> u_share = stretch.sigma / z_squared * Complex<S>{stretch.sigma, -turn.angle};
    const Complex<S> v_share{turn.angle * turn.angle / z_squared, -u_share.im};
    const Complex<S> turned_share = u_share * (turn.half * turn.half);
    return {{e_u, e_u * turned_share + v_share * e_v},
            {S(1), e_v},
            {f_u, u_share * (f_u * turned_share + v_share * e_v) + v_share * (v_share * f_v)},
            f_u * turned_share + v_share * (e_v - f_v),
            f_u * u_share.conjugate() + v_share.conjugate() * f_v};
  }

  TORSOR_FUNCTION JacobianSpectrum inverse() const {
    const AxialMap<S> left = tau_by_tau.inverse();
    const AxialMap<S> right = phi_by_phi.inverse();
    return {left,
            right,
            {-left.along * tau_by_sigma.along, -left.across * tau_by_sigma.across},
            -left.across * sideways * right.across,
            -left.along * lengthways * right.across};
  }

  /// Written so that the axis appears only with factors that vanish with the angle.
  TORSOR_FUNCTION Mat3<S> tau_by_phi(const Vec3<S>& axis, const Vec3<S>& tau) const {
    const S along = dot(axis, tau);
    const Vec3<S> across = tau - along * axis;
    const S common = lengthways.re;
    const S shrink = along * sideways.im;
    const Complex<S>& twist = tau_by_sigma.across;
    return plus_diagonal(
        cross_matrix(common * tau + along * (sideways.re - common) * axis) +
            outer((twist.re - common) * cross(tau, axis) + twist.im * across + shrink * axis,
                  axis) +
            outer(axis, lengthways.im * across),
        -shrink);
  }
};

} // namespace torsor::detail
