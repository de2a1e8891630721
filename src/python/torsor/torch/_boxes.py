from collections.abc import Callable
from typing import Any

import torch
from torch.autograd.function import once_differentiable

from torsor import _core, box
from torsor.torch._exchange import borrow, lend

Pair = tuple[torch.Tensor, torch.Tensor]
Check = Callable[[_core.Tensor], list[tuple[int, str]]]


def _checked(check: Check, **sets: torch.Tensor) -> list[_core.Tensor]:
    tensors = list(map(borrow, sets.values()))
    for name, tensor in zip(sets, tensors, strict=True):
        if invalid := check(tensor):
            listed = "; ".join(f"row {row}: {fault}" for row, fault in invalid[:10])
            raise ValueError(f"{name} has {len(invalid)} unusable boxes: {listed}")
    return tensors


def _checked_for_gradients(needed: tuple[bool, ...], *sets: torch.Tensor) -> list[_core.Tensor]:
    """Boxes that need no gradient need only be valid."""
    checks = (box.validate_backward if need else box.validate for need in needed)
    return [
        _checked(check, **{name: boxes})[0]
        for check, name, boxes in zip(checks, ("boxes1", "boxes2"), sets, strict=True)
    ]


class _Overlap(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, paired: bool, a: torch.Tensor, b: torch.Tensor) -> Pair:
        first, second = _checked(box.validate, boxes1=a, boxes2=b)
        volume, iou = _core._overlap(paired, first, second, 0, 0)
        context.paired = paired
        context.save_for_backward(a, b)
        context.set_materialize_grads(False)
        return lend(volume), lend(iou)

    @staticmethod
    @once_differentiable
    def backward(context: Any, *grad: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        first, second = _checked_for_gradients(context.needs_input_grad[1:], *context.saved_tensors)
        volume, iou = (None if g is None else borrow(g) for g in grad)
        return None, *map(
            lend, _core._overlap_backward(context.paired, (volume, iou), first, second)
        )


class _DistanceLoss(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(a, b)
        return lend(box.diou_loss(*_checked_for_gradients(context.needs_input_grad, a, b)))

    @staticmethod
    @once_differentiable
    def backward(context: Any, grad: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(
            map(lend, box.diou_loss_backward(*map(borrow, (grad, *context.saved_tensors))))
        )


def box3d_overlap(boxes1: torch.Tensor, boxes2: torch.Tensor, eps: float = 1e-4) -> Pair:
    """The intersection volumes and IoUs of N boxes with M, each (N, M), as PyTorch3D gives them.

    Boxes may be in any of Torsor's forms. `eps` has no effect: a flat box gives 0, and an invalid
    one raises ValueError, as a frustum does if it needs a gradient.
    """
    volume, iou = _Overlap.apply(False, boxes1, boxes2)
    return volume, iou


def overlap_paired(boxes1: torch.Tensor, boxes2: torch.Tensor) -> Pair:
    """The same for box i of each. Leading axes broadcast."""
    volume, iou = _Overlap.apply(True, boxes1, boxes2)
    return volume, iou


def iou_loss(boxes1: torch.Tensor, boxes2: torch.Tensor) -> torch.Tensor:
    """1 - IoU, for each pair."""
    return 1 - overlap_paired(boxes1, boxes2)[1]


def diou_loss(boxes1: torch.Tensor, boxes2: torch.Tensor) -> torch.Tensor:
    """The distance-IoU loss of each pair, which has a gradient also where boxes are apart."""
    return _DistanceLoss.apply(boxes1, boxes2)


def nms(
    boxes: torch.Tensor,
    scores: torch.Tensor,
    threshold: float,
    birds_eye: box.Up = None,
    *,
    classes: torch.Tensor | None = None,
    max_taken: int | None = None,
    max_kept: int | None = None,
) -> torch.Tensor:
    """The rows that greedy suppression keeps, best first. The rest is as in `torsor.box.nms`."""
    (checked,) = _checked(lambda given: box.validate(given, birds_eye), boxes=boxes)
    kept = box.nms(
        checked,
        borrow(scores),
        threshold,
        birds_eye,
        classes=None if classes is None else borrow(classes),
        max_taken=max_taken,
        max_kept=max_kept,
    )
    return lend(kept)
