import iou_oracle
import lie_oracle
import numpy as np
import pytest
from numpy.testing import assert_allclose

from torsor import Tensor, box, lie

PRECISIONS = [("float32", 1e-5), ("float64", 1e-12)]


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
@pytest.mark.parametrize("group", lie.Group)
def test_lie_ops_agree_with_the_power_series(device, group, dtype, tolerance):
    width = lie.identity(group).size - 1
    tangents = np.random.default_rng(group).uniform(-1, 1, (3, width)) * [[1e-6], [0.3], [1.5]]
    a = Tensor(tangents, dtype, device)
    x = lie.exp(group.name, a)
    for i in range(3):
        exact = (
            lie_oracle.exp(group.name, a[i].tolist()),
            lie_oracle.log(group.name, x[i].tolist()),
            lie_oracle.jinv(group.name, x[i].tolist(), a[2].tolist()),
        )
        for found, expected in zip(
            (x, lie.log(group, x), lie.jinv(group, x, a[2])), exact, strict=True
        ):
            expected = np.array(expected, float)
            assert_allclose(found[i], expected, rtol=0, atol=tolerance * abs(expected).max())


def test_lie_gradients_and_errors():
    pose, points = lie.identity("SE3", dtype=float), np.eye(3)
    by_pose, by_points = lie.act_backward(lie.SE3, points, pose, points, padded=True)
    assert by_pose.tolist() == [1, 1, 1, 0, 0, 0, 0] and by_points.allclose(points)
    assert lie.validate("SO3", np.zeros((1, 4))) == [(0, "the quaternion is zero")]
    with pytest.raises(ValueError, match="unknown group"):
        lie.exp(9, points)
    with pytest.raises(ValueError, match=r"\(\.\.\., 6\)"):
        lie.exp("SE3", points)


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
def test_overlaps_agree_with_rational_arithmetic(device, dtype, tolerance):
    poses = np.random.default_rng(1).uniform(-1, 1, (4, 10)) / 3 + [0, 0, 0, 1, 1, 1, 0, 0, 0, 0]
    corners = box.convert(Tensor(poses, dtype, device), "corners")
    volume, iou = box.overlap(corners[:2], corners[2:])
    for i, j in np.ndindex(2, 2):
        exact = iou_oracle.exact_overlap(corners[i].tolist(), corners[2 + j].tolist())
        assert_allclose([volume[i, j].item(), iou[i, j].item()], exact, rtol=0, atol=tolerance)


def test_lists_follow_the_arrays_beside_them(device):
    cube, shifted = [0, 0, 0, 2, 2, 2, 0], [1, 0, 0, 2, 2, 2, 0]
    assert box.overlap([cube], [shifted]).volume.tolist() == [[4]]
    assert lie.exp("SO3", [0, 0, 0]).dtype == "float64"

    boxes = Tensor([cube, shifted], "float32", device)
    assert box.overlap([cube], boxes).volume.tolist() == [[8, 4]]
    assert box.overlap_sparse([cube], boxes).volume.tolist() == [8, 4]
    assert box.nms(boxes, [1, 2], 0.1).tolist() == [1]
    assert box.overlap_paired_backward(1, None, cube, boxes[1]).b[0].item() == pytest.approx(-4)
    assert box.match(box.Truth([cube]), box.Detections(boxes, [1, 2]), [0.5]).tolist() == [[0, -1]]
    moved = lie.act("SE3", [1, 0, 0, 0, 0, 0, 1], boxes[:, :3])
    assert (moved.dtype, moved.device, moved[:, 0].tolist()) == ("float32", device, [1, 2])
    with pytest.raises(TypeError, match="float32 or float64, but got int64"):
        box.volume(np.array([cube]))


def test_every_box_op():
    boxes = np.array([[0, 0, 0, 2, 2, 2, 0], [0, 0, 0, 2, 2, 1, 0], [0, 0, 0, 1, 1, 1, 0.0]])
    scores = np.array([1.0, 2, 3])
    frames = box.Ragged(boxes, [0, 2, 3])
    assert box.volume(boxes).tolist() == [8, 4, 1]
    assert box.overlap_paired(boxes, boxes[0], over="a").iou.allclose(1)
    assert box.overlap_ragged(frames, frames, birds_eye="z").iou.allclose(1)
    assert box.overlap_within(boxes, 0.2).pairs.tolist() == [[0, 1], [1, 2]]
    assert len(box.overlap_sparse(frames, frames).pairs) == 5
    assert box.nms(boxes, scores, 0.2).tolist() == [2, 0]

    truth, found = box.Truth(boxes[:1]), box.Detections(boxes, scores)
    assert box.match(truth, found, [0.4]).tolist() == [[box.UNMATCHED, 0, box.UNMATCHED]]
    (score,) = box.evaluate(truth, found, [0.4])
    assert score.ap == 0.5 and score.curve[1].tolist() == [2, 0.5, 1]

    own = box.volume_backward(1.0, boxes[2])
    assert box.overlap_backward(1.0, None, boxes[2:], boxes[:1]).a.allclose(own)
    by_iou = box.overlap_paired_backward(None, 1.0, boxes[2], boxes[0]).a
    assert by_iou.allclose(own / 8) and box.diou_loss(boxes[2], boxes[0]).allclose(7 / 8)
    assert box.diou_loss_backward(-1.0, boxes[2], boxes[0]).a.allclose(by_iou)
    assert box.validate(-boxes)[0] == box.validate_backward(-boxes)[0] == (0, "a size is negative")
    with pytest.raises(ValueError, match="over must be one of"):
        box.overlap(boxes, boxes, over="c")


def test_searches_warn_of_the_boxes_that_they_pass_over(recwarn):
    lean = np.sin(np.radians(0.5))
    boxes = np.array([[0, 0, 0, 4, 2, 1.5, x, 0, 0, 1] for x in (0, lean, lean)])
    scores = np.array([3.0, 2, 1])
    truth, found = box.Truth(boxes), box.Detections(boxes, scores)
    for count, search in [
        (2, lambda up: box.nms(boxes, scores, 0.5, birds_eye=up)),
        (2, lambda up: box.overlap_within(boxes, birds_eye=up)),
        (4, lambda up: box.overlap_sparse(boxes, boxes, birds_eye=up)),
        (4, lambda up: box.match(truth, found, [0.5], birds_eye=up)),
        (4, lambda up: box.evaluate(truth, found, [0.5], birds_eye=up)),
    ]:
        search(None)
        assert not recwarn
        with pytest.warns(box.InvalidBoxWarning, match=f"{count} boxes are invalid") as caught:
            search("z")
        assert caught[0].filename == __file__


def test_scoring_takes_the_types_that_people_have():
    boxes = np.array([[0, 0, 0, 2, 2, 2, 0], [9, 0, 0, 2, 2, 2, 0]], "float32")
    scores, classes = np.array([1, 1 + 1e-12]), np.array([3, 3], "int32")
    found = box.Detections(boxes, scores, classes)
    (result,) = box.evaluate(box.Truth(boxes, classes.astype("uint8")), found, 0.5)
    assert (result.class_id, result.ap) == (3, 1)
    assert box.nms(boxes[[0, 0]], scores, 0.5, classes=classes).tolist() == [1]
    for names in (["Car", "Van"], np.array(["Car", "Van"])):
        with pytest.raises(TypeError, match="numpy.unique"):
            box.evaluate(box.Truth(boxes, names), found, [0.5])
