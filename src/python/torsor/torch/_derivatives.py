"""All of an op's derivatives, from its backward pass and perhaps the derivative of that.

For an op f, write B(g, x) for the gradient of g . f(x), and H(g, x, u) for the derivative of B as
x moves along u. B is linear in g, so passing it each unit vector gives the rows of f's Jacobian,
and with them the forward mode. H is a Hessian, so it is symmetric and is its own backward pass.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

from torsor.torch._autograd import Differentiable, Rules, Tensors
from torsor.torch._operator import (
    RowOperator,
    Rows,
    Shape,
    as_list,
    as_tuple,
    broadcast_axes,
    computed_in,
)

Options = Sequence[Any]


def _is_given(tensors: Tensors) -> list[bool]:
    return [tensor is not None for tensor in tensors]


def _as_bits(needs: Sequence[bool]) -> int:
    bits = 0
    for is_needed in reversed(needs):
        bits = 2 * bits + is_needed
    return bits


def _or_zeros(directions: Tensors, tensors: Tensors) -> list[torch.Tensor]:
    return [
        torch.zeros_like(t) if d is None else d for d, t in zip(directions, tensors, strict=True)
    ]


def _added(first: Tensors | None, second: Tensors | None) -> Tensors:
    if first is None or second is None:
        return first or second or ()
    return [a + b for a, b in zip(first, second, strict=True)]


def _transposed(
    linear: Callable[..., Any], row: Shape, tensors: Tensors, rows: list[Shape], weights: Tensors
) -> torch.Tensor:
    """The gradient by g of weights . linear(g, *tensors), where g has this row."""
    leading, width = broadcast_axes(tensors, rows), math.prod(row)
    copies = (width, *leading)
    units = torch.eye(width, dtype=computed_in(tensors[0]), device=tensors[0].device)
    units = as_list(units.reshape(width, *[1] * len(leading), *row), copies, row)
    images = as_tuple(linear(units, *map(as_list, tensors, [copies] * len(rows), rows)))
    products = [
        (image.reshape((*copies, *own)) * weight).reshape(*copies, math.prod(own)).sum(-1)
        for image, weight, own in zip(images, weights, rows, strict=False)
        if weight is not None
    ]
    return sum(products[1:], products[0]).movedim(0, -1).reshape((*leading, *row))


class Operator:
    """An op, its backward pass, and if it has second derivatives their op.

    `backward` takes the results' gradients, the tensors, the options, and a bit for each tensor
    whose gradient is needed. `hessian` takes the result's gradient, the tensors, a direction for
    each, and the options. Both return what has the tensors' shapes.
    """

    def __init__(
        self,
        name: str,
        tensors: Sequence[str],
        options: Sequence[str],
        results: Sequence[str],
        rows: Callable[..., Rows],
        forward: Callable[..., Any],
        backward: Callable[..., Any],
        hessian: Callable[..., Any] | None = None,
    ) -> None:
        self._count, self._grads = count, grads = len(tensors), len(results)
        self._has_hessian = hessian is not None
        by_results = [f"grad_{result}{'?' if grads > 1 else ''}" for result in results]

        def derivative_rows(shapes: Sequence[Shape], *given: Any) -> Rows:
            own = rows(shapes[grads : grads + count], *given[: len(options)])
            inputs: list[Any] = [*own.results, *own.inputs, *own.inputs]
            return Rows(inputs[: len(shapes)], range(grads, grads + count))

        def plain_vjp(given: Tensors, own: Tensors, chosen: Options, needs: Sequence[bool]) -> Any:
            return as_tuple(backward(*given, *own, *chosen, _as_bits(needs)))

        self.forward = Differentiable(
            RowOperator(name, tensors, options, grads, forward, rows),
            Rules(self.vjp, self.jvp, plain_vjp=plain_vjp if grads == 1 else None),
        )
        self._backward = Differentiable(
            RowOperator(
                f"{name}_backward",
                [*by_results, *tensors],
                [*options, "int needs"],
                count,
                backward,
                derivative_rows,
            ),
            Rules(
                self._backward_vjp,
                self._backward_jvp,
                range(0) if hessian else range(grads, grads + count),
                f"torsor::{name} has no second derivative",
            ),
        )
        if hessian:
            names = [*by_results, *tensors, *(f"along_{tensor}" for tensor in tensors)]
            self._hessian = Differentiable(
                RowOperator(f"{name}_hessian", names, options, count, hessian, derivative_rows),
                Rules(
                    self._hessian_vjp,
                    self._hessian_jvp,
                    range(1, 1 + count),
                    f"torsor::{name} has no third derivative",
                ),
            )

    def vjp(
        self, grads: Tensors, tensors: Tensors, options: Options, needs: Sequence[bool]
    ) -> Tensors:
        return as_tuple(self._backward(*grads, *tensors, *options, _as_bits(needs)))

    def jvp(self, tangents: Tensors, tensors: Tensors, options: Options) -> Tensors:
        rows: Any = self.forward.op.rows(tensors, options)

        def slope(k: int) -> torch.Tensor:
            def backward(units: torch.Tensor, *listed: torch.Tensor) -> Tensors:
                grads = [units if i == k else None for i in range(self._grads)]
                return self.vjp(grads, listed, options, _is_given(tangents))

            return _transposed(backward, rows.results[k], tensors, rows.inputs, tangents)

        return [slope(k) for k in range(self._grads)]

    def _curved(self, grad: Any, tensors: Tensors, along: Tensors, options: Options) -> Tensors:
        return as_tuple(self._hessian(grad, *tensors, *_or_zeros(along, tensors), *options))

    def _backward_vjp(
        self, along: Tensors, given: Tensors, options: Options, needs: Sequence[bool]
    ) -> Tensors:
        split = self._grads
        tensors, options = given[split:], options[:-1]
        by_grads: Tensors = [None] * split
        by_tensors: Tensors = [None] * self._count
        if any(needs[:split]):
            slopes = self.jvp(along, tensors, options)
            by_grads = [s if need else None for s, need in zip(slopes, needs, strict=False)]
        if self._has_hessian and any(needs[split:]):
            by_tensors = self._curved(given[0], tensors, along, options)
        return *by_grads, *by_tensors

    def _backward_jvp(self, tangents: Tensors, given: Tensors, options: Options) -> Tensors:
        split = self._grads
        tensors, by_grads, by_tensors = given[split:], None, None
        if any(_is_given(tangents[:split])):
            by_grads = as_tuple(self._backward(*tangents[:split], *tensors, *options))
        if any(_is_given(tangents[split:])):
            by_tensors = self._curved(given[0], tensors, tangents[split:], options[:-1])
        return _added(by_grads, by_tensors)

    def _hessian_vjp(
        self, weights: Tensors, given: Tensors, options: Options, needs: Sequence[bool]
    ) -> Tensors:
        split = 1 + self._count
        grad, tensors = given[0], given[1:split]
        by_grad = None
        by_along: Tensors = [None] * self._count
        if needs[0]:
            rows = self._hessian.op.rows(given, options).inputs
            by_grad = _transposed(
                lambda *listed: self._hessian(*listed, *options),
                rows[0],
                given[1:],
                rows[1:],
                weights,
            )
        if any(needs[split:]):
            by_along = self._curved(grad, tensors, weights, options)
        return by_grad, *[None] * self._count, *by_along

    def _hessian_jvp(self, tangents: Tensors, given: Tensors, options: Options) -> Tensors:
        split = 1 + self._count
        tensors, by_grad, by_along = given[1:split], None, None
        if tangents[0] is not None:
            by_grad = self._curved(tangents[0], tensors, given[split:], options)
        if any(_is_given(tangents[split:])):
            by_along = self._curved(given[0], tensors, tangents[split:], options)
        return _added(by_grad, by_along)
