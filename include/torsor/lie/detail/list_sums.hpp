#pragma once

#include <torsor/lie/functions.hpp>
#include <torsor/math/detail/procrustes.hpp>

/// What means and alignments need to know of a list. The sums of two lists add up to those of both,
/// so one thread or many may gather them.
namespace torsor::detail {

template <class List>
using ItemOf = std::remove_cvref_t<decltype(std::declval<const List&>()[0])>;

template <class List>
concept ElementList = requires { typename ItemOf<List>::Tangent; };

struct EqualWeights {
  TORSOR_FUNCTION int operator[](std::size_t /*i*/) const { return 1; }
};

template <class S>
TORSOR_FUNCTION S checked_weight(const S& weight) {
  return weight > 0 ? weight : S(not_a_number<S>);
}

template <class G>
TORSOR_FUNCTION G no_element() {
  return {Trusted{}, G::Values::filled(not_a_number<ScalarOf<G>>)};
}

/// Without the parts that G lacks. All NaN unless the rest make an element.
template <class G>
TORSOR_FUNCTION G from_parts(const Parts<ScalarOf<G>, 4>& parts) {
  const auto values = Layout<G::group>::pack(parts.translation, parts.rotation, parts.scale);
  return is_valid(lie::validate<G>(values)) ? G(Trusted{}, values) : no_element<G>();
}

/// For a first guess at a mean, which averages each part by itself.
template <class S>
struct PartSums {
  S weight = 0;
  Vec3<S> translation{};
  Mat3<S> rotation{};
  S log_scale = 0;

  template <class G>
  TORSOR_FUNCTION static PartSums of(const G& x, const S& given) {
    const S w = checked_weight(given);
    return {w, w * x.translation(), w * rotation_matrix(x.rotation()), w * log(x.scale())};
  }

  TORSOR_FUNCTION friend PartSums operator+(const PartSums& a, const PartSums& b) {
    return {a.weight + b.weight, a.translation + b.translation, a.rotation + b.rotation,
            a.log_scale + b.log_scale};
  }

  template <class G>
  TORSOR_FUNCTION G mean() const {
    return from_parts<G>({translation / weight, best_rotation(S(1) / weight * rotation).values(),
                          exp(log_scale / weight)});
  }
};

/// The weighted sum of Log(E) over the errors E = M^-1 X. A step M Exp(d) changes each term by
/// -Jl^-1(Log E) d.
template <class G>
struct LogSums {
  TangentOf<G> logs{};
  typename G::Jacobian slope{};

  TORSOR_FUNCTION static LogSums of(const G& error, const ScalarOf<G>& weight) {
    const auto parts = PartsOf<G>::of_log(error);
    return {weight * parts.values(), weight * parts.left_jacobian_inverse()};
  }

  TORSOR_FUNCTION friend LogSums operator+(const LogSums& a, const LogSums& b) {
    return {a.logs + b.logs, a.slope + b.slope};
  }

  /// Gauss and Jordan's elimination needs no pivoting here: the slope is block triangular, and its
  /// diagonal blocks have positive definite symmetric parts short of a half turn.
  TORSOR_FUNCTION TangentOf<G> newton_step() const {
    LogSums own = *this;
    for (int k = 0; k < G::dof; ++k) {
      own.logs[k] = own.logs[k] / own.slope[k][k];
      own.slope[k] = own.slope[k] / own.slope[k][k];
      for (int i = 0; i < G::dof; ++i) {
        const ScalarOf<G> factor = i == k ? ScalarOf<G>(0) : own.slope[i][k];
        own.logs[i] = own.logs[i] - factor * own.logs[k];
        own.slope[i] -= factor * own.slope[k];
      }
    }
    return own.logs;
  }
};

/// Newton's method for a mean.
template <class G>
struct MeanSearch {
  /// It takes four steps on close elements. Rotations from all over the group take more, since each
  /// step moves some of them across the far side, where their logarithms jump.
  static constexpr int most_steps = 64;

  G mean;
  int small_steps = 0;

  /// The second small step settles the translation, whose equation is linear given the rest.
  TORSOR_FUNCTION bool is_over() const { return small_steps == 2 || !all_finite(mean.values()); }

  TORSOR_FUNCTION void advance(const LogSums<G>& sums) {
    const TangentOf<G> step = sums.newton_step();
    const auto [tau, phi, sigma] = Layout<G::group>::unpack(step);
    small_steps = dot(phi, phi) + sigma * sigma < epsilon<ScalarOf<G>> ? small_steps + 1 : 0;
    mean = mean * G::exp(step);
  }

  TORSOR_FUNCTION G result() const { return small_steps == 2 ? mean : no_element<G>(); }
};

/// Of pairs of points, about their own means, so that points far from the origin keep their digits.
template <class S>
struct Moments {
  S weight = 0;
  Vec3<S> from{}, to{}; ///< the means
  Mat3<S> products{};   ///< the sum of (to - its mean) (from - its mean)^T
  S squares = 0;        ///< the sum of |from - its mean|^2

  TORSOR_FUNCTION static Moments of(const Vec3<S>& point, const Vec3<S>& target, const S& given) {
    return {checked_weight(given), point, target, {}, 0};
  }

  /// Chan, Golub and LeVeque's rule for joining two variances.
  TORSOR_FUNCTION friend Moments operator+(const Moments& a, const Moments& b) {
    if (b.weight == 0) {
      return a;
    }
    const S total = a.weight + b.weight;
    const S share = b.weight / total;
    const Vec3<S> from_gap = b.from - a.from;
    const Vec3<S> to_gap = b.to - a.to;
    return {total, a.from + share * from_gap, a.to + share * to_gap,
            a.products + b.products + outer(a.weight * share * to_gap, from_gap),
            a.squares + b.squares + dot(a.weight * share * from_gap, from_gap)};
  }

  /// The sum of squares is s^2 squares - 2 s <R, products> and a constant. So the best R does not
  /// depend on s. A group that cannot translate turns about the origin, not about the means.
  TORSOR_FUNCTION Parts<S, 4> fit(Group group) const {
    const Vec3<S> off_centre = has_translation(group) ? Vec3<S>{} : weight * from;
    const Mat3<S> m = products + outer(to, off_centre);
    const Quaternion<S> q = best_rotation(S(1) / weight * m);
    const S scale =
        has_scale(group) ? inner(rotation_matrix(q), m) / (squares + dot(from, off_centre)) : S(1);
    return {has_translation(group) ? to - scale * rotate(q, from) : Vec3<S>{}, q.values(), scale};
  }
};

} // namespace torsor::detail
