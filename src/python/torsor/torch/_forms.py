"""Boxes in other forms, conventions and frames. An invalid box becomes NaN, and nothing waits."""

from collections.abc import Sequence
from typing import Any, Literal

import torch

from torsor import _core, lie
from torsor._box_arguments import choice
from torsor.torch._box_arguments import box_row
from torsor.torch._derivatives import Operator
from torsor.torch._exchange import call
from torsor.torch._operator import Rows, Shape


def _row_of(width: int) -> Shape:
    return (8, 3) if width == 24 else (width,)


def _read_rows(shapes: Sequence[Shape], convention: str) -> Rows:
    (shape,), (given, own) = shapes, _core._convention_widths(convention)
    if given != 24 and shape[-1:] != (given,):
        raise ValueError(
            f"rows in this convention have shape (..., {given}), but these have {shape}"
        )
    return Rows([box_row(shape) if given == 24 else (given,)], [_row_of(own)])


def _write_rows(shapes: Sequence[Shape], convention: str) -> Rows:
    return Rows([box_row(shapes[0])], [_row_of(_core._convention_widths(convention)[0])])


def _conversion(name: str, rows: Any) -> Operator:
    forward, backward = getattr(_core, f"_{name}"), getattr(_core, f"_{name}_backward")
    return Operator(
        name,
        ["given"],
        ["str convention"],
        ["converted"],
        rows,
        lambda given, convention: call(forward, given, convention),
        lambda grad, given, convention, _: call(backward, grad, given, convention),
    )


_READ = _conversion("from_convention", _read_rows)
_WRITE = _conversion("to_convention", _write_rows)


def from_convention(rows: torch.Tensor, convention: str) -> torch.Tensor:
    """(...) boxes in one of Torsor's forms, from (..., width) rows in a named convention.

    The conventions are those of `torsor.box.from_convention`.

    >>> rows = torch.tensor([0, 0, 0, 2, 4, 1, 0.5])
    >>> torsor.torch.from_convention(rows, "yaw,wlh,bottom").tolist()
    [0.0, 0.0, 0.5, 4.0, 2.0, 1.0, 0.5]
    """
    return _READ.forward(rows, convention)


def to_convention(boxes: torch.Tensor, convention: str) -> torch.Tensor:
    """The inverse of `from_convention`: (..., width), NaN for a box that it cannot hold.

    >>> torsor.torch.to_convention(torch.tensor([0, 0, 0, 4, 2, 1, 0.5]), "planar").tolist()
    [0.0, 0.0, 4.0, 2.0, 0.5]
    """
    return _WRITE.forward(boxes, convention)


def convert(boxes: torch.Tensor, form: Literal["corners", "pose", "yaw"]) -> torch.Tensor:
    """The same solids as (..., 8, 3), (..., 10) or (..., 7), NaN where the form cannot hold one.

    >>> torsor.torch.convert(torch.tensor([0, 0, 0, 4, 2, 1, 0.0]), "corners")[6].tolist()
    [2.0, 1.0, 0.5]
    """
    choice("form", form, ("corners", "pose", "yaw"))
    return _WRITE.forward(boxes, form)


def _transform_rows(shapes: Sequence[Shape]) -> Rows:
    motions, row = shapes[0], box_row(shapes[1])
    if not motions or motions[-1] not in (7, 8):
        raise ValueError(
            f"motions must have shape (..., 7) for SE3 or (..., 8) for Sim3, but have {motions}"
        )
    return Rows([motions[-1:], row], [(10,) if row == (7,) else row])


def _transform_gradients(grad: Any, motions: Any, boxes: Any) -> Any:
    by_step, by_boxes = _core._transform_backward(grad, motions, boxes)
    group = lie.SE3 if motions.shape[-1] == 7 else lie.Sim3
    return lie.to_stored_gradient(group, by_step, motions), by_boxes


_TRANSFORM = Operator(
    "transform",
    ["motions", "boxes"],
    [],
    ["moved"],
    _transform_rows,
    lambda motions, boxes: call(_core._transform, motions, boxes),
    lambda grad, motions, boxes, _: tuple(call(_transform_gradients, grad, motions, boxes)),
)


def transform(motions: torch.Tensor, boxes: torch.Tensor) -> torch.Tensor:
    """(...) boxes moved by (..., 7) elements of SE3 or (..., 8) of Sim3. Leading axes broadcast.

    Corners stay corners, and other boxes come as (..., 10) poses.

    >>> motion = torch.tensor([5, 0, 0, 0, 0, 0, 1.0])
    >>> torsor.torch.transform(motion, torch.tensor([0, 0, 0, 4, 2, 1, 0.0]))[:6].tolist()
    [5.0, 0.0, 0.0, 4.0, 2.0, 1.0]
    """
    return _TRANSFORM.forward(motions, boxes)
