import torch
from torch.utils.dlpack import to_dlpack

from torsor import _core

# The public ways to these two take several microseconds more than a small kernel does.
_from_capsule = torch._C._from_dlpack
_current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None)


def borrow(tensor: torch.Tensor) -> _core.Tensor:
    if not isinstance(tensor, torch.Tensor):
        raise TypeError(f"expected a torch.Tensor, but got {type(tensor).__name__}")
    stream = _current_stream(tensor.get_device()) if tensor.is_cuda and _current_stream else None
    return _core._borrow(to_dlpack(tensor), stream)


def lend(tensor: _core.Tensor) -> torch.Tensor:
    return _from_capsule(_core._lend(tensor))


LIE_OPS = {name: number for number, (name, _, _) in enumerate(_core._lie_ops)}


def apply_lie(
    group: int, op: str, *inputs: torch.Tensor, padded: bool = False
) -> list[torch.Tensor]:
    return list(map(lend, _core._lie(group, LIE_OPS[op], list(map(borrow, inputs)), padded)))
