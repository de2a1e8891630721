"""SO3, RxSO3, SE3 and Sim3: a function for each row of the library's table of ops.

Each takes the group, by name or number, and then arrays whose leading axes broadcast. Two gradients
come as a tuple, and `padded=True` gives those of elements as lietorch has them.
"""

from enum import IntEnum
from typing import Any, Protocol

from torsor import _core
from torsor._arguments import real, reals
from torsor._core import Tensor
from torsor._lie_docs import describe


class Group(IntEnum):
    SO3 = 1
    RxSO3 = 2
    SE3 = 3
    Sim3 = 4


SO3, RxSO3, SE3, Sim3 = Group


class _Op(Protocol):
    def __call__(self, group: int | str, *inputs: Any, padded: bool = False) -> Tensor: ...


class _TwoGradients(Protocol):
    def __call__(
        self, group: int | str, *inputs: Any, padded: bool = False
    ) -> tuple[Tensor, Tensor]: ...


def _number(group: int | str) -> int:
    return _core._lie_group(group) if isinstance(group, str) else int(group)


def identity(
    group: int | str, shape: Any = (), dtype: object = "float32", device: object = None
) -> Tensor:
    """Identities, with these leading axes: (*shape, N), where an element has N values.

    >>> torsor.lie.identity("SO3", 2).tolist()
    [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0]]
    """
    return _core._lie_identity(_number(group), shape, dtype, device)


def validate(group: int | str, elements: Any) -> list[tuple[int, str]]:
    """The position and the fault of each invalid element among (..., N).

    >>> [row for row, fault in torsor.lie.validate("SO3", [[0, 0, 0, 1], [0, 0, 0, 0]])]
    [1]
    """
    return _core._lie_validate(_number(group), real(elements))


def _function(op: int, name: str) -> Any:
    def function(group: int | str, *inputs: Any, padded: bool = False) -> Any:
        outputs = _core._lie(_number(group), op, reals(*inputs), padded)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = describe(name)
    return function


for _op, _row in enumerate(_core._lie_ops):
    globals().setdefault(_row[0], _function(_op, _row[0]))

# For type checkers.
exp: _Op
log: _Op
inv: _Op
mul: _Op
adj: _Op
adjT: _Op
act: _Op
act4: _Op
as_matrix: _Op
from_matrix: _Op
exp_backward: _Op
log_backward: _Op
inv_backward: _Op
mul_backward: _TwoGradients
adj_backward: _TwoGradients
adjT_backward: _TwoGradients
act_backward: _TwoGradients
act4_backward: _TwoGradients
as_matrix_backward: _Op
from_matrix_backward: _Op
to_tangent_gradient: _Op
to_stored_gradient: _Op
projector: _Op
jinv: _Op
normalize: _Op
retract: _Op
relative: _Op
interpolate: _Op
hat: _Op
vee: _Op
Ad: _Op
ad: _Op
left_jacobian: _Op
left_jacobian_inverse: _Op
right_jacobian: _Op
right_jacobian_inverse: _Op
