"""The part of Python's protocols that the C++ tensor has no word for."""

import operator
import sys
from collections.abc import Callable
from numbers import Number
from typing import Any

from torsor import _core, linalg
from torsor._arguments import floating
from torsor._core import Tensor
from torsor._tensor_docs import DOCS

Binary = Callable[[Any, Any], Any]


def _true_divide(a: Any, b: Any) -> Tensor:
    """Integers give float64 here, though `div` truncates."""
    a, b = (x if isinstance(x, Number) else floating(x) for x in (a, b))
    return _core.div(a, b)


def _on_masks(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """On integers NumPy's & | ^ and ~ work bit by bit, which the tensor cannot."""

    def checked(self: Tensor, *other: Any) -> Tensor:
        if self.dtype != "bool":
            raise TypeError(f"& | ^ and ~ need bool, but got {self.dtype}")
        return function(self, *other)

    return checked


def _divide_in_place(self: Tensor, other: Any) -> Tensor:
    if not self.dtype.startswith("float"):
        raise TypeError(f"/= needs floats, but got {self.dtype}. div_ truncates")
    return self.div_(other)


def _comparison(function: Binary) -> Binary:
    def compare(self: Tensor, other: Any) -> Any:
        return NotImplemented if other is None or isinstance(other, str) else function(self, other)

    return compare


def _length(self: Tensor) -> int:
    if self.rank == 0:
        raise TypeError("a tensor of rank 0 has no length")
    return self.shape[0]


def _index(self: Tensor) -> int:
    """Only at rank 0, or NumPy would take a list of one index for that index."""
    if self.rank > 0 or self.dtype == "bool":
        raise TypeError("only an integer tensor of rank 0 is an index")
    return operator.index(self.item())


def _for_torch(_cls: type, function: Any, _types: Any, given: Any = (), named: Any = None) -> Any:
    """PyTorch would take a tensor for a nested list, and so its rows for an index on each axis."""
    torch = sys.modules["torch"]

    def converted(index: Any) -> Any:
        if isinstance(index, tuple):
            return tuple(map(converted, index))
        return torch.from_dlpack(index) if isinstance(index, Tensor) else index

    if function.__name__ in ("__getitem__", "__setitem__"):
        # Older versions have taken it apart before they ask.
        parts = given[1] if isinstance(given[1], tuple) else ()
        if parts and all(isinstance(part, Tensor) and part.rank == 0 for part in parts):
            raise TypeError("to index one of PyTorch's tensors, convert with torch.from_dlpack")
        return function(*converted(given))
    with torch._C.DisableTorchFunction():
        return function(*given, **(named or {}))


def install() -> None:
    methods: dict[str, Any] = {
        "__truediv__": _true_divide,
        "__rtruediv__": lambda self, other: _true_divide(other, self),
        "__itruediv__": _divide_in_place,
        "__matmul__": linalg.matmul,
        "__rmatmul__": lambda self, other: linalg.matmul(other, self),
        "__neg__": Tensor.neg,
        "__pos__": Tensor.clone,
        "__abs__": Tensor.abs,
        "__invert__": _on_masks(Tensor.logical_not),
        "__len__": _length,
        "__iter__": lambda self: (self[i] for i in range(len(self))),
        "__contains__": lambda self, value: bool(self.eq(value).any()),
        "__index__": _index,
        "__bool__": lambda self: bool(self.item()),
        "__int__": lambda self: int(self.item()),
        "__float__": lambda self: float(self.item()),
        "__repr__": lambda self: f"Tensor(\n{self}, dtype={self.dtype!r}, device={self.device!r})",
        "__format__": lambda self, spec: format(self.item(), spec) if spec else str(self),
        "__reduce__": lambda self: (Tensor, (self.__array__(), None, self.device)),
        "__hash__": None,
        "__array_priority__": 1000,  # so that NumPy leaves `array + tensor` to the tensor
        "__torch_function__": classmethod(_for_torch),
        "numpy": lambda self: self.__array__(),
        "item": lambda self: self.__array__().item(),
        "tolist": lambda self: self.__array__().tolist(),
        "allclose": lambda self, *given, **named: bool(self.isclose(*given, **named).all()),
    }
    for name in ("numpy", "item", "tolist", "allclose"):
        methods[name].__doc__ = DOCS[f"Tensor.{name}"]
    for name in ("gt", "lt", "ge", "le", "eq", "ne"):
        methods[f"__{name}__"] = _comparison(getattr(_core, name))
    for name in ("and", "or", "xor"):
        methods[f"__{name}__"] = methods[f"__r{name}__"] = _on_masks(
            getattr(_core, f"logical_{name}")
        )
        methods[f"__i{name}__"] = _on_masks(getattr(Tensor, f"logical_{name}_"))
    for name, method in methods.items():
        setattr(Tensor, name, method)
