"""The functions of `torsor.box` that take boxes between frames and between conventions."""

from typing import Any, Literal

from torsor import _core
from torsor._arguments import real, reals
from torsor._box_arguments import Gradients, as_boxes, as_up
from torsor._core import Tensor


def transform(motions: Any, boxes: Any) -> Tensor:
    """(...) boxes moved by (..., 7) elements of SE3 or (..., 8) of Sim3.

    Corners stay corners, and other boxes come in the pose form.

    >>> torsor.box.transform([1, 2, 3, 0, 0, 0, 1], [1, 0, 0, 2, 2, 2, 0])[:6].tolist()
    [2.0, 2.0, 3.0, 2.0, 2.0, 2.0]
    """
    moved = as_boxes(boxes, motions)
    return _core._transform(real(motions, moved), moved)


def transform_backward(grad: Any, motions: Any, boxes: Any) -> Gradients:
    """The gradients of the motions, for the step Exp(e) X, and of the boxes.

    `grad` has the shape of the moved boxes. A motion's gradient is (..., 6), or (..., 7) in Sim3.

    >>> motion, boxes = [1, 2, 3, 0, 0, 0, 1], [[0, 0, 0, 2, 2, 2, 0], [1, 0, 0, 2, 2, 2, 0]]
    >>> [g.shape for g in torsor.box.transform_backward(np.ones((2, 10)), motion, boxes)]
    [(6,), (2, 7)]
    """
    return Gradients(*_core._transform_backward(*reals(grad, motions, boxes)))


def upright(boxes: Any, up: Literal["x", "y", "z"] = "z") -> Tensor:
    """Boxes turned about their centres until they stand upright, with their sizes and headings.

    They come in the (..., 7) yaw form if z is up, and otherwise in the (..., 10) pose form.

    >>> leaning = torsor.box.from_convention([1, 2, 3, 4, 2, 1, 0.5, 0.01, 0], "euler,ZYX")
    >>> np.round(torsor.box.upright(leaning).numpy(), 3).tolist()
    [1.0, 2.0, 3.0, 4.0, 2.0, 1.0, 0.5]
    """
    return _core._upright(as_boxes(boxes), as_up(up))


def _to_sensor(is_lidar: bool, calibration: Any, boxes: Any) -> Tensor:
    given = as_boxes(boxes, calibration)
    return _core._to_sensor(is_lidar, real(calibration, given), given)


def camera_to_lidar(calibration: Any, boxes: Any) -> Tensor:
    """From KITTI's camera frame to its lidar's, in the (..., 7) yaw form, as detectors are trained.

    The calibration is (..., 7): the element of SE3 that takes the lidar's points to the camera.

    >>> calibration = [0, 0, 0, 0.5, -0.5, 0.5, 0.5]
    >>> car = torsor.box.from_convention([1, 2, 30, 4, 1.5, 2, 0], "kitti")
    >>> np.round(torsor.box.camera_to_lidar(calibration, car).numpy(), 2).tolist()
    [30.0, -1.0, -1.25, 4.0, 2.0, 1.5, -1.57]
    """
    return _to_sensor(True, calibration, boxes)


def lidar_to_camera(calibration: Any, boxes: Any) -> Tensor:
    """The inverse of `camera_to_lidar`, with the same calibration, in the (..., 10) pose form.

    >>> calibration = [0, 0, 0, 0.5, -0.5, 0.5, 0.5]
    >>> car = torsor.box.lidar_to_camera(calibration, [30, -1, -1.25, 4, 2, 1.5, -2])
    >>> np.round(torsor.box.to_convention(car, "kitti").numpy(), 2).tolist()
    [1.0, 2.0, 30.0, 4.0, 1.5, 2.0, 0.43]
    """
    return _to_sensor(False, calibration, boxes)


def from_convention(rows: Any, convention: str) -> Tensor:
    """(...) boxes in one of Torsor's forms, from (..., W) rows in a convention: "pose,wlh,wxyz".

    It starts with corners, pose, yaw, euler, aligned, planar or kitti. After commas come an order
    of sizes, wxyz, bottom for the position, and for euler an order such as ZYX or xyz.

    >>> torsor.box.from_convention([1, 2, 3, 2, 4, 6, 0], "yaw,wlh,bottom")[:6].tolist()
    [1.0, 2.0, 6.0, 4.0, 2.0, 6.0]
    """
    return _core._from_convention(real(rows), convention)


def to_convention(boxes: Any, convention: str) -> Tensor:
    """The inverse of `from_convention`: (...) boxes give (..., W) rows.

    A box that the convention cannot describe becomes NaN.

    >>> torsor.box.to_convention([1, 2, 6, 4, 2, 6, 0], "aligned,bottom").tolist()
    [1.0, 2.0, 3.0, 4.0, 2.0, 6.0]
    """
    return _core._to_convention(as_boxes(boxes), convention)


def from_convention_backward(grad: Any, rows: Any, convention: str) -> Tensor:
    """The gradient of `from_convention`, in the shape of the rows. `grad` has that of the boxes.

    >>> grad, rows = [0, 0, 1, 0, 0, 0, 0], [1, 2, 3, 2, 4, 6, 0]
    >>> torsor.box.from_convention_backward(grad, rows, "yaw,bottom")[5].item()
    0.5
    """
    grad, rows = reals(grad, rows)
    return _core._from_convention_backward(grad, rows, convention)


def to_convention_backward(grad: Any, boxes: Any, convention: str) -> Tensor:
    """The gradient of `to_convention`, in the shape of the boxes. `grad` has that of the rows.

    >>> grad, boxes = [0, 0, 1, 0, 0, 0, 0], [1, 2, 6, 2, 4, 6, 0]
    >>> torsor.box.to_convention_backward(grad, boxes, "yaw,bottom")[5].item()
    -0.5
    """
    grad, boxes = reals(grad, boxes)
    return _core._to_convention_backward(grad, boxes, convention)
