# Lists, in missing.txt, the packages of WANTED that CMake cannot find on this machine.
# found.cmake pins the others, so that they replace any stand-in from an earlier run.
cmake_minimum_required(VERSION 3.25)
project(Probe LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../cmake")
set(least_Kokkos 4.7)
set(least_HDF5 1.10)

set(missing "")
set(found "")
foreach(package IN LISTS WANTED)
  find_package(${package} QUIET)
  # Debian's reference BLAS is many times slower than a tuned one, so it serves only if asked for.
  if(package STREQUAL "LAPACK" AND BLAS_blas_LIBRARY AND BLA_VENDOR STREQUAL "All")
    file(REAL_PATH "${BLAS_blas_LIBRARY}" blas)
    if(blas MATCHES "^/usr/lib/[^/]+/blas/")
      set(LAPACK_FOUND FALSE)
    endif()
  endif()
  if(NOT ${package}_FOUND OR (least_${package} AND ${package}_VERSION VERSION_LESS least_${package}))
    string(APPEND missing "${package}\n")
  elseif(${package}_DIR)
    string(APPEND found "set(${package}_DIR \"${${package}_DIR}\" CACHE PATH \"\" FORCE)\n")
  endif()
endforeach()
file(WRITE "${PROJECT_BINARY_DIR}/missing.txt" "${missing}")
file(WRITE "${PROJECT_BINARY_DIR}/found.cmake" "${found}")
