"""Oriented boxes: (..., 8, 3) or (..., 24) corners, (..., 10) poses, or (..., 7) with a yaw.

`over` says what the intersection is divided by, and `birds_eye` names the axis that is up.
"""

import warnings
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from torsor import _core
from torsor._arguments import real, reals
from torsor._core import Tensor, asarray

Over = Literal["union", "a", "b"]
Up = Literal["x", "y", "z"] | None

UNMATCHED = -1
SET_ASIDE = -2

_Result = TypeVar("_Result")


class InvalidBoxWarning(RuntimeWarning):
    """A search, a suppression or a score met boxes that it could not compare."""


class Ragged(NamedTuple):
    """Boxes in segments that do not see each other. The int64 offsets rise from 0 to N."""

    boxes: Any
    offsets: Any


class Overlap(NamedTuple):
    volume: Tensor
    iou: Tensor


class SparseOverlap(NamedTuple):
    pairs: Tensor
    volume: Tensor
    iou: Tensor


class Gradients(NamedTuple):
    a: Tensor
    b: Tensor


class ClassScore(NamedTuple):
    class_id: int
    threshold: float
    labels: int
    detections: int
    matches: int
    set_aside: int
    ap: float
    curve: Tensor  # rows of score, precision and recall


def _choice(name: str, value: object, choices: tuple[object, ...]) -> int:
    if value not in choices:
        raise ValueError(f"{name} must be one of {choices}, but is {value!r}")
    return choices.index(value)


def _up(birds_eye: Up) -> int:
    return _choice("birds_eye", birds_eye, (None, "x", "y", "z"))


def _measure(over: Over, birds_eye: Up) -> tuple[int, int]:
    return _choice("over", over, ("union", "a", "b")), _up(birds_eye)


def _optional(array: Any) -> Tensor | None:
    return None if array is None else asarray(array)


def _rows(boxes: Any) -> Any:
    return boxes.boxes if isinstance(boxes, Ragged) else boxes


def _list(boxes: Any, *others: Any) -> tuple[Tensor, Tensor | None]:
    offsets = boxes.offsets if isinstance(boxes, Ragged) else None
    return real(_rows(boxes), *map(_rows, others)), _optional(offsets)


def _warned(result_and_count: tuple[_Result, int]) -> _Result:
    result, invalid = result_and_count
    if invalid:
        boxes = "1 box is" if invalid == 1 else f"{invalid} boxes are"
        warnings.warn(
            f"{boxes} invalid, and so counted as overlapping nothing. "
            "torsor.box.validate, with the same birds_eye, says which and why",
            InvalidBoxWarning,
            stacklevel=3,
        )
    return result


def _backward(paired: bool, grad: tuple[Any, Any], a: Any, b: Any) -> Gradients:
    a, b = reals(a, b)
    by_volume, by_iou = (None if g is None else real(g, a) for g in grad)
    return Gradients(*_core._overlap_backward(paired, (by_volume, by_iou), a, b))


def overlap(a: Any, b: Any, over: Over = "union", birds_eye: Up = None) -> Overlap:
    """(..., N) boxes against (..., M) give (..., N, M)."""
    return Overlap(*_core._overlap(False, real(a, b), real(b, a), *_measure(over, birds_eye)))


def overlap_paired(a: Any, b: Any, over: Over = "union", birds_eye: Up = None) -> Overlap:
    return Overlap(*_core._overlap(True, real(a, b), real(b, a), *_measure(over, birds_eye)))


def overlap_ragged(a: Ragged, b: Ragged, over: Over = "union", birds_eye: Up = None) -> Overlap:
    """Each segment's matrix, flat, one after the other."""
    return Overlap(*_core._overlap_ragged(_list(a, b), _list(b, a), *_measure(over, birds_eye)))


def overlap_sparse(
    a: Any,
    b: Any,
    min_iou: float = 0,
    over: Over = "union",
    birds_eye: Up = None,
    max_pairs: int | None = None,
) -> SparseOverlap:
    """The sorted pairs above min_iou. Boxes may be Ragged."""
    sets = [_list(a, b), _list(b, a)]
    return SparseOverlap(
        *_warned(_core._overlap_sparse(sets, (min_iou, max_pairs), *_measure(over, birds_eye)))
    )


def overlap_within(
    boxes: Any,
    min_iou: float = 0,
    over: Over = "union",
    birds_eye: Up = None,
    max_pairs: int | None = None,
) -> SparseOverlap:
    """The same for the pairs i < j of one set."""
    sets = [_list(boxes)]
    return SparseOverlap(
        *_warned(_core._overlap_sparse(sets, (min_iou, max_pairs), *_measure(over, birds_eye)))
    )


def overlap_backward(grad_volume: Any, grad_iou: Any, a: Any, b: Any) -> Gradients:
    """Either incoming gradient may be None."""
    return _backward(False, (grad_volume, grad_iou), a, b)


def overlap_paired_backward(grad_volume: Any, grad_iou: Any, a: Any, b: Any) -> Gradients:
    return _backward(True, (grad_volume, grad_iou), a, b)


def volume(boxes: Any) -> Tensor:
    return _core._volume(real(boxes))


def volume_backward(grad: Any, boxes: Any) -> Tensor:
    return _core._volume_backward(*reals(grad, boxes))


def diou_loss(a: Any, b: Any) -> Tensor:
    return _core._diou_loss(real(a, b), real(b, a))


def diou_loss_backward(grad: Any, a: Any, b: Any) -> Gradients:
    return Gradients(*_core._diou_loss_backward(*reals(grad, a, b)))


def convert(boxes: Any, form: Literal["corners", "pose", "yaw"]) -> Tensor:
    return _core._convert(real(boxes), _choice("form", form, ("corners", "pose", "yaw")))


def validate(boxes: Any, birds_eye: Up = None) -> list[tuple[int, str]]:
    """The position and the fault of each invalid box."""
    return _core._validate(real(boxes), _up(birds_eye))


def validate_backward(boxes: Any) -> list[tuple[int, str]]:
    """The same for each box that has no gradient."""
    return _core._validate_backward(real(boxes))


def nms(boxes: Any, scores: Any, threshold: float, birds_eye: Up = None) -> Tensor:
    """The rows that greedy suppression keeps, best first. Boxes may be Ragged."""
    ranks = real(scores, _rows(boxes))
    return _warned(_core._nms(_list(boxes, scores), ranks, threshold, _up(birds_eye)))


class Truth(NamedTuple):
    boxes: Any
    classes: Any = None
    ignored: Any = None


class Detections(NamedTuple):
    boxes: Any
    scores: Any
    classes: Any = None


def _matching(truth: Truth, found: Detections) -> tuple[Any, Any]:
    labels, boxes = _list(truth.boxes, found.boxes), _list(found.boxes, truth.boxes)
    return (
        (labels, _optional(truth.classes), _optional(truth.ignored)),
        (boxes, _optional(found.classes), real(found.scores, boxes[0])),
    )


def match(
    truth: Truth, detections: Detections, thresholds: Sequence[float], birds_eye: Up = None
) -> Tensor:
    """(thresholds, detections): a label's row, UNMATCHED or SET_ASIDE."""
    return _warned(_core._match(*_matching(truth, detections), thresholds, _up(birds_eye)))


def evaluate(
    truth: Truth, detections: Detections, thresholds: Sequence[float], birds_eye: Up = None
) -> list[ClassScore]:
    rows = _warned(_core._evaluate(*_matching(truth, detections), thresholds, _up(birds_eye)))
    return [ClassScore(*row) for row in rows]
