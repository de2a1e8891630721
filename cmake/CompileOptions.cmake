include(CheckCXXCompilerFlag)

if(TORSOR_NATIVE)
  check_cxx_compiler_flag(-march=native TORSOR_HAS_MARCH_NATIVE)
  if(TORSOR_HAS_MARCH_NATIVE)
    set(torsor_native_flag -march=native)
  else()
    set(torsor_native_flag -mcpu=native)
  endif()
endif()

# All private: nothing here reaches the code of a project that links Torsor.
function(torsor_set_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow ${torsor_native_flag})
  # Otherwise GCC copies a struct of SIMD registers through memory, in pieces that stall its loads.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=8192>)
  if(TORSOR_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()
