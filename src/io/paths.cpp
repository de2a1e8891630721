#include "io/paths.hpp"

#include "io/svg.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>

namespace torsor::detail::io {
namespace {

constexpr double panel_side = 600;
constexpr double panel_margin = 30;
constexpr double legend_line = 16;

struct Extent {
  std::array<double, 3> low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  std::array<double, 3> high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  explicit Extent(std::span<const Paths> layers) {
    for (const Paths& paths : layers) {
      for (std::size_t i = 0; i < paths.points.size(); ++i) {
        low[i % 3] = std::min(low[i % 3], paths.points[i]);
        high[i % 3] = std::max(high[i % 3], paths.points[i]);
      }
    }
  }

  double length(int axis) const { return high[axis] - low[axis]; }
  double middle(int axis) const { return low[axis] + length(axis) / 2; }
};

/// 1, 2 or 5 times a power of ten, and no more than `most`.
double round_length(double most) {
  const double power = std::pow(10, std::floor(std::log10(most)));
  return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

} // namespace

std::string svg_of(const std::vector<std::vector<Paths>>& panels) {
  const Extent last({&panels.back().back(), 1});
  const int along = std::ranges::min({2, 1, 0}, {}, [&](int axis) { return last.length(axis); });
  const int right = along == 0 ? 1 : 0;
  const int up = along == 2 ? 1 : 2;
  double widest = 0;
  std::size_t most_layers = 0;
  for (const std::vector<Paths>& layers : panels) {
    widest = std::max({widest, Extent(layers).length(right), Extent(layers).length(up)});
    most_layers = std::max(most_layers, layers.size());
  }
  widest = std::isnormal(widest) ? widest : 1;
  const double top = legend_line * static_cast<double>(most_layers);
  const double pitch = panel_side + 2 * panel_margin;

  Svg svg(pitch * static_cast<double>(panels.size()), top + pitch + legend_line);
  double left = 0;
  for (const std::vector<Paths>& layers : panels) {
    const Extent extent(layers);
    double baseline = 4;
    for (const Paths& paths : layers) {
      std::ostringstream d;
      const auto draw_to = [&](char command, Index point) {
        const auto offset = [&](int axis) {
          return (paths.points[3 * point + axis] - extent.middle(axis)) / widest * panel_side;
        };
        d << command << std::fixed << std::setprecision(1) << left + pitch / 2 + offset(right)
          << ' ' << top + pitch / 2 - offset(up);
      };
      for (Index i = 0; paths.pairs.empty() && 3 * i < std::ssize(paths.points); ++i) {
        draw_to(i == 0 ? 'M' : 'L', i);
      }
      for (std::size_t i = 0; i < paths.pairs.size(); ++i) {
        draw_to(i % 2 == 0 ? 'M' : 'L', paths.pairs[i]);
      }
      svg.add("path", {{"d", d.str()}, {"fill", "none"}, {"stroke", paths.colour}});
      svg.add("text",
              {{"x", left + panel_margin}, {"y", baseline += legend_line}, {"fill", paths.colour}},
              paths.name);
    }
    left += pitch;
  }

  const double bar = round_length(widest / 4);
  const double end = panel_margin + bar / widest * panel_side;
  svg.add("path",
          {{"d", text('M', panel_margin, ' ', top + pitch, 'H', end)}, {"stroke", "black"}});
  svg.add_text(end + 6, top + pitch + 4,
               text(bar, ", with ", "xyz"[right], " to the right and ", "xyz"[up], " up"));
  return std::move(svg).finish();
}

} // namespace torsor::detail::io
