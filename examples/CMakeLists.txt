# Builds within Torsor, or by itself against an installed one.
cmake_minimum_required(VERSION 3.25)
project(TorsorExamples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(Torsor REQUIRED COMPONENTS batch)
  enable_language(${Kokkos_COMPILE_LANGUAGE})
  enable_testing()
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

function(add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  torsor_compile_with_kokkos(${name})
endfunction()

add_example(in_kernel Torsor::headers)
add_example(rigid_bodies Torsor::batch)
add_example(fit_box Torsor::batch)
add_example(trajectory_error Torsor::batch)

# expect(EXAMPLE CASE PATTERN FILE...), where the files are in TORSOR_REFERENCE_DATA.
function(expect example case pattern)
  list(TRANSFORM ARGN PREPEND "${TORSOR_REFERENCE_DATA}/")
  add_test(NAME Example.${example}.${case} COMMAND ${example} ${ARGN})
  set_tests_properties(Example.${example}.${case} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
  if(ARGN AND NOT TORSOR_REFERENCE_DATA)
    set_tests_properties(Example.${example}.${case} PROPERTIES DISABLED ON)
  endif()
endfunction()

expect(in_kernel generated " 0.0 degrees: IoU 0.500000.*90.0 degrees: IoU 0.200000")
expect(fit_box generated "step 0: mean IoU 0.000000.*step 1500: mean IoU 0.999")
expect(trajectory_error generated "Sim3. 0.000000, scale 2.000000")

expect(in_kernel aria " 0.0 degrees: IoU 0.291931" boxes/aria/boxes.csv)
expect(fit_box aria "step 1500: mean IoU 0.9" boxes/aria/boxes.csv)
expect(trajectory_error kitti
  "pairs 4541, APE .SE3. 1.303450, APE .Sim3. 0.937709, scale 1.004698, RPE 0.028120"
  trajectories/KITTI_00_gt.txt trajectories/KITTI_00_ORB.txt)
expect(trajectory_error rgbdslam
  "pairs 785, APE .SE3. 0.013470, APE .Sim3. 0.013389, scale 1.008001, RPE 0.005764"
  trajectories/freiburg1_xyz-groundtruth.txt trajectories/freiburg1_xyz-rgbdslam.txt)
expect(trajectory_error monocular
  "pairs 32, APE .SE3. 0.024302, APE .Sim3. 0.009755, scale 1.105622, RPE 0.025266"
  trajectories/freiburg1_xyz-groundtruth.txt trajectories/freiburg1_xyz-ORB_kf_mono.txt)

if(TARGET Torsor::solve)
  add_example(pose_graph Torsor::batch Torsor::solve)
  add_example(bundle_adjustment Torsor::solve)
  if(COMMAND torsor_set_compile_options) # it is also a benchmark
    torsor_set_compile_options(bundle_adjustment)
  endif()
  expect(pose_graph generated "optimum 0.000000 after")
  expect(pose_graph grid "start 120559.798.*optimum 1025.398" pose_graphs/smallGrid3D.g2o)
  expect(pose_graph garage "start 16723.840.*optimum 1.26252" pose_graphs/parking-garage.g2o)
  expect(pose_graph sphere "start 2577260.05.*optimum 1687.005" pose_graphs/sphere2500.g2o)
  expect(bundle_adjustment generated " to 0.000000 in .*: converged")
  expect(bundle_adjustment ladybug "cost 850912.46.* to 13344\\.(2|3[01]).*: converged"
    bundle/problem-49-7776-pre.txt)
endif()

# Torsor's own tests know how to start ranks on a test machine.
add_test(NAME Example.rigid_bodies COMMAND ${CMAKE_COMMAND} "-DPROGRAM=$<TARGET_FILE:rigid_bodies>"
  "-DCHECKPOINTS=${TORSOR_HAS_HDF5}" "-DLAUNCHER=${torsor_three_ranks}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/rigid_bodies_test.cmake")
