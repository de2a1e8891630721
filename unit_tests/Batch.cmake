# Tests of files, jobs and the program.

# Open MPI's settings for a test machine: it may have few cores, and only root.
set(mpi_environment OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_odls_base_sigkill_timeout=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  LSAN_OPTIONS=detect_leaks=0) # it leaks from plugins that are gone before a suppression can name them
set(launcher env ${mpi_environment} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})

if(TORSOR_HAS_MPI)
  torsor_add_tests(torsor_mpi_tests SOURCES batch/communicators.cpp batch/write.cpp
    distributed/search.cpp
    LIBRARIES Torsor::batch Torsor::distributed)
  add_test(NAME Communicators COMMAND ${launcher} 3 $<TARGET_FILE:torsor_mpi_tests> --gtest_brief=1)
  set_tests_properties(Communicators PROPERTIES TIMEOUT 120)
  set(torsor_three_ranks env OMP_NUM_THREADS=1 ${launcher} 3 PARENT_SCOPE)
endif()

if(NOT TORSOR_BUILD_PROGRAM)
  return()
endif()

if(TORSOR_HAS_HDF5)
  set(hdf5_areas JobSplitting JobProgress JobFaults JobReleased)
  set(hdf5_sources io/hdf5.cpp batch/faults.cpp batch/released.cpp batch/splitting.cpp)
endif()
if(TORSOR_HAS_METIS)
  set(metis_sources cli/optimize.cpp)
endif()
if(TORSOR_HAS_JSON)
  set(json_sources io/json.cpp)
endif()
torsor_add_tests(torsor_program_tests
  AREAS Io Program ReferenceData ${hdf5_areas}
  SOURCES
    io/damaged.cpp
    io/fuzz.cpp
    io/npy.cpp
    io/text.cpp
    cli/contact.cpp
    cli/convert.cpp
    cli/detections.cpp
    cli/inside.cpp
    cli/iou.cpp
    cli/lie.cpp
    cli/protocols.cpp
    cli/reference_data.cpp
    cli/trajectory.cpp
    ${hdf5_sources}
    ${json_sources}
    ${metis_sources}
  LIBRARIES torsor_files GTest::gmock_main)
add_library(torsor_faults MODULE support/faults.cpp)
target_link_libraries(torsor_faults PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(torsor_program_tests torsor_program torsor_faults)
# In a file, since Kokkos's nvcc_wrapper drops the spaces from a definition.
list(JOIN launcher " " launcher)
file(GENERATE OUTPUT paths/program_paths.hpp CONTENT "#pragma once
#define TORSOR_PROGRAM \"$<TARGET_FILE:torsor_program>\"
#define TORSOR_FAULTS \"$<TARGET_FILE:torsor_faults>\"
#define TORSOR_LAUNCHER \"${launcher}\"
")
target_include_directories(torsor_program_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/paths")
if(NOT TORSOR_REFERENCE_DATA)
  set_tests_properties(ReferenceData PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
endif()
