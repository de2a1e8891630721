"""The ops under PyTorch's dispatcher: its checks, transforms, compiler and autocast."""

import io
from functools import partial
from pathlib import Path

import pytest

import torsor

torch = pytest.importorskip("torch")
ops = pytest.importorskip("torsor.torch")


@pytest.fixture
def calls(uniform, poses):
    """A call of each differentiable op, and its tensors."""
    x, y, a = uniform(3, 7), uniform(3, 7), uniform(3, 6)
    lie = {
        "exp": [a], "log": [x], "inv": [x], "mul": [x, y[0]], "adj": [x, a], "adjT": [x, a],
        "act": [x[0], a[:, :3]], "act4": [x, a[:, :4]], "as_matrix": [x], "retract": [x, a],
        "from_matrix": [ops.lie.as_matrix(3, x)[:, :3].flatten(1)], "relative": [x, y],
        "interpolate": [x, y, uniform(3)],
    }  # fmt: skip
    pair = [poses(3), poses(3)[:, :7]]
    return {
        **{name: (partial(getattr(ops.lie, name), "SE3"), lie[name]) for name in lie},
        "dense": (lambda *t: ops.box3d_overlap(*t)[1], [ops.convert(poses(2), "corners"), pair[0]]),
        "paired": (lambda *t: ops.overlap_paired(*t)[0], pair),
        "loss": (lambda *t: ops.giou_loss(*t, invalid="zero"), [pair[0], pair[1][0]]),
        "distance": (ops.signed_distance, pair),
        "convert": (lambda t: ops.convert(t, "corners"), pair[:1]),
        "read": (lambda t: ops.from_convention(t, "euler,ZYX"), [pair[0][:, :9]]),
        "transform": (ops.transform, [x[0], pair[1]]),
    }


def leaves_of(tensors):
    return [tensor.detach().requires_grad_() for tensor in tensors]


def test_every_registered_op_passes_opcheck(calls, uniform, poses):
    seen = {}

    class Recorder(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, op, types, arguments=(), named=None):
            if op.namespace == "torsor":
                seen.setdefault(op, arguments)
            return op(*arguments, **(named or {}))

    backend, x, a = ops.lietorch_backends, uniform(3, 7), uniform(3, 6)
    with Recorder():
        for name, (function, tensors) in calls.items():
            leaves = leaves_of(tensors)
            grads = torch.autograd.grad(function(*leaves).sum(), leaves, create_graph=True)
            if hasattr(ops.lie, name):
                torch.autograd.grad(grads[0].sum(), leaves)
        ops.nms(poses(4), uniform(4), 0.2)
        ops.points_in_boxes(poses(2, 4), uniform(5, 3))
        seconds = {"mul": x, "adj": a, "adjT": a, "act": a[:, :3], "act4": a[:, :4]}
        given = {"expm": [a], "logm": [x], "inv": [x]} | {n: [x, s] for n, s in seconds.items()}
        for name, tensors in given.items():
            getattr(backend, f"{name}_backward")(3, getattr(backend, name)(3, *tensors), *tensors)
        backend.as_matrix(3, x), backend.projector(3, x), backend.Jinv(3, x, a)

    registered = [n for n in torch._C._dispatch_get_all_op_names() if n.startswith("torsor::")]
    assert sorted(op.name() for op in seen) == sorted(registered)
    for op, arguments in seen.items():
        name = op.name().removeprefix("torsor::")
        is_forward = not name.endswith(("_backward", "_hessian")) and "lietorch" not in name
        trains = name == "lie_mul_backward" or (
            is_forward and name not in ("nms", "points_in_boxes")
        )
        copies = [t.detach().requires_grad_(trains) if torch.is_tensor(t) else t for t in arguments]
        torch.library.opcheck(op, copies)


def test_vmap_gives_what_a_loop_does(calls):
    for name, (function, tensors) in calls.items():
        gradient = torch.func.grad(
            lambda *t, f=function: f(*t).sin().sum(), tuple(range(len(tensors)))
        )
        for i, tensor in enumerate(tensors):
            batch = torch.stack([tensor, tensor * 1.125], -1)
            dims = tuple(-1 if k == i else None for k in range(len(tensors)))
            before, after = tensors[:i], tensors[i + 1 :]
            for mapped in (lambda *t, f=function: (f(*t),), gradient):
                found = torch.vmap(mapped, dims)(*before, batch, *after)
                looped = zip(
                    *(mapped(*before, one, *after) for one in batch.unbind(-1)), strict=True
                )
                assert all(map(torch.allclose, found, map(torch.stack, looped))), name


