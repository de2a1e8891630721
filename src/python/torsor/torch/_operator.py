"""Registers an op with PyTorch's dispatcher, with the rules that follow from its shapes."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch._C import DispatchKey, DispatchKeySet
from torch.autograd import forward_ad

Shape = tuple[int, ...]

LIBRARY = torch.library.Library("torsor", "DEF")

# Before PyTorch 2.5 the ops serve eager calls and autograd only, through the dispatcher.
_TAKES_RULES = hasattr(torch.library, "register_vmap")

_HALF = frozenset({torch.float16, torch.bfloat16})


def _all_but(*names: str) -> int:
    keys = DispatchKeySet(DispatchKey.Undefined)
    for name in names:
        keys = keys.add(getattr(DispatchKey, name))
    return ~int(keys.raw_repr()) if _TAKES_RULES else 0


# Any other key stands for a transform, a tracer, or a tensor that is more than its memory.
_UNUSUAL_KEYS = _all_but(
    *(kind + device for kind in ("", "Autograd", "Autocast") for device in ("CPU", "CUDA")),
    "ADInplaceOrView",
    "BackendSelect",
)
_keys_of = torch._C._dispatch_keys
_keys_of_thread = torch._C._dispatch_tls_local_include_set
_is_compiling = torch.compiler.is_compiling


def are_plain(tensors: Sequence[Any], optional: Sequence[Any] = ()) -> bool:
    """Whether a call may pass the dispatcher by, which takes longer than a small kernel does."""
    if _is_compiling():
        return False
    keys = 0
    for tensor in [*tensors, *(t for t in optional if t is not None)] if optional else tensors:
        if isinstance(tensor, torch.Tensor):
            if tensor.dtype in _HALF or not _TAKES_RULES:
                return False
            keys |= _keys_of(tensor).raw_repr()
        elif hasattr(tensor, "__torch_function__"):
            return False
        else:
            raise TypeError(f"expected a torch.Tensor, but got {type(tensor).__name__}")
    keys |= _keys_of_thread().raw_repr()
    return not keys & _UNUSUAL_KEYS and forward_ad._current_level < 0


def computed_in(tensor: torch.Tensor) -> torch.dtype:
    return torch.float32 if tensor.dtype in _HALF else tensor.dtype


def widened(argument: Any) -> Any:
    is_half = isinstance(argument, torch.Tensor) and argument.dtype in _HALF
    return argument.float() if is_half else argument


def register(name: str, schema: str, kernel: Callable[..., Any], fake: Callable[..., Any]) -> Any:
    """Defines torch.ops.torsor.<name>, which computes half precision in float32."""
    LIBRARY.define(name + schema, tags=(torch.Tag.pt2_compliant_tag,))
    overload = getattr(torch.ops.torsor, name).default
    LIBRARY.impl(name, lambda *given: kernel(*map(widened, given)), "CompositeExplicitAutograd")
    if _TAKES_RULES:
        torch.library.register_fake(overload, fake, lib=LIBRARY)

    def in_float32(key: DispatchKey, *given: Any) -> Any:
        with torch._C._ExcludeDispatchKeyGuard(DispatchKeySet(key)):
            return overload(*map(widened, given))

    for key in ("AutocastCPU", "AutocastCUDA"):
        LIBRARY.impl(name, partial(in_float32, getattr(DispatchKey, key)), key)
    return overload


class Rows(NamedTuple):
    """The last axes of an op's tensors, which hold one box or element. The others broadcast."""

    inputs: list[Shape]
    # A number stands for the gradient of that input, which has its whole shape.
    results: Sequence[Shape | int]


def ends_with(shape: Shape, row: Shape) -> bool:
    """It looks from the end, since a look at a leading axis would fix its length in a graph."""
    return len(shape) >= len(row) and all(shape[-i] == row[-i] for i in range(1, len(row) + 1))


