find_package(benchmark REQUIRED)

add_executable(torsor_perf_tests main.cpp box_contact.cpp box_overlap.cpp box_search.cpp lie.cpp
  scores.cpp tensor.cpp)
torsor_set_compile_options(torsor_perf_tests)
torsor_compile_with_kokkos(torsor_perf_tests)
target_link_libraries(torsor_perf_tests PRIVATE Torsor::torsor benchmark::benchmark)

find_package(Sophus QUIET)
if(Sophus_FOUND AND Kokkos_ENABLE_OPENMP AND NOT TORSOR_HAS_GPU)
  target_link_libraries(torsor_perf_tests PRIVATE Sophus::Sophus)
  set_property(SOURCE lie.cpp PROPERTY COMPILE_DEFINITIONS TORSOR_HAS_SOPHUS)
  # GCC warns of vector loads in branches of Eigen that never run.
  set_property(SOURCE lie.cpp PROPERTY COMPILE_OPTIONS -Wno-array-bounds)
endif()

find_package(mujoco 3.12 QUIET)
if(mujoco_FOUND AND NOT TORSOR_HAS_GPU)
  target_link_libraries(torsor_perf_tests PRIVATE mujoco::mujoco)
  set_property(SOURCE box_contact.cpp PROPERTY COMPILE_DEFINITIONS TORSOR_HAS_MUJOCO)
endif()

find_package(Ceres 2.2 QUIET)
if(Ceres_FOUND)
  add_executable(ceres_peer ceres_peer.cpp)
  target_compile_definitions(ceres_peer PRIVATE TORSOR_HAS_CERES)
  target_compile_options(ceres_peer PRIVATE $<$<BOOL:${TORSOR_NATIVE}>:-march=native>)
  target_link_libraries(ceres_peer PRIVATE Ceres::ceres)
endif()
