"""The functions of `torsor.box` that take boxes between frames and between conventions."""

from typing import Any, Literal

from torsor import _core
from torsor._arguments import real, reals
from torsor._box_arguments import Gradients, as_boxes, as_up
from torsor._core import Tensor


def transform(motions: Any, boxes: Any) -> Tensor:
    """Boxes moved by (..., 7) elements of SE3 or (..., 8) of Sim3.

    Corners stay corners, and other boxes come in the pose form.
    """
    moved = as_boxes(boxes, motions)
    return _core._transform(real(motions, moved), moved)


def transform_backward(grad: Any, motions: Any, boxes: Any) -> Gradients:
    """The gradients of the motions, for the step Exp(e) X, and of the boxes."""
    return Gradients(*_core._transform_backward(*reals(grad, motions, boxes)))


def upright(boxes: Any, up: Literal["x", "y", "z"] = "z") -> Tensor:
    """Boxes turned about their centres until they stand upright, with their sizes and headings.

    They come in the yaw form if z is up, and otherwise in the pose form.
    """
    return _core._upright(as_boxes(boxes), as_up(up))


def _to_sensor(is_lidar: bool, calibration: Any, boxes: Any) -> Tensor:
    given = as_boxes(boxes, calibration)
    return _core._to_sensor(is_lidar, real(calibration, given), given)


def camera_to_lidar(calibration: Any, boxes: Any) -> Tensor:
    """From KITTI's camera frame to its lidar's, in the yaw form, as detectors are trained.

    The calibration is (..., 7): the element of SE3 that takes the lidar's points to the camera.
    """
    return _to_sensor(True, calibration, boxes)


def lidar_to_camera(calibration: Any, boxes: Any) -> Tensor:
    """The inverse of `camera_to_lidar`, with the same calibration, in the pose form."""
    return _to_sensor(False, calibration, boxes)


def from_convention(rows: Any, convention: str) -> Tensor:
    """Boxes in one of Torsor's forms, from rows in a convention such as "pose,wlh,wxyz".

    It starts with corners, pose, yaw, euler, aligned, planar or kitti. After commas come an order
    of sizes, wxyz, bottom for the position, and for euler an order such as ZYX or xyz.
    """
    return _core._from_convention(real(rows), convention)


def to_convention(boxes: Any, convention: str) -> Tensor:
    """The inverse of `from_convention`. A box that the convention cannot describe becomes NaN."""
    return _core._to_convention(as_boxes(boxes), convention)


def from_convention_backward(grad: Any, rows: Any, convention: str) -> Tensor:
    """`grad` has the shape of the boxes."""
    grad, rows = reals(grad, rows)
    return _core._from_convention_backward(grad, rows, convention)


def to_convention_backward(grad: Any, boxes: Any, convention: str) -> Tensor:
    """`grad` has the shape of the rows."""
    grad, boxes = reals(grad, boxes)
    return _core._to_convention_backward(grad, boxes, convention)
