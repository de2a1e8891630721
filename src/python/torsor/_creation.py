from typing import Any

from torsor import _core
from torsor._core import Tensor


def arange(
    start: float,
    stop: float | None = None,
    step: float = 1,
    dtype: object = None,
    device: object = None,
) -> Tensor:
    """As NumPy's: int64 unless an argument is a float."""
    if stop is None:
        start, stop = 0, start
    if dtype is None:
        dtype = "int64" if all(hasattr(x, "__index__") for x in (start, stop, step)) else "float64"
    return _core._arange(start, stop, step, dtype, device)


def full(shape: Any, value: float, dtype: object = "float32", device: object = None) -> Tensor:
    return _core.empty(shape, dtype, device).fill(value)


def empty_like(array: Any) -> Tensor:
    like = _core.asarray(array)
    return _core.empty(like.shape, like.dtype, like.device)


def diag(array: Any) -> Tensor:
    """A matrix with a vector on its diagonal, or a copy of a matrix's diagonal."""
    return _core._diag(_core.asarray(array))
