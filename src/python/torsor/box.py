"""Oriented boxes: (..., 8, 3) or (..., 24) corners, (..., 10) poses, or (..., 7) with a yaw.

`over` says what the intersection is divided by, and `birds_eye` names the axis that is up.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from torsor import _core
from torsor._arguments import real, reals
from torsor._box_arguments import (
    DISTANCE_PENALTY,
    ENCLOSURE_PENALTY,
    as_boxes,
    as_classes,
    as_list,
    as_listed,
    as_matching,
    as_measure,
    as_thresholds,
    as_up,
    choice,
    in_one_precision,
    warned,
)
from torsor._box_arguments import Detections as Detections
from torsor._box_arguments import Gradients as Gradients
from torsor._box_arguments import InvalidBoxWarning as InvalidBoxWarning
from torsor._box_arguments import Over as Over
from torsor._box_arguments import Ragged as Ragged
from torsor._box_arguments import Separate as Separate
from torsor._box_arguments import Shifted as Shifted
from torsor._box_arguments import Truth as Truth
from torsor._box_arguments import Up as Up
from torsor._contact import Contacts as Contacts
from torsor._contact import ContactState as ContactState
from torsor._contact import Fit as Fit
from torsor._contact import HalfSpaces as HalfSpaces
from torsor._contact import Intersections as Intersections
from torsor._contact import Patches as Patches
from torsor._contact import Points as Points
from torsor._contact import contact_listed as contact_listed
from torsor._contact import contact_paired as contact_paired
from torsor._contact import distance_listed_backward as distance_listed_backward
from torsor._contact import distance_paired_backward as distance_paired_backward
from torsor._contact import fit as fit
from torsor._contact import intersection_listed as intersection_listed
from torsor._contact import intersection_paired as intersection_paired
from torsor._contact import patch_listed as patch_listed
from torsor._contact import patch_paired as patch_paired
from torsor._contact import validate_contact as validate_contact
from torsor._contact import wrench as wrench
from torsor._core import Tensor
from torsor._index import Index as Index
from torsor._index import Located as Located
from torsor._index import PairList as PairList
from torsor._index import points_in_boxes as points_in_boxes
from torsor._transform import camera_to_lidar as camera_to_lidar
from torsor._transform import from_convention as from_convention
from torsor._transform import from_convention_backward as from_convention_backward
from torsor._transform import lidar_to_camera as lidar_to_camera
from torsor._transform import to_convention as to_convention
from torsor._transform import to_convention_backward as to_convention_backward
from torsor._transform import transform as transform
from torsor._transform import transform_backward as transform_backward
from torsor._transform import upright as upright

UNMATCHED = -1
SET_ASIDE = -2


class Overlap(NamedTuple):
    volume: Tensor
    iou: Tensor


class SparseOverlap(NamedTuple):
    pairs: Tensor
    volume: Tensor
    iou: Tensor


class ClassScore(NamedTuple):
    class_id: int
    threshold: float
    labels: int
    detections: int
    matches: int
    set_aside: int
    ap: float
    curve: Tensor  # rows of score, precision and recall


def _weights(grad: tuple[Any, Any], boxes: Tensor) -> tuple[Tensor | None, Tensor | None]:
    by_volume, by_iou = (None if g is None else real(g, boxes) for g in grad)
    return by_volume, by_iou


def _backward(paired: bool, grad: tuple[Any, Any], a: Any, b: Any, birds_eye: Up) -> Gradients:
    a, b = reals(a, b)
    return Gradients(*_core._overlap_backward(paired, _weights(grad, a), a, b, as_up(birds_eye)))


def overlap(a: Any, b: Any, over: Over = "union", birds_eye: Up = None) -> Overlap:
    """(..., N) boxes against (..., M) give (..., N, M)."""
    return Overlap(*_core._overlap(False, real(a, b), real(b, a), *as_measure(over, birds_eye)))


def overlap_paired(a: Any, b: Any, over: Over = "union", birds_eye: Up = None) -> Overlap:
    return Overlap(*_core._overlap(True, real(a, b), real(b, a), *as_measure(over, birds_eye)))


def overlap_listed(
    a: Any, b: Any, pairs: Any, over: Over = "union", birds_eye: Up = None
) -> Overlap:
    """Of (P, 2) int64 rows of a and of b, which may be Shifted."""
    a, b = reals(a, b)
    return Overlap(*_core._overlap_listed(a, b, as_listed(pairs, a), *as_measure(over, birds_eye)))


def overlap_ragged(a: Ragged, b: Ragged, over: Over = "union", birds_eye: Up = None) -> Overlap:
    """Each segment's matrix, flat, one after the other."""
    return Overlap(
        *_core._overlap_ragged(as_list(a, b), as_list(b, a), *as_measure(over, birds_eye))
    )


def overlap_sparse(
    a: Any,
    b: Any,
    min_iou: float = 0,
    over: Over = "union",
    birds_eye: Up = None,
    max_pairs: int | None = None,
) -> SparseOverlap:
    """The sorted pairs above min_iou. Boxes may be Ragged."""
    sets = [as_list(a, b), as_list(b, a)]
    return SparseOverlap(
        *warned(_core._overlap_sparse(sets, (min_iou, max_pairs), *as_measure(over, birds_eye)))
    )


