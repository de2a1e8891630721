# Runs PROGRAM, which is rigid_bodies, and checks what it conserves. LAUNCHER may start it on
# several ranks.

# Sets <run>_first and <run>_last to the lists of the momentum along x and y, the kinetic energy and
# the total energy, in units of 1e-8.
function(simulate run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
  message(STATUS "${run}:\n${printed}")
  string(REGEX MATCHALL "-?[0-9]+\\.[0-9]+" numbers "${printed}")
  list(TRANSFORM numbers REPLACE "\\." "")
  list(LENGTH numbers count)
  math(EXPR last "${count} - 4")
  list(SUBLIST numbers 0 4 first)
  list(SUBLIST numbers ${last} 4 last)
  set(${run}_first ${first} PARENT_SCOPE)
  set(${run}_last ${last} PARENT_SCOPE)
endfunction()

function(expect_near what position actual expected tolerance)
  list(GET ${actual} ${position} a)
  list(GET ${expected} ${position} b)
  math(EXPR difference "${a} - ${b}")
  if(difference GREATER ${tolerance} OR difference LESS -${tolerance})
    message(FATAL_ERROR "${what}: ${a} against ${b}")
  endif()
endfunction()

# In this one second the blocks fall, and bounce into each other.
simulate(whole ${PROGRAM} 2000 0)
expect_near("momentum along x" 0 whole_last whole_first 1)
expect_near("momentum along y" 1 whole_last whole_first 1)
list(GET whole_first 3 energy)
math(EXPR tolerance "${energy} / 500")
expect_near(energy 3 whole_last whole_first ${tolerance})

if(CHECKPOINTS)
  simulate(start ${PROGRAM} 1700 0)
  simulate(rest ${LAUNCHER} ${PROGRAM} 300 0 rigid_bodies.h5)
  expect_near("kinetic energy after a restart" 2 rest_last whole_last 1)
endif()
