#pragma once

#include "autograd/lie.hpp"
#include "lie/kernel_table.hpp"
#include "lie/signature.hpp"

/// A Lie op's whole backward pass on one row: from a gradient by the stored values of its result to
/// one for a step, back through the op, and from there to the stored values of its inputs.
namespace torsor::detail {

template <class First, class Second, class Third>
struct ThreeGradients {
  First first;
  Second second;
  Third third;
};

/// The backward passes for steps. Those of the composite ops chain the ones of their parts.
template <Op>
struct Backward;

#define TORSOR_BACKWARD(name)                                                                      \
  template <>                                                                                      \
  struct Backward<Op::name> : Call<Op::name##_backward> {};
TORSOR_BACKWARD(exp)
TORSOR_BACKWARD(log)
TORSOR_BACKWARD(inv)
TORSOR_BACKWARD(mul)
TORSOR_BACKWARD(adj)
TORSOR_BACKWARD(adjT)
TORSOR_BACKWARD(act)
TORSOR_BACKWARD(act4)
TORSOR_BACKWARD(as_matrix)
TORSOR_BACKWARD(from_matrix)
#undef TORSOR_BACKWARD

template <>
struct Backward<Op::retract> {
  template <class G>
  TORSOR_FUNCTION static Gradients<TangentOf<G>> with(const TangentOf<G>& grad, const G& /*x*/,
                                                      const TangentOf<G>& a) {
    return {lie::adjT(G::exp(a), grad), lie::exp_backward<G>(grad, a)};
  }
};

template <>
struct Backward<Op::relative> {
  /// One step of both X and Y changes nothing.
  template <class G>
  TORSOR_FUNCTION static Gradients<TangentOf<G>> with(const TangentOf<G>& grad, const G& x,
                                                      const G& /*y*/) {
    const TangentOf<G> by_y = lie::adjT(x.inverse(), grad);
    return {-by_y, by_y};
  }
};

template <>
struct Backward<Op::interpolate> {
  template <class G>
  TORSOR_FUNCTION static ThreeGradients<TangentOf<G>, TangentOf<G>, ScalarOf<G>>
  with(const TangentOf<G>& grad, const G& x, const G& y, const ScalarOf<G>& t) {
    const G between = x.between(y);
    const TangentOf<G> whole = between.log();
    const TangentOf<G> by_share = lie::exp_backward<G>(lie::adjT(x, grad), t * whole);
    const auto [by_x, by_y] =
        Backward<Op::relative>::with(lie::log_backward(t * by_share, between), x, y);
    return {grad + by_x, by_y, dot(by_share, whole)};
  }
};

/// What a gradient by the stored values of this kind of argument is.
constexpr Kind stored_gradient_kind(Kind kind) {
  return kind == Kind::element     ? Kind::stored_gradient
         : kind == Kind::transform ? Kind::matrix
                                   : kind;
}

constexpr Signature stored_backward_signature(Op op, std::string_view name, const char* label) {
  const Signature& forward = signature(op);
  Signature row(name, label,
                {{"grad", stored_gradient_kind(forward.arguments[forward.inputs].kind)}}, {});
  row.inputs += forward.inputs;
  row.outputs = forward.inputs;
  for (int i = 0; i < forward.inputs; ++i) {
    row.arguments[1 + i] = forward.arguments[i];
    row.arguments[row.inputs + i] = {"a gradient", stored_gradient_kind(forward.arguments[i].kind)};
  }
  return row;
}

#define TORSOR_SIGNATURE(name)                                                                     \
  stored_backward_signature(Op::name, #name "_backward", "torsor::lie::" #name "_backward"),
inline constexpr Signature stored_backward_signatures[] = {
    TORSOR_DIFFERENTIABLE_OPS(TORSOR_SIGNATURE)};
#undef TORSOR_SIGNATURE

/// Its place among the differentiable ops, or their number if it is not one.
constexpr int differentiable_place(Op op) {
  int place = 0;
  while (place < std::ssize(differentiable_ops) && differentiable_ops[place] != op) {
    ++place;
  }
  return place;
}

inline const Signature& stored_backward_signature(Op op) {
  require_known(op);
  const int place = differentiable_place(op);
  if (place == std::ssize(differentiable_ops)) {
    fail(signature(op).label, " has no derivative");
  }
  return stored_backward_signatures[place];
}

template <Op Which, int I>
inline constexpr Kind stored_kind_of =
    stored_backward_signatures[differentiable_place(Which)].arguments[I].kind;

/// The row function.
template <Group Id, Op Which, class = std::make_integer_sequence<int, signature(Which).inputs>>
struct StoredBackward;

template <Group Id, Op Which, int... Input>
struct StoredBackward<Id, Which, std::integer_sequence<int, Input...>> {
  static constexpr int outputs = sizeof...(Input);
  static constexpr int inputs = outputs + 1;
  static constexpr bool may_sum = outputs > 1;

  template <int I>
  struct FieldOf : Field<row_shape(stored_kind_of<Which, I>, Id).rows,
                         row_shape(stored_kind_of<Which, I>, Id).columns, false, true> {};

  template <class S, class Grad, class First, class... Others>
  TORSOR_FUNCTION static auto apply(const Grad& grad, const First& first, const Others&... others) {
    if constexpr (ignores_origin) {
      const Vec3<S> origin = Layout<Id>::unpack(first).translation;
      return at<S>(grad, moved<0>(first, origin), moved<1>(others, origin)...);
    } else {
      return at<S>(grad, first, others...);
    }
  }

private:
  /// These gradients are the same wherever the world's origin is. So it goes to the first element,
  /// where they lose no digits to a pose that is far away.
  static constexpr bool ignores_origin =
      Which == Op::act || Which == Op::mul || Which == Op::relative || Which == Op::interpolate;

  /// Only the elements that take points to the world move with it.
  template <int Later, class S, int Width>
  TORSOR_FUNCTION static Vec<S, Width> moved(const Vec<S, Width>& values, const Vec3<S>& origin) {
    if constexpr (Later == 0 || (Which != Op::act && Which != Op::mul && Width > 1)) {
      const auto [t, q, s] = Layout<Id>::unpack(values);
      return Layout<Id>::pack(t - origin, q, s);
    } else {
      return values;
    }
  }

  template <class S, class Grad, class... Columns>
  TORSOR_FUNCTION static auto at(const Grad& grad, const Columns&... columns) {
    using G = LieGroup<S, Id>;
    const auto by_steps =
        with_arguments<G>(grad, from_columns<G, kind_of<Which, Input>>(columns)...);
    return stored<G>(by_steps, columns...);
  }

  template <class G, class Grad, class... Arguments>
  TORSOR_FUNCTION static auto with_arguments(const Grad& grad, const Arguments&... arguments) {
    if constexpr (kind_of<Which, outputs> == Kind::element) {
      const G result = Call<Which>::template with<G>(arguments...);
      return Backward<Which>::template with<G>(lie::to_tangent_gradient<G>(grad, result.values()),
                                               arguments...);
    } else {
      return Backward<Which>::template with<G>(from_columns<G, stored_kind_of<Which, 0>>(grad),
                                               arguments...);
    }
  }

  template <class G, int I, class Gradient, class Columns>
  TORSOR_FUNCTION static Columns stored_for(const Gradient& gradient, const Columns& columns) {
    if constexpr (kind_of<Which, I> == Kind::element) {
      return lie::to_stored_gradient<G>(gradient, columns);
    } else if constexpr (kind_of<Which, I> == Kind::scalar) {
      return {gradient};
    } else {
      return to_columns(gradient);
    }
  }

  template <class G, class Found, class A>
  TORSOR_FUNCTION static A stored(const Found& found, const A& a) {
    return stored_for<G, 0>(found, a);
  }

  template <class G, class Found, class A, class B>
  TORSOR_FUNCTION static Gradients<A, B> stored(const Found& found, const A& a, const B& b) {
    return {stored_for<G, 0>(found.first, a), stored_for<G, 1>(found.second, b)};
  }

  template <class G, class Found, class A, class B, class C>
  TORSOR_FUNCTION static ThreeGradients<A, B, C> stored(const Found& found, const A& a, const B& b,
                                                        const C& c) {
    return {stored_for<G, 0>(found.first, a), stored_for<G, 1>(found.second, b),
            stored_for<G, 2>(found.third, c)};
  }
};

} // namespace torsor::detail
