# Searches over MPI ranks. Jobs use the first two parts on one rank as well, where there is no MPI.
add_library(torsor_peers OBJECT distributed/peers.cpp)
torsor_set_up_library(torsor_peers WITHOUT_KOKKOS)
add_library(torsor_partition OBJECT distributed/partition.cpp)
torsor_set_up_library(torsor_partition)
set(distributed_objects $<TARGET_OBJECTS:torsor_peers> $<TARGET_OBJECTS:torsor_partition>)

if(TORSOR_HAS_MPI)
  add_library(torsor_distributed ${distributed_objects} distributed/search.cpp)
  add_library(Torsor::distributed ALIAS torsor_distributed)
  torsor_set_up_library(torsor_distributed)
  target_sources(torsor_distributed PUBLIC FILE_SET HEADERS BASE_DIRS ../include
    FILES ../include/torsor/distributed/search.hpp)
  set_target_properties(torsor_distributed PROPERTIES VERIFY_INTERFACE_HEADER_SETS ${PROJECT_IS_TOP_LEVEL})
  target_link_libraries(torsor_distributed PUBLIC torsor_geometry)
  foreach(target torsor_peers torsor_partition torsor_distributed)
    target_link_libraries(${target} PUBLIC MPI::MPI_CXX)
  endforeach()
endif()
