"""Times PyTorch3D's box3d_overlap and Torsor's benchmark on the dense workload.

Usage: python perf_tests/pytorch3d_overlap.py build/bin/torsor_perf_tests
"""

import json
import os
import subprocess
import sys
import timeit

import torch
from pytorch3d.ops import box3d_overlap
from pytorch3d.transforms import random_rotations

COUNT = 100
ROUNDS = 5
UNIT_CUBE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]]


def dense_boxes() -> torch.Tensor:
    local = (torch.tensor(UNIT_CUBE) - 0.5) * (torch.rand(COUNT, 1, 3) + 0.5)
    return local @ random_rotations(COUNT) + (torch.rand(COUNT, 1, 3) - 0.5) / 2


def pytorch3d_rate() -> float:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    a, b = dense_boxes(), dense_boxes()
    return COUNT**2 / timeit.timeit(lambda: box3d_overlap(a, b), number=1)


def torsor_rate(program: str, threads: int) -> float:
    report = subprocess.check_output(
        [program, "--benchmark_filter=overlap/OpenMP/float32/dense", "--benchmark_format=json"],
        env=os.environ | {"OMP_NUM_THREADS": str(threads), "OMP_PROC_BIND": "false"},
    )
    return float(json.loads(report)["benchmarks"][0]["pairs"])


if __name__ == "__main__":
    # Taken in turns, so that a busy spell of the machine favours nobody.
    rounds = [
        (pytorch3d_rate(), torsor_rate(sys.argv[1], 1), torsor_rate(sys.argv[1], 2))
        for _ in range(ROUNDS)
    ]
    theirs, one, two = (max(rates[i] for rates in rounds) for i in range(3))
    print(f"PyTorch3D, one thread  {theirs:12,.0f} pairs/s")
    print(f"Torsor, one thread     {one:12,.0f} pairs/s  {one / theirs:,.0f} x PyTorch3D")
    print(f"Torsor, two threads    {two:12,.0f} pairs/s  {two / one:.2f} x one thread")
