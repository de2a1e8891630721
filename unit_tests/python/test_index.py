import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from torsor import Tensor, box


def poses(count, spread, seed=1):
    rng = np.random.default_rng(seed)
    centres, sizes = rng.uniform(-spread, spread, (count, 3)), rng.uniform(0.5, 1.5, (count, 3))
    return np.hstack([centres, sizes, rng.normal(size=(count, 4))])


def test_an_index_agrees_with_the_dense_overlap_after_a_refit(device):
    index = box.Index(Tensor(poses(80, 2), "float32", device), owned=50)
    moved = Tensor(poses(80, 2, seed=2), "float32", device)
    index.refit(box.Separate(moved[:, :3], moved[:, 3:6], moved[:, [9, 6, 7, 8]], w_first=True))
    iou = np.triu(box.overlap(moved, moved).iou.tolist(), 1)[:50]
    found = index.overlapping(min_iou=0.0625)
    assert_array_equal(found.pairs.tolist(), np.argwhere(iou > 0.0625))
    assert_array_equal(found.iou.tolist(), iou[iou > 0.0625])
    assert_array_equal(np.diff(found.offsets.tolist())[:50], (iou > 0.0625).sum(1))
    assert found.shifts is None and found.pairs.device == device and len(index) == 80
    assert box.overlap_listed(moved, moved, found.pairs).iou.tolist() == found.iou.tolist()
    assert_allclose(index.bounds()[1], box.bounds(moved)[:, 3:].max(0).tolist())


def test_a_periodic_list_and_its_gradient(device):
    boxes = Tensor([[0, 0, 0, 2, 2, 2, 0], [9, 0, 0, 2, 2, 2, 0]], "float64", device)
    period = (10, 0, 0)
    near = box.Index(boxes, period).within(0.1, both_ways=True)
    assert near.pairs.tolist() == [[0, 1], [1, 0]] and near.iou is None
    assert near.shifts.tolist() == [[-1, 0, 0], [1, 0, 0]]
    listed = box.Shifted([[0, 1]], [[-1, 0, 0]], period)
    assert box.overlap_listed(boxes, boxes, listed).volume.allclose(4)
    by_a, by_b = box.overlap_listed_backward([1], None, boxes, boxes, listed)
    assert_allclose((by_a + by_b)[:, 0].tolist(), [-4, 4])
    with pytest.raises(ValueError, match="period must have 3 sides"):
        box.Index(boxes, (10, 10))
    with pytest.raises(ValueError, match="pair 0 must have one of the 2 rows"):
        box.overlap_listed(boxes, boxes, [[0, 2]])


def test_points_in_ragged_boxes():
    boxes = np.array([[0, 0, 0, 2, 2, 2, 0], [1, 0, 0, 2, 2, 2, 0], [0, 0, 0, 9, 9, 9, 0]], "f4")
    points = [[0.5, 0, 0], [4, 0, 0], [4, 0, 0]]
    first, counts = box.points_in_boxes(box.Ragged(boxes, [0, 2, 3]), box.Ragged(points, [0, 2, 3]))
    assert (first.tolist(), counts.tolist()) == ([0, -1, 2], [1, 1, 1])
    assert box.Index(boxes).containing(points).offsets.tolist() == [0, 3, 4, 5]
    boxes[2, 3] = -1
    with pytest.warns(box.InvalidBoxWarning, match="1 box is invalid") as caught:
        assert box.Index(boxes).locate(points).first.tolist() == [0, -1, -1]
    assert caught[0].filename == __file__


def test_suppression_by_class_and_with_limits(device):
    boxes = Tensor([[x, 0, 0, 2, 2, 2, 0] for x in (0, 0, 0, 5)], "float32", device)
    scores = [4, 3, 2, 1]
    assert box.nms(boxes, scores, 0.5, classes=[7, 7, 8, 7]).tolist() == [0, 2, 3]
    assert box.nms(boxes, scores, 0.5, classes=[7, 7, 8, 7], max_kept=2).tolist() == [0, 2]
    assert box.nms(boxes, scores, 0.5, max_taken=3).tolist() == [0]


def test_a_pickle_names_the_public_module():
    assert b"torsor.box" in pickle.dumps(box.Ragged([], [0]))
