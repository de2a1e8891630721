"""Suppression, and points in boxes. Their results are integers, so they have no gradients."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import torch

from torsor import _core, box
from torsor._box_arguments import as_up, choice
from torsor.torch._box_arguments import list_row, require_usable
from torsor.torch._exchange import call
from torsor.torch._operator import (
    RowOperator,
    Rows,
    Shape,
    are_plain,
    as_list,
    broadcast_axes,
    register,
)


def _in_one_precision(a: torch.Tensor, b: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The wider one, so that no two scores become equal."""
    dtype = torch.promote_types(a.dtype, b.dtype)
    return a.to(dtype), b.to(dtype)


def _suppress(
    boxes: Any, scores: Any, classes: Any, offsets: Any, threshold: float, up: int, *limits: Any
) -> torch.Tensor:
    def run(boxes: Any, scores: Any, classes: Any, offsets: Any) -> Any:
        return _core._nms(
            ((boxes, offsets), classes, scores), threshold, up, (limits[0], limits[1])
        )

    integers = (t if t is None or t.is_floating_point() else t.long() for t in (classes, offsets))
    kept, invalid = call(run, *_in_one_precision(boxes, scores), *integers)
    if invalid:
        require_usable("boxes", boxes, _core._validate, up)
    return kept


_NMS = register(
    "nms",
    "(Tensor boxes, Tensor scores, Tensor? classes, Tensor? offsets, float threshold, int up, "
    "int? max_taken, int? max_kept) -> Tensor",
    _suppress,
    lambda boxes, *_: boxes.new_empty(
        torch.library.get_ctx().new_dynamic_size(), dtype=torch.int64
    ),
)


def _nms(*arguments: Any) -> torch.Tensor:
    return (_suppress if are_plain(arguments[:2], arguments[2:4]) else _NMS)(*arguments)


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
    """The rows of (N) boxes that greedy suppression keeps, (K), best first.

    An invalid box raises ValueError. The rest is as in `torsor.box.nms`.

    >>> boxes = torch.tensor([[x, 0, 0, 4, 2, 1, 0.0] for x in (0, 1, 9)])
    >>> torsor.torch.nms(boxes, torch.tensor([0.8, 0.9, 0.7]), 0.5).tolist()
    [1, 2]
    """
    return _nms(boxes, scores, classes, None, threshold, as_up(birds_eye), max_taken, max_kept)


def batched_nms(
    boxes: torch.Tensor,
    scores: torch.Tensor,
    classes: torch.Tensor | None,
    threshold: float,
    birds_eye: box.Up = None,
    *,
    offsets: torch.Tensor | None = None,
    max_taken: int | None = None,
    max_kept: int | None = None,
) -> torch.Tensor:
    """Suppression within each class and each frame, in one call. The limits hold for each frame.

    Frames are the leading axes of (..., N) boxes, scores and classes, or else lie between (F + 1)
    `offsets` in one list. The result is (K): places in `scores.flatten()`, frame by frame and best
    first.

    >>> boxes = torch.tensor([0, 0, 0, 4, 2, 1, 0.0]).expand(2, 2, 7)
    >>> scores, classes = torch.tensor([[0.8, 0.9], [0.7, 0.6]]), torch.tensor([[0, 0], [0, 1]])
    >>> torsor.torch.batched_nms(boxes, scores, classes, 0.5).tolist()
    [1, 2, 3]
    """
    row = list_row(tuple(boxes.shape))
    shape = boxes.shape[: boxes.dim() - len(row) + 1]
    if scores.shape != shape or (classes is not None and classes.shape != shape):
        raise ValueError(f"scores and classes must have shape {tuple(shape)}, one for each box")
    if len(shape) > 1:
        if offsets is not None:
            raise ValueError("frames are either leading axes or between offsets, but not both")
        offsets = torch.arange(math.prod(shape[:-1]) + 1, device=boxes.device) * shape[-1]
        boxes, scores = boxes.flatten(0, len(shape) - 1), scores.flatten()
        classes = None if classes is None else classes.flatten()
    return _nms(boxes, scores, classes, offsets, threshold, as_up(birds_eye), max_taken, max_kept)


def _located_rows(shapes: Sequence[Shape], *_: Any) -> Rows:
    boxes, points = shapes
    if len(points) < 2 or points[-1] != 3:
        raise ValueError(f"points must have shape (..., P, 3), but have {points}")
    return Rows([list_row(boxes), points[-2:]], [points[-2:-1]])


def _locate(boxes: torch.Tensor, points: torch.Tensor, check: bool) -> torch.Tensor:
    rows = _located_rows([tuple(boxes.shape), tuple(points.shape)]).inputs
    leading = broadcast_axes([boxes, points], rows)
    if check:
        require_usable("boxes", boxes, _core._validate, 0)
    first = points.new_empty((*leading, rows[1][0]), dtype=torch.int64)
    if first.numel() > 0:
        frames = map(as_list, _in_one_precision(boxes, points), [leading] * 2, rows)
        for result, *frame in zip(first.view(-1, rows[1][0]), *frames, strict=True):
            result.copy_(call(_core._first_boxes, *frame))
    return first


_LOCATE = RowOperator(
    "points_in_boxes", ["boxes", "points"], ["bool check"], 1, _locate, _located_rows, torch.int64
)


def points_in_boxes(
    boxes: torch.Tensor, points: torch.Tensor, *, invalid: Literal["raise", "skip"] = "raise"
) -> torch.Tensor:
    """For each of (..., P, 3) points, the first of (..., N) boxes that holds it, or -1: (..., P).

    An invalid box raises ValueError. With invalid="skip" it holds no point, and the call does not
    wait for the GPU.

    >>> boxes = torch.tensor([[0, 0, 0, 2, 2, 2, 0], [5, 0, 0, 2, 2, 2, 0.0]])
    >>> torsor.torch.points_in_boxes(boxes, torch.tensor([[5, 0, 0], [3, 0, 0.0]])).tolist()
    [1, -1]
    """
    return _LOCATE(boxes, points, choice("invalid", invalid, ("skip", "raise")) == 1)
