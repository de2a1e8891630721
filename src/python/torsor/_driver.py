"""Loads the compiled module, and says why if this machine has no driver for its GPU."""

import importlib

try:
    importlib.import_module("torsor._core")
except ImportError as error:
    if "libcuda.so" not in str(error):
        raise
    raise ImportError(
        "this Torsor was built against a Kokkos for CUDA, which needs NVIDIA's driver and a GPU "
        "even for work on the CPU. Here, use a build against a Kokkos for the CPU alone"
    ) from error
