"""What is a NumPy scalar outside a compiled function, such as `sum(x)`, is an array of rank 0 within it.

A scalar cannot change, so `+=` gives a new one, and arithmetic on scalars gives a scalar again.
"""

from collections.abc import Callable
from typing import Any

from ._operands import OnDevice

_ARITHMETIC = "add sub mul truediv floordiv mod pow and or xor lshift rshift".split()  # noqa: SIM905
_OTHERS = "neg pos abs invert eq ne lt le gt ge array_ufunc".split()  # noqa: SIM905


class ScalarOperators(OnDevice):
    """The core gives a result the class of an operand, so only `_is_scalar` tells a scalar from an array."""

    __slots__ = ()


def _is_scalar(value: object) -> bool:
    return getattr(value, "_is_scalar", False)


def _keeping_scalars(name: str) -> Callable[..., Any]:
    def method(self: ScalarOperators, *given: Any, **named: Any) -> Any:
        result = getattr(super(ScalarOperators, self), name)(*given, **named)
        if not isinstance(result, OnDevice) or not _is_scalar(self) or result._value.shape:
            return result
        if any(isinstance(each, OnDevice) and not _is_scalar(each) for each in given):
            return result
        return marked(type(self), result)

    return method


def _rebinding(name: str) -> Callable[..., Any]:
    def method(self: ScalarOperators, other: Any) -> Any:
        if _is_scalar(self):
            return getattr(self, f"__{name}__")(other)
        return getattr(super(ScalarOperators, self), f"__i{name}__")(other)

    return method


def marked(kind: type[ScalarOperators], array: OnDevice) -> Any:
    """The array's item as a scalar of this class."""
    scalar: Any = object.__new__(kind)
    scalar._value, scalar._is_scalar = array._value, True
    return scalar


for _name in (*_ARITHMETIC, *(f"r{each}" for each in _ARITHMETIC), *_OTHERS):
    setattr(ScalarOperators, f"__{_name}__", _keeping_scalars(f"__{_name}__"))
for _name in _ARITHMETIC:
    setattr(ScalarOperators, f"__i{_name}__", _rebinding(_name))
setattr(ScalarOperators, "astype", _keeping_scalars("astype"))  # noqa: B010
setattr(ScalarOperators, "__hash__", None)  # noqa: B010 (as an array's)
