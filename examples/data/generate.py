"""Writes the scenes beside this file. They are synthetic and seeded."""

import math
import random
from collections.abc import Iterable
from pathlib import Path

YAW_HEADER = "cx,cy,cz,sx,sy,sz,yaw"
POSE_HEADER = "cx,cy,cz,sx,sy,sz,qx,qy,qz,qw"


def write(name: str, header: str, rows: Iterable[list[float]]) -> None:
    lines = [header, *(",".join(f"{value:.3f}" for value in row) for row in rows)]
    Path(__file__).with_name(name).write_text("\n".join(lines) + "\n")


def car(lane: int) -> list[float]:
    size = [random.gauss(mean, 0.1) for mean in (4.2, 1.8, 1.5)]
    return [random.uniform(5, 60), 3.5 * lane, size[2] / 2, *size, random.gauss(0, 0.1)]


def tumbled_box() -> list[float]:
    quaternion = [random.gauss(0, 1) for _ in range(4)]
    return [
        *(random.uniform(-1, 1) for _ in range(3)),
        *(random.uniform(0.5, 1.5) for _ in range(3)),
        *(value / math.hypot(*quaternion) for value in quaternion),
    ]


if __name__ == "__main__":
    random.seed(0)
    cars = [car(lane) for lane in range(6)]
    write("truth.csv", YAW_HEADER, cars)
    noisy = ([value + random.gauss(0, 0.03 * i) for value in row] for i, row in enumerate(cars))
    write("detections.csv", YAW_HEADER, noisy)
    write("pile.csv", POSE_HEADER, (tumbled_box() for _ in range(600)))
