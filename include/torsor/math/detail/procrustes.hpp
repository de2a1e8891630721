#pragma once

#include <torsor/math/quaternion.hpp>

namespace torsor::detail {

/// The rotation R, with w >= 0, for which <R, m> is greatest. Unlike the polar factor it exists for
/// every m, mirroring or singular. Where several are as good, this is one of them.
///
/// Its quaternion is the dominant eigenvector of quaternion_products(m) (Horn, JOSA A 4(4), 1987).
/// That matrix has the eigenvalues 1 +- a +- b +- c in m's singular values, so none is negative
/// once a + b + c <= 1. Each squaring then squares their ratios, until only the greatest is left.
template <class T>
KOKKOS_FUNCTION Quaternion<T> best_rotation(const Mat3<T>& m) {
  const Vec<T, 9> unit = T(0.5) * normalize(flattened(m));
  Mat4<T> power =
      quaternion_products(Mat3<T>{segment<0, 3>(unit), segment<3, 3>(unit), segment<6, 3>(unit)});
  // So many would part two eigenvalues that differ by a single rounding.
  constexpr int most_squarings = std::numeric_limits<Real<T>>::digits + 6;
  T size = 0;
  for (int i = 0; i < most_squarings && !(size > 1 - 16 * epsilon<T>); ++i) {
    power = 1 / (power[0][0] + power[1][1] + power[2][2] + power[3][3]) * power;
    power = power * power;
    size = power[0][0] + power[1][1] + power[2][2] + power[3][3]; // 1 for a matrix of rank one
  }
  int best = 3;
  for (int i = 0; i < 3; ++i) {
    best = power[i][i] > power[best][best] ? i : best;
  }
  return Quaternion<T>::from_values(copysign(T(1), power[best][3]) * normalize(power[best]));
}

} // namespace torsor::detail
