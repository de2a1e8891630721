"""Times what a training step asks of torsor.torch, in float32, each beside a yardstick.

Usage: scripts/python perf_tests/training.py cpu|cuda

Prints a Markdown table. lietorch is timed if it is installed.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from compare import peer

import torsor.torch

Call = Callable[[], Any]
Case = tuple[str, Call, str, Call]


def with_backward(function: Callable[..., torch.Tensor], *inputs: torch.Tensor) -> Call:
    leaves = [tensor.detach().requires_grad_() for tensor in inputs]
    grad = torch.rand_like(function(*inputs))
    return lambda: torch.autograd.grad(function(*leaves), leaves, grad)


def replayed(call: Call) -> Call:
    call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        call()
    replay: Call = graph.replay
    return replay


def loss_cases(device: str) -> Iterator[Case]:
    for form, width in (("yaw", 7), ("pose", 10)):
        boxes, target = torch.rand(2, 2048, width, device=device) / 2 + 0.5
        l1 = with_backward(partial(torch.nn.functional.l1_loss, target=target), boxes)
        losses = {
            f'`{name}`, {form} form, `invalid="{invalid}"`': with_backward(
                partial(
                    getattr(torsor.torch, name), boxes2=target, reduction="mean", invalid=invalid
                ),
                boxes,
            )
            for name, invalid in (
                ("iou_loss", "raise"),
                ("iou_loss", "zero"),
                ("giou_loss", "zero"),
            )
        }
        for name, loss in losses.items():
            yield f"{name}, 2,048 pairs", loss, "`l1_loss`", l1
        if device != "cpu":
            yield "The last, as a CUDA graph", replayed(loss), "`l1_loss` likewise", replayed(l1)


def lie_cases(device: str) -> Iterator[Case]:
    lie, count = torsor.torch.lie, 1 << 22
    x, y = lie.exp("SE3", torch.randn(2, count, 6, device=device))
    points, shares = torch.randn(count, 3, device=device), torch.rand(count, device=device)
    for name, inputs, result in (("act", [x, points], 3), ("interpolate", [x, y, shares], 7)):
        # Both passes read the inputs and touch a result, and the second writes gradients.
        values = 3 * sum(tensor.numel() for tensor in inputs) + 2 * result * count
        source, copy = torch.rand(2, values // 2, device=device)
        step = with_backward(partial(getattr(lie, name), "SE3"), *inputs)
        yield f"`{name}`, 2^22 poses", step, "A copy of its bytes", partial(copy.copy_, source)
        if device != "cpu":
            yield "The same, as a CUDA graph", replayed(step), "That", partial(copy.copy_, source)


def small_cases(device: str) -> Iterator[Case]:
    if lietorch := peer("lietorch"):
        a, points = torch.randn(1000, 6, device=device), torch.randn(1000, 3, device=device)
        lie, theirs = torsor.torch.lie, lietorch.SE3
        yield "`exp`, 1,000 rows", lambda: lie.exp("SE3", a), "lietorch", lambda: theirs.exp(a)
        yield (
            "`exp` and `act`, 1,000 rows",
            with_backward(lambda a, p: lie.act("SE3", lie.exp("SE3", a), p), a, points),
            "lietorch",
            with_backward(lambda a, p: theirs.exp(a).act(p), a, points),
        )
        ours, backend = torsor.torch.lietorch_backends.expm, peer("lietorch_backends")
        yield (
            "`lietorch_backends.expm`",
            partial(ours, 3, a),
            "lietorch's",
            partial(backend.expm, 3, a),
        )


def microseconds(call: Call, device: str) -> float:
    """The mean over a run of calls, which waits for the device only at its end."""
    calls, start = 0, time.perf_counter()
    while time.perf_counter() - start < 0.03 and calls < 200:
        call()
        calls += 1
    if device != "cpu":
        torch.cuda.synchronize()
    return 1e6 * (time.perf_counter() - start) / calls


def main(device: str) -> None:
    torch.manual_seed(0)
    print("| Case | Microseconds | Beside | Microseconds | Ratio |\n|---|---|---|---|---|")
    for cases in (loss_cases, lie_cases, small_cases):
        for name, ours, yardstick, theirs in cases(device):
            # Taking turns evens out what else the machine is doing. The first round warms up.
            rounds = [[microseconds(call, device) for call in (ours, theirs)] for _ in range(8)]
            own, other = map(statistics.median, zip(*rounds[1:], strict=True))
            print(
                f"| {name} | {own:,.1f} | {yardstick} | {other:,.1f} | {own / other:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1])
