import numpy as np
import pytest

import torsor
from torsor import lie, solve


def host(tensor):
    return tensor.to("cpu").numpy()


def walk(shape, group="SE3", width=6, seed=0):
    return host(lie.exp(group, np.random.default_rng(seed).uniform(-0.6, 0.6, (*shape, width))))


@pytest.mark.parametrize("axis", [0, 1, -2])
def test_a_cumulative_product_goes_along_any_axis(device, axis):
    elements = walk((70, 3, 2))
    found = host(lie.cumulative_product("SE3", torsor.asarray(elements).to(device), axis))
    expected = np.moveaxis(elements, axis, 0).copy()
    for i in range(1, len(expected)):
        expected[i] = host(lie.mul("SE3", expected[i - 1], expected[i]))
    np.testing.assert_allclose(np.moveaxis(found, axis, 0), expected, atol=1e-13)
    with pytest.raises(IndexError):
        lie.cumulative_product("SE3", elements, -1)


def test_lists_broadcast_and_do_not_mix(device):
    def on(array):
        return torsor.asarray(array).to(device)

    elements, weights = walk((2, 1, 70), "Sim3", 7), np.random.default_rng(1).random((3, 70))
    means = host(lie.mean("Sim3", on(elements), on(weights)))
    assert means.shape == (2, 3, 8)
    assert (means[1, 2] == host(lie.mean("Sim3", on(elements[1, 0]), on(weights[2])))).all()

    points = elements[0, 0, :, :3]
    targets = host(lie.act("Sim3", means[..., None, :], points))
    fits = host(lie.umeyama("Sim3", on(points), on(targets), on(weights)))
    np.testing.assert_allclose(fits, means, atol=1e-14)

    values, velocities = lie.spline("Sim3", on(elements), on(weights))
    assert (values.shape, velocities.shape) == ((2, 3, 70, 8), (2, 3, 70, 7))
    alone = lie.spline("Sim3", on(elements[1, 0]), on(weights[2]))
    assert (host(velocities)[1, 2] == host(alone.velocities)).all()

    with pytest.raises(ValueError, match=r"weights must have shape \(\.\.\., 70\)"):
        lie.mean("Sim3", elements, weights[:, 1:])
    assert np.isnan(host(lie.mean("SO3", on(np.zeros((0, 4)))))).all()


def random_graph(count, links, device):
    random = np.random.default_rng(2)
    truth = walk((count,), "SO3", 3)
    chain = np.stack([np.arange(count - 1), np.arange(1, count)], 1)
    pairs = np.concatenate([chain, random.integers(count, size=(links, 2))])
    problem = solve.Problem(device)
    poses = problem.add_variables("SO3", lie.identity("SO3", count))
    problem.add_priors(poses, [0], truth[:1], np.eye(3))
    problem.add_between(poses, pairs, lie.relative("SO3", truth[pairs[:, 0]], truth[pairs[:, 1]]))
    return problem, poses, truth


@pytest.mark.parametrize(("count", "expected"), [(50, "cholesky"), (9000, "cg")])
def test_a_graph_whose_factor_fills_in_is_solved_by_iteration(device, count, expected):
    problem, poses, truth = random_graph(count, 4 * count, device)
    seen = []
    report = problem.solve(progress=seen.append)
    assert (report.converged, report.start, report.linear_solver) == (True, "chordal", expected)
    assert [step.iteration for step in seen] == list(range(report.iterations + 1))
    np.testing.assert_allclose(host(poses.values), truth, atol=1e-11)


def test_an_exception_in_the_callback_leaves_the_values_alone(device):
    problem, poses, _ = random_graph(10, 5, device)
    before = host(poses.values).copy()
    with pytest.raises(ZeroDivisionError):
        problem.solve(progress=lambda now: 1 / 0)
    assert (host(poses.values) == before).all()
    assert problem.solve().converged
    assert host(problem.covariances(poses))[0] == pytest.approx(np.eye(3), abs=1e-12)


def test_mistakes_are_named():
    problem, poses, truth = random_graph(10, 5, "cpu")
    with pytest.raises(ValueError, match="not from this problem"):
        solve.Problem().fix(poses, 0)
    with pytest.raises(TypeError, match="must be integers"):
        problem.add_priors(poses, [0.5], truth[:1])
    with pytest.raises(ValueError, match="1 to 48 values"):
        problem.add_variables(None, np.zeros((1, 49)))
    with pytest.raises(ValueError, match=r"values must have shape \(10, 7\)"):
        problem.add_variables("SE3", truth)
    problem.add_priors(poses, [0], truth[:1], -np.eye(3))
    with pytest.raises(ValueError, match="factor 0 of batch 2: .* indefinite"):
        problem.solve()
