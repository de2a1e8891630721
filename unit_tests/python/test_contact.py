import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from torsor import Tensor, box

CUBE = [0, 0, 0, 2, 2, 2, 0]
ABOVE = [[0, 0, 3, 2, 2, 2, 0], [1, 0, 1.5, 2, 2, 2, 0]]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_paired_calls_broadcast(device, dtype):
    above = Tensor(ABOVE, dtype, device)
    found = box.contact_paired(CUBE, above)
    assert found.distance.dtype == dtype and found.distance.tolist() == [1, -0.5]
    assert found.normal.tolist() == [[0, 0, 1]] * 2
    assert found.point_a.tolist() == [[0, 0, 1], [0.5, 0, 1]]
    assert found.state.tolist() == [box.ContactState.APART, box.ContactState.OVERLAPPING]
    assert box.contact_paired(above.reshape(2, 1, 7), above).distance.tolist() == [
        [-2, -0.5],
        [-0.5, -2],
    ]
    assert box.patch_paired(CUBE, above).counts.tolist() == [0, 4]
    assert box.patch_paired(CUBE, above, margin=1).depths[0].tolist() == [-1] * 4 + [0] * 4
    volume, centroid = box.intersection_paired(CUBE, above)
    assert volume.tolist() == [0, 1] and centroid[1].tolist() == [0.5, 0, 0.75]

    of_cube, of_above = box.distance_paired_backward([1, 2], CUBE, above)
    assert of_cube.tolist() == [0, 0, -3, 0, 0, -1.5, 0]
    assert box.wrench(of_above, above).tolist() == [[0, 0, -1, 0, 0, 0], [0, 0, -2, 0, 0, 0]]


def test_eight_points_are_not_a_box(device):
    corners = box.convert(Tensor([0, 0, 4, 2, 2, 2, 0], "float64", device), "corners")
    assert box.contact_paired(CUBE, corners).distance.item() == 2
    assert box.contact_paired(CUBE, box.Points(corners)).distance.tolist() == [2] * 4 + [4] * 4
    floor = box.HalfSpaces([0, 0, 2, 1])
    assert box.contact_paired(corners, floor).distance.item() == 2.5
    assert box.distance_paired_backward(1, corners, floor).b.tolist() == [0, 0, 0.25, -0.5]
    with pytest.raises(ValueError, match=r"half-spaces must have shape \(\.\.\., 4\)"):
        box.contact_paired(corners, box.HalfSpaces([0, 0, 1]))


def test_lists_follow_an_index(device):
    boxes = Tensor([[0.5, 0, 0, 1, 1, 1, 0], [9.75, 0, 0, 1, 1, 1, 0]], "float64", device)
    near = box.Index(boxes, period=(10, 0, 0)).within(0)
    pairs = box.Shifted(near.pairs, near.shifts, (10, 0, 0))
    found = box.contact_listed(boxes, boxes, pairs)
    assert found.distance.tolist() == [-0.25] and found.normal.tolist() == [[-1, 0, 0]]
    assert box.patch_listed(boxes, boxes, pairs).counts.tolist() == [4]
    assert box.intersection_listed(boxes, boxes, pairs).volume.tolist() == [0.25]
    of_a, of_b = box.distance_listed_backward(1, boxes, boxes, pairs)
    assert box.wrench(of_a + of_b, boxes)[:, 0].tolist() == [-1, 1]
    assert box.contact_listed(boxes, boxes, near.pairs[:0]).normal.shape == (0, 3)
    with pytest.raises(ValueError, match="pair 0 must have one of the 2 rows"):
        box.contact_listed(boxes, boxes, [[0, 2]])
    with pytest.raises(ValueError, match="must be lists"):
        box.contact_listed(boxes[0], boxes, [[0, 0]])


def test_rounded_corners_are_refused_until_they_are_fitted():
    pose = [1, 2, 3, 0.4, 0.3, 0.2, 0.1, 0.2, 0.3, 0.9]
    rounded = np.asarray(box.convert([pose], "corners")).round(3)
    assert box.contact_paired(rounded, CUBE).state.tolist() == [box.ContactState.INVALID]
    for check in (box.validate_contact, box.validate_backward):
        ((row, fault),) = check(rounded)
        assert row == 0 and "fit gives the nearest" in fault
    fitted = pickle.loads(pickle.dumps(box.fit(rounded)))
    assert 0 < fitted.distance.item() < 1e-3
    assert_allclose(box.convert(fitted.poses, "corners"), rounded, atol=1e-3)
