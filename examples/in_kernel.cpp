// Poses and a pair of boxes inside your own kernel: one box turns within another.
// Usage: in_kernel [BOXES.csv], whose first two rows are the boxes.

#include <torsor/box/box.hpp>
#include <torsor/lie/element.hpp>

#include <Kokkos_Core.hpp>

#include <cstdio>
#include <fstream>
#include <numbers>

using Box = torsor::PoseBox<double>;
using Pose = torsor::SE3<double>;

bool read_pair(const char* name, Box (&pair)[2]) {
  std::ifstream file(name);
  std::string header;
  file >> header;
  for (Box& box : pair) {
    torsor::Vec<double, 10> row{};
    for (double& value : row.values) {
      file.ignore() >> value;
    }
    box = Kokkos::bit_cast<Box>(row);
  }
  return file && header == "cx,cy,cz,sx,sy,sz,qx,qy,qz,qw";
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Box pair[] = {{{0, 0, 0}, {4, 2, 2}, {{0, 0, 0}, 1}}, {{0, 0, 0}, {4, 2, 1}, {{0, 0, 0}, 1}}};
  if (argc > 1 && !read_pair(argv[1], pair)) {
    std::fprintf(stderr, "%s must start with cx,cy,cz,sx,sy,sz,qx,qy,qz,qw and two rows\n",
                 argv[1]);
    return 2;
  }
  const Box still = pair[0];
  const torsor::Vec3<double> size = pair[1].size;

  // The second box starts at the first one's pose, and turns about its z axis.
  constexpr int steps = 5;
  const Kokkos::View<double*> iou("iou", steps);
  Kokkos::parallel_for(
      "turn", steps, KOKKOS_LAMBDA(int step) {
        const Pose start(still.centre, still.rotation);
        const Pose pose = start * Pose::exp({0, 0, 0, 0, 0, step * std::numbers::pi / 8});
        iou(step) = torsor::box::overlap(still, Box{pose.translation(), size, pose.rotation()}).iou;
      });

  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), iou);
  for (int step = 0; step < steps; ++step) {
    std::printf("%4.1f degrees: IoU %.6f\n", 22.5 * step, on_host(step));
  }
}