def leading_axes(shape: Sequence[int], row: Shape) -> Shape:
    return tuple(shape[: len(shape) - len(row)])


def broadcast_axes(tensors: Sequence[Any], rows: Sequence[Shape]) -> Shape:
    pairs = zip(tensors, rows, strict=True)
    return tuple(
        torch.broadcast_shapes(*(leading_axes(t.shape, r) for t, r in pairs if t is not None))
    )


def as_list(tensor: torch.Tensor, leading: Shape, row: Shape) -> torch.Tensor:
    """Broadcast, and with one leading axis."""
    return tensor.expand((*leading, *row)).reshape(math.prod(leading), *row)


def as_tuple(results: Any) -> tuple[torch.Tensor, ...]:
    return (results,) if isinstance(results, torch.Tensor) else tuple(results)


def as_returned(results: Sequence[torch.Tensor]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


class RowOperator:
    """An op that works row by row. It takes tensors and then options, and returns one tensor or a
    tuple. Those whose names end in "?" come first, and may be None.

    `rows` takes the tensors' shapes and the options, and raises ValueError if they do not suit.
    """

    def __init__(
        self,
        name: str,
        tensors: Sequence[str],
        options: Sequence[str],
        results: int,
        kernel: Callable[..., Any],
        rows: Callable[..., Rows],
        dtype: torch.dtype | None = None,
    ) -> None:
        self.name, self.count, self.kernel, self.dtype = name, len(tensors), kernel, dtype
        self.optional, self._rows = sum(t.endswith("?") for t in tensors), rows
        declared = [f"Tensor? {t[:-1]}" if t.endswith("?") else f"Tensor {t}" for t in tensors]
        returned = "Tensor" if results == 1 else f"({', '.join(['Tensor'] * results)})"
        schema = f"({', '.join([*declared, *options])}) -> {returned}"
        self.overload = register(name, schema, kernel, self._fake)
        if _TAKES_RULES:
            torch.library.register_vmap(self.overload, self._vmap, lib=LIBRARY)

    def __call__(self, *arguments: Any) -> Any:
        return (self.kernel if are_plain(arguments[: self.count]) else self.overload)(*arguments)

    def rows(self, tensors: Sequence[Any], options: Sequence[Any]) -> Rows:
        return self._rows([None if t is None else tuple(t.shape) for t in tensors], *options)

    def _fake(self, *arguments: Any) -> Any:
        tensors = arguments[: self.count]
        rows = self.rows(tensors, arguments[self.count :])
        leading = broadcast_axes(tensors, rows.inputs)
        like = tensors[-1]
        shapes = [tensors[r].shape if isinstance(r, int) else (*leading, *r) for r in rows.results]
        return as_returned(
            [like.new_empty(s, dtype=self.dtype or computed_in(like)) for s in shapes]
        )

    def _vmap(self, info: Any, dims: Sequence[int | None], *arguments: Any) -> tuple[Any, Any]:
        """The batch becomes the first leading axis of every tensor, so no gradient sums over it."""

        def batch_first(tensor: Any, dim: int | None) -> Any:
            if tensor is None or dim is not None:
                return tensor if tensor is None else tensor.movedim(dim, 0)
            return tensor.expand(info.batch_size, *tensor.shape)

        tensors = list(map(batch_first, arguments[: self.count], dims))
        options = arguments[self.count :]
        rows = self._rows([None if t is None else tuple(t.shape[1:]) for t in tensors], *options)
        pairs = list(zip(tensors, rows.inputs, strict=True))
        rank = max(t.dim() - len(row) for t, row in pairs if t is not None)
        aligned = [
            None if t is None else t[(slice(None), *[None] * (rank - t.dim() + len(row)))]
            for t, row in pairs
        ]
        results = [
            result.reshape(tensors[row].shape) if isinstance(row, int) else result
            for result, row in zip(
                as_tuple(self.overload(*aligned, *options)), rows.results, strict=True
            )
        ]
        return as_returned(results), 0
