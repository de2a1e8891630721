# An application that takes Torsor as an installed package, or from TORSOR_URL or TORSOR_FOLDER.
cmake_minimum_required(VERSION 3.25)
project(Application LANGUAGES CXX)
enable_testing()

set(part torsor CACHE STRING "headers, geometry, distributed or torsor")
find_package(Kokkos REQUIRED)
enable_language(${Kokkos_COMPILE_LANGUAGE})
set(flags_before "${CMAKE_CXX_FLAGS}|${CMAKE_BUILD_TYPE}")
if(TORSOR_URL)
  include(FetchContent)
  FetchContent_Declare(Torsor GIT_REPOSITORY "${TORSOR_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Torsor)
elseif(TORSOR_FOLDER)
  add_subdirectory("${TORSOR_FOLDER}" torsor)
else()
  find_package(Torsor 0.1 REQUIRED COMPONENTS ${part})
endif()

if(TARGET torsor_unit_tests OR TARGET torsor_perf_tests OR TARGET in_kernel OR TORSOR_NATIVE
   OR NOT flags_before STREQUAL "${CMAKE_CXX_FLAGS}|${CMAKE_BUILD_TYPE}")
  message(FATAL_ERROR "Torsor's own settings reached the application")
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_executable(application application.cpp)
target_link_libraries(application PRIVATE Torsor::${part})
target_compile_definitions(application PRIVATE "WITH_GEOMETRY=$<NOT:$<STREQUAL:${part},headers>>"
  "WITH_RANKS=$<STREQUAL:${part},distributed>" "WITH_TENSOR=$<STREQUAL:${part},torsor>")
torsor_compile_with_kokkos(application)
add_test(NAME application COMMAND application)
