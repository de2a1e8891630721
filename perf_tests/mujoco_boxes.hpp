#pragma once

#include <torsor/box/forms.hpp>
#include <torsor/core/error.hpp>

#include <mujoco/mujoco.h>

#include <memory>
#include <span>

namespace torsor::perf {

/// The same boxes in MuJoCo. Their rotation matrices are made here, outside the time.
class MujocoBoxes {
public:
  explicit MujocoBoxes(std::span<const PoseBox<double>> boxes) {
    const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(mj_makeSpec(), mj_deleteSpec);
    mjsBody* const world = mjs_findBody(spec.get(), "world");
    for (const auto& [centre, size, rotation] : boxes) {
      mjsGeom* const geom = mjs_addGeom(world, nullptr);
      geom->type = mjGEOM_BOX;
      geom->quat[0] = rotation.w;
      for (int k = 0; k < 3; ++k) {
        geom->pos[k] = centre[k];
        geom->size[k] = size[k] / 2;
        geom->quat[k + 1] = rotation.xyz[k];
      }
    }
    model_.reset(mj_compile(spec.get(), nullptr));
    if (!model_) {
      detail::fail("MuJoCo: ", mjs_getError(spec.get()));
    }
    data_.reset(mj_makeData(model_.get()));
    mj_kinematics(model_.get(), data_.get());
  }

  double distance(int a, int b) const {
    mjtNum witnesses[6];
    return mj_geomDistance(model_.get(), data_.get(), a, b, 10, witnesses);
  }

  /// The number of its points.
  int patch(int a, int b) const {
    mjPreContact points[mjMAXCONPAIR];
    return mjCOLLISIONFUNC[mjGEOM_BOX][mjGEOM_BOX](model_.get(), data_.get(), points, a, b, 0);
  }

private:
  std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model_{nullptr, mj_deleteModel};
  std::unique_ptr<mjData, decltype(&mj_deleteData)> data_{nullptr, mj_deleteData};
};

} // namespace torsor::perf
