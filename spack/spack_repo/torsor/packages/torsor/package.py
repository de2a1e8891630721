from pathlib import Path

from spack.package import (
    Executable,
    cache_extra_test_sources,
    conflicts,
    depends_on,
    join_path,
    license,
    run_after,
    variant,
    version,
    working_dir,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Torsor(CMakePackage, CudaPackage):
    """Batched 3D geometry for Kokkos: overlap of oriented boxes, Lie groups and a tensor."""

    # The checkout that holds this repository.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")
    test_requires_compiler = True

    version("main", branch="main")

    variant("openmp", default=True, description="Run host kernels on OpenMP threads")
    variant("mpi", default=True, description="Divide jobs among MPI ranks")
    variant("hdf5", default=True, description="Read and write HDF5 files")
    variant("shared", default=True, description="Build shared libraries")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type=("build", "run"))  # the stand-alone test runs it
    depends_on("cli11@2.1:", type="build")
    depends_on("dlpack@1:", type="build")
    depends_on("blas")
    depends_on("lapack")
    depends_on("mpi", when="+mpi")
    depends_on("hdf5@1.10: +mpi", when="+hdf5 +mpi")
    depends_on("hdf5@1.10: ~mpi", when="+hdf5 ~mpi")

    depends_on("kokkos@4.7:5 cxxstd=20")
    depends_on("kokkos-kernels@4.7:5")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos +serial", when="~openmp")
    depends_on("kokkos +shared", when="+shared")  # a process must have only one
    depends_on("kokkos ~cuda", when="~cuda")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos +cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")

    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU, as in cuda_arch=90")
    conflicts("%gcc@:11", msg="Torsor needs GCC 12 or newer")

    def compiler_args(self) -> list[str]:
        if self.spec.satisfies("~cuda"):
            return []
        return [self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx)]

    def cmake_args(self) -> list[str]:
        return [
            *self.compiler_args(),
            self.define("TORSOR_NATIVE", False),  # Spack's compiler wrapper sets the target
            self.define("TORSOR_BUILD_TESTS", False),
            self.define("TORSOR_BUILD_BENCHMARKS", False),
            self.define("TORSOR_BUILD_EXAMPLES", False),
            self.define_from_variant("TORSOR_ENABLE_MPI", "mpi"),
            self.define_from_variant("TORSOR_ENABLE_HDF5", "hdf5"),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
        ]

    @run_after("install")
    def keep_examples(self) -> None:
        cache_extra_test_sources(self, ["examples"])

    def test_examples(self) -> None:
        """build the examples against the installed package, and run them"""
        programs = self.spec["cmake"].prefix.bin
        cmake, ctest = Executable(programs.cmake), Executable(programs.ctest)
        with working_dir("examples-build", create=True):
            cmake(
                join_path(self.test_suite.current_test_cache_dir, "examples"),
                self.define("CMAKE_PREFIX_PATH", [spec.prefix for spec in self.spec.traverse()]),
                self.define("CMAKE_BUILD_TYPE", "Release"),
                *self.compiler_args(),
            )
            cmake("--build", ".")
            ctest("--output-on-failure")
