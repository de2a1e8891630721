# Configurations that would fail much later, or build and then give wrong answers.

function(torsor_refuse)
  string(JOIN " " reason ${ARGN})
  message(FATAL_ERROR "Torsor cannot be built like this: ${reason}")
endfunction()

if(NOT TORSOR_BUILD_LIBRARY)
  return()
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  torsor_refuse("its SIMD lanes need GCC 12, and this is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

foreach(back_end HPX NEXTSILICON OPENACC OPENMPTARGET)
  if(Kokkos_ENABLE_${back_end})
    torsor_refuse("this Kokkos enables ${back_end}, for which Torsor has no runtime."
      "Use a Kokkos with only CUDA, HIP, SYCL, OpenMP, Threads or Serial.")
  endif()
endforeach()

if(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA" AND Kokkos_CXX_COMPILER_VERSION VERSION_LESS 12)
  torsor_refuse("C++20 needs nvcc 12, and Kokkos was built with ${Kokkos_CXX_COMPILER_VERSION}.")
endif()
if(Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA" AND CMAKE_VERSION VERSION_LESS 3.25.2)
  torsor_refuse("CMake compiles CUDA as C++20 from 3.25.2 on, and this is ${CMAKE_VERSION}.")
endif()

# The host compiler's fast math is switched off again in CompileOptions.cmake. nvcc has no flag that
# undoes all of its own.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_directory_property(flags COMPILE_OPTIONS)
foreach(language CXX CUDA)
  string(APPEND flags " ${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${build_type}}")
endforeach()
if("${flags} $ENV{NVCC_APPEND_FLAGS} $ENV{NVCC_PREPEND_FLAGS}" MATCHES "-use_fast_math")
  torsor_refuse("with --use_fast_math, sines and exponentials lose most of their digits."
    "Give that flag to your own targets only.")
endif()

if(BUILD_SHARED_LIBS)
  get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
  if(kokkos_type STREQUAL "STATIC_LIBRARY")
    torsor_refuse("a shared Torsor on a static Kokkos would give a program several copies of Kokkos."
      "Turn BUILD_SHARED_LIBS off, or build Kokkos with it.")
  endif()
endif()
