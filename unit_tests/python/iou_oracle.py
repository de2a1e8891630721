"""Exact overlap of two boxes, each taken as the convex hull of its 8 corners.

All geometry is done in rational arithmetic, so the only rounding is the final
conversion to float. Corner order does not matter.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations

Corners = Sequence[Sequence[float]]
Vector = tuple[Fraction, ...]
# (normal, offset) stands for normal . x <= offset. The normal's largest
# component is +-1, which makes equal half-spaces compare equal.
HalfSpace = tuple[Vector, Fraction]


def to_points(corners: Corners) -> list[Vector]:
    """Convert 8 x 3 floats to rationals without rounding."""
    points = [tuple(Fraction(float(x)) for x in corner) for corner in corners]
    if len(points) != 8 or any(len(point) != 3 for point in points):
        raise ValueError("a box needs 8 corners of 3 coordinates")
    return points


def dot(u: Vector, v: Vector) -> Fraction:
    """Return the scalar product."""
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


def sides_of_plane(p: Vector, q: Vector, r: Vector) -> list[HalfSpace]:
    """Return both half-spaces bounded by the plane pqr (none if collinear)."""
    u = [b - a for a, b in zip(p, q, strict=True)]
    v = [b - a for a, b in zip(p, r, strict=True)]
    normal = [u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3)]
    largest = max(map(abs, normal))
    if largest == 0:
        return []
    normals = [tuple(sign * x / largest for x in normal) for sign in (1, -1)]
    return [(n, dot(n, p)) for n in normals]


def hull(points: Sequence[Vector]) -> set[HalfSpace]:
    """Return every half-space through three of the points that holds them all."""
    return {
        (normal, offset)
        for triple in combinations(points, 3)
        for normal, offset in sides_of_plane(*triple)
        if all(dot(normal, point) <= offset for point in points)
    }


def clip(polygon: Sequence[Vector], half_space: HalfSpace) -> list[Vector]:
    """Return the part of a convex polygon that lies in the half-space."""
    normal, offset = half_space
    heights = [dot(normal, point) - offset for point in polygon]
    kept: list[Vector] = []
    for i, point in enumerate(polygon):
        before, here = heights[i - 1], heights[i]
        if before * here < 0:
            t = before / (before - here)
            kept.append(tuple(a + t * (b - a) for a, b in zip(polygon[i - 1], point, strict=True)))
        if here <= 0:
            kept.append(point)
    return kept


def face_shadow(face: HalfSpace, others: Iterable[HalfSpace], reach: Fraction) -> Fraction:
    """Return a face's area, projected along its normal's largest component."""
    normal, offset = face
    k = max(range(3), key=lambda axis: abs(normal[axis]))
    i, j = (k + 1) % 3, (k + 2) % 3
    polygon: list[Vector] = []
    for u, v in ((-reach, -reach), (reach, -reach), (reach, reach), (-reach, reach)):
        point = {i: u, j: v, k: (offset - normal[i] * u - normal[j] * v) / normal[k]}
        polygon.append((point[0], point[1], point[2]))
    for other in others:
        polygon = clip(polygon, other)
    edges = zip(polygon, polygon[1:] + polygon[:1], strict=True)
    return sum((p[i] * q[j] - p[j] * q[i] for p, q in edges), Fraction(0)) / 2


def volume(half_spaces: set[HalfSpace], reach: Fraction) -> Fraction:
    """Return the volume of a polytope that lies within [-reach, reach]^3.

    This sums the signed pyramids from the origin to each face. A flat polytope
    has two opposite faces that cancel, so touching boxes give exactly zero.
    """
    pyramids = (face[1] * face_shadow(face, half_spaces - {face}, reach) for face in half_spaces)
    return sum(pyramids, Fraction(0)) / 3


def exact_overlap(a: Corners, b: Corners) -> tuple[float, float]:
    """Return (intersection volume, IoU); both are 0 if either box has no volume."""
    points_a, points_b = to_points(a), to_points(b)
    reach = max(abs(x) for point in points_a + points_b for x in point)
    hull_a, hull_b = hull(points_a), hull(points_b)
    volume_a, volume_b = volume(hull_a, reach), volume(hull_b, reach)
    if volume_a == 0 or volume_b == 0:
        return 0.0, 0.0
    shared = volume(hull_a | hull_b, reach)
    return float(shared), float(shared / (volume_a + volume_b - shared))
