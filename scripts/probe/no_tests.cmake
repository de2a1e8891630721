# Defaults for a first build, which leave the choices of an earlier one alone.
foreach(part TESTS BENCHMARKS EXAMPLES)
  set(TORSOR_BUILD_${part} OFF CACHE BOOL "")
endforeach()
