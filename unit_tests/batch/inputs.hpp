#pragma once

#include "support/hdf5_files.hpp"
#include "support/program.hpp"

#include <random>

namespace torsor::test {

/// Has seeded inputs in in.h5, for a job of each kind.
class JobTest : public ProgramTest {
protected:
  void SetUp() override {
    add_boxes("few", 70, 2);
    add_boxes("some", 600, 3);
    add_boxes("truth", 3000, 3);
    add_boxes("found", 3000, 3);
    add_boxes("wide", 8300, 3);
    add_random("poses", 6001, 7);
    add_random("points", 6001, 3);
    add_random("pose", 1, 7);
    add_boxes("thin", 12'000, 15);
    add_dataset(folder.path("in.h5"), "scan", H5T_IEEE_F32LE, {20'000, 4},
                uniform(80'000, 3, 9).data());
  }

  void add_random(const char* name, hsize_t rows, hsize_t width, hid_t type = H5T_IEEE_F64LE) {
    add_dataset(folder.path("in.h5"), name, type, {rows, width},
                uniform(rows * width, -1, 1).data());
  }

  /// In 60 frames and 2 classes, in no order.
  void add_boxes(const std::string& group, hsize_t rows, double spread) {
    std::vector<double> boxes = uniform(rows * 10, 0.5, 1.5);
    for (hsize_t k = 0; k < 3 * rows; ++k) {
      boxes[k / 3 * 10 + k % 3] *= 2 * spread;
    }
    const auto add = [&](const char* name, hid_t type, const std::vector<double>& values) {
      const hsize_t width = values.size() / rows;
      add_dataset(folder.path("in.h5"), (group + name).c_str(), type, {rows, width}, values.data(),
                  H5T_NATIVE_DOUBLE, {std::min<hsize_t>(rows, 64), width});
    };
    add("/boxes", H5T_IEEE_F32LE, boxes);
    add("/frame", H5T_STD_I32LE, uniform(rows, 0, 60));
    add("/class", H5T_STD_U8LE, uniform(rows, 0, 2));
    add("/score", H5T_STD_I16LE, uniform(rows, 0, 99));
  }

  StoredFile result(const std::string& name = "out.h5") const {
    return datasets_in(folder.path(name));
  }

  /// Each takes several chunks with --memory 1M, except `wide` and `eval`, which need more.
  static constexpr const char* dense = "iou in.h5:/some in.h5:/some";
  static constexpr const char* wide = "iou in.h5:/few in.h5:/wide";
  static constexpr const char* paired = "iou in.h5:/truth in.h5:/found --paired";
  static constexpr const char* sparse = "iou in.h5:/truth in.h5:/some --sparse";
  static constexpr const char* within = "iou in.h5:/some --sparse --min-iou 0.01";
  static constexpr const char* spilled = "iou in.h5:/thin --sparse"; ///< outgrows that memory
  static constexpr const char* contact = "contact in.h5:/truth in.h5:/found --paired";
  static constexpr const char* near = "contact in.h5:/thin --within 0.25 --patch";
  static constexpr const char* inside = "inside in.h5:/some in.h5:/scan";
  static constexpr const char* summed =
      "lie SE3 act_backward in.h5:/points in.h5:/pose in.h5:/points";
  static constexpr const char* logarithm = "lie SE3 log in.h5:/poses";
  static constexpr const char* nms = "nms in.h5:/found --threshold 0.05 --by-frame";
  static constexpr const char* eval = "eval in.h5:/truth in.h5:/found --threshold 0.02,0.1";

private:
  std::vector<double> uniform(hsize_t count, double low, double high) {
    std::vector<double> values(count);
    std::ranges::generate(values,
                          [&] { return std::uniform_real_distribution(low, high)(random_); });
    return values;
  }

  std::mt19937 random_{1};
};

} // namespace torsor::test
