import torch
from torch.utils.dlpack import to_dlpack

from torsor import _core

# The public ways to these two take several microseconds more than a small kernel does.
_from_capsule = torch._C._from_dlpack
_current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None)


LIE_OPS = {name: number for number, (name, _, _) in enumerate(_core._lie_ops)}


def _stream_of(tensor: torch.Tensor) -> int | None:
    if not isinstance(tensor, torch.Tensor):
        raise TypeError(f"expected a torch.Tensor, but got {type(tensor).__name__}")
    device = tensor.get_device()
    return _current_stream(device) if device >= 0 and _current_stream else None


def borrow(tensor: torch.Tensor) -> _core.Tensor:
    stream = _stream_of(tensor)
    return _core._borrow(to_dlpack(tensor), stream)


def lend(tensor: _core.Tensor) -> torch.Tensor:
    return _from_capsule(_core._lend(tensor))


def apply_lie(
    group: int, op: str, *inputs: torch.Tensor, padded: bool = False
) -> list[torch.Tensor]:
    stream = _stream_of(inputs[0])
    capsules = _core._lie_on_capsules(group, LIE_OPS[op], map(to_dlpack, inputs), stream, padded)
    return [*map(_from_capsule, capsules)]
