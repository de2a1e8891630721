# Builds the target torsor_wrong_view in BUILD, and checks that its three mistakes give three errors.
execute_process(COMMAND ${CMAKE_COMMAND} --build "${BUILD}" --target torsor_wrong_view
  OUTPUT_VARIABLE printed ERROR_VARIABLE printed)
string(REGEX MATCHALL "error:[^\n;]*" errors "${printed}")
list(LENGTH errors count)
list(FILTER errors EXCLUDE REGEX "wrong value type|must be Kokkos::Views")
if(NOT count EQUAL 3 OR errors)
  message(FATAL_ERROR "${printed}")
endif()