def overlap_within(
    boxes: Any,
    min_iou: float = 0,
    over: Over = "union",
    birds_eye: Up = None,
    max_pairs: int | None = None,
) -> SparseOverlap:
    """The same for the pairs i < j of one set."""
    sets = [as_list(boxes)]
    return SparseOverlap(
        *warned(_core._overlap_sparse(sets, (min_iou, max_pairs), *as_measure(over, birds_eye)))
    )


def overlap_backward(
    grad_volume: Any, grad_iou: Any, a: Any, b: Any, birds_eye: Up = None
) -> Gradients:
    """Either incoming gradient may be None."""
    return _backward(False, (grad_volume, grad_iou), a, b, birds_eye)


def overlap_paired_backward(
    grad_volume: Any, grad_iou: Any, a: Any, b: Any, birds_eye: Up = None
) -> Gradients:
    return _backward(True, (grad_volume, grad_iou), a, b, birds_eye)


def overlap_listed_backward(
    grad_volume: Any, grad_iou: Any, a: Any, b: Any, pairs: Any, birds_eye: Up = None
) -> Gradients:
    """A box's gradient sums over its pairs. If a and b are one set, add the two."""
    a, b = reals(a, b)
    weights = _weights((grad_volume, grad_iou), a)
    return Gradients(
        *_core._overlap_listed_backward(weights, a, b, as_listed(pairs, a), as_up(birds_eye))
    )


def bounds(boxes: Any) -> Tensor:
    """(..., 6): each box's low corner, then its high one."""
    return _core._bounds(as_boxes(boxes))


def volume(boxes: Any) -> Tensor:
    return _core._volume(real(boxes))


def volume_backward(grad: Any, boxes: Any) -> Tensor:
    return _core._volume_backward(*reals(grad, boxes))


def diou_loss(a: Any, b: Any) -> Tensor:
    return _core._loss(real(a, b), real(b, a), DISTANCE_PENALTY, 0, False)


def diou_loss_backward(grad: Any, a: Any, b: Any) -> Gradients:
    grad, a, b = reals(grad, a, b)
    return Gradients(*_core._loss_backward(grad, a, b, DISTANCE_PENALTY, 0, False))


def giou_loss(a: Any, b: Any, birds_eye: Up = None) -> Tensor:
    """1 - IoU + (C - U) / C, where U is the volume of the union, and C that of the smallest box
    around both that has the axes of one of them."""
    return _core._loss(real(a, b), real(b, a), ENCLOSURE_PENALTY, as_up(birds_eye), False)


def giou_loss_backward(grad: Any, a: Any, b: Any, birds_eye: Up = None) -> Gradients:
    grad, a, b = reals(grad, a, b)
    return Gradients(*_core._loss_backward(grad, a, b, ENCLOSURE_PENALTY, as_up(birds_eye), False))


def convert(boxes: Any, form: Literal["corners", "pose", "yaw"]) -> Tensor:
    return _core._convert(as_boxes(boxes), choice("form", form, ("corners", "pose", "yaw")))


def convert_backward(grad: Any, boxes: Any) -> Tensor:
    """`grad` has the shape of the converted boxes, which tells their form."""
    return _core._convert_backward(*reals(grad, boxes))


def validate(boxes: Any, birds_eye: Up = None) -> list[tuple[int, str]]:
    """The position and the fault of each invalid box."""
    return _core._validate(as_boxes(boxes), as_up(birds_eye))


def validate_backward(boxes: Any, birds_eye: Up = None) -> list[tuple[int, str]]:
    """The same for each box that has no gradient."""
    return _core._validate_backward(real(boxes), as_up(birds_eye))


def nms(
    boxes: Any,
    scores: Any,
    threshold: float,
    birds_eye: Up = None,
    *,
    classes: Any = None,
    max_taken: int | None = None,
    max_kept: int | None = None,
) -> Tensor:
    """The rows that greedy suppression keeps, best first. Boxes may be Ragged.

    A box drops only those of its class. Of each segment, only the best `max_taken` boxes take
    part, and at most `max_kept` are kept.
    """
    rows, offsets = as_list(boxes, scores)
    rows, scores = in_one_precision(rows, real(scores, rows))
    found = (rows, offsets), as_classes(classes, rows), scores
    return warned(_core._nms(found, threshold, as_up(birds_eye), (max_taken, max_kept)))


def match(
    truth: Truth, detections: Detections, thresholds: float | Sequence[float], birds_eye: Up = None
) -> Tensor:
    """(thresholds, detections): a label's row, UNMATCHED or SET_ASIDE."""
    return warned(
        _core._match(*as_matching(truth, detections), as_thresholds(thresholds), as_up(birds_eye))
    )


def evaluate(
    truth: Truth, detections: Detections, thresholds: float | Sequence[float], birds_eye: Up = None
) -> list[ClassScore]:
    rows = warned(
        _core._evaluate(
            *as_matching(truth, detections), as_thresholds(thresholds), as_up(birds_eye)
        )
    )
    return [ClassScore(*row) for row in rows]
