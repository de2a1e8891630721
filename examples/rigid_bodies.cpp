// Steps tumbling boxes on SE3, and finds those that overlap at each step.
// Usage: rigid_bodies [BOXES], by default 4,096 on a grid. Writes rigid_bodies.vtk for ParaView.

#include "example.hpp"

#include <torsor/batch/read.hpp>

#include <Kokkos_Random.hpp>

using namespace torsor;

using Pose = SE3<double>;
using Boxes = Kokkos::View<PoseBox<double>*>;

Boxes on_a_grid() {
  Boxes boxes("boxes", 4096);
  Kokkos::parallel_for(
      "grid", boxes.size(), KOKKOS_LAMBDA(int i) {
        const Vec3<int> cell{i % 16, i / 16 % 16, i / 256};
        boxes(i) = {1.5 * cell.cast<double>(), {1.4, 1, 0.6}, {{0, 0, 0}, 1}};
      });
  return boxes;
}

Boxes from_file(const std::string& name) {
  const Tensor poses = box::convert(batch::read_boxes(name), BoxForm::pose);
  Boxes boxes("boxes", poses.shape(0));
  from_view(boxes).copy_from(poses);
  return boxes;
}

void write_vtk(const Boxes& boxes, const Tensor& contacts) {
  const std::size_t count = boxes.size();
  std::ostringstream vtk;
  vtk << "# vtk DataFile Version 3.0\nboxes\nASCII\nDATASET UNSTRUCTURED_GRID\n"
      << "POINTS " << 8 * count << " double\n";
  for (const double value : box::convert(from_view(boxes), BoxForm::corners).to_vector<double>()) {
    vtk << value << ' ';
  }
  vtk << "\nCELLS " << count << ' ' << 9 * count;
  for (std::size_t corner = 0; corner < 8 * count; ++corner) {
    vtk << (corner % 8 == 0 ? "\n8 " : " ") << corner; // a hexahedron's are in our order
  }
  vtk << "\nCELL_TYPES " << count << '\n';
  for (std::size_t i = 0; i < count; ++i) {
    vtk << "12\n";
  }
  vtk << "CELL_DATA " << count << "\nSCALARS in_contact int\nLOOKUP_TABLE default\n";
  for (const int flag : contacts.to_vector<int>()) {
    vtk << flag << '\n';
  }
  write_file("rigid_bodies.vtk", vtk.str());
}

void simulate(const Arguments& arguments) {
  const Kokkos::DefaultExecutionSpace exec;
  const Boxes boxes = arguments.empty() ? on_a_grid() : from_file(arguments[0]);

  // Each body keeps its velocity and spin, in its own frame.
  const Kokkos::View<Pose::Tangent*> twists("twists", boxes.size());
  Kokkos::fill_random(as_view<double**>(from_view(twists)), Kokkos::Random_XorShift64_Pool<>(1), -1,
                      1);

  constexpr double time_step = 0.05;
  const Tensor contacts = Tensor::empty({boxes.extent_int(0)}, int32, exec);
  for (int step = 0; step <= 10; ++step) {
    const auto [pairs, volume, iou] = box::overlap_within(exec, boxes);
    std::cout << "step " << step << ": " << volume.size() << " pairs overlap, by a volume of "
              << from_view(volume).sum().item<double>() << '\n';
    contacts.fill(0).set({from_view(pairs)}, 1);
    if (step == 10) {
      write_vtk(boxes, contacts);
    }
    Kokkos::parallel_for(
        "move", boxes.size(), KOKKOS_LAMBDA(int i) {
          PoseBox<double>& box = boxes(i);
          const Pose moved = Pose(box.centre, box.rotation) * Pose::exp(time_step * twists(i));
          box = {moved.translation(), box.size, moved.rotation()};
        });
  }
}

int main(int argc, char** argv) {
  return run_example(argc, argv, simulate);
}
