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
    """(N) values from start, short of stop. As NumPy's: int64 unless an argument is a float.

    >>> torsor.arange(1, 7, 2).tolist()
    [1, 3, 5]
    """
    if stop is None:
        start, stop = 0, start
    if dtype is None:
        dtype = "int64" if all(hasattr(x, "__index__") for x in (start, stop, step)) else "float64"
    return _core._arange(start, stop, step, dtype, device)


def full(shape: Any, value: float, dtype: object = "float32", device: object = None) -> Tensor:
    """A tensor of this shape with one value throughout.

    >>> torsor.full((1, 2), 7).tolist()
    [[7.0, 7.0]]
    """
    return _core.empty(shape, dtype, device).fill(value)


def empty_like(array: Any) -> Tensor:
    """A tensor with the array's shape, dtype and device, its values unset.

    >>> torsor.empty_like(np.zeros((2, 3))).shape
    (2, 3)
    """
    like = _core.asarray(array)
    return _core.empty(like.shape, like.dtype, like.device)


def diag(array: Any) -> Tensor:
    """An (N, N) matrix with an (N) vector on its diagonal, or a copy of a matrix's diagonal.

    >>> torsor.diag([1, 2]).tolist()
    [[1, 0], [0, 2]]
    """
    return _core._diag(_core.asarray(array))
