"""Connects an op's derivatives to autograd, in both modes and under torch.func.

torch.library.register_autograd has no forward mode, and torch.func refuses it. So this takes the
dispatcher's Autograd key itself and does what PyTorch's own ops do there, for one level of any
nested transforms.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

from torsor.torch._operator import LIBRARY, RowOperator, are_plain, as_returned

Tensors = Sequence[Any]  # with None for a zero
Vjp = Callable[[Tensors, Tensors, Sequence[Any], Sequence[bool]], Tensors]


class Rules(NamedTuple):
    # From the results' gradients, the tensors, the options and which tensors need a gradient.
    vjp: Vjp
    # From the tensors' tangents, the tensors and the options.
    jvp: Callable[[Tensors, Tensors, Sequence[Any]], Tensors]
    # The tensors by which there is no derivative, and the error that says so.
    sealed: range = range(0)
    refusal: str = ""
    # For plain tensors and a single result, if there is a way that skips the checks.
    plain_vjp: Vjp | None = None


class _Seal(_SingleLevelFunction):
    """Stands between an op and the tensors by which it has no derivative. Autograd comes here only
    if it needs one of those, whereas it asks the op itself for all of them."""

    @staticmethod
    def forward(context: Any, refusal: str, *tensors: torch.Tensor) -> torch.Tensor:
        context.refusal = refusal
        return tensors[0].new_empty(0)

    @staticmethod
    def backward(context: Any, _: torch.Tensor) -> NoReturn:
        raise NotImplementedError(context.refusal)

    @staticmethod
    def jvp(context: Any, *_: Any) -> NoReturn:
        raise NotImplementedError(context.refusal)


def _node_for(op: RowOperator, rules: Rules) -> Any:
    """Its inputs are what computes the op, the options, any seal, and then the tensors."""

    def forward(context: Any, run: Any, options: Any, _seal: Any, *tensors: Any) -> Any:
        context.options = options
        context.save_for_backward(*tensors)
        context.save_for_forward(*tensors)
        context.set_materialize_grads(False)
        return run(*tensors, *options)

    def backward(context: Any, *grads: Any) -> tuple[Any, ...]:
        if all(grad is None for grad in grads):
            return (None,) * (3 + op.count)
        needs = context.needs_input_grad[3:]
        return None, None, None, *rules.vjp(grads, context.saved_tensors, context.options, needs)

    def jvp(context: Any, *tangents: Any) -> Any:
        # PyTorch has switched the forward mode off, and an outer jvp would then see a constant.
        with forward_ad._set_fwd_grad_enabled(True):
            primals = [
                t if t is None else torch._unpack_dual(t, 0)[0] for t in context.saved_tensors
            ]
            return as_returned(rules.jvp(tangents[3:], primals, context.options))

    methods = {method.__name__: staticmethod(method) for method in (forward, backward, jvp)}
    return type(op.name.title().replace("_", ""), (_SingleLevelFunction,), methods)


def _plain_node_for(op: RowOperator, checked_vjp: Vjp, plain_vjp: Vjp) -> Any:
    """The same with only what an eager training step needs, since a small call feels every line.

    Its inputs are the options and then the tensors.
    """
    kernel = op.kernel

    def forward(context: Any, options: Any, *tensors: Any) -> Any:
        context.options = options
        context.save_for_backward(*tensors)
        context.set_materialize_grads(False)
        return kernel(*tensors, *options)

    def backward(context: Any, grad: torch.Tensor | None) -> tuple[Any, ...]:
        if grad is None:
            return (None,) * (1 + op.count)
        vjp = plain_vjp if not torch.is_grad_enabled() and are_plain([grad]) else checked_vjp
        needs = context.needs_input_grad[1:]
        return None, *vjp([grad], context.saved_tensors, context.options, needs)

    methods = {method.__name__: staticmethod(method) for method in (forward, backward)}
    return type(op.name.title().replace("_", ""), (_SingleLevelFunction,), methods)


def needs_gradient(tensors: Tensors) -> bool:
    if torch.is_grad_enabled():
        for tensor in tensors:
            if tensor is not None and tensor.requires_grad:
                return True
    return False


def _has_tangent(tensors: Tensors) -> bool:
    return any(t is not None and torch._unpack_dual(t, 0)[1] is not None for t in tensors)


class Differentiable:
    """An op with its rules. Those may call other such ops, and are then differentiable in turn."""

    def __init__(self, op: RowOperator, rules: Rules) -> None:
        self.op, self._rules, self._node = op, rules, _node_for(op, rules)
        self._plain_node = rules.plain_vjp and _plain_node_for(op, rules.vjp, rules.plain_vjp)
        LIBRARY.impl(op.name, self._at_autograd_key, "Autograd")

    def __call__(self, *arguments: Any) -> Any:
        op = self.op
        tensors = arguments[: op.count]
        if not are_plain(tensors[op.optional :], tensors[: op.optional]):
            return op.overload(*arguments)
        if not needs_gradient(tensors):
            return op.kernel(*arguments)
        if self._plain_node:
            return self._plain_node.apply(arguments[op.count :], *tensors)
        return self._recorded(op.kernel, tensors, arguments[op.count :])

    def _recorded(self, run: Callable[..., Any], tensors: Tensors, options: Sequence[Any]) -> Any:
        sealed = [tensors[i] for i in self._rules.sealed]
        seal = _Seal.apply(self._rules.refusal, *sealed) if sealed else None
        return self._node.apply(run, options, seal, *tensors)

    def _redispatch(self, modes: tuple[bool, bool], *arguments: Any) -> Any:
        """A node switches both modes off, but the outer transforms still need them."""
        with (
            torch.set_grad_enabled(modes[0]),
            forward_ad._set_fwd_grad_enabled(modes[1]),
            torch._C._AutoDispatchBelowAutograd(),
        ):
            return self.op.overload(*arguments)

    def _at_autograd_key(self, *arguments: Any) -> Any:
        tensors, options = arguments[: self.op.count], arguments[self.op.count :]
        modes = torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()
        if not needs_gradient(tensors) and not _has_tangent(tensors):
            return self._redispatch(modes, *arguments)
        with enable_single_level_autograd_function():
            return self._recorded(partial(self._redispatch, modes), tensors, options)
