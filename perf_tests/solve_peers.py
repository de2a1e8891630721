"""Times the solver beside Ceres and GTSAM, on public problems and on generated graphs.

Usage: scripts/python perf_tests/solve_peers.py cpu|cuda PROGRAMS DATA [SIDE...]

PROGRAMS holds bundle_adjustment and, if Ceres was found, ceres_peer. DATA is as for
TORSOR_REFERENCE_DATA. Each SIDE adds a torus of SIDE x SIDE poses. GTSAM is timed if it is
installed. OMP_NUM_THREADS sets the threads of all. Prints a Markdown table.
"""

import importlib
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import torsor
from torsor import lie
from torsor.io import PoseGraph

Result = tuple[float, float]  # seconds, and the cost or a covariance's trace
Runs = dict[str, Callable[[], Result]]


def torus(side: int) -> PoseGraph:
    """A spiral round a torus, in which each pose also sees the one a turn ahead."""
    random = np.random.default_rng(0)
    count = side * side
    rows = np.arange(count)

    def moved(poses: Any, axis: int, amounts: Any) -> Any:
        return lie.mul("SE3", poses, lie.exp("SE3", np.outer(amounts, np.eye(6)[axis])))

    truth = lie.identity("SE3", count, "float64")
    for axis, amounts in (
        (5, 2 * np.pi * rows / count),
        (0, np.full(count, side / 2)),
        (4, 2 * np.pi * rows / side),
        (0, np.full(count, side / 6)),
    ):
        truth = moved(truth, axis, amounts)
    pairs = np.concatenate([np.stack([rows, (rows + ahead) % count], 1) for ahead in (1, side)])
    sigma = np.repeat([0.05, 0.02], 3)
    ends = truth.numpy()[pairs]
    noise = lie.exp("SE3", sigma * random.standard_normal((len(pairs), 6)))
    measured = lie.mul("SE3", lie.relative("SE3", ends[:, 0], ends[:, 1]), noise).numpy()
    information = np.tile(np.diag(sigma**-2.0), (len(pairs), 1, 1))
    poses = np.tile([0.0, 0, 0, 0, 0, 0, 1], (count, 1))
    return PoseGraph(rows, poses, rows[:0], pairs, measured, information, False)


def posed(graph: PoseGraph, device: str) -> tuple[torsor.solve.Problem, torsor.solve.Variables]:
    problem = torsor.solve.Problem(device)
    poses = problem.add_variables("SE3", graph.poses)
    problem.add_between(poses, graph.pairs, graph.measured, graph.information)
    problem.fix(poses, 0)
    return problem, poses


def ours(graph: PoseGraph, device: str, again: bool = False) -> Result:
    """From arrays on the host. `again` times a second solve, which has the first's analysis."""
    start = time.perf_counter()
    problem, poses = posed(graph, device)
    if again:
        given = poses.values.clone()
        problem.solve(max_iterations=0)
        poses.values[...] = given
        start = time.perf_counter()
    cost = problem.solve().cost
    return time.perf_counter() - start, cost


def our_marginals(graph: PoseGraph, device: str) -> Result:
    problem, poses = posed(graph, device)
    problem.solve()
    problem.fix(poses, 0, False)
    problem.add_priors(poses, [0], graph.poses[:1])
    start = time.perf_counter()
    covariances = problem.covariances(poses)
    return time.perf_counter() - start, float(np.trace(covariances[-1].to("cpu").numpy()))


def printed(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True
    ).stdout


def our_bundle(programs: Path, file: Path) -> Result:
    figures = re.findall(r"\d+\.\d+", printed(programs / "bundle_adjustment", file))
    return float(figures[2]), float(figures[1])


def ceres(programs: Path, kind: str, file: Path) -> Result:
    threads = os.environ.get("OMP_NUM_THREADS", os.cpu_count())
    seconds, cost, _ = printed(programs / "ceres_peer", kind, file, threads).split()
    return float(seconds), float(cost)


def for_ceres(graph: PoseGraph, device: str, file: Path) -> Path:
    """It is given our chordal start for free."""
    problem, poses = posed(graph, device)
    problem.solve(max_iterations=0)
    measured = lie.normalize("SE3", graph.measured).numpy()
    edges = np.hstack([graph.pairs, measured, graph.information.reshape(-1, 36)])
    parts = [[len(graph.poses), len(edges)], poses.values.to("cpu").numpy().ravel(), edges.ravel()]
    np.concatenate(parts).tofile(file)
    return file


def gtsam(file: Path, marginals: bool = False) -> Result:
    peer = importlib.import_module("gtsam")
    graph, given = peer.readG2o(str(file), True)
    graph.add(peer.PriorFactorPose3(0, given.atPose3(0), peer.noiseModel.Unit.Create(6)))
    start = time.perf_counter()
    chordal = peer.InitializePose3.initialize(graph)
    solution = peer.LevenbergMarquardtOptimizer(graph, chordal).optimize()
    if not marginals:
        return time.perf_counter() - start, graph.error(solution)
    start = time.perf_counter()
    factored = peer.Marginals(graph, solution)
    covariances = [factored.marginalCovariance(key) for key in solution.keys()]
    return time.perf_counter() - start, float(np.trace(covariances[-1]))


def compare(name: str, runs: Runs, rounds: int) -> None:
    """The best of some alternating rounds."""
    results = [[run() for run in runs.values()] for _ in range(rounds)]
    best = [min(own) for own in zip(*results, strict=True)]
    for library, (seconds, value) in zip(runs, best, strict=True):
        print(f"| {name} | {library} | {seconds:.4f} | {seconds / best[0][0]:.2f} | {value:.9g} |")
    sys.stdout.flush()


def main(device: str, programs: Path, data: Path, sides: list[int], scratch: Path) -> None:
    has_ceres = (programs / "ceres_peer").exists()
    has_gtsam = importlib.util.find_spec("gtsam") is not None

    def runs_on(graph: PoseGraph) -> Runs:
        runs: Runs = {
            "Torsor": partial(ours, graph, device),
            "Torsor, analysed before": partial(ours, graph, device, True),
        }
        if device != "cpu":
            runs["Torsor on the CPU"] = partial(ours, graph, "cpu")
        if has_ceres:
            runs["Ceres"] = partial(ceres, programs, "graph", for_ceres(graph, device, scratch))
        return runs

    print("| Problem | Library | Seconds | Over the first | Result |\n|---|---|---|---|---|")
    for name in ("parking-garage", "sphere2500"):
        file = data / "pose_graphs" / f"{name}.g2o"
        graph = torsor.io.read_g2o(file)
        compare(name, runs_on(graph) | ({"GTSAM": partial(gtsam, file)} if has_gtsam else {}), 5)
    runs: Runs = {"Torsor": partial(our_marginals, graph, device)}
    compare("its marginals", runs | ({"GTSAM": partial(gtsam, file, True)} if has_gtsam else {}), 2)

    file = data / "bundle" / "problem-49-7776-pre.txt"
    runs = {"Torsor": partial(our_bundle, programs, file)}
    if has_ceres:
        runs["Ceres"] = partial(ceres, programs, "bundle", file)
    compare("Ladybug-49", runs, 3)
    for side in sides:
        compare(f"{side * side:,} poses", runs_on(torus(side)), 2 if side < 200 else 1)


if __name__ == "__main__":
    with tempfile.NamedTemporaryFile() as arrays:
        folders = map(Path, sys.argv[2:4])
        main(
            sys.argv[1],
            next(folders),
            next(folders),
            list(map(int, sys.argv[4:])),
            Path(arrays.name),
        )
