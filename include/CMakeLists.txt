configure_file(../cmake/config.hpp.in torsor/core/config.hpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.hpp)
list(FILTER headers EXCLUDE REGEX "^torsor/(batch|distributed)/")

add_library(torsor_headers INTERFACE)
add_library(Torsor::headers ALIAS torsor_headers)
target_sources(torsor_headers INTERFACE FILE_SET HEADERS
  BASE_DIRS . "${CMAKE_CURRENT_BINARY_DIR}"
  FILES ${headers} "${CMAKE_CURRENT_BINARY_DIR}/torsor/core/config.hpp")
target_compile_features(torsor_headers INTERFACE cxx_std_20)
target_link_libraries(torsor_headers INTERFACE Kokkos::kokkos)
set_target_properties(torsor_headers PROPERTIES VERIFY_INTERFACE_HEADER_SETS ${PROJECT_IS_TOP_LEVEL})
