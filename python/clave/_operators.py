"""Python's operators and NumPy's ufuncs, in terms of the core's functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import UsageError
from ._operands import OnDevice, converted, device_among, expressions, operands, plain_number, value_of
from ._types import numpy_type

A = TypeVar("A", bound=OnDevice)

OPERAND_TYPES = (OnDevice, int, float, complex, np.generic, np.ndarray, list, tuple)
_FUNCTIONS = frozenset(_core.Expr.functions())
_NUMPY_NAMES = {
    "absolute": "abs",
    "arccos": "acos",
    "arcsin": "asin",
    "arctan": "atan",
    "arctan2": "atan2",
    "power": "pow",
    "rint": "round",
    "true_divide": "divide",
}
_call = _core.Value.call


def like(array: A, value: _core.Value) -> A:
    result = object.__new__(type(array))
    result._value = value
    return result


def unary(name: str) -> Callable[[A], A]:
    return lambda self: like(self, _call(name, self._value))


def binary(name: str) -> Callable[[A, ArrayLike], A]:
    def operator(self: A, other: ArrayLike) -> Any:
        if isinstance(other, OnDevice):
            return like(self, _call(name, self._value, other._value))
        if type(other) is float or type(other) is int:
            return like(self, _call(name, self._value, other))
        if not isinstance(other, OPERAND_TYPES):
            return NotImplemented
        return like(self, _call(name, *operands(self, other)))

    return operator


def _reflected(name: str) -> Callable[[A, ArrayLike], A]:
    def operator(self: A, other: ArrayLike) -> Any:
        if type(other) is float or type(other) is int:
            return like(self, _call(name, other, self._value))
        if not isinstance(other, OPERAND_TYPES):
            return NotImplemented
        return like(self, _call(name, *operands(other, self)))

    return operator


def call_into(target: _core.Value, name: str, given: list[_core.Expr]) -> None:
    target.assign(converted(_core.Expr.call(name, given), target.dtype))


def _in_place(name: str) -> Callable[[A, ArrayLike], A]:
    def operator(self: A, other: ArrayLike) -> Any:
        if not isinstance(other, OPERAND_TYPES):
            return NotImplemented
        call_into(self._value, name, expressions(self, other))
        return self

    return operator


def arithmetic(
    name: str,
) -> tuple[Callable[[A, ArrayLike], A], Callable[[A, ArrayLike], A], Callable[[A, ArrayLike], A]]:
    """An operator, its reflection and its in-place form."""
    return binary(name), _reflected(name), _in_place(name)


def product(left: object, right: object) -> _core.Value:
    """`left @ right`."""
    device = device_among(left, right)
    a, b = value_of(left, device), value_of(right, device)
    ranks = len(a.shape), len(b.shape)
    if 0 in ranks:
        raise UsageError(f"@ takes vectors and matrices, not shapes {tuple(a.shape)} and {tuple(b.shape)}")
    if ranks == (1, 1):
        result = _core.reduce(_core.dot_terms(a.read(), b.read(), False), 0, None, None)
    elif ranks[1] == 1:
        result = _core.matvec(a.read(), b.read(), None)
    elif ranks[0] == 1:
        result = _core.matvec(b.alias(b.view().transpose(-2, -1)).read(), a.read(), None)
    else:
        result = _core.matmul(a.read(), b.read(), False, None)
    return _core.Value.own(result)


def _numpys_type(function: np.ufunc, given: Any) -> object:
    def sample(value: Any) -> object:
        if isinstance(value, OnDevice):
            return np.empty(0, numpy_type(value._value.dtype))
        return np.empty(0, np.asarray(value).dtype) if plain_number(value) is None else value

    return function(*map(sample, given)).dtype


def ufunc(array: OnDevice, function: np.ufunc, method: str, given: Any, options: Any) -> object:
    """A plain call stays on the device if Clave has the function and gives NumPy's type. NumPy does any other
    on a copy."""
    name = _NUMPY_NAMES.get(function.__name__, function.__name__)
    if method == "__call__" and not options:
        if name == "matmul":
            return like(array, product(*given))
        if name in _FUNCTIONS:
            result = _call(name, *operands(*given))
            if numpy_type(result.dtype) == _numpys_type(function, given):
                return like(array, result)
    targets = given[:1] if method == "at" else options.get("out", ())
    if any(isinstance(target, OnDevice) for target in targets):
        return NotImplemented  # NumPy would write to the copy

    def on_host(value: object) -> object:
        return np.asarray(value) if isinstance(value, OnDevice) else value

    return getattr(function, method)(*map(on_host, given), **{key: on_host(x) for key, x in options.items()})
