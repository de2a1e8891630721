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

if(NOT TORSOR_BUILD_BATCH)
  return()
endif()

# Files and jobs. Most of this needs no Kokkos, which spares it the CUDA compiler.
add_library(torsor_files OBJECT
  io/annotations.cpp
  io/csv.cpp
  io/file.cpp
  io/kitti.cpp
  io/read.cpp
  io/records.cpp
  io/source.cpp
  io/text_output.cpp)
add_library(torsor_stores OBJECT
  batch/file_store.cpp
  batch/journal.cpp
  batch/printing_store.cpp
  batch/ranks.cpp
  batch/read.cpp
  batch/result_file.cpp
  batch/run.cpp
  batch/workspace.cpp)
add_library(torsor_jobs OBJECT
  batch/eval.cpp
  batch/iou.cpp
  batch/lie.cpp
  batch/nms.cpp
  batch/scenes.cpp)
target_link_libraries(torsor_jobs PUBLIC Kokkos::kokkos)
foreach(target torsor_files torsor_stores torsor_jobs)
  torsor_set_compile_options(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target}
    PUBLIC . "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")
  target_link_libraries(${target} PUBLIC Threads::Threads $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
endforeach()
if(TORSOR_HAS_HDF5)
  target_sources(torsor_files PRIVATE io/hdf5_read.cpp io/hdf5_write.cpp)
  target_link_libraries(torsor_files PUBLIC HDF5::HDF5)
endif()

add_library(torsor_batch
  $<TARGET_OBJECTS:torsor_files> $<TARGET_OBJECTS:torsor_stores> $<TARGET_OBJECTS:torsor_jobs>)
add_library(Torsor::batch ALIAS torsor_batch)
target_sources(torsor_batch PUBLIC FILE_SET HEADERS BASE_DIRS ../include
  FILES ../include/torsor/batch/jobs.hpp ../include/torsor/batch/read.hpp)
set_target_properties(torsor_batch PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION}
  VERIFY_INTERFACE_HEADER_SETS ${PROJECT_IS_TOP_LEVEL})
target_link_libraries(torsor_batch PUBLIC torsor PRIVATE Threads::Threads)
if(TORSOR_HAS_MPI OR HDF5_IS_PARALLEL)
  target_link_libraries(torsor_batch PUBLIC MPI::MPI_CXX)
endif()
if(TORSOR_HAS_HDF5)
  target_link_libraries(torsor_batch PRIVATE HDF5::HDF5)
endif()

if(NOT TORSOR_BUILD_PROGRAM)
  return()
endif()

find_package(CLI11 REQUIRED)
add_library(torsor_arguments OBJECT cli/main.cpp)
torsor_set_compile_options(torsor_arguments)
target_link_libraries(torsor_arguments PRIVATE torsor_stores CLI11::CLI11)

add_executable(torsor_program cli/process.cpp)
add_executable(Torsor::program ALIAS torsor_program)
torsor_set_compile_options(torsor_program)
set_target_properties(torsor_program PROPERTIES OUTPUT_NAME torsor)
target_link_libraries(torsor_program
  PRIVATE torsor_arguments torsor_files torsor_stores torsor_jobs torsor_objects)
