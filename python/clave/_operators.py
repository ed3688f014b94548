"""Python's operators, in terms of the core's functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import UsageError
from ._operands import OnDevice, converted, device_among, expressions, operands, uploaded, value_of
from ._types import numpy_type

A = TypeVar("A", bound=OnDevice)

OPERAND_TYPES = (OnDevice, int, float, complex, np.generic, np.ndarray, list, tuple)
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


def equality(name: str) -> Callable[[A, object], A]:
    """`==` or `!=`. It is item by item with any object, such as None, unlike Python's default."""
    on_device: Callable[[A, Any], A] = binary(name)
    on_host = np.ndarray.__eq__ if name == "equal" else np.ndarray.__ne__

    def operator(self: A, other: object) -> Any:
        if isinstance(other, OPERAND_TYPES) and (
            not isinstance(other, list | tuple) or np.asarray(other).dtype.kind in "biuf"
        ):
            return on_device(self, other)
        answer = on_host(np.asarray(self), other)
        if answer is NotImplemented and getattr(other, "__array_ufunc__", True) is not None:
            answer = np.full(self._value.shape, name != "equal")  # NumPy 1 gives up on text
        is_plain = type(answer) in (np.ndarray, np.bool_)
        return like(self, uploaded(answer, self._value.device)) if is_plain else answer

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
        # NumPy would refuse to store a signed result here, so the scalar must fit as a Python number does.
        if isinstance(other, np.signedinteger) and numpy_type(self._value.dtype).kind == "u":
            other = int(other)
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
