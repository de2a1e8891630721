"""Runs the library's calls on PyTorch's tensors, on its current stream and in its memory."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils.dlpack import to_dlpack

from torsor import _core

# The public ways to these take several microseconds more than a small kernel does.
_current_device: Any = getattr(torch._C, "_cuda_getDevice", None)
_current_stream: Any = getattr(torch._C, "_cuda_getCurrentRawStream", None)


def on_device_of(like: torch.Tensor, entry: Callable[..., Any], *arguments: Any) -> Any:
    """Calls one of the module's entries for PyTorch."""
    if not like.is_cuda:
        return entry(like, like.get_device(), None, *arguments)
    device = like.get_device()
    if device == _current_device():
        return entry(like, device, _current_stream(device), *arguments)
    with torch.cuda.device(device):  # or Kokkos would leave it as the current one
        return entry(like, device, _current_stream(device), *arguments)


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function of Torsor's tensors on PyTorch's. The first argument is a tensor."""
    given = [to_dlpack(a) if isinstance(a, torch.Tensor) else a for a in arguments]
    return on_device_of(arguments[0], _core._torch_call, function, given)


def call_lie(
    entry: Callable[..., Any], group: int, op: int, inputs: Sequence[torch.Tensor]
) -> list[torch.Tensor]:
    results: list[torch.Tensor] = on_device_of(inputs[0], entry, group, op, map(to_dlpack, inputs))
    return results
