#pragma once

#include <torsor/box/measure.hpp>
#include <torsor/core/skip.hpp>

#include <array>
#include <string_view>
#include <vector>

/// The rules by which detections are scored. Each holds the arrays that it needs besides the boxes,
/// classes and scores: N rows for the labels, and M for the detections.
namespace torsor::score {

/// The rule of box::evaluate.
struct Plain {
  std::vector<double> thresholds = {0.5};
  BirdsEye birds_eye = BirdsEye::off;
};

/// ScanNet's and SUN RGB-D's.
struct Indoor {
  std::vector<double> thresholds = {0.25, 0.5};
};

/// A class is a position in this list. The first three are scored, and any later number is some
/// other class.
inline constexpr std::array<std::string_view, 6> kitti_classes{"Car", "Pedestrian",     "Cyclist",
                                                               "Van", "Person_sitting", "DontCare"};

template <class Columns>
struct Kitti {
  /// (N, 7) and (M, 7), as in KITTI's files: truncated occluded alpha left top right bottom.
  Columns labels, detections;
  bool loose = false;           ///< 0.5, 0.25 and 0.25 for the bird's-eye and 3D scores
  BirdsEye up = BirdsEye::y_up; ///< z_up for boxes in the lidar's frame
};

/// A class is a position in this list. The last is not scored, but hides the cycles within it.
inline constexpr std::array<std::string_view, 11> nuscenes_classes{
    "car",        "truck",   "bus",          "trailer", "construction_vehicle", "pedestrian",
    "motorcycle", "bicycle", "traffic_cone", "barrier", "bicycle_rack"};

/// Boxes are in the global frame, with z up. A label without points is passed as an ignored one.
template <class Velocities, class Attributes, class Positions>
struct NuScenes {
  Velocities label_velocities, detection_velocities; ///< (N, 2) and (M, 2), NaN where unknown
  Attributes label_attributes, detection_attributes; ///< (N) and (M) int64, negative for none
  Positions vehicle;                                 ///< (frames, 2): its x and y
};

template <class Depths, class Rectangles = Skip>
struct Omni3d {
  Depths label_depths, detection_depths; ///< (N) and (M)

  /// (N, 4) and (M, 4): left top right bottom in the image. They are for data sets that do not
  /// label every object, where only detections near a label count. Other labels' rows hold NaN.
  Rectangles label_rectangles = {}, detection_rectangles = {};
};

template <class Columns>
Kitti(Columns, Columns, bool = false, BirdsEye = {}) -> Kitti<Columns>;
template <class Velocities, class Attributes, class Positions>
NuScenes(Velocities, Velocities, Attributes, Attributes, Positions)
    -> NuScenes<Velocities, Attributes, Positions>;
template <class Depths, class Rectangles = Skip>
Omni3d(Depths, Depths, Rectangles = {}, Rectangles = {}) -> Omni3d<Depths, Rectangles>;

} // namespace torsor::score
