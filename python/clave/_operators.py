"""Python's operators, in terms of the registry's operations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._operands import OPERATIONS, OnDevice, device_among, operand, uploaded, with_shortcut
from ._types import kind_of, numpy_type

A = TypeVar("A", bound=OnDevice)

OPERAND_TYPES = (OnDevice, int, float, complex, np.generic, np.ndarray, list, tuple)


def like(array: A, view: Any) -> A:
    result = object.__new__(type(array))
    result._value = view
    return result


def apply(name: str, *given: object, **named: object) -> Any:
    """An operation's result for these operands."""
    device = device_among(*given)
    return OPERATIONS[name].call(*[operand(each, device) for each in given], **named)


def unary(name: str) -> Callable[[A], A]:
    call = OPERATIONS[name].call
    return with_shortcut(name, lambda self: like(self, call(self._value)))


def binary(name: str) -> Callable[[A, ArrayLike], A]:
    call = OPERATIONS[name].call

    def operator(self: A, other: ArrayLike) -> Any:
        if isinstance(other, OnDevice):
            return like(self, call(self._value, other._value))
        return like(self, apply(name, self, other)) if isinstance(other, OPERAND_TYPES) else NotImplemented

    return with_shortcut(name, operator)


def equality(name: str) -> Callable[[A, object], A]:
    """`==` or `!=`. It is item by item with any object, such as None, unlike Python's default."""
    on_device: Callable[[A, Any], A] = binary(name)
    on_host = np.ndarray.__eq__ if name == "equal" else np.ndarray.__ne__

    def operator(self: A, other: object) -> Any:
        if isinstance(other, OPERAND_TYPES) and (
            not isinstance(other, list | tuple) or kind_of(np.asarray(other).dtype) in "biufc"
        ):
            return on_device(self, other)
        answer = on_host(np.asarray(self), other)
        if answer is NotImplemented and getattr(other, "__array_ufunc__", True) is not None:
            answer = np.full(self._value.shape, name != "equal")  # NumPy 1 gives up on text
        is_plain = type(answer) in (np.ndarray, np.bool_)
        return like(self, uploaded(answer, self._value.device)) if is_plain else answer

    return with_shortcut(name, operator)


def reflected(name: str) -> Callable[[A, ArrayLike], A]:
    def operator(self: A, other: ArrayLike) -> Any:
        return like(self, apply(name, other, self)) if isinstance(other, OPERAND_TYPES) else NotImplemented

    return with_shortcut(name, operator, reflected=True)


def _in_place(name: str) -> Callable[[A, ArrayLike], A]:
    def operator(self: A, other: ArrayLike) -> Any:
        if not isinstance(other, OPERAND_TYPES):
            return NotImplemented
        # NumPy would refuse to store a signed result here, so the scalar must fit as a Python number does.
        if isinstance(other, np.signedinteger) and numpy_type(self._value.dtype).kind == "u":
            other = int(other)
        apply(name, self, other, out=self._value)
        return self

    return operator


def arithmetic(
    name: str,
) -> tuple[Callable[[A, ArrayLike], A], Callable[[A, ArrayLike], A], Callable[[A, ArrayLike], A]]:
    """An operator, its reflection and its in-place form."""
    return binary(name), reflected(name), _in_place(name)
