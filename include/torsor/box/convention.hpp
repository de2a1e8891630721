#pragma once

#include <torsor/box/forms.hpp>
#include <torsor/math/euler.hpp>

namespace torsor::box {

/// How the rows of some other library or data set describe boxes.
struct Convention {
  enum Form : std::uint8_t {
    corners, ///< 24 values
    pose,    ///< position, sizes, quaternion
    yaw,     ///< position, sizes, radians about z
    euler,   ///< position, sizes, three angles
    aligned, ///< position, sizes
    planar,  ///< x, y, two sizes, radians about z. As a box it has height 1, centred on z = 0
    kitti,   ///< in the camera's frame: the centre of the bottom face, sizes, radians about y
  };

  Form form = pose;
  Vec3<int> sizes = {0, 1, 2}; ///< for each in turn, the box's own axis that it lies along
  bool w_first = false;
  bool at_bottom = false; ///< the position is the centre of the face at the box's own -z
  EulerOrder angles = {};

  /// From a form's name, and after commas whatever differs from Torsor's own forms:
  ///   wlh, hwl and so on  the order of length, width and height, or `wl` for the planar form
  ///   wxyz                for a quaternion
  ///   bottom              for the position
  ///   ZYX, xyz and so on  as for euler_order. The Euler form needs one
  /// So nuScenes's is "pose,wlh,wxyz". Throws Error for a word that does not suit the form.
  static Convention named(std::string_view name);

  /// The number of values in a row.
  TORSOR_FUNCTION constexpr int width() const {
    constexpr int widths[] = {24, 10, 7, 9, 6, 5, 7};
    return widths[form];
  }

  /// The one of Torsor's forms that holds all such boxes.
  TORSOR_FUNCTION constexpr BoxForm box_form() const {
    return form == corners                                    ? BoxForm::corners
           : form == yaw || form == aligned || form == planar ? BoxForm::yaw
                                                              : BoxForm::pose;
  }
};

} // namespace torsor::box
