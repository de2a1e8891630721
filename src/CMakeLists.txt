configure_file(../cmake/config.hpp.in "${PROJECT_BINARY_DIR}/include/torsor/core/config.hpp")

add_library(torsor
  core/pool.cpp
  core/rows.cpp
  core/version.cpp
  box/overlap.cpp
  box/properties.cpp)
add_library(Torsor::torsor ALIAS torsor)
torsor_set_compile_options(torsor)
set_target_properties(torsor PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(torsor
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
         "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
  PRIVATE .)
target_link_libraries(torsor PUBLIC Kokkos::kokkos)
set_property(SOURCE core/version.cpp PROPERTY COMPILE_DEFINITIONS
  "TORSOR_COMPILER=\"${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}\""
  "TORSOR_NATIVE=$<BOOL:${TORSOR_NATIVE}>")
