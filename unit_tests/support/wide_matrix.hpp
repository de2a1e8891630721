#pragma once

#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace torsor::test {

using Wide = long double;
using WideVector = std::vector<Wide>;

/// A square matrix of up to 8 rows, for oracles.
struct WideMatrix {
  int size;
  std::array<std::array<Wide, 8>, 8> at{};

  static WideMatrix identity(int size) {
    WideMatrix m{size};
    for (int i = 0; i < size; ++i) {
      m.at[i][i] = 1;
    }
    return m;
  }

  template <class Entry>
  static WideMatrix of(int size, const Entry& entry) {
    WideMatrix m{size};
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) {
        m.at[i][j] = entry(i, j);
      }
    }
    return m;
  }

  WideMatrix block(int first, int count) const {
    return of(count, [&](int i, int j) { return at[first + i][first + j]; });
  }
  WideMatrix transposed() const {
    return of(size, [&](int i, int j) { return at[j][i]; });
  }
  WideMatrix operator+(const WideMatrix& m) const {
    return of(size, [&](int i, int j) { return at[i][j] + m.at[i][j]; });
  }
  WideMatrix operator*(Wide s) const {
    return of(size, [&](int i, int j) { return at[i][j] * s; });
  }
  WideMatrix operator*(const WideMatrix& m) const {
    return of(size, [&](int i, int j) {
      Wide sum = 0;
      for (int k = 0; k < size; ++k) {
        sum += at[i][k] * m.at[k][j];
      }
      return sum;
    });
  }
  WideVector operator*(const WideVector& v) const {
    WideVector product(size);
    for (int k = 0; k < size * size; ++k) {
      product[k / size] += at[k / size][k % size] * v[k % size];
    }
    return product;
  }

  WideVector flat() const {
    WideVector values;
    for (int i = 0; i < size; ++i) {
      values.insert(values.end(), at[i].begin(), at[i].begin() + size);
    }
    return values;
  }

  /// By Gauss-Jordan elimination with pivoting.
  WideMatrix inverse() const {
    WideMatrix left = *this;
    WideMatrix right = identity(size);
    for (int k = 0; k < size; ++k) {
      for (int i = k + 1; i < size; ++i) {
        if (std::abs(left.at[i][k]) > std::abs(left.at[k][k])) {
          std::swap(left.at[i], left.at[k]);
          std::swap(right.at[i], right.at[k]);
        }
      }
      for (int i = 0; i < size; ++i) {
        const Wide factor = left.at[i][k] / left.at[k][k];
        for (int j = 0; j < size && i != k; ++j) {
          left.at[i][j] -= factor * left.at[k][j];
          right.at[i][j] -= factor * right.at[k][j];
        }
      }
    }
    return of(size, [&](int i, int j) { return right.at[i][j] / left.at[i][i]; });
  }

  /// The sums of m^k / k! and of m^k / (k + 1)!, found for m / 512 and then doubled.
  std::pair<WideMatrix, WideMatrix> exp_series() const {
    const WideMatrix one = identity(size);
    const WideMatrix small = *this * (1.0L / 512);
    WideMatrix mean = one;
    for (int k = 16; k > 1; --k) {
      mean = one + small * mean * (1.0L / k);
    }
    WideMatrix excess = small * mean; // exp - 1, which loses nothing while it is small
    for (int doubling = 0; doubling < 9; ++doubling) {
      mean = mean + excess * mean * 0.5L;
      excess = excess * 2 + excess * excess;
    }
    return {one + excess, mean};
  }
};

} // namespace torsor::test
