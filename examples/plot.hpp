#pragma once

#include "example.hpp"

/// Line segments in space: (N, 2, 3), on any device.
struct Layer {
  const char* name;
  const char* colour;
  torsor::Tensor segments;
};

/// As an SVG picture, seen along the axis on which the last layer spreads least.
inline void plot(const std::string& file, const std::vector<Layer>& layers) {
  const torsor::Tensor points = layers.back().segments.reshape({-1, 3});
  const auto low = points.min(0).to_vector<double>();
  const auto spread = (points.max(0) - points.min(0)).to_vector<double>();
  const auto along = std::ranges::min_element(spread) - spread.begin();
  const auto x = along == 0 ? 1 : 0;
  const auto y = along == 2 ? 1 : 2;
  const double scale = 700 / std::max(std::ranges::max(spread), 1e-300);

  std::ostringstream svg;
  svg << R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 800" font-family="sans-serif">)"
      << R"(<rect width="800" height="800" fill="white"/>)";
  for (int row = 0; const auto& [name, colour, segments] : layers) {
    svg << "\n<path fill='none' stroke='" << colour << "' d='";
    const auto ends = segments.to_vector<double>();
    for (std::size_t i = 0; i < ends.size(); i += 3) {
      svg << (i % 6 == 0 ? 'M' : 'L') << 50 + scale * (ends[i + x] - low[x]) << ' '
          << 750 - scale * (ends[i + y] - low[y]);
    }
    svg << "'/>\n<text x='10' y='" << 20 * ++row << "' fill='" << colour << "'>" << name
        << "</text>";
  }
  write_file(file, svg.str() + "\n</svg>\n");
}
