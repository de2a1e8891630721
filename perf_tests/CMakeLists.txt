find_package(benchmark REQUIRED)

add_executable(torsor_perf_tests main.cpp box_overlap.cpp)
torsor_set_compile_options(torsor_perf_tests)
target_link_libraries(torsor_perf_tests PRIVATE Torsor::torsor benchmark::benchmark)
