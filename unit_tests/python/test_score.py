import json
import pickle

import numpy as np
import pytest

from torsor import asarray, box, io, lie, score


def numpy(tensor):
    return np.asarray(tensor.to("cpu"))


def kitti_line(x, kind="Car", score=""):
    return f"{kind} 0 0 0.5 {100 * x} 0 {100 * x + 60} 50 1.5 1.6 4 {9 * x} 1 30 0 {score}\n"


def test_a_protocol_takes_lists_and_explains_its_matches():
    truth = box.Truth([[0, 0, 0, 2, 2, 2, 0], [9, 0, 0, 2, 2, 2, 0]])
    found = box.Detections([[0, 0, 0, 2, 2, 2, 0], [10, 0, 0, 2, 2, 2, 0]], [0.9, 0.8])
    scores = score.evaluate(score.Indoor(), truth, found, with_matches=True)
    assert scores.summary == {"mAP_0.25": 1, "mAP_0.5": 0.5, "mAR_0.25": 1, "mAR_0.5": 0.5}
    strict = pickle.loads(pickle.dumps(scores)).matches[1]
    assert strict.name == "3d 0.5"
    assert strict.outcomes.tolist() == [score.Outcome.MATCHED, score.Outcome.BELOW_THRESHOLD]
    assert strict.missed.tolist() == [1]
    assert score.evaluate(score.Omni3d([5, 20], [5, 20]), truth, found).summary["APm"] == 0.6
    with pytest.raises(ValueError, match="label_depths must have shape"):
        score.evaluate(score.Omni3d([5], [5, 20]), truth, found)
    with pytest.raises(TypeError, match="expected a protocol"):
        score.evaluate("kitti", truth, found)


def test_kittis_files_become_arrays_sorted_by_frame(tmp_path, device):
    labels, results = tmp_path / "labels.txt", tmp_path / "results.txt"
    labels.write_text("".join(f"{9 - i // 8} 0 {kitti_line(i)}" for i in range(80)))
    results.write_text("".join(f"{9 - i // 8} 0 {kitti_line(i, score=i)}" for i in range(40)))
    read = io.read_benchmark(labels, results, "kitti")
    assert read.class_names[:3] == list(score.KITTI_CLASSES[:3])
    assert read.label_rows[:2].tolist() == [72, 73]
    assert read.evaluate().results[0].figures == {"ap40": 0.5, "ap11": 6 / 11}

    def moved(given):
        fields = [asarray(field).to(device) for field in given[1:]]
        return type(given)(box.Ragged(*(asarray(a).to(device) for a in given.boxes)), *fields)

    elsewhere = score.evaluate(read.protocol, moved(read.truth), moved(read.detections))
    assert [result.ap for result in elsewhere.results[:12]] == [0.5] * 12
    assert io.read_benchmark(labels, results, frames=range(5, 10)).evaluate().results[0].ap == 1
    with pytest.warns(io.ReadWarning, match="rows in 5 of the 10 frames"):
        io.read_benchmark(labels, results)
    with pytest.raises(ValueError, match="loose does not go"):
        io.read_benchmark(labels, results, "indoor", loose=True)


def test_nuscenes_json_is_read_in_its_convention(tmp_path):
    car = {
        "translation": [10, 0, 0],
        "size": [2, 4, 1],
        "rotation": [0.8, 0, 0, 0.6],
        "velocity": [float("nan"), 0],
        "detection_name": "car",
        "attribute_name": "",
    }
    truth, found = tmp_path / "truth.json", tmp_path / "found.json"
    poses = {"a": {"ego2global_translation": [0, 0, 0]}}
    truth.write_text(json.dumps({"results": {"a": [car | {"num_pts": 3}]}, "poses": poses}))
    found.write_text(json.dumps({"results": {"a": [car | {"detection_score": 0.5}]}}))
    read = io.read_boxes(found)
    assert read.boxes.tolist() == [[10, 0, 0, 4, 2, 1, 0, 0, 0.6, 0.8]]
    assert (read.frames[0], read.classes[0], read.scores[0], read.ignored) == (
        "a",
        "car",
        0.5,
        None,
    )
    summary = io.read_benchmark(truth, found, "nuscenes").evaluate().summary
    assert summary["mean_ap"] == pytest.approx(0.1)
    found.write_bytes(b'{"results": {"\xff": [{}]}}')
    with pytest.raises(ValueError, match="found.json, line 1, column 22"):
        io.read_benchmark(truth, found, "nuscenes")


def test_tables_and_calibrations_are_read(tmp_path):
    file = tmp_path / "file.txt"
    file.write_text("y;t;x\n1,5;0;2\n")
    assert io.read_table(file, "t x y").tolist() == [[0, 2, 1.5]]
    file.write_text("R_rect 1 0 0 0 1 0 0 0 1\nTr_velo_cam 0 -1 0 0 0 0 -1 0 1 0 0 -1\n")
    calibration = io.read_kitti_calibration(file)
    camera = box.from_convention([[1, 2, 30, 4, 1.5, 2, 0]], "kitti")
    lidar = box.camera_to_lidar(calibration, camera)
    np.testing.assert_allclose(numpy(lidar), [[31, -1, -1.25, 4, 2, 1.5, -np.pi / 2]])
    back = box.lidar_to_camera(calibration, lidar)
    np.testing.assert_allclose(numpy(back), numpy(camera), atol=1e-14)


def test_conventions_and_motions_broadcast(device):
    rng = np.random.default_rng(0)
    rows = np.concatenate([rng.uniform(1, 2, (2, 5, 7)), rng.normal(0, 0.03, (2, 5, 2))], -1)
    boxes = box.from_convention(asarray(rows).to(device), "euler,ZYX")
    np.testing.assert_allclose(numpy(box.to_convention(boxes, "euler,ZYX")), rows, atol=1e-14)
    np.testing.assert_allclose(numpy(box.upright(boxes)), rows[..., :7], atol=1e-14)

    motions = lie.exp("Sim3", asarray(rng.normal(size=(2, 1, 7))).to(device))
    corners = box.convert(boxes, "corners")
    by_points = lie.act("Sim3", motions.reshape(2, 1, 1, 8), corners)
    moved = box.convert(box.transform(motions, boxes), "corners")
    np.testing.assert_allclose(numpy(moved), numpy(by_points), atol=1e-13)
    grad = asarray(rng.normal(size=moved.shape)).to(device)
    expected = lie.act_backward("Sim3", grad, motions.reshape(2, 1, 1, 8), corners)
    for found, wanted in zip(box.transform_backward(grad, motions, corners), expected, strict=True):
        np.testing.assert_allclose(numpy(found).ravel(), numpy(wanted).ravel(), rtol=1e-12)
    with pytest.raises(ValueError, match=r"shape \(..., 5\)"):
        box.from_convention(rows, "planar")
