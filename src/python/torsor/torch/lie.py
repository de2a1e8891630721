"""Differentiable Lie ops, as in `act("SE3", poses, points)`. Gradients are of the stored values."""

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd.function import once_differentiable

from torsor import _core
from torsor.lie import _number
from torsor.torch._exchange import apply_lie

_ELEMENTS = ("X", "Y", "Z")
_ARGUMENTS = {name: (inputs.split(", "), outputs) for name, inputs, outputs in _core._lie_ops}


class _LieOp(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, group: int, op: str, *inputs: torch.Tensor) -> torch.Tensor:
        (output,) = apply_lie(group, op, *inputs)
        context.group, context.op = group, op
        context.save_for_backward(output, *inputs)
        return output

    @staticmethod
    @once_differentiable
    def backward(context: Any, grad: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        group, (output, *inputs) = context.group, context.saved_tensors
        input_names, output_name = _ARGUMENTS[context.op]
        if output_name in _ELEMENTS:
            (grad,) = apply_lie(group, "to_tangent_gradient", grad, output)
        grads = apply_lie(group, f"{context.op}_backward", grad, *inputs)
        for i, name in enumerate(input_names):
            if name in _ELEMENTS:
                (grads[i],) = apply_lie(group, "to_stored_gradient", grads[i], inputs[i])
        return None, None, *(g.reshape(given.shape) for g, given in zip(grads, inputs, strict=True))


def _differentiable(op: str) -> Callable[..., torch.Tensor]:
    def function(group: int | str, *inputs: torch.Tensor) -> torch.Tensor:
        return _LieOp.apply(_number(group), op, *inputs)

    function.__name__ = function.__qualname__ = op  # so that a model that holds it can be pickled
    return function


exp = _differentiable("exp")
log = _differentiable("log")
inv = _differentiable("inv")
mul = _differentiable("mul")
adj = _differentiable("adj")
adjT = _differentiable("adjT")
act = _differentiable("act")
act4 = _differentiable("act4")
as_matrix = _differentiable("as_matrix")
from_matrix = _differentiable("from_matrix")


def retract(group: int | str, x: torch.Tensor, a: torch.Tensor) -> torch.Tensor:
    return mul(group, exp(group, a), x)


def relative(group: int | str, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return mul(group, inv(group, x), y)


def interpolate(
    group: int | str, x: torch.Tensor, y: torch.Tensor, t: torch.Tensor | float
) -> torch.Tensor:
    share = t[..., None] if isinstance(t, torch.Tensor) else t
    return mul(group, x, exp(group, share * log(group, relative(group, x, y))))
