# Fails if a source includes one of a later layer of docs/architecture.md, or names a back end
# outside their folder.

# For each layer in turn, a pattern for its files.
set(layers
  "^(include/torsor|src)/core/|^include/torsor/backend/detail/"
  "^include/torsor/(math|lie|box|score)/"
  "^(include/torsor|src)/backend/"
  "^src/(lie|box|score)/|^include/torsor/dispatch/(names|lie)\\.hpp"
  "^(include/torsor|src)/solve/"
  "^(include/torsor|src)/distributed/"
  "^(include/torsor|src)/tensor/"
  "^(include/torsor|src)/dispatch/|^include/torsor/torsor\\.hpp"
  "^src/autograd/"
  "^src/io/"
  "^(include/torsor|src)/batch/"
  "^src/(python|cli)/")
set(back_end "KOKKOS_ENABLE_|Kokkos::(Cuda|HIP|SYCL|OpenMP|Threads)|__(CUDA|HIP|SYCL|NVCC|AVX|SSE|device)")

function(find_layer path result)
  set(number 0)
  foreach(pattern IN LISTS layers)
    if(path MATCHES "${pattern}")
      set(${result} ${number} PARENT_SCOPE)
      return()
    endif()
    math(EXPR number "${number} + 1")
  endforeach()
  message(FATAL_ERROR "${path} is in no layer")
endfunction()

file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/include/*.hpp" "${ROOT}/src/*.?pp")
if(NOT files)
  message(FATAL_ERROR "${ROOT} has no sources")
endif()
foreach(file IN LISTS files)
  find_layer(${file} own)
  file(STRINGS "${ROOT}/${file}" includes REGEX "^#include (\"|<torsor/)")
  list(TRANSFORM includes REPLACE "^#include \"(.*)\".*" "src/\\1")
  list(TRANSFORM includes REPLACE "^#include <(.*)>.*" "include/\\1")
  foreach(included IN LISTS includes)
    find_layer(${included} other)
    if(other GREATER own)
      message(SEND_ERROR "${file} includes ${included}, which is in a later layer")
    elseif(included MATCHES "^src/backend/.*/" AND NOT file MATCHES "/backend/")
      message(SEND_ERROR "${file} includes ${included}, which is inside a back end")
    endif()
  endforeach()

  file(STRINGS "${ROOT}/${file}" lines REGEX "${back_end}")
  if(lines AND NOT file MATCHES "/backend/")
    message(SEND_ERROR "${file} names a back end: ${lines}")
  endif()
endforeach()
