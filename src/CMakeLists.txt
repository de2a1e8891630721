# The part of the library that the program uses, so that it can be built without the rest.
add_library(torsor_objects OBJECT
  core/host_tiles.cpp
  core/pool.cpp
  core/row_layout.cpp
  core/row_map.cpp
  core/sort.cpp
  core/version.cpp
  box/match.cpp
  box/nms.cpp
  box/overlap.cpp
  box/precision.cpp
  box/properties.cpp
  box/search.cpp
  box/sparse.cpp
  box/tree.cpp
  lie/batch.cpp
  lie/signature.cpp
  lie/so3.cpp
  lie/rxso3.cpp
  lie/se3.cpp
  lie/sim3.cpp
  tensor/binary_kernels.cpp
  tensor/checks.cpp
  tensor/copies.cpp
  tensor/copy_kernels.cpp
  tensor/creation.cpp
  tensor/device_loop.cpp
  tensor/dtype.cpp
  tensor/elementwise.cpp
  tensor/executor.cpp
  tensor/fold_kernels.cpp
  tensor/host_loop.cpp
  tensor/index_kernels.cpp
  tensor/loop.cpp
  tensor/reductions.cpp
  tensor/storage.cpp
  tensor/unary_kernels.cpp
  tensor/views.cpp
  dispatch/box.cpp
  dispatch/lie.cpp
  dispatch/names.cpp)
add_library(torsor $<TARGET_OBJECTS:torsor_objects>
  box/backward.cpp
  dispatch/box_backward.cpp
  tensor/dlpack.cpp
  tensor/indexing.cpp
  tensor/print.cpp
  tensor/products.cpp
  tensor/solvers.cpp
  tensor/svd.cpp
  tensor/vendor.cpp)
add_library(Torsor::torsor ALIAS torsor)

foreach(target torsor_objects torsor)
  torsor_set_compile_options(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PUBLIC Torsor::headers)
endforeach()
set_target_properties(torsor PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})
target_link_libraries(torsor
  PRIVATE Kokkos::kokkoskernels $<BUILD_INTERFACE:dlpack::dlpack> LAPACK::LAPACK)
if(Kokkos_ENABLE_CUDA)
  target_link_libraries(torsor PRIVATE CUDA::cublas CUDA::cusolver)
endif()
set_property(SOURCE core/version.cpp PROPERTY COMPILE_DEFINITIONS
  "TORSOR_COMPILER=\"${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}\""
  "TORSOR_NATIVE=$<BOOL:${TORSOR_NATIVE}>")

if(TORSOR_BUILD_BATCH)
  include(Batch.cmake)
endif()
