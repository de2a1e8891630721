find_package(GTest REQUIRED)

# Helpers that need no Kokkos, and so no CUDA compiler.
add_library(torsor_test_support STATIC support/box_oracle.cpp support/files.cpp
  support/lie_oracle.cpp)
torsor_set_compile_options(torsor_test_support)
target_include_directories(torsor_test_support PUBLIC . ../include)
target_link_libraries(torsor_test_support PUBLIC GTest::gmock)
set_property(SOURCE support/files.cpp PROPERTY COMPILE_DEFINITIONS
  "TORSOR_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
  "TORSOR_REFERENCE_DATA=\"${TORSOR_REFERENCE_DATA}\"")

# Each area is one ctest entry, since a process takes a second to start on a GPU.
function(torsor_add_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "AREAS;SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  torsor_set_compile_options(${target})
  target_include_directories(${target} PRIVATE ../src)
  target_link_libraries(${target} PRIVATE torsor_test_support ${arg_LIBRARIES})
  if(NOT "Torsor::torsor" IN_LIST arg_LIBRARIES OR NOT Kokkos_ENABLE_CUDA)
    # The library holds the hot loops. This halves the time to compile the tests.
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  foreach(area IN LISTS arg_AREAS)
    add_test(NAME ${area} COMMAND ${target} --gtest_filter=${area}* --gtest_brief=1)
    set_tests_properties(${area} PROPERTIES FAIL_REGULAR_EXPRESSION "\\] 0 tests from")
  endforeach()
endfunction()

torsor_add_tests(torsor_unit_tests
  AREAS Core Math Box Lie Tensor Guest Docs
  SOURCES
    main.cpp
    docs.cpp
    guest.cpp
    core/pool.cpp
    core/sort.cpp
    math/vector.cpp
    box/accuracy.cpp
    box/batch.cpp
    box/forms.cpp
    box/gradients.cpp
    box/search.cpp
    lie/accuracy.cpp
    lie/batch.cpp
    lie/laws.cpp
    tensor/basics.cpp
    tensor/elementwise.cpp
    tensor/exchange.cpp
    tensor/indexing.cpp
    tensor/linalg.cpp
    tensor/reductions.cpp
    dispatch/tensor.cpp
  LIBRARIES Torsor::torsor Torsor::batch dlpack::dlpack)

include(Snippets.cmake)
target_include_directories(torsor_unit_tests PRIVATE "${snippets}")
add_executable(torsor_readme "${snippets}/readme.cpp")
target_link_libraries(torsor_readme PRIVATE Torsor::torsor)
add_test(NAME Readme COMMAND torsor_readme)
set_tests_properties(Readme PROPERTIES PASS_REGULAR_EXPRESSION "\\[1\\.?0* +0\\.3333")

add_test(NAME SpackOptions COMMAND ${CMAKE_COMMAND} "-DCACHE_FILE=${CMAKE_BINARY_DIR}/CMakeCache.txt"
  "-DRECIPE=${PROJECT_SOURCE_DIR}/spack/spack_repo/torsor/packages/torsor/package.py"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/package/spack_options.cmake")

# Open MPI's settings for a test machine: it may have few cores, and only root.
set(mpi_environment OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_odls_base_sigkill_timeout=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  LSAN_OPTIONS=detect_leaks=0) # it leaks from plugins that are gone before a suppression can name them
set(launcher env ${mpi_environment} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})

if(TORSOR_HAS_MPI)
  torsor_add_tests(torsor_mpi_tests SOURCES batch/communicators.cpp LIBRARIES Torsor::batch)
  add_test(NAME Communicators COMMAND ${launcher} 3 $<TARGET_FILE:torsor_mpi_tests> --gtest_brief=1)
  set_tests_properties(Communicators PROPERTIES TIMEOUT 120)
endif()

if(NOT TORSOR_BUILD_PROGRAM)
  return()
endif()

if(TORSOR_HAS_HDF5)
  set(hdf5_areas JobSplitting JobProgress JobFaults)
  set(hdf5_sources io/hdf5.cpp batch/faults.cpp batch/splitting.cpp)
endif()
torsor_add_tests(torsor_program_tests
  AREAS Io Program ReferenceData ${hdf5_areas}
  SOURCES
    io/fuzz.cpp
    io/text.cpp
    cli/detections.cpp
    cli/iou.cpp
    cli/lie.cpp
    cli/reference_data.cpp
    ${hdf5_sources}
  LIBRARIES torsor_files GTest::gmock_main)
add_library(torsor_faults MODULE support/faults.cpp)
target_link_libraries(torsor_faults PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(torsor_program_tests torsor_program torsor_faults)
list(JOIN launcher " " launcher)
target_compile_definitions(torsor_program_tests PRIVATE
  "TORSOR_PROGRAM=\"$<TARGET_FILE:torsor_program>\""
  "TORSOR_FAULTS=\"$<TARGET_FILE:torsor_faults>\""
  "TORSOR_LAUNCHER=\"${launcher}\"")
if(NOT TORSOR_REFERENCE_DATA)
  set_tests_properties(ReferenceData PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
endif()
