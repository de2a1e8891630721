# An application has exactly one Kokkos, so take the one it already has.
if(NOT TARGET Kokkos::kokkos)
  # Kokkos's version file rejects a later major version, so no minimum is asked for.
  find_package(Kokkos REQUIRED)
  if(Kokkos_VERSION VERSION_LESS 4.7)
    message(FATAL_ERROR "Torsor needs Kokkos 4.7 or newer, and ${Kokkos_DIR} has ${Kokkos_VERSION}")
  endif()
endif()

if(NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels REQUIRED)
endif()
if(NOT TARGET dlpack::dlpack)
  # Its version file says 0.6 in releases up to 1.3, so no minimum is asked for.
  find_package(dlpack REQUIRED)
endif()
find_package(LAPACK REQUIRED)
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()

set(TORSOR_HAS_HDF5 OFF)
if(TORSOR_ENABLE_HDF5 STREQUAL "AUTO")
  find_package(HDF5 1.10 COMPONENTS C)
  set(TORSOR_HAS_HDF5 ${HDF5_FOUND})
elseif(TORSOR_ENABLE_HDF5)
  find_package(HDF5 1.10 REQUIRED COMPONENTS C)
  set(TORSOR_HAS_HDF5 ON)
endif()
