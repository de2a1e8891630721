"""The docstrings of the Lie ops, from the library's table and a line of meaning for each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from torsor import _core

_MEANINGS = {
    "exp": "The element Exp(a) of a tangent.",
    "log": "The tangent Log(X) of an element. Its angle is at most pi.",
    "inv": "The inverse X^-1.",
    "mul": "The product X Y, which applies Y first.",
    "adj": "Ad(X) a: the tangent b with Exp(b) X = X Exp(a).",
    "adjT": "Ad(X)^T a.",
    "act": "The moved point s R p + t.",
    "act4": "The moved homogeneous point: (p, w) gives (s R p + t w, w).",
    "as_matrix": "The matrix [sR t; 0 1].",
    "from_matrix": "The element nearest to a matrix, with qw >= 0. One that mirrors gives NaN.",
    "to_tangent_gradient": "The gradient for the step Exp(e) X, from that of the stored values V.",
    "to_stored_gradient": "The gradient of the stored values V, from that for the step Exp(e) X.",
    "projector": "The derivative of the stored values of Exp(e) X by e, and a zero column.",
    "jinv": "Jl^-1(Log X) a, where Jl is the left Jacobian.",
    "identity": "The identity.",
    "normalize": "X with a unit quaternion.",
    "retract": "Exp(a) X: a step on the left.",
    "relative": "X^-1 Y: the element Y as seen from X.",
    "interpolate": "X Exp(t Log(X^-1 Y)), which is X at t = 0 and Y at 1. t may be any number.",
    "hat": "The matrix [hat(phi) + sigma I, tau; 0 0] of a tangent.",
    "vee": "The tangent whose `hat` is nearest to a matrix.",
    "Ad": "The adjoint matrix of an element.",
    "ad": "The adjoint matrix of a tangent: ad(a) b is the Lie bracket of a and b.",
    "left_jacobian": "Jl, with Exp(a + d) = Exp(Jl d) Exp(a) for a small d.",
    "left_jacobian_inverse": "The inverse of `left_jacobian`. It has a pole at each whole turn.",
    "right_jacobian": "Jr, with Exp(a + d) = Exp(a) Exp(Jr d) for a small d.",
    "right_jacobian_inverse": "The inverse of `right_jacobian`. It has a pole at each whole turn.",
}

# The examples are in SE3. Those with no result here show its shape.
_SE3 = 3
_VALUES: dict[str, Any] = {
    "X": [1, 2, 3, 0, 0, 0, 1.0],
    "Y": [3, 2, 3, 0, 0, 0, 1.0],
    "V": [1, 2, 3, 0, 0, 0, 1.0],
    "a": [4, 0, 0, 0, 0, 0.0],
    "t": 0.5,
}
_RESULTS = {
    "exp": [4, 0, 0, 0, 0, 0, 1.0],
    "log": [1, 2, 3, 0, 0, 0.0],
    "inv": [-1, -2, -3, 0, 0, 0, 1.0],
    "mul": [4, 4, 6, 0, 0, 0, 1.0],
    "adj": [4, 0, 0, 0, 0, 0.0],
    "adjT": [4, 0, 0, 0, -12, 8.0],
    "act": [2, 3, 4.0],
    "act4": [2, 3, 4, 1.0],
    "from_matrix": [0, 0, 0, 0, 0, 0, 1.0],
    "jinv": [4, 0, 0, 0, 0, 0.0],
    "normalize": [1, 2, 3, 0, 0, 0, 1.0],
    "retract": [5, 2, 3, 0, 0, 0, 1.0],
    "relative": [2, 0, 0, 0, 0, 0, 1.0],
    "interpolate": [2, 2, 3, 0, 0, 0, 1.0],
}

_LETTERS = {7: "N", 6: "K"}
_WIDTHS = "N is 4, 5, 7 or 8 for SO3, RxSO3, SE3 or Sim3, and K is N - 1. Leading axes broadcast."
_NUMBERS = {row[0]: number for number, row in enumerate(_core._lie_ops)}


class _Argument(NamedTuple):
    name: str
    row: Sequence[int]  # in SE3
    is_element_gradient: bool

    def described(self) -> str:
        return f"{self.name} ({', '.join(['...', *(_LETTERS.get(n, str(n)) for n in self.row)])})"

    def example(self, library: str) -> str:
        if self.name not in _VALUES:
            shape = self.row[0] if len(self.row) == 1 else tuple(self.row)
            return f"{library}.eye(4)" if self.name == "M" else f"{library}.ones({shape})"
        value = _VALUES[self.name]
        return f"torch.tensor({value})" if library == "torch" and self.row else str(value)


def _arguments(name: str, padded: bool) -> tuple[list[_Argument], list[_Argument]]:
    """The inputs and the outputs."""
    _, inputs, outputs = _core._lie_ops[_NUMBERS[name]]
    names = f"{inputs} {outputs}".replace(",", "").split()
    arguments = []
    for own, rows in zip(names, _core._lie_row_shapes(_SE3, _NUMBERS[name]), strict=True):
        is_gradient = own in ("dX", "dY", "dZ")
        arguments.append(_Argument(own, rows[-1 if is_gradient and padded else 0], is_gradient))
    count = len(inputs.split())
    return arguments[:count], arguments[count:]


def _describe(name: str, function: str, library: str, for_lietorch: bool = False) -> str:
    inputs, outputs = _arguments(name, padded=for_lietorch)
    forward = name.removesuffix("_backward")
    is_listed = len(outputs) > 1 or (for_lietorch and forward != name)
    if forward == name:
        meaning = _MEANINGS[name]
    else:
        by = " and ".join(given.name for given in inputs[1:])
        gradients = "gradients" if len(outputs) > 1 else "gradient"
        forward = function.rpartition(".")[2].removesuffix("_backward")
        meaning = f"The {gradients} of `{forward}` by {by}, from that of its result."

    taken = ", ".join(["group_id" if for_lietorch else "group", *(a.described() for a in inputs)])
    given = ", ".join(output.described() for output in outputs)
    shapes = f"{taken} -> {f'[{given}]' if is_listed and for_lietorch else given}"
    lines = [meaning, "", shapes, "", _WIDTHS]
    if for_lietorch:
        lines.append("Those groups have the numbers 1 to 4.")
    if any(argument.is_element_gradient for argument in inputs + outputs):
        lines.append("An element's gradient is for the step Exp(e) X.")
        if for_lietorch:
            lines[-1] += " Its last value is padding."
        elif any(output.is_element_gradient for output in outputs):
            lines[-1] += " With padded=True it is N wide, as in lietorch."

    lines += ["", *(f">>> {given.name} = {given.example(library)}" for given in inputs)]
    group = str(_SE3) if for_lietorch else '"SE3"'
    call = f"{function}({', '.join([group, *(given.name for given in inputs)])})"
    result = outputs[0].name
    if is_listed:
        lines.append(f">>> gradients = {call}")
        lines.append(">>> [tuple(gradient.shape) for gradient in gradients]")
        lines.append(str([tuple(output.row) for output in outputs]))
    elif name in _RESULTS:
        expected = f"torch.tensor({_RESULTS[name]})" if library == "torch" else _RESULTS[name]
        lines += [f">>> {result} = {call}", f">>> {library}.allclose({result}, {expected})", "True"]
    else:
        shape = f"tuple({call}.shape)" if library == "torch" else f"{call}.shape"
        lines += [f">>> {shape}", str(tuple(outputs[0].row))]
    return "\n".join(lines)


def describe(name: str, for_torch: bool = False) -> str:
    """For `torsor.lie`, or for `torsor.torch.lie`."""
    if for_torch:
        return _describe(name, f"torsor.torch.lie.{name}", "torch")
    return _describe(name, f"torsor.lie.{name}", "np")


def describe_for_lietorch(name: str) -> str:
    """For `torsor.torch.lietorch_backends`, given Torsor's name for the op."""
    own = name.replace("exp", "expm").replace("log", "logm").replace("jinv", "Jinv")
    return _describe(name, f"torsor.torch.lietorch_backends.{own}", "torch", for_lietorch=True)
