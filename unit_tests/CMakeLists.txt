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
    box/birds_eye.cpp
    box/forms.cpp
    box/gradients.cpp
    box/search.cpp
    lie/accuracy.cpp
    lie/batch.cpp
    lie/laws.cpp
    lie/matrices.cpp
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

include(Batch.cmake)
