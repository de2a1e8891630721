#pragma once

#include <torsor/lie/detail/exponential.hpp>
#include <torsor/lie/detail/layout.hpp>

namespace torsor::detail {

/// A tangent together with the sines and exponentials of its parts. For the logarithm of an
/// element those are read off the element, which is both quicker and more accurate.
template <class S, Group Id>
struct TangentParts {
  static_assert(!DualNumber<S>, "groups of dual numbers need <torsor/lie/dual.hpp>");

  using Shape = Layout<Id>;
  using Tangent = Vec<S, Shape::others + 3>;

  Vec3<S> tau;
  Turn<S> turn;
  Stretch<S> stretch;

  TORSOR_FUNCTION static TangentParts of_tangent(const Tangent& a) {
    const auto parts = Shape::unpack(a);
    return {parts.translation, Turn<S>::of(parts.rotation),
            Shape::scales ? Stretch<S>::of_sigma(parts.scale) : Stretch<S>{S(0), S(1)}};
  }

  template <class Element>
  TORSOR_FUNCTION static TangentParts of_log(const Element& x) {
    TangentParts parts{{},
                       Turn<S>::of(x.rotation()),
                       Shape::scales ? Stretch<S>::of_scale(x.scale()) : Stretch<S>{S(0), S(1)}};
    parts.tau = parts.tau_by_translation().matrix(parts.turn.axis) * x.translation();
    return parts;
  }

  TORSOR_FUNCTION Tangent values() const {
    return Shape::pack(tau, turn.angle * turn.axis, stretch.sigma);
  }

  /// That of the tangent's exponential.
  TORSOR_FUNCTION Vec3<S> translation() const {
    return spectrum().tau_by_tau.matrix(turn.axis) * tau;
  }

  TORSOR_FUNCTION auto left_jacobian() const { return matrix(spectrum()); }
  TORSOR_FUNCTION auto left_jacobian_inverse() const { return matrix(spectrum().inverse()); }

private:
  TORSOR_FUNCTION JacobianSpectrum<S> spectrum() const {
    if constexpr (Id == Group::Sim3) {
      return JacobianSpectrum<S>::of(turn, stretch);
    } else {
      return JacobianSpectrum<S>::of(turn);
    }
  }

  TORSOR_FUNCTION AxialMap<S> tau_by_translation() const {
    if constexpr (Id == Group::Sim3) {
      return spectrum().tau_by_tau.inverse();
    } else {
      return {S(1), turn.reciprocal_quotient()};
    }
  }

  TORSOR_FUNCTION auto matrix(const JacobianSpectrum<S>& j) const {
    return Shape::blocks(j.tau_by_tau.matrix(turn.axis), j.tau_by_phi(turn.axis, tau),
                         j.tau_by_sigma.matrix(turn.axis) * -tau, j.phi_by_phi.matrix(turn.axis),
                         S(1));
  }
};

} // namespace torsor::detail
