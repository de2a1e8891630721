#include "io/drawing.hpp"

#include "io/numbers.hpp"
#include "io/printable.hpp"
#include "io/svg.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iomanip>

namespace torsor::detail::io {
namespace {

struct Style {
  const char *name, *colour, *dashes;
  double fill;
};

/// By BoxRole. Labels are filled and detections are not, and what went wrong is dashed, so the
/// picture needs no colour.
constexpr Style styles[] = {
    {"label", colours::green, "none", 0.25},        {"missed label", colours::red, "4 2", 0.25},
    {"ignored label", colours::grey, "none", 0.15}, {"detection", colours::blue, "none", 0},
    {"false detection", colours::orange, "4 2", 0}, {"ignored detection", colours::grey, "1 2", 0}};

constexpr double picture_size = 900;
constexpr double margin = 50;

using Point = std::array<double, 2>;

/// By Andrew's monotone chain: the lower half from the left, and then the upper from the right.
std::vector<Point> outline_of(std::vector<Point> points) {
  std::ranges::sort(points);
  std::vector<Point> hull;
  for (int half = 0; half < 2; ++half, std::ranges::reverse(points)) {
    const std::size_t start = hull.size();
    for (const Point& next : points) {
      const auto turns_left = [&](const Point& a, const Point& b) {
        return (b[0] - a[0]) * (next[1] - a[1]) > (b[1] - a[1]) * (next[0] - a[0]);
      };
      while (hull.size() >= start + 2 && !turns_left(hull.end()[-2], hull.back())) {
        hull.pop_back();
      }
      hull.push_back(next);
    }
    hull.pop_back();
  }
  return hull;
}

/// Puts all boxes on the page, at one scale for both axes.
class Page {
public:
  Page(const Drawing& drawing, BirdsEye up)
      : across_(up == BirdsEye::x_up ? 1 : 0), ahead_(up == BirdsEye::z_up ? 1 : 2) {
    Point high{-HUGE_VAL, -HUGE_VAL};
    for (const DrawnBox& box : drawing.boxes) {
      for (const auto& corner : box.corners) {
        low_ = {std::min(low_[0], corner[across_]), std::min(low_[1], corner[ahead_])};
        high = {std::max(high[0], corner[across_]), std::max(high[1], corner[ahead_])};
      }
    }
    const double extent = std::max(high[0] - low_[0], high[1] - low_[1]);
    scale_ = (picture_size - 2 * margin) / (extent > 0 && std::isfinite(extent) ? extent : 1);
    height_ = 2 * margin + (drawing.boxes.empty() ? 0 : scale_ * (high[1] - low_[1]));
  }

  double height() const { return height_; }

  Point operator()(const std::array<double, 3>& corner) const {
    return {margin + scale_ * (corner[across_] - low_[0]),
            height_ - margin - scale_ * (corner[ahead_] - low_[1])};
  }

