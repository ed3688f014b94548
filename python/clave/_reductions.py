"""Reductions, which fuse with a pending operand."""

from __future__ import annotations

from typing import Any, overload

from numpy.typing import ArrayLike

from . import _core
from ._array import Array, owning, target
from ._elementwise import Function
from ._errors import UsageError
from ._operands import device_among, value_of
from ._types import axis_of

_FORMS = """

    Over all items it waits and gives a NumPy scalar. Along an `axis` it gives an array, and into `out` it
    gives that; neither waits.
    """


def _reduced(values: _core.Expr, how: int | _core.Function, axis: int | None, out: Array | None) -> Any:
    view = _core.reduce(values, how, axis, target(out))
    if out is not None:
        return out
    return owning(view) if axis is not None else owning(view).__array__()[()]


def _reduce(values: ArrayLike, how: int | _core.Function, axis: int | None, out: Array | None) -> Any:
    value = value_of(values, device_among(values, out))
    return _reduced(value.read(), how, None if axis is None else axis_of(axis, value.shape), out)


class Reduction:
    """One of `clave::Reduction`, by its number."""

    def __init__(self, number: int, name: str, summary: str) -> None:
        self._number = number
        self.__name__ = name
        self.__doc__ = summary + _FORMS

    @overload
    def __call__(self, values: ArrayLike, axis: None = None, *, out: None = None) -> Any: ...
    @overload
    def __call__(self, values: ArrayLike, axis: int, *, out: Array | None = None) -> Array: ...
    @overload
    def __call__(self, values: ArrayLike, axis: int | None = None, *, out: Array) -> Array: ...
    def __call__(self, values: ArrayLike, axis: int | None = None, *, out: Array | None = None) -> Any:
        return _reduce(values, self._number, axis, out)

    def __repr__(self) -> str:
        return f"<function clave.{self.__name__}>"


sum = Reduction(
    0, "sum", "The sum: of floats in pairs, with the same bits on every run; of integers in 64 bits."
)
prod = Reduction(1, "prod", "The product; of integers, in 64 bits.")
min = Reduction(2, "min", "The smallest item, or NaN if there is one.")
max = Reduction(3, "max", "The largest item, or NaN if there is one.")
argmin = Reduction(4, "argmin", "The row-major position of the first smallest item, or of the first NaN.")
argmax = Reduction(5, "argmax", "The row-major position of the first largest item, or of the first NaN.")
mean = Reduction(6, "mean", "The mean, which is `float64` for integers.")
norm = Reduction(7, "norm", "The root of the sum of squares, with no overflow or underflow on the way.")
any = Reduction(8, "any", "Whether some item is not zero.")
all = Reduction(9, "all", "Whether no item is zero.")
count_nonzero = Reduction(10, "count_nonzero", "How many items are not zero.")


def combiner(combine: Reduction | Function) -> int | _core.Function:
    if isinstance(combine, Function):
        return combine._handle
    if not isinstance(combine, Reduction):
        raise UsageError(f"items combine by clave.sum, prod, min, max or a clave.Function, not {combine!r}")
    return combine._number


def dot(a: ArrayLike, b: ArrayLike, axis: int | None = None, *, out: Array | None = None) -> Any:
    """The `sum` of products of two vectors of one length, or along an axis of operands that broadcast."""
    device = device_among(a, b, out)
    terms = _core.dot_terms(value_of(a, device).read(), value_of(b, device).read(), axis is not None)
    return _reduced(terms, sum._number, axis, out)


def reduce(values: ArrayLike, combine: Function, axis: int | None = None, *, out: Array | None = None) -> Any:
    """The items combined in their order by your own associative function, in the forms that `sum` has."""
    return _reduce(values, combiner(combine), axis, out)
