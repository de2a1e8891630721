"""The official scores of KITTI, nuScenes, Omni3D and the indoor benchmarks, from arrays.

A protocol holds what it needs besides boxes, classes and scores: N rows for the labels, and M for
the detections. `torsor.io.read_benchmark` gives all of it from the benchmarks' own files.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, Literal, NamedTuple

from torsor import _core
from torsor._arguments import integers, real
from torsor._box_arguments import Detections, Truth, Up, as_matching, as_thresholds, as_up
from torsor._core import Tensor

KITTI_CLASSES = tuple(_core._kitti_classes)
NUSCENES_CLASSES = tuple(_core._nuscenes_classes)


class Plain(NamedTuple):
    """The rule of `torsor.box.evaluate`."""

    thresholds: Sequence[float] = (0.5,)
    birds_eye: Up = None


class Indoor(NamedTuple):
    """ScanNet's and SUN RGB-D's."""

    thresholds: Sequence[float] = (0.25, 0.5)


class Kitti(NamedTuple):
    """(N, 7) and (M, 7): truncated, occluded, alpha, left, top, right, bottom.

    Classes are positions in KITTI_CLASSES, and any later number is some other class.
    """

    labels: Any
    detections: Any
    loose: bool = False
    up: Literal["x", "y", "z"] = "y"


class NuScenes(NamedTuple):
    """(N, 2) and (M, 2) velocities, (N) and (M) attributes, and the vehicle's (frames, 2) x and y.

    Classes are positions in NUSCENES_CLASSES. No attribute is a negative number, an unknown
    velocity is NaN, and a label without points is an ignored one.
    """

    label_velocities: Any
    detection_velocities: Any
    label_attributes: Any
    detection_attributes: Any
    vehicle: Any


class Omni3d(NamedTuple):
    """(N) and (M) depths. With (N, 4) and (M, 4) rectangles, only detections near a label count."""

    label_depths: Any
    detection_depths: Any
    label_rectangles: Any = None
    detection_rectangles: Any = None


Protocol = Plain | Indoor | Kitti | NuScenes | Omni3d


class Outcome(IntEnum):
    MATCHED = 0
    DUPLICATE = 1
    BELOW_THRESHOLD = 2
    NO_LABEL = 3
    IGNORED = 4
    EXCUSED = 5
    LEFT_OUT = 6


class Result(NamedTuple):
    class_id: int
    metric: str
    subset: str
    threshold: float
    labels: int
    detections: int
    matches: int
    set_aside: int
    ap: float
    figures: dict[str, float]
    curve: Tensor  # rows of score, precision and recall


class Matches(NamedTuple):
    name: str
    outcomes: Tensor  # (M), each an Outcome
    labels: Tensor  # (M): the row that it took, or else its nearest, or -1
    measures: Tensor  # (M): its IoU with that label, or its distance
    missed: Tensor  # the labels that count and that no detection took


class Scores(NamedTuple):
    results: list[Result]
    summary: dict[str, float]
    matches: list[Matches]


def _arrays_of(protocol: Protocol, boxes: Tensor) -> list[Tensor]:
    """On the device of the boxes, and in their precision."""
    arrays = []
    for name, value in protocol._asdict().items():
        if name.endswith("attributes"):
            arrays.append(integers(value, boxes).to("int64").to(boxes.device))
        elif name not in ("thresholds", "birds_eye", "loose", "up"):
            arrays.append(
                real([] if value is None else value, boxes).to(boxes.dtype).to(boxes.device)
            )
    return arrays


def evaluate(
    protocol: Protocol, truth: Truth, detections: Detections, *, with_matches: bool = False
) -> Scores:
    """Scores (M) detections against (N) labels, where the boxes are Ragged by frame.

    A row with a negative class takes no part. Raises ValueError for an invalid box, or a score that
    is NaN.

    >>> truth = torsor.box.Truth([[0, 0, 0, 2, 2, 2, 0]])
    >>> found = torsor.box.Detections([[1, 0, 0, 2, 2, 2, 0]], [0.9])
    >>> summary = torsor.score.evaluate(torsor.score.Indoor(), truth, found).summary
    >>> summary["mAP_0.25"], summary["mAP_0.5"]
    (1.0, 0.0)
    """
    if not isinstance(protocol, Protocol):
        raise TypeError(f"expected a protocol of torsor.score, but got {type(protocol).__name__}")
    labels, found = as_matching(truth, detections)
    options = protocol._asdict()
    settings = (
        as_thresholds(options.get("thresholds", ())),
        bool(options.get("loose")),
        as_up(options.get("up", options.get("birds_eye"))),
    )
    results, summary, matches = _core._score(
        type(protocol).__name__,
        _arrays_of(protocol, labels[0][0]),
        settings,
        labels,
        found,
        with_matches,
    )
    return Scores([Result(*row) for row in results], summary, [Matches(*row) for row in matches])
