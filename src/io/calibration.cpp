#include "io/calibration.hpp"

#include "io/file_kind.hpp"
#include "io/names.hpp"
#include "io/records.hpp"

namespace torsor::detail::io {

std::array<double, 12> read_kitti_calibration(const std::filesystem::path& file) {
  if (kind_of(file) != FileKind::text) {
    fail(file.string(), " is not text, as KITTI's calibration files are");
  }
  std::ifstream stream = open_input(file);
  Records records(file, stream);
  std::vector<double> rectify;
  std::vector<double> to_camera;
  for (; records.row(); records.advance()) {
    const Record& row = records.current();
    const std::string name = plain_name(row.fields[0].substr(0, row.fields[0].find(':')));
    const bool rectifies = name == "r0rect" || name == "rrect";
    if (!rectifies && name != "trvelotocam" && name != "trvelocam") {
      continue;
    }
    std::vector<double>& values = rectifies ? rectify : to_camera;
    if (const std::size_t count = rectifies ? 9 : 12;
        row.fields.size() != 1 + count || !values.empty()) {
      records.fail_at(row, row.fields[0], " must come once, with ", count, " numbers");
    }
    for (std::size_t column = 1; column < row.fields.size(); ++column) {
      values.push_back(records.number(column));
    }
  }
  if (rectify.empty() || to_camera.empty()) {
    fail(file.string(), " lacks R0_rect or Tr_velo_to_cam, which KITTI's calibration files have");
  }
  std::array<double, 12> product{};
  for (std::size_t i = 0; i < product.size(); ++i) {
    for (std::size_t k = 0; k < 3; ++k) {
      product[i] += rectify[i / 4 * 3 + k] * to_camera[4 * k + i % 4];
    }
  }
  return product;
}

} // namespace torsor::detail::io
