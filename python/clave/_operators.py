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


def like(array: A, view: Any, is_scalar: bool = False) -> A:
    result = object.__new__(type(array))
    result._value, result._is_scalar = view, is_scalar
    return result


def computed(array: A, view: Any) -> A:
    """As in NumPy, element-wise work of rank 0 gives a scalar."""
    return like(array, view, not view.shape)


def apply(name: str, *given: object, **named: object) -> Any:
    """An operation's result for these operands."""
    device = device_among(*given)
    return OPERATIONS[name].call(*[operand(each, device) for each in given], **named)


def _takes(name: str, array: OnDevice, other: object) -> bool:
    """An integer scalar repeats a list."""
    if name == "multiply" and array._is_scalar and isinstance(other, list | tuple):
        return "int" not in array._value.dtype.scalar
    return isinstance(other, OPERAND_TYPES)


def unary(name: str) -> Callable[[A], A]:
    call = OPERATIONS[name].call
    return with_shortcut(name, lambda self: computed(self, call(self._value)))


def binary(name: str) -> Callable[[A, ArrayLike], A]:
    call = OPERATIONS[name].call

    def operator(self: A, other: ArrayLike) -> Any:
        if isinstance(other, OnDevice):
            return computed(self, call(self._value, other._value))
        return computed(self, apply(name, self, other)) if _takes(name, self, other) else NotImplemented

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
        return computed(self, uploaded(answer, self._value.device)) if is_plain else answer

    return with_shortcut(name, operator)


def reflected(name: str) -> Callable[[A, ArrayLike], A]:
    def operator(self: A, other: ArrayLike) -> Any:
        return computed(self, apply(name, other, self)) if _takes(name, self, other) else NotImplemented

    return with_shortcut(name, operator, reflected=True)


def _in_place(name: str) -> Callable[[A, ArrayLike], A]:
    call = OPERATIONS[name].call

    def operator(self: A, other: ArrayLike) -> Any:
        if self._is_scalar or not isinstance(other, OPERAND_TYPES):
            return NotImplemented  # so Python rebinds the name to the plain operator's result
        if type(other) in (type(self), float, int):
            own = self._value
            call(own, getattr(other, "_value", other), out=own)
            return self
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
