"""Times the float32 tensor benchmarks, and the same expressions in PyTorch, Open3D and NumPy.

Usage: python perf_tests/tensor_peers.py build/bin/torsor_perf_tests cpu|cuda [NAME...]
"""

import importlib.util
import json
import operator
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

Shape = tuple[int, ...]
Op = Callable[[Any, Any], Any]
Case = tuple[Shape, Shape, Op, Op | None]  # the two shapes, then PyTorch's and Open3D's expression

OPERATORS = {"add": "add", "sub": "sub", "mul": "mul", "div": "truediv"} | {
    name: name for name in ("gt", "lt", "ge", "le", "eq", "ne")
}


def method(name: str, *arguments: int) -> Op:
    return lambda a, _: getattr(a, name)(*arguments)


def binary_method(name: str) -> Op:
    return lambda a, b: getattr(a, name)(b)


def cases(on_gpu: bool) -> dict[str, Case]:
    side = 8192 if on_gpu else 4096
    square, points, large = (side, side), (side * side // 4, 3), (side // 2, side // 2)
    small = (1 << (20 if on_gpu else 16), 3, 3)

    def shared(first: Shape, second: Shape, op: Op) -> Case:
        return first, second, op, op

    table = {name: shared(square, square, getattr(operator, op)) for name, op in OPERATORS.items()}
    for name in ("logical_and", "logical_or", "logical_xor"):
        table[name] = shared(square, square, binary_method(name))
    for name in ("maximum", "minimum"):
        table[name] = square, square, binary_method(name), None
    unary = "sqrt sin cos exp neg abs logical_not isfinite sum mean prod min max argmax"
    for name in unary.split():
        table[name] = shared(square, (), method(name))
    for name in ("log", "all", "any", "norm"):
        table[name] = square, (), method(name), None
    return table | {
        "add_scalar": shared(square, (), lambda a, _: a + 2),
        "add_transposed": (square, square, lambda a, b: a + b.T, lambda a, b: a + b.T()),
        "add_row": shared(points, (3,), operator.add),
        "add_column": shared(points, (points[0], 1), operator.add),
        "add_sliced": shared(square, square, lambda a, b: a[:, ::2] + b[:, ::2]),
        "sum_axis0": shared(square, (), method("sum", 0)),
        "sum_axis1": shared(square, (), method("sum", 1)),
        "points_sum_axis0": shared(points, (), method("sum", 0)),
        "points_sum_axis1": shared(points, (), method("sum", 1)),
        "points_argmax_axis1": shared(points, (), method("argmax", 1)),
        "points_dot": (points, points, torch.linalg.vecdot, None),
        "points_cross": (points, points, torch.linalg.cross, None),
        "large_matmul": shared(large, large, binary_method("matmul")),
        "small_matmul": (small, small, torch.matmul, None),
        "small_inverse": (small, (), method("inverse"), None),
        "small_solve": (small, (small[0], 3, 1), torch.linalg.solve, None),
        "small_svd": (small, (), lambda a, _: torch.linalg.svd(a), None),
    }


def microseconds(op: Op, a: Any, b: Any, on_gpu: bool) -> float:
    """The mean wall time of a call and the wait for it, as Torsor's benchmark takes it."""

    def call() -> None:
        op(a, b)
        if on_gpu:
            torch.cuda.synchronize()

    call()
    calls, start = 0, time.perf_counter()
    while time.perf_counter() - start < 0.1:
        call()
        calls += 1
    return 1e6 * (time.perf_counter() - start) / calls


def torsor_microseconds(program: str, name: str, on_gpu: bool) -> float:
    path = f"tensor/{'Cuda' if on_gpu else 'OpenMP'}/float32/{name}/"
    options = [f"--benchmark_filter={path}", "--benchmark_format=json"]
    return float(
        json.loads(subprocess.check_output([program, *options]))["benchmarks"][0]["real_time"]
    )


def main(program: str, device: str, *names: str) -> None:
    on_gpu = device == "cuda"
    open3d = None
    if not on_gpu and importlib.util.find_spec("open3d"):
        open3d = importlib.import_module("open3d.core")
    table = cases(on_gpu)
    print(f"{'':20} {'Torsor, us':>10} {'x PyTorch':>10} {'x Open3D':>10}")
    for name in names or table:
        first, second, torch_op, open3d_op = table[name]
        a, b = (torch.rand(shape, device=device) + 0.5 for shape in (first, second))
        if len(first) == 3:
            a += 4 * torch.eye(3, device=device)
        timers = [
            partial(torsor_microseconds, program, name, on_gpu),
            partial(microseconds, torch_op, a, b, on_gpu),
        ]
        if open3d and open3d_op:
            x, y = (open3d.Tensor(tensor.numpy()) for tensor in (a, b))
            timers.append(partial(microseconds, open3d_op, x, y, on_gpu))
        # Taking turns evens out what else a shared processor is doing.
        rounds = [[timer() for timer in timers] for _ in range(1 if on_gpu else 5)]
        ours, *peers = np.median(rounds, axis=0)
        print(f"{name:20} {ours:10.0f}", *(f"{t / ours:10.2f}" for t in peers), flush=True)
    if not on_gpu:
        three = np.ones(3, np.float32)
        numpy = min(timeit.repeat("a + a", globals={"a": three}, number=100_000)) * 1e4
        ours = 1e3 * torsor_microseconds(program, "add_three", on_gpu)
        print(f"add_three: Torsor {ours:.0f} ns, NumPy {numpy:.0f} ns")


if __name__ == "__main__":
    main(*sys.argv[1:])