  /// A bar of a round length, with the directions of the axes.
  void draw_scale(Svg& svg) const {
    const double length = std::pow(10, std::floor(std::log10(200 / scale_)));
    svg.add("path", {{"d", text('M', margin, ' ', height_ - 26, "v6h", length * scale_, "v-6")},
                     {"fill", "none"},
                     {"stroke", "black"}});
    svg.add_text(margin + length * scale_ + 8, height_ - 18,
                 text(length, ", with ", "xyz"[across_], " to the right and ", "xyz"[ahead_],
                      " to the top"));
  }

private:
  int across_, ahead_;
  Point low_{HUGE_VAL, HUGE_VAL};
  double scale_, height_;
};

void draw_shape(Svg& svg, const std::string& path, const Style& style,
                const std::string& tip = {}) {
  svg.add("path",
          {{"d", path},
           {"stroke", style.colour},
           {"stroke-dasharray", style.dashes},
           {"fill", style.colour},
           {"fill-opacity", style.fill}},
          tip);
}

/// Its outline, and a stroke from its centre to the face at its own +x, which is its front.
std::string path_of(const DrawnBox& box, const Page& page) {
  std::vector<Point> points;
  Point centre{};
  Point front{};
  for (int k = 0; k < 8; ++k) {
    const Point& point = points.emplace_back(page(box.corners[k]));
    for (int axis = 0; axis < 2; ++axis) {
      centre[axis] += point[axis] / 8;
      front[axis] += k % 4 == 1 || k % 4 == 2 ? point[axis] / 4 : 0;
    }
  }
  std::string path;
  for (const auto& [x, y] : outline_of(points)) {
    path += text(path.empty() ? 'M' : 'L', x, ' ', y);
  }
  return path + text("ZM", centre[0], ' ', centre[1], 'L', front[0], ' ', front[1]);
}

/// VTK reads %XX in a string as that byte.
std::string vtk_word(const std::string& name) {
  std::ostringstream word;
  for (const unsigned char c : escaped(name)) {
    if (std::isalnum(c) != 0 || c == '_') {
      word << c;
    } else {
      word << '%' << std::hex << std::uppercase << std::setw(2) << std::setfill('0') << int{c};
    }
  }
  return word.str();
}

} // namespace

std::string svg_of(const Drawing& drawing, BirdsEye up) {
  const Page page(drawing, up);
  Svg svg(picture_size, page.height());
  int counts[std::size(styles)] = {};
  for (const DrawnBox& box : drawing.boxes) {
    const Style& style = styles[static_cast<int>(box.role)];
    ++counts[static_cast<int>(box.role)];
    draw_shape(svg, path_of(box, page), style,
               text(style.name, ", row ", box.row,
                    box.class_id >= 0 ? ", " + drawing.class_names[box.class_id] : "",
                    std::isnan(box.score) ? "" : text(", score ", box.score), box.remark));
  }
  svg.add_text(margin, 16, drawing.title);
  double x = margin;
  for (std::size_t role = 0; role < std::size(styles); ++role) {
    if (counts[role] > 0) {
      draw_shape(svg, text('M', x, " 26h18v10h-18Z"), styles[role]);
      svg.add_text(x + 22, 35, text(styles[role].name, ": ", counts[role]));
      x += 140;
    }
  }
  page.draw_scale(svg);
  return std::move(svg).finish();
}

std::string vtk_of(const Drawing& drawing) {
  constexpr int hexahedron = 12; // whose order of corners is Torsor's
  const std::size_t count = drawing.boxes.size();
  std::ostringstream vtk;
  const auto add_lines = [&](const std::string& heading, const auto& line_of) {
    vtk << heading << '\n';
    for (const DrawnBox& box : drawing.boxes) {
      vtk << line_of(box) << '\n';
    }
  };
  vtk << "# vtk DataFile Version 3.0\nrole:";
  for (int number = 0; const Style& style : styles) {
    vtk << (number > 0 ? ", " : " ") << number << ' ' << style.name;
    ++number;
  }
  add_lines(text("\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS ", 8 * count, " double"),
            [](const DrawnBox& box) {
              std::string line;
              for (const auto& [x, y, z] : box.corners) {
                line += text(shortest(x), ' ', shortest(y), ' ', shortest(z), ' ');
              }
              return line;
            });
  add_lines(text("CELLS ", count, ' ', 9 * count), [&](const DrawnBox& box) {
    std::string line = "8";
    for (int k = 0; k < 8; ++k) {
      line += text(' ', 8 * (&box - drawing.boxes.data()) + k);
    }
    return line;
  });
  add_lines(text("CELL_TYPES ", count), [](const DrawnBox& /*box*/) { return hexahedron; });
  add_lines(text("CELL_DATA ", count, "\nSCALARS role int\nLOOKUP_TABLE default"),
            [](const DrawnBox& box) { return static_cast<int>(box.role); });
  add_lines(text("FIELD boxes 3\nrow 1 ", count, " long"),
            [](const DrawnBox& box) { return box.row; });
  // Not all of VTK's readers take a NaN.
  add_lines(text("score 1 ", count, " double"),
            [](const DrawnBox& box) { return shortest(std::isfinite(box.score) ? box.score : 0); });
  add_lines(text("class 1 ", count, " string"), [&](const DrawnBox& box) {
    return vtk_word(box.class_id >= 0 ? drawing.class_names[box.class_id] : "none");
  });
  return vtk.str();
}

} // namespace torsor::detail::io
