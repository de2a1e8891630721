"""The library's table of Lie ops, as the rules for PyTorch need it."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from torsor import _core
from torsor.lie import Group
from torsor.torch._operator import Rows, Shape, ends_with


class LieOp(NamedTuple):
    number: int
    name: str
    inputs: list[str]
    outputs: list[str]

    def rows(self, shapes: Sequence[Shape], group: int) -> Rows:
        accepted = _accepted_rows(int(group), self.number)
        inputs = []
        for name, shape, choices in zip(self.inputs, shapes, accepted, strict=False):
            flat: list[Shape] = [(math.prod(row),) for row in choices if len(row) > 1]
            fitting = [row for row in choices + flat if ends_with(shape, row)]
            if not fitting:
                raise ValueError(
                    f"torsor::lie::{self.name}: for {Group(group).name}, the last axes of {name} "
                    f"must be {' or '.join(map(str, choices + flat))}, but it has shape {shape}"
                )
            inputs.append(fitting[0])
        return Rows(inputs, [choices[0] for choices in accepted[len(inputs) :]])


@cache
def _accepted_rows(group: int, op: int) -> list[list[Shape]]:
    return [list(map(tuple, choices)) for choices in _core._lie_row_shapes(Group(group), op)]


LIE_OPS = {
    name: LieOp(number, name, inputs.split(", "), outputs.split(", "))
    for number, (name, inputs, outputs) in enumerate(_core._lie_ops)
}
