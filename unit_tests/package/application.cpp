#include <torsor/torsor.hpp>
#if WITH_RANKS
#include <torsor/distributed/search.hpp>
#endif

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
#if WITH_GEOMETRY
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double**> twist("twist", 1, 6);
  const Kokkos::View<double**> cubes("cubes", 2, 7);
  const Kokkos::View<double**> pose("pose", 1, 7);
  Kokkos::deep_copy(cubes, 1);
  lie::apply(exec, parse_group("SE3"), Op::exp, twist, pose);
  if (box::overlap_within(exec, cubes).pairs.extent(0) != 1 ||
      !lie::validate<SE3>(exec, pose).empty()) {
    return 1;
  }
#endif
#if WITH_RANKS
  MPI_Init(&argc, &argv);
  const auto pairs = distributed::overlap_within(MPI_COMM_WORLD, exec, cubes).pairs.extent(0);
  MPI_Finalize();
  if (pairs != 1) {
    return 1;
  }
#endif
#if WITH_TENSOR
  const Tensor twice = 2 * Tensor::eye(20, float64, Device::kokkos_default());
  // This is 2 if an application's fast math reaches the library.
  iou += Tensor::ones({}, float64).exp().item<double>() - 2.718281828459045;
  iou += linalg::inverse(twice).max().item<double>() - 0.5;
#endif
  return std::abs(iou - 0.5) < 1e-12 ? 0 : 1;
}
