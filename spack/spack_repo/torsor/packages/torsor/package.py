from pathlib import Path

from spack.package import (
    Executable,
    cache_extra_test_sources,
    conflicts,
    depends_on,
    extends,
    join_path,
    license,
    requires,
    run_after,
    variant,
    version,
    working_dir,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

ILP64_LIBRARIES = (
    "amdblis",
    "amdlibflame",
    "armpl-gcc",
    "blis",
    "essl",
    "intel-oneapi-mkl",
    "nvpl-blas",
    "nvpl-lapack",
    "openblas",
)


class Torsor(CMakePackage, CudaPackage, ROCmPackage):
    """Batched 3D geometry for Kokkos: overlap of oriented boxes, Lie groups and a tensor."""

    # The checkout that holds this repository.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")
    test_requires_compiler = True

    version("main", branch="main")

    variant("openmp", default=True, description="Run host kernels on OpenMP threads")
    variant("sycl", default=False, description="Run kernels on a SYCL device")
    variant("python", default=False, description="Build the Python module")
    variant("mpi", default=True, description="Divide jobs among MPI ranks")
    variant("hdf5", default=True, description="Read and write HDF5 files")
    variant("metis", default=True, description="Build the least-squares solver")
    variant("shared", default=True, description="Build shared libraries")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type=("build", "run"))  # the stand-alone test runs it
    depends_on("cli11@2.1:", type="build")
    depends_on("dlpack@1:", type="build")
    depends_on("rapidjson@1.1:", type="build")
    depends_on("blas")
    depends_on("lapack")
    depends_on("metis@5:", when="+metis")
    depends_on("mpi", when="+mpi")
    depends_on("hdf5@1.10: +mpi", when="+hdf5 +mpi")
    depends_on("hdf5@1.10: ~mpi", when="+hdf5 ~mpi")

    # Torsor passes 32-bit integers to these, under their usual names.
    for library in ILP64_LIBRARIES:
        conflicts(f"^{library} +ilp64", msg="Torsor needs a BLAS with 32-bit integers")
    depends_on("openblas symbol_suffix=none", when="^[virtuals=blas] openblas")

    extends("python", when="+python")
    depends_on("python@3.10:", when="+python", type=("build", "link", "run"))
    depends_on("py-nanobind@2.5:", when="+python", type="build")
    depends_on("py-numpy@2.1:", when="+python", type="run")

    depends_on("kokkos@4.7:5 cxxstd=20 ~hpx")
    depends_on("kokkos-kernels@4.7:5")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos +serial", when="~openmp")
    depends_on("kokkos +shared", when="+shared")  # a process must have only one
    depends_on("kokkos +pic", when="+python")
    for back_end in ("cuda", "rocm", "sycl"):
        depends_on(f"kokkos +{back_end}", when=f"+{back_end}")
        depends_on(f"kokkos ~{back_end}", when=f"~{back_end}")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    for target in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={target}", when=f"+rocm amdgpu_target={target}")

    # Only Clang and Cray's compiler take CUDA themselves. For the others Kokkos needs its wrapper
    # of nvcc, but does not ask for it.
    for compiler in ("gcc", "nvhpc", "oneapi", "aocc"):
        depends_on("kokkos +wrapper", when=f"+cuda %cxx={compiler}")
    depends_on("cuda@12.1:13", when="+cuda")

    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU, as in cuda_arch=90")
    for pair in ("+cuda +rocm", "+cuda +sycl", "+rocm +sycl"):
        conflicts(pair, msg="Kokkos has one GPU back end at a time")
    requires("%cxx=oneapi", when="+sycl", msg="SYCL needs Intel's compiler")
    conflicts("%gcc@:11", msg="Torsor needs GCC 12 or newer")

    def compiler_args(self) -> list[str]:
        """The compiler that Kokkos's own recipe chooses."""
        kokkos = self.spec["kokkos"]
        takes_hip = kokkos.satisfies("%cxx=clang") or kokkos.satisfies("%cxx=rocmcc")
        if kokkos.satisfies("+wrapper"):
            return [self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx)]
        if kokkos.satisfies("+rocm ~cmake_lang") and not takes_hip:
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        return []

    def python_args(self) -> list[str]:
        if self.spec.satisfies("~python"):
            return []
        python = self.spec["python"]
        return [
            self.define("Python_EXECUTABLE", python.command.path),
            self.define("TORSOR_INSTALL_PYTHONDIR", python.package.platlib),
        ]

    def blas_args(self) -> list[str]:
        """Otherwise CMake takes the first BLAS that it finds on the machine."""
        return [
            self.define("BLAS_LIBRARIES", self.spec["blas"].libs.joined(";")),
            self.define(
                "LAPACK_LIBRARIES", (self.spec["lapack"].libs + self.spec["blas"].libs).joined(";")
            ),
        ]

    def cmake_args(self) -> list[str]:
        return [
            *self.compiler_args(),
            *self.blas_args(),
            *self.python_args(),
            self.define_from_variant("TORSOR_BUILD_PYTHON", "python"),
            self.define("TORSOR_NATIVE", False),  # Spack's compiler wrapper sets the target
            self.define("TORSOR_BUILD_TESTS", False),
            self.define("TORSOR_BUILD_BENCHMARKS", False),
            self.define("TORSOR_BUILD_EXAMPLES", False),
            self.define("TORSOR_ENABLE_RapidJSON", True),
            self.define_from_variant("TORSOR_ENABLE_METIS", "metis"),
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
                *self.blas_args(),
            )
            cmake("--build", ".")
            ctest("--output-on-failure")
