#pragma once

#include <torsor/lie/groups.hpp>
#include <torsor/math/matrix.hpp>

/// Every group is Sim3 without some of its parts. Formulas are written once, on all the parts,
/// and these functions drop those that a group lacks, along with the work of computing them.
namespace torsor::detail {

/// Values in the order translation, rotation, scale, where the rotation takes R of them.
template <class S, int R>
struct Parts {
  Vec3<S> translation;
  Vec<S, R> rotation;
  S scale;
};

template <Group Id>
struct Layout {
  static constexpr bool translates = has_translation(Id);
  static constexpr bool scales = has_scale(Id);
  static constexpr int rotation_start = translates ? 3 : 0;
  static constexpr int others = rotation_start + (scales ? 1 : 0);

  template <class Item, int R>
  TORSOR_FUNCTION static Vec<Item, others + R>
  pack(const Vec3<Item>& translation, const Vec<Item, R>& rotation, const Item& scale) {
    Vec<Item, others + R> values;
    TORSOR_UNROLL
    for (int i = 0; i < others + R; ++i) {
      const int r = i - rotation_start;
      values[i] = r < 0 ? translation[i] : r < R ? rotation[r] : scale;
    }
    return values;
  }

  /// Missing parts are zero.
  template <class S, int N>
  TORSOR_FUNCTION static Parts<S, N - others> unpack(const Vec<S, N>& values) {
    Parts<S, N - others> parts{};
    parts.rotation = segment<rotation_start, N - others>(values);
    if constexpr (translates) {
      parts.translation = segment<0, 3>(values);
    }
    if constexpr (scales) {
      parts.scale = values[N - 1];
    }
    return parts;
  }

  /// The matrix [a b c; 0 d 0; 0 0 e] that acts on tangents.
  template <class S, int R>
  TORSOR_FUNCTION static Mat<S, others + R, others + 3>
  blocks(const Mat3<S>& a, const Mat3<S>& b, const Vec3<S>& c, const Mat<S, R, 3>& d, const S& e) {
    Mat<S, others + R, others + 3> m;
    TORSOR_UNROLL
    for (int i = 0; i < others + R; ++i) {
      const int r = i - rotation_start;
      m[i] = r < 0 ? pack(a[i], b[i], c[i]) : r < R ? pack({}, d[r], S(0)) : pack({}, Vec3<S>{}, e);
    }
    return m;
  }
};

/// The matrix [linear translation; 0 corner].
template <class S>
TORSOR_FUNCTION Mat4<S> homogeneous(const Mat3<S>& linear, const Vec3<S>& translation,
                                    const S& corner) {
  return {appended(linear[0], translation[0]), appended(linear[1], translation[1]),
          appended(linear[2], translation[2]), appended(Vec3<S>{}, corner)};
}

template <class S, int R, int C>
TORSOR_FUNCTION Mat3<S> linear_part(const Mat<S, R, C>& m) {
  return {segment<0, 3>(m[0]), segment<0, 3>(m[1]), segment<0, 3>(m[2])};
}

template <class S, int R>
TORSOR_FUNCTION Vec3<S> last_column(const Mat<S, R, 4>& m) {
  return {m[0][3], m[1][3], m[2][3]};
}

/// Whether this can be the last row of a transform: (0, 0, 0, 1), or zeros if it was never filled
/// in. A transposed pose has its translation here. The slack is relative to that 1, and admits what
/// a long computation in float leaves behind, also when its result is read as double.
template <class S>
TORSOR_FUNCTION auto is_affine_row(const Vec4<S>& row) {
  const S corner = select(row[3] > S(0.5), S(1), S(0));
  return sum(magnitudes(row - appended(Vec3<S>{}, corner))) <= S(256 * epsilon<float>);
}

} // namespace torsor::detail
