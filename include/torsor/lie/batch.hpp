#pragma once

#include <torsor/core/detail/rows.hpp>
#include <torsor/lie/detail/signature.hpp>
#include <torsor/lie/element.hpp>

#include <vector>

namespace torsor {

struct InvalidElement {
  std::int64_t row;
  ElementStatus status;
};

namespace detail {

/// Inputs and outputs share one list, since the op that tells them apart may be a run-time value.
template <class T>
struct LieArgument {
  Rows<T> rows;
  bool read_only = false;
};

template <class T, class Exec, class View>
LieArgument<T> lower_argument(const View& view) {
  const Rows<const T> rows = lower<const T, Exec>(view);
  LieArgument<T> argument{{rows, const_cast<T*>(rows.data)}};
  if constexpr (!std::is_same_v<View, Skip>) {
    argument.read_only = std::is_const_v<typename View::value_type>;
  }
  return argument;
}

/// Compiled in the library, for every enabled execution space and for float and double.
template <class ExecutionSpace, class T>
struct LieBatch {
  static void run(const ExecutionSpace& exec, Group group, Op op,
                  std::span<const LieArgument<T>> arguments);
  static void status(const ExecutionSpace& exec, Group group, Kind kind, Rows<const T> values,
                     Rows<ElementStatus> status);
  static std::vector<InvalidElement> invalid(const ExecutionSpace& exec, Group group, Kind kind,
                                             Rows<const T> values);
};

template <class Exec, class First, class... Views>
void lower_and_run(const Exec& exec, Group group, Op op, const First& first,
                   const Views&... views) {
  using T = RealOf<First>;
  const LieArgument<T> arguments[] = {lower_argument<T, Exec>(first),
                                      lower_argument<T, Exec>(views)...};
  LieBatch<Exec, T>::run(exec, group, op, arguments);
}

template <Op Which>
inline constexpr int input_count = signature(Which).inputs;
template <Op Which>
inline constexpr int argument_count = signature(Which).inputs + signature(Which).outputs;

} // namespace detail

/// Batched calls on Views of any layout, such as `lie::act<SE3>(exec, poses, points, moved)`: one
/// for each row of TORSOR_LIE_OPS, taking that row's inputs and then its outputs.
///
/// An input with one row stands for all rows, and its gradient, if given one row, is their sum.
/// An output may be the same View as an input, or torsor::skip. A wrong shape throws Error. The
/// work is queued on `exec`, and a call that returns nothing does not wait for it.
namespace lie {

#define TORSOR_BATCHED_CALL(name, inputs, outputs)                                                 \
  template <template <class> class G, class Exec, class... Views>                                  \
    requires Kokkos::is_execution_space_v<Exec>                                                    \
  void name(const Exec& exec, const Views&... views) {                                             \
    static_assert(sizeof...(Views) == detail::argument_count<Op::name>,                            \
                  #name " takes the inputs " #inputs " and then the outputs " #outputs);           \
    detail::lower_and_run(exec, G<float>::group, Op::name, views...);                              \
  }
TORSOR_LIE_OPS(TORSOR_BATCHED_CALL)
#undef TORSOR_BATCHED_CALL

/// Each element's ElementStatus, (N).
template <template <class> class G, class Exec, class Elements, class Status>
void validate(const Exec& exec, const Elements& elements, const Status& status) {
  using T = detail::RealOf<Elements>;
  detail::LieBatch<Exec, T>::status(exec, G<T>::group, detail::Kind::element,
                                    detail::lower<const T, Exec>(elements),
                                    detail::lower<ElementStatus, Exec>(status));
}

/// The invalid rows, in order. Waits for `exec`.
template <template <class> class G, class Exec, class Elements>
std::vector<InvalidElement> validate(const Exec& exec, const Elements& elements) {
  using T = detail::RealOf<Elements>;
  return detail::LieBatch<Exec, T>::invalid(exec, G<T>::group, detail::Kind::element,
                                            detail::lower<const T, Exec>(elements));
}

} // namespace lie
} // namespace torsor