def test_jacobians_agree_in_both_modes(calls):
    for name, (function, tensors) in calls.items():
        expected = torch.autograd.functional.jacobian(function, tuple(tensors))
        for jacobian in (torch.func.jacrev, torch.func.jacfwd):
            found = jacobian(function, tuple(range(len(tensors))))(*tensors)
            assert all(map(torch.allclose, found, expected)), name
        assert torch.equal(torch.func.functionalize(function)(*tensors), function(*tensors))


def test_a_box_op_refuses_a_second_derivative(calls):
    for name, (function, (first, *others)) in calls.items():
        if hasattr(ops.lie, name):
            continue

        def total(x, function=function, others=others):
            return function(x, *others).sum()

        for hessian in (
            torch.func.hessian(total),
            lambda x: torch.autograd.functional.hessian(total, x),
        ):
            with pytest.raises(NotImplementedError, match="no second derivative"):
                hessian(first)
        slope = torch.autograd.functional.jvp(total, first, first)[1]
        assert torch.allclose(slope, (torch.func.grad(total)(first) * first).sum())


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_is_computed_in_float32(calls, device, dtype):
    for name, (function, tensors) in calls.items():
        if name == "dense":  # whose rounded corners would have no gradient
            tensors = [tensors[1], tensors[1][:2]]
        halves = leaves_of(tensor.to(dtype) for tensor in tensors)
        singles = leaves_of(tensor.float() for tensor in halves)
        expected = function(*singles)
        for enabled in (False, True):
            with torch.autocast(device.split(":")[0], dtype, enabled):
                found = function(halves[0], *singles[1:])
            assert found.dtype == torch.float32 and torch.equal(found, expected), name
            grads = (
                torch.autograd.grad(y.sum(), x[0], retain_graph=True)[0]
                for y, x in ((found, halves), (expected, singles))
            )
            assert torch.equal(*(grad.to(dtype) for grad in grads)), name


class Model(torch.nn.Module):
    def forward(self, steps, boxes, targets):
        poses = ops.lie.interpolate(
            "se3", ops.lie.exp(torsor.lie.SE3, steps), steps.new_ones(7), 0.1
        )
        moved = ops.transform(poses, boxes)
        iou = ops.box3d_overlap(ops.convert(moved, "corners"), targets)[1]
        kept = ops.batched_nms(moved.detach(), steps[:, 0].detach(), None, 0.2)
        inside = ops.points_in_boxes(targets, moved[:, :3].detach())
        distance = ops.signed_distance(moved, torsor.box.Points(targets[:, :3]))
        loss = ops.diou_loss(moved, targets, reduction="mean", weight=steps[:, 1])
        return loss + iou.sum() + distance.sum(), kept, inside


def test_a_model_compiles_exports_and_traces_whole(uniform, poses):
    def inputs(count):
        return uniform(count, 6).requires_grad_(), poses(count), poses(count)

    model, count = Model(), torch.export.Dim("count", max=1000)
    saved = io.BytesIO()
    torch.export.save(torch.export.export(model, inputs(5), dynamic_shapes=[{0: count}] * 3), saved)
    saved.seek(0)
    for made in (
        torch.compile(model, fullgraph=True, dynamic=True, backend="aot_eager"),
        torch.export.load(saved).module(),
        torch.jit.trace(model, inputs(5)),
    ):
        for given in (inputs(5), inputs(9)):
            found, expected = made(*given), model(*given)
            assert all(map(torch.allclose, found, expected))
            assert torch.allclose(
                *(torch.autograd.grad(y[0], given[0])[0] for y in (found, expected))
            )


def test_transforms_compile(uniform, poses):
    target = poses(1)[0]

    def loss(step):
        return ops.iou_loss(ops.transform(ops.lie.exp("SE3", step), target), target)

    def derivatives(steps):
        return torch.vmap(torch.func.grad(loss))(steps), torch.func.jvp(loss, (steps,), (steps,))[1]

    steps = uniform(4, 6)
    found = torch.compile(derivatives, fullgraph=True, backend="aot_eager")(steps)
    assert found[1].all() and all(map(torch.allclose, found, derivatives(steps)))


def test_the_forward_mode_compiles(uniform):
    forward_ad = torch.autograd.forward_ad

    def slope(a):
        with forward_ad.dual_level():
            return forward_ad.unpack_dual(ops.lie.exp("SE3", forward_ad.make_dual(a, a))).tangent

    a = uniform(6)
    assert torch.allclose(torch.compile(slope, backend="aot_eager")(a), slope(a))


def test_the_example_trains_its_regressor(run_python):
    done = run_python(str(Path(__file__).parents[2] / "examples" / "train_regressor.py"))
    assert done.returncode == 0, done.stderr
    first, *_, last = (float(line.split()[-1]) for line in done.stdout.splitlines())
    assert first < 0.3 and last > 0.7
