"""Matrices are the last two axes. Leading axes are batches, and broadcast."""

from typing import Any

from torsor import _core
from torsor._core import Tensor, asarray


def matmul(a: Any, b: Any) -> Tensor:
    return _core._matmul(asarray(a), asarray(b))


def solve(a: Any, b: Any) -> Tensor:
    return _core._solve(asarray(a), asarray(b))


def inverse(a: Any) -> Tensor:
    return _core._inverse(asarray(a))


def try_solve(a: Any, b: Any) -> tuple[Tensor, ...]:
    """The solution, NaN where a matrix is singular, and a mask of those."""
    return tuple(_core._try_solve(asarray(a), asarray(b)))


def try_inverse(a: Any) -> tuple[Tensor, ...]:
    return tuple(_core._try_inverse(asarray(a)))


def det(a: Any) -> Tensor:
    return _core._det(asarray(a))


def svd(a: Any, full_matrices: bool = True) -> tuple[Tensor, ...]:
    """u, s and vt."""
    return tuple(_core._svd(asarray(a), full_matrices))


def lstsq(a: Any, b: Any) -> Tensor:
    """The shortest x that minimises |a x - b|."""
    return _core._lstsq(asarray(a), asarray(b))
