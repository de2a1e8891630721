import pickle

import pytest

import torsor

torch = pytest.importorskip("torch")
ops = pytest.importorskip("torsor.torch")


@pytest.fixture
def uniform(device):
    random = torch.Generator().manual_seed(0)
    return lambda *shape: (torch.rand(shape, generator=random, dtype=torch.float64) - 0.5).to(
        device
    )


@pytest.fixture
def poses(uniform):
    return lambda n: uniform(n, 10) + uniform(1).new_tensor([0, 0, 0, 1, 1, 1, 0, 0, 0, 0])


def corners_of(boxes):
    return torch.from_dlpack(torsor.box.convert(boxes, "corners"))


def gradcheck(function, *inputs):
    return torch.autograd.gradcheck(function, [x.detach().requires_grad_() for x in inputs])


def test_strided_tensors_pass_both_ways(uniform):
    given = uniform(5, 6)[:, ::2].T
    back = torch.from_dlpack(torsor.from_dlpack(given))
    assert (back.data_ptr(), back.stride()) == (given.data_ptr(), given.stride())


@pytest.mark.parametrize("group", torsor.lie.Group)
def test_lie_gradients_are_those_of_the_stored_values(uniform, group):
    width = torsor.lie.identity(group).size - 1
    a = uniform(2, width)
    x, y = (1.25 * ops.lie.exp(group, 2 * uniform(rows, width)) for rows in (2, 1))
    inputs = {
        "exp": [a], "log": [x], "inv": [x], "mul": [x, y], "adj": [x, a], "adjT": [y, a],
        "act": [y, uniform(2, 3)], "act4": [x, uniform(4)], "as_matrix": [x],
        "from_matrix": [ops.lie.as_matrix(group, x)], "retract": [x, a], "relative": [x, y],
        "interpolate": [x, y, uniform(2)],
    }  # fmt: skip
    for name, given in inputs.items():
        op = getattr(ops.lie, name)
        assert gradcheck(lambda *tensors, op=op: op(group, *tensors), *given), name
        assert getattr(torsor.lie, name)(group, *given).allclose(op(group, *given))
        assert pickle.loads(pickle.dumps(op)) is op
    assert torch.allclose(
        ops.lie.interpolate(group, x, y, 1), ops.lie.mul(group, x, ops.lie.relative(group, x, y))
    )


def test_lietorchs_back_end_has_its_names_and_padded_gradients(uniform):
    backend = ops.lietorch_backends
    a = uniform(5, 6)
    x = backend.expm(3, a)
    (by_x,) = backend.logm_backward(3, a, x)
    assert by_x.shape == (5, 7) and not by_x[:, 6].any()
    assert torch.allclose(backend.expm_backward(3, by_x, a)[0], a)
    for name, second in {"mul": x, "adj": a, "adjT": a, "act": a[:, :3], "act4": a[:, :4]}.items():
        output = getattr(backend, name)(3, x, second)
        grads = getattr(backend, f"{name}_backward")(3, output, x, second)
        assert isinstance(grads, list) and [g.shape for g in grads] == [x.shape, second.shape]
    assert backend.inv_backward(3, x, backend.inv(3, x))[0].shape == x.shape
    assert backend.as_matrix(3, x).shape == (5, 4, 4) and backend.projector(3, x).shape == (5, 7, 7)
    assert torch.allclose(backend.Jinv(3, x, a), a)


def test_box_gradients(poses, uniform):
    assert gradcheck(ops.box3d_overlap, poses(2), poses(3))
    assert gradcheck(ops.iou_loss, poses(3), poses(3)[:, :7])
    assert gradcheck(ops.diou_loss, poses(3), poses(1) + 1)
    a, b = corners_of(poses(2)), corners_of(poses(3))
    assert gradcheck(
        lambda m, t: ops.box3d_overlap(a + a @ m + t, b), uniform(3, 3) / 9, uniform(3) / 9
    )


def test_box3d_overlap_gives_zero_for_flat_boxes_and_refuses_invalid_ones(poses):
    boxes = corners_of(poses(3).float())
    boxes[1, 4:] = boxes[1, :4]
    volume, iou = ops.box3d_overlap(boxes, boxes, eps=1)
    assert volume.dtype == torch.float32 and iou.diag().tolist() == [1, 0, 1]
    assert ops.nms(boxes[[0, 0, 1]], boxes.new_tensor([1, 2, 0]), 0.5).tolist() == [1, 2]

    boxes[1, 4:] = boxes[0, 4:] / 2 + boxes[0, 4:].mean(0) / 2
    boxes[1, :4] = boxes[0, :4]
    with pytest.raises(ValueError, match="row 1: gradients are not supported for frustums"):
        ops.box3d_overlap(boxes.clone().requires_grad_(), boxes)[1].sum().backward()
    boxes[2, 0, 0] = torch.nan
    with pytest.raises(ValueError, match="boxes2 has 1 unusable boxes: row 2"):
        ops.box3d_overlap(boxes[:1], boxes)


@pytest.mark.parametrize("loss", ["iou_loss", "diou_loss"])
def test_a_rounded_target_needs_no_gradient_of_its_own(poses, loss):
    target = corners_of(poses(4)).round(decimals=3)
    assert gradcheck(lambda boxes: getattr(ops, loss)(boxes, target), poses(4))


@pytest.mark.skipif(torsor.default_device() == "cpu", reason="needs CUDA")
def test_work_follows_the_current_stream():
    with torch.cuda.stream(torch.cuda.Stream()):
        for invert in (ops.lie.inv, lambda *given: torch.from_dlpack(torsor.lie.inv(*given))):
            poses = torch.zeros(1 << 22, 7, device="cuda")
            for _ in range(200):
                poses[:, ::6] += 1
            assert (invert("SE3", poses)[:, 0] == -200).all()
