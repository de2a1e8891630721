#pragma once

#include "io/source.hpp"

#include <torsor/lie/detail/signature.hpp>

namespace torsor::detail::batch {

/// The accepted names of each value in a row of this shape.
inline io::RowFormat lie_format(Kind kind, Group group, const Shape& shape) {
  using Columns = std::vector<std::vector<std::string>>;
  const auto of_group = [&](Columns translation, const Columns& rotation, const Columns& scale) {
    translation.resize(has_translation(group) ? 3 : 0);
    translation.insert(translation.end(), rotation.begin(), rotation.end());
    translation.insert(translation.end(), scale.begin(), scale.begin() + has_scale(group));
    return translation;
  };
  Columns columns;
  std::optional<Index> quaternion;
  if (shape.size() == 2) {
    for (Index k = 0; k < element_count(shape); ++k) {
      columns.push_back({text('m', k / shape[1], k % shape[1])});
    }
  } else if (kind == Kind::scalar) {
    columns = {{"t"}};
  } else if (kind == Kind::point || kind == Kind::point4) {
    columns = {{"x", "px"}, {"y", "py"}, {"z", "pz"}, {"w", "pw"}};
  } else if (kind == Kind::tangent || kind == Kind::gradient) {
    columns =
        of_group({{"tau_x"}, {"tau_y"}, {"tau_z"}}, {{"phi_x"}, {"phi_y"}, {"phi_z"}}, {{"sigma"}});
    columns.push_back({"padding"});
  } else {
    columns = of_group({{"tx", "x"}, {"ty", "y"}, {"tz", "z"}}, {{"qx"}, {"qy"}, {"qz"}, {"qw"}},
                       {{"s", "scale"}});
    if (!has_translation(group)) { // then x, y and z can only be the quaternion's
      for (int k = 0; k < 4; ++k) {
        columns[k].emplace_back(1, "xyzw"[k]);
      }
    }
    if (kind == Kind::element) {
      quaternion = has_translation(group) ? 3 : 0;
    }
  }
  columns.resize(element_count(shape));
  return {shape, columns, quaternion};
}

inline io::RowFormats lie_formats(Kind kind, Group group) {
  io::RowFormats formats;
  for (const Shape& shape : accepted_shapes(kind, group)) {
    formats.push_back(lie_format(kind, group, shape));
  }
  return formats;
}

} // namespace torsor::detail::batch
