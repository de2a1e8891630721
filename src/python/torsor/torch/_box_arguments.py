"""The shapes of boxes, and the checks that a call can be asked to make of them."""

import math
from collections.abc import Callable
from typing import Any

import torch

from torsor import _core
from torsor.torch._exchange import call
from torsor.torch._operator import Shape, ends_with

Check = Callable[..., list[tuple[int, str]]]


def box_row(shape: Shape) -> Shape:
    if ends_with(shape, (8, 3)):
        return 8, 3
    if not shape or shape[-1] not in (24, 10, 7):
        raise ValueError(
            f"boxes must have shape (..., 8, 3), (..., 24), (..., 10) or (..., 7), but have {shape}"
        )
    return shape[-1:]


def list_row(shape: Shape) -> Shape:
    rank = 1 + len(box_row(shape))
    if len(shape) < rank:
        raise ValueError(f"expected a list of boxes, but got a single box of shape {shape}")
    return shape[-rank:]


def _require_no_capture(tensor: torch.Tensor) -> None:
    if tensor.is_cuda and torch.cuda.is_current_stream_capturing():
        raise RuntimeError(
            "checking boxes waits for the GPU, which a CUDA graph cannot do. "
            'Give the argument "invalid" another value than "raise"'
        )


def require_usable(name: str, boxes: torch.Tensor, check: Check, *options: Any) -> None:
    _require_no_capture(boxes)
    if invalid := call(check, boxes, *options):
        listed = "; ".join(f"row {row}: {fault}" for row, fault in invalid[:10])
        raise ValueError(f"{name} has {len(invalid)} unusable boxes: {listed}")


def may_be_spoilt(result: torch.Tensor) -> bool:
    """An invalid box gives NaN, if it is in any pair. This look is quicker than checking each."""
    _require_no_capture(result)
    return result.numel() == 0 or math.isnan((result.sum() if result.dim() else result).item())


def require_valid(result: torch.Tensor, a: torch.Tensor, b: torch.Tensor, up: int) -> None:
    if may_be_spoilt(result):
        require_usable("boxes1", a, _core._validate, up)
        require_usable("boxes2", b, _core._validate, up)


def require_gradients(needs: int, a: torch.Tensor, b: torch.Tensor, up: int) -> None:
    """Of valid boxes, only corners can lack a gradient."""
    for bit, name, boxes in ((1, "boxes1", a), (2, "boxes2", b)):
        if needs & bit and boxes.shape[-1] in (3, 24):
            require_usable(name, boxes, _core._validate_backward, up)
