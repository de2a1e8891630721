"""Times Torsor beside the peers that are installed, on the same float32 inputs, with their errors.

Usage: scripts/python perf_tests/compare.py cpu|cuda [CHART.svg]

Prints a Markdown table. Needs PyTorch and mpmath. A very slow peer gets the first rows only.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from chart import bar_chart

import torsor
import torsor.torch

sys.path.append(str(Path(__file__).parents[1] / "unit_tests" / "python"))
iou_oracle, lie_oracle = map(importlib.import_module, ("iou_oracle", "lie_oracle"))

CHECKED_ROWS = 12


@dataclass
class Case:
    name: str
    runs: dict[str, tuple[int, Callable[[], Any]]]  # for each library, its items and its call
    error: Callable[[Any], float]


def peer(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        return None


def on_host(array: Any) -> Any:
    return np.asarray(array.cpu() if hasattr(array, "cpu") else array, dtype=float)


def largest_error(exact: Any, found: Any) -> float:
    """Over the first rows, relative to each one's largest value."""
    exact = np.array(exact, dtype=float).reshape(len(exact), -1)
    gaps = abs(on_host(found[: len(exact)]).reshape(exact.shape) - exact)
    return float((gaps.max(1) / abs(exact).max(1)).max())


def box_case(device: str, count: int) -> Case:
    def corners() -> torch.Tensor:
        parts = torch.rand(count, 3) / 2, torch.rand(count, 3) + 0.5, torch.randn(count, 4)
        return torch.from_dlpack(torsor.box.convert(torch.cat(parts, 1), "corners")).to(device)

    a, b = corners(), corners()
    exact = [iou_oracle.exact_overlap(a[i].tolist(), b[i].tolist())[1] for i in range(CHECKED_ROWS)]
    runs = {"Torsor": (count**2, lambda: torsor.torch.box3d_overlap(a, b)[1])}
    if ops := peer("pytorch3d.ops"):
        few = min(count, 32 if device == "cpu" else 512)
        runs["PyTorch3D"] = few**2, lambda: ops.box3d_overlap(a[:few], b[:few])[1]
    return Case(
        f"IoU, {count:,} x {count:,} boxes",
        runs,
        lambda iou: float(abs(on_host(iou.diagonal()[:CHECKED_ROWS]) - exact).max()),
    )


def lie_case(device: str, group: str, op: str, count: int) -> Case:
    number = int(torsor.lie.Group[group])
    given = torch.randn(count, torsor.lie.identity(group).size - 1, device=device)
    given[:CHECKED_ROWS] *= torch.logspace(-6, 0, CHECKED_ROWS, device=device)[:, None]
    if op == "log":
        given = torsor.torch.lie.exp(group, given)
    exact = [getattr(lie_oracle, op)(group, row) for row in given[:CHECKED_ROWS].tolist()]

    backends = {"Torsor": torsor.torch.lietorch_backends, "lietorch": peer("lietorch_backends")}
    runs: dict[str, tuple[int, Callable[[], Any]]] = {
        who: (count, partial(getattr(backend, f"{op}m"), number, given))
        for who, backend in backends.items()
        if backend
    }
    if pypose := peer("pypose"):
        typed = getattr(pypose, group.lower() if op == "exp" else group)(given)
        runs["PyPose"] = count, lambda: getattr(typed, op.title())().tensor()
    return Case(f"{group} {op}, {count:,} rows", runs, partial(largest_error, exact))


def tensor_case(device: str, name: str, shape: tuple[int, ...], op: Callable[[Any], Any]) -> Case:
    a = torch.rand(shape, device=device)
    exact = op(on_host(a))[:CHECKED_ROWS]
    arrays = {"Torsor": torsor.from_dlpack(a), "PyTorch": a}
    if device == "cpu":
        arrays["NumPy"] = a.numpy()
        if open3d := peer("open3d.core"):
            arrays["Open3D"] = open3d.Tensor.from_numpy(a.numpy())
    return Case(
        f"{name}, {' x '.join(f'{extent:,}' for extent in shape)}",
        {who: (a.numel(), partial(op, array)) for who, array in arrays.items()},
        lambda found: largest_error(
            exact, found.numpy() if "open3d" in str(type(found)) else found
        ),
    )


def cases(device: str) -> Iterator[Case]:
    large = device != "cpu"
    yield box_case(device, 16)
    yield box_case(device, 4096 if large else 1024)
    for count in (1000, 1 << (24 if large else 20)):
        for group, op in (("SE3", "exp"), ("SE3", "log"), ("Sim3", "exp")):
            yield lie_case(device, group, op, count)
    side = 8192 if large else 4096
    yield tensor_case(device, "a + a", (1000, 3), lambda a: a + a)
    yield tensor_case(device, "a + a", (side, side), lambda a: a + a)
    yield tensor_case(device, "a.sum(1)", (side * side // 4, 3), lambda a: a.sum(1))


def seconds(call: Callable[[], Any], device: str) -> float:
    """The mean wall time of a call and the wait for it."""
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < 0.05:
        call()
        if device != "cpu":
            torch.cuda.synchronize()
        calls += 1
    return elapsed / calls


def main(device: str, chart: str = "") -> None:
    torch.manual_seed(0)
    bars = []
    print("| Case | Library | Microseconds | Torsor's speed-up | Error |\n|---|---|---|---|---|")
    for case in cases(device):
        errors = {who: case.error(call()) for who, (_, call) in case.runs.items()}
        # Taking turns evens out what else a shared processor is doing.
        rounds = [
            {who: seconds(call, device) for who, (_, call) in case.runs.items()} for _ in range(5)
        ]
        times = {who: statistics.median(times[who] for times in rounds) for who in case.runs}
        rates = {who: items / times[who] for who, (items, _) in case.runs.items()}
        for who, rate in rates.items():
            microseconds = 1e6 * case.runs["Torsor"][0] / rate
            cells = (case.name, "") if who == "Torsor" else ("", f"{rates['Torsor'] / rate:,.1f}")
            print(
                f"| {cells[0]} | {who} | {microseconds:,.1f} | {cells[1]} | {errors[who]:.0e} |",
                flush=True,
            )
            bars.append((case.name, who, rate / 1e6))
    if chart:
        where = "the CPU" if device == "cpu" else torch.cuda.get_device_name()
        title = f"Millions of pairs, rows or elements a second, on {where} (logarithmic)"
        Path(chart).write_text(bar_chart(title, bars))


if __name__ == "__main__":
    main(*sys.argv[1:])
