import pickle

import pytest

import torsor

torch = pytest.importorskip("torch")
lie = pytest.importorskip("torsor.torch").lie

groups = pytest.mark.parametrize("group", torsor.lie.Group)


def cases(uniform, group, size):
    """The inputs of each op, at tangents of this size, with some of them broadcast."""
    width = torsor.lie.identity(group).size - 1
    a = size * uniform(2, width)
    x, y = (lie.exp(group, size * uniform(rows, width)) for rows in (2, 1))
    if size >= 1:
        x, y = 1.25 * x, 0.75 * y
    matrices = lie.as_matrix(group, x)
    matrices[:, :3] += min(size, 1) * uniform(2, 3, 4) / 9
    other = uniform(2, width)
    return {
        "exp": [a], "log": [x], "inv": [x], "mul": [x, y], "adj": [x, other], "adjT": [y, other],
        "act": [y, uniform(2, 3)], "act4": [x, uniform(4)], "as_matrix": [x],
        "from_matrix": [matrices[:, :3]], "retract": [x, a], "relative": [x, y],
        "interpolate": [x, y, uniform(2)],
    }  # fmt: skip


@groups
@pytest.mark.parametrize("size", [0, 3])
def test_first_and_second_derivatives_are_those_of_the_stored_values(uniform, group, size):
    for name, given in cases(uniform, group, size).items():
        op = getattr(lie, name)
        leaves = [x.detach().requires_grad_() for x in given]

        def function(*tensors, op=op):
            return op(group, *tensors)

        checks = {"atol": 1e-7, "rtol": 1e-6, "fast_mode": True}
        assert torch.autograd.gradcheck(function, leaves, check_forward_ad=True, **checks), name
        assert torch.autograd.gradgradcheck(function, leaves, check_fwd_over_rev=True, **checks), (
            name
        )
        assert getattr(torsor.lie, name)(group, *given).allclose(op(group, *given))
        assert pickle.loads(pickle.dumps(op)) is op


@groups
@pytest.mark.parametrize("angle", [0, 1e-12, 1e-8, 1e-4, 0.3, 3, 20])
def test_second_derivatives_of_exp_keep_their_digits(uniform, group, angle):
    width = torsor.lie.identity(group).size - 1
    a, weights = 2 * uniform(width), uniform(4, 4)
    rotation = slice(3, 6) if width > 4 else slice(0, 3)
    a[rotation] *= angle / a[rotation].norm()
    generators = torch.from_dlpack(torsor.lie.hat(group, torch.eye(width).to(a)))

    def hessian(as_matrix):
        return torch.autograd.functional.hessian(lambda a: (weights * as_matrix(a)).sum(), a)

    found = hessian(lambda a: lie.as_matrix(group, lie.exp(group, a)))
    expected = hessian(lambda a: torch.linalg.matrix_exp(torch.tensordot(a, generators, 1)))
    assert (found - expected).abs().max() < 1e-13 * expected.abs().max()
    if angle < 3.1:
        assert hessian(lambda a: lie.log(group, lie.exp(group, a)).sum()).abs().max() < 1e-13


def test_every_way_to_a_second_derivative_agrees_and_a_third_raises(uniform):
    a, v, y = uniform(6), uniform(6), lie.exp("SE3", uniform(6))
    func, functional = torch.func, torch.autograd.functional

    def cost(a):
        return lie.interpolate("SE3", lie.exp("SE3", a), y, 0.3).sin().sum()

    hessian = functional.hessian(cost, a)
    assert hessian.abs().max() > 0.1
    for outer in (func.jacrev, func.jacfwd):
        for inner in (func.jacrev, func.jacfwd):
            assert torch.allclose(outer(inner(cost))(a), hessian)
            with pytest.raises(NotImplementedError, match="third derivative"):
                outer(inner(func.grad(cost)))(a)
    assert torch.allclose(functional.hessian(cost, a, vectorize=True), hessian)
    assert torch.allclose(functional.hvp(cost, a, v)[1], hessian @ v)
    assert torch.allclose(functional.jvp(cost, a, v)[1], func.grad(cost)(a) @ v)


@groups
def test_float32_gradients_are_right_over_many_rows_and_their_sums(uniform, group):
    for name, given in cases(uniform, group, 1).items():

        def gradients(dtype, given=given, name=name):
            leaves = [x.float().to(dtype) for x in given]
            leaves = [x.repeat_interleave(700, 0) if len(x) == 2 else x for x in leaves]
            result = getattr(lie, name)(group, *(x.requires_grad_() for x in leaves))
            return torch.autograd.grad(result.sin().sum(), leaves)

        for found, exact in zip(gradients(torch.float32), gradients(torch.float64), strict=True):
            assert (found - exact).abs().max() < 1e-5 * exact.abs().max(), name


def test_a_pose_far_from_the_origin_keeps_its_gradient(uniform):
    near, points = uniform(7).float(), uniform(9, 3).float()
    far = near + near.new_tensor([1e6, -1e6, 1e5, 0, 0, 0, 0])
    gradient = torch.func.grad(lambda x: lie.act("SE3", x, points).sum())
    assert torch.allclose(gradient(far), gradient(near))


def test_a_result_that_gets_no_gradient_gives_none(device):
    class Stop(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            return x.clone()

        @staticmethod
        def backward(context, grad):
            return None

    steps = torch.full((2, 6), torch.nan, device=device, requires_grad=True)
    Stop.apply(torsor.torch.lie.exp("SE3", steps)).sum().backward()
    assert steps.grad is None
