#include <torsor/torsor.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  using namespace torsor;
  double iou = 0;
  Kokkos::parallel_reduce(
      1,
      KOKKOS_LAMBDA(int, double& sum) {
        const Vec3<double> centre = SE3<double>::exp({1, 0, 0, 0, 0, 0}).translation();
        sum += box::overlap(YawBox<double>{{}, {3, 1, 1}, 0}, YawBox<double>{centre, {3, 1, 1}, 0})
                   .iou;
      },
      iou);
#if WITH_LIBRARY
  const Tensor twice = 2 * Tensor::eye(20, float64, Device::kokkos_default());
  iou += linalg::inverse(twice).max().item<double>() - 0.5;
#endif
  return std::abs(iou - 0.5) < 1e-12 ? 0 : 1;
}
