#pragma once

#include <torsor/torsor.hpp>

#include <iostream>

using Arguments = std::vector<std::string>;

/// Runs an example while Kokkos is up, and reports its failure.
inline int run_example(int argc, char** argv, void (*example)(const Arguments&)) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    example({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 2;
  }
}
