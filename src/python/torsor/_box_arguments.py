"""How the functions of `torsor.box` take their boxes and options."""

import warnings
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from torsor import _core
from torsor._arguments import integers, real
from torsor._core import Tensor, asarray

Over = Literal["union", "a", "b"]
Up = Literal["x", "y", "z"] | None

_Result = TypeVar("_Result")


class InvalidBoxWarning(RuntimeWarning):
    """A search, a suppression or a score met boxes that it could not compare."""


class Ragged(NamedTuple):
    """Boxes in segments that do not see each other. The int64 offsets rise from 0 to N."""

    boxes: Any
    offsets: Any


class Separate(NamedTuple):
    """Boxes in the pose form as three arrays: (N, 3), (N, 3) and (N, 4)."""

    centres: Any
    sizes: Any
    quaternions: Any
    w_first: bool = False


class Shifted(NamedTuple):
    """A list of pairs in a periodic cell, as an Index gives them."""

    pairs: Any
    shifts: Any
    period: Sequence[float]


class Truth(NamedTuple):
    boxes: Any
    classes: Any = None
    ignored: Any = None


class Detections(NamedTuple):
    boxes: Any
    scores: Any
    classes: Any = None


class Gradients(NamedTuple):
    a: Tensor
    b: Tensor


# They are pickled and shown under their public names.
for _class in (InvalidBoxWarning, Ragged, Separate, Shifted, Truth, Detections, Gradients):
    _class.__module__ = "torsor.box"


def choice(name: str, value: object, choices: tuple[object, ...]) -> int:
    if value not in choices:
        raise ValueError(f"{name} must be one of {choices}, but is {value!r}")
    return choices.index(value)


def as_up(birds_eye: Up) -> int:
    return choice("birds_eye", birds_eye, (None, "x", "y", "z"))


def as_ratio(over: Over) -> int:
    return choice("over", over, ("union", "a", "b"))


def as_measure(over: Over, birds_eye: Up) -> tuple[int, int]:
    return as_ratio(over), as_up(birds_eye)


def as_period(period: Sequence[float] | None) -> list[float]:
    sides = [0.0] * 3 if period is None else [float(side) for side in period]
    if len(sides) != 3:
        raise ValueError(f"period must have 3 sides, with 0 for an open axis, but has {len(sides)}")
    return sides


def optional(array: Any) -> Tensor | None:
    return None if array is None else asarray(array)


def _example(boxes: Any) -> Any:
    """The array whose dtype and device a list beside these boxes follows."""
    return _example(boxes[0]) if isinstance(boxes, Ragged | Separate) else boxes


def as_boxes(boxes: Any, *others: Any) -> Tensor:
    beside = [_example(other) for other in others]
    if not isinstance(boxes, Separate):
        return real(boxes, *beside)
    centres, sizes, quaternions = (real(part, *boxes[:3], *beside) for part in boxes[:3])
    return _core._poses(centres, sizes, quaternions, bool(boxes.w_first))


def as_list(boxes: Any, *others: Any) -> tuple[Tensor, Tensor | None]:
    rows, offsets = boxes if isinstance(boxes, Ragged) else (boxes, None)
    return as_boxes(rows, *others), optional(offsets)


def as_listed(pairs: Any, boxes: Tensor) -> tuple[Tensor, Tensor | None, list[float]]:
    rows, shifts, period = pairs if isinstance(pairs, Shifted) else (pairs, None, None)
    if isinstance(shifts, list | tuple):
        shifts = Tensor(shifts, "int32", boxes.device)
    return integers(rows, boxes), optional(shifts), as_period(period)


def as_matching(truth: Truth, found: Detections) -> tuple[Any, Any]:
    labels, boxes = as_list(truth.boxes, found.boxes), as_list(found.boxes, truth.boxes)
    return (
        (labels, optional(truth.classes), optional(truth.ignored)),
        (boxes, optional(found.classes), real(found.scores, boxes[0])),
    )


def warned(result_and_count: tuple[_Result, int]) -> _Result:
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
