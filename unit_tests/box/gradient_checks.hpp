#pragma once

#include "box/scenes.hpp"

#include <torsor/box/backward.hpp>

#include <functional>
#include <numeric>

namespace torsor::test {

using Objective = std::function<double(const BoxValues&, const BoxValues&)>;

/// The bound that docs/boxes.md gives.
template <class T>
inline constexpr double gradient_tolerance = sizeof(T) == 4 ? 2e-7 : 1e-8;

/// Each value in turn, or for corners each of the twelve affine motions.
inline std::vector<BoxValues> directions_of(const BoxValues& box) {
  std::vector<BoxValues> directions(box.size() == 24 ? 12 : box.size(), BoxValues(box.size()));
  for (std::size_t d = 0; d < directions.size(); ++d) {
    for (std::size_t k = 0; k < 8 && box.size() == 24; ++k) {
      directions[d][3 * k + d % 3] = d < 9 ? box[3 * k + d / 3] : 1;
    }
    directions[d][d] += box.size() == 24 ? 0 : 1;
  }
  return directions;
}

/// Returns the worst error against central differences of the exact value. The gradients of b may
/// be left out.
inline double worst_error(const Objective& exact, const Table& a, const Table& b,
                          const Gradients<Table>& found) {
  constexpr double step = 1e-6;
  double worst = 0;
  for (std::int64_t row = 0; row < a.rows(); ++row) {
    for (const bool of_a : {true, false}) {
      if (!of_a && found.second.values.empty()) {
        continue;
      }
      const BoxValues own = (of_a ? a : b).row(row);
      for (const BoxValues& direction : directions_of(own)) {
        const auto moved = [&](double by) {
          BoxValues box = own;
          std::ranges::transform(own, direction, box.begin(),
                                 [&](double x, double d) { return x + by * d; });
          return of_a ? exact(box, b.row(row)) : exact(a.row(row), box);
        };
        const auto slope = [&](double h) { return (moved(h) - moved(-h)) / (2 * h); };
        // At a kink a central difference is off in proportion to its step, which this cancels.
        const double derivative = 2 * slope(step) - slope(2 * step);
        const BoxValues gradient = (of_a ? found.first : found.second).row(row);
        const double error =
            std::inner_product(gradient.begin(), gradient.end(), direction.begin(), -derivative);
        worst = std::isnan(error) ? HUGE_VAL : std::max(worst, std::abs(error));
      }
    }
  }
  return worst;
}

template <class Space, class T>
auto filled(std::int64_t rows, double value, int columns = 1) {
  return upload<Space, T>({columns, std::vector<double>(rows * columns, value)});
}

/// Sheared, of either handedness, and exact in float32.
inline Table parallelepipeds(RandomBoxes& random, int count, double spread) {
  Table table;
  for (int i = 0; i < count; ++i) {
    const auto coarse = [&](double size) {
      return (4096 * random.vector(-size, size)).cast<int>().cast<double>() / 4096;
    };
    const detail::Parallelepiped<double> solid{
        {}, coarse(spread), {coarse(0.6), coarse(0.6), coarse(0.6)}};
    BoxValues corners;
    for (int k = 0; k < 8; ++k) {
      const Vec3<double> corner = corner_from_anchor(solid, detail::corner_index(k));
      corners.insert(corners.end(), std::begin(corner.values), std::end(corner.values));
    }
    table.append(corners);
  }
  return table;
}

template <class T>
std::vector<Table> boxes_of_each_form(unsigned seed, int count, double spread) {
  RandomBoxes random(seed);
  Table poses = random.boxes(count, spread);
  for (int i = 0; i < 4; ++i) {
    poses(0, 6 + i) *= -3;
  }
  return {rounded_to<T>(poses), rounded_to<T>(random.upright_boxes(count, spread)),
          parallelepipeds(random, count, spread / 2)};
}

} // namespace torsor::test
