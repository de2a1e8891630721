"""The functions of lietorch's compiled module. To have lietorch use them, before importing it:

sys.modules["lietorch_backends"] = torsor.torch.lietorch_backends
"""

from collections.abc import Callable

import torch

from torsor.torch._exchange import apply_lie


def _forward(op: str) -> Callable[..., torch.Tensor]:
    return lambda group_id, *inputs: apply_lie(group_id, op, *inputs)[0]


def _with_backward(
    op: str,
) -> tuple[Callable[..., torch.Tensor], Callable[..., list[torch.Tensor]]]:
    backward = f"{op}_backward"
    return _forward(op), lambda group_id, *inputs: apply_lie(
        group_id, backward, *inputs, padded=True
    )


expm, expm_backward = _with_backward("exp")
logm, logm_backward = _with_backward("log")
inv, inv_backward = _with_backward("inv")
mul, mul_backward = _with_backward("mul")
adj, adj_backward = _with_backward("adj")
adjT, adjT_backward = _with_backward("adjT")
act, act_backward = _with_backward("act")
act4, act4_backward = _with_backward("act4")
as_matrix = _forward("as_matrix")
projector = _forward("projector")
Jinv = _forward("jinv")
