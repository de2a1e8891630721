#pragma once

#include <torsor/core/detail/rows.hpp>
#include <torsor/lie/element.hpp>

namespace torsor::detail {

/// A group that is chosen at run time, as Sim3 in double with some parts held at the identity. One
/// kernel then serves all four, where a few wasted products matter less than the time to compile.
///
/// Its values are at(0), at(1) and so on.
struct AnyGroup {
  using Element = Sim3<double>;

  Group group;

  template <class At>
  TORSOR_FUNCTION Element::Values values(const At& at) const {
    return widened(at, Element().values());
  }
  template <class At>
  TORSOR_FUNCTION Element element(const At& at) const {
    return Element::from_values(values(at));
  }
  template <class At>
  TORSOR_FUNCTION Element::Tangent tangent(const At& at) const {
    return widened(at, Element::Tangent{});
  }

  /// The values of an element, or a tangent.
  template <int N, class At>
  TORSOR_FUNCTION void store(const Vec<double, N>& wide, const At& at) const {
    TORSOR_UNROLL
    for (int i = 0; i < N; ++i) {
      if (has<N>(i)) {
        auto& place = at(i - first());
        place = static_cast<std::remove_reference_t<decltype(place)>>(wide[i]);
      }
    }
  }

  /// The place among Sim3's values of this group's first.
  TORSOR_FUNCTION int first() const { return has_translation(group) ? 0 : 3; }

private:
  template <int N>
  TORSOR_FUNCTION bool has(int i) const {
    return i >= first() && (i < N - 1 || has_scale(group));
  }

  template <class At, int N>
  TORSOR_FUNCTION Vec<double, N> widened(const At& at, Vec<double, N> wide) const {
    TORSOR_UNROLL
    for (int i = 0; i < N; ++i) {
      if (has<N>(i)) {
        wide[i] = at(i - first());
      }
    }
    return wide;
  }
};

/// Values side by side, for AnyGroup.
template <class T>
struct ValuesAt {
  T* first;
  Index stride = 1;

  TORSOR_FUNCTION T& operator()(int i) const { return first[i * stride]; }
};

template <class T>
TORSOR_FUNCTION ValuesAt<T> values_at(T* first) {
  return {first};
}

/// One row of (N, size) values.
template <class T>
TORSOR_FUNCTION ValuesAt<T> values_at(const Rows<T>& rows, Index row) {
  return {&rows(row), rows.stride[1]};
}

/// One row of one list, of (B, N, size) values.
template <class T>
TORSOR_FUNCTION ValuesAt<T> values_at(const Rows<T>& rows, Index list, Index row) {
  return {&rows(list, row), rows.stride[2]};
}

} // namespace torsor::detail
