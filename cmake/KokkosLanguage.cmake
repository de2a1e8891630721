# torsor_compile_with_kokkos(TARGET) has the target's sources compiled as its Kokkos needs. Most
# builds of Kokkos see to that themselves. One with Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE leaves it
# to each project, which must also call enable_language(${Kokkos_COMPILE_LANGUAGE}).
function(torsor_compile_with_kokkos target)
  set(language ${Kokkos_COMPILE_LANGUAGE})
  if(NOT language OR language STREQUAL "CXX")
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES LANGUAGE ${language})
  set_target_properties(${target} PROPERTIES
    ${language}_STANDARD 20
    ${language}_EXTENSIONS OFF
    ${language}_ARCHITECTURES "${Kokkos_${language}_ARCHITECTURES}"
    CUDA_SEPARABLE_COMPILATION "${Kokkos_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE}")
endfunction()
