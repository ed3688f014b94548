"""Reductions and running totals. None waits: one over all items gives a scalar on the device."""

from __future__ import annotations

import operator
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._errors import UsageError
from .._operands import OPERATIONS
from .._scalars import frozen
from .._types import kind_of
from ._common import (
    Axes,
    Output,
    array_of,
    arrays,
    as_type,
    axis_index,
    axis_tuple,
    dtype_on,
    finish,
    floating,
    reduced,
)
from ._elementwise import add, logical_and, logical_or, maximum, minimum, multiply
from ._shapes import atleast_1d, broadcast_to, ravel

# fmt: off
__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "count_nonzero", "cumprod", "cumsum", "cumulative_prod",
    "cumulative_sum", "diff", "max", "mean", "min", "prod", "std", "sum", "var",
]
# fmt: on


def _plain(name: str, a: ArrayLike, axis: Axes, out: Output, keepdims: bool, **more: Any) -> Array:
    items = array_of(a)
    if axis is None and out is None and not keepdims:
        total: Any = OPERATIONS[name].call(items._value, **more)
        return frozen(Array, total)
    rank = items.ndim
    axes = () if rank == 0 and axis in (0, -1) else axis_tuple(name, axis, rank)
    return finish(name, reduced(name, items, axes, keepdims, **more), out, "unsafe")


def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Output = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The sum along some axes, or of all items. Integers add up in 64 bits."""
    if dtype is None and out is None and initial is None and where is True:
        return _plain("sum", a, axis, None, keepdims)
    return add.reduce(a, axis, dtype, out, keepdims, initial, where)


def prod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Output = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The product along some axes, or of all items. Integers multiply in 64 bits."""
    return multiply.reduce(a, axis, dtype, out, keepdims, initial, where)


def max(
    a: ArrayLike,
    axis: Axes = None,
    out: Output = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The largest item along some axes, or of all; NaN if there is one."""
    if initial is None and where is True:
        return _plain("max", a, axis, out, keepdims)
    return maximum.reduce(a, axis, None, out, keepdims, initial, where)


def min(
    a: ArrayLike,
    axis: Axes = None,
    out: Output = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The smallest item along some axes, or of all; NaN if there is one."""
    if initial is None and where is True:
        return _plain("min", a, axis, out, keepdims)
    return minimum.reduce(a, axis, None, out, keepdims, initial, where)


def any(
    a: ArrayLike, axis: Axes = None, out: Output = None, keepdims: bool = False, *, where: ArrayLike = True
) -> Array:
    """Whether some item is not zero."""
    if where is True:
        return _plain("any", a, axis, out, keepdims)
    return logical_or.reduce(a, axis, None, out, keepdims, None, where)


def all(
    a: ArrayLike, axis: Axes = None, out: Output = None, keepdims: bool = False, *, where: ArrayLike = True
) -> Array:
    """Whether no item is zero."""
    if where is True:
        return _plain("all", a, axis, out, keepdims)
    return logical_and.reduce(a, axis, None, out, keepdims, None, where)


def count_nonzero(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """How many items are not zero."""
    return _plain("count_nonzero", a, axis, None, keepdims)


def argmax(a: ArrayLike, axis: int | None = None, out: Output = None, *, keepdims: bool = False) -> Array:
    """The index of the first largest item along an axis, or its row-major position among all."""
    return _plain("argmax", a, None if axis is None else operator.index(axis), out, keepdims)


def argmin(a: ArrayLike, axis: int | None = None, out: Output = None, *, keepdims: bool = False) -> Array:
    """The index of the first smallest item along an axis, or its row-major position among all."""
    return _plain("argmin", a, None if axis is None else operator.index(axis), out, keepdims)


def _count(items: Array, axis: Axes, keepdims: bool, where: ArrayLike) -> Array:
    return count_nonzero(broadcast_to(array_of(where, items.device), items.shape), axis, keepdims=keepdims)


def _wide(items: Array) -> Array:
    """As floats of 32 bits at least, so that totals and counts neither round nor overflow early."""
    return items.astype("float32") if kind_of(items.dtype) == "f" and items.itemsize == 2 else floating(items)


def mean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Output = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """The average along some axes, or of all items."""
    items = array_of(a)
    if dtype is not None:
        items = as_type(items, dtype := dtype_on(items.device, dtype))
    if where is True:
        result = _plain("mean", items, axis, None, keepdims)
    else:
        total = sum(_wide(items), axis, keepdims=keepdims, where=where)
        result = as_type(
            total / _count(items, axis, keepdims, where).astype(total.dtype), floating(items).dtype
        )
    return finish("mean", result if dtype is None else as_type(result, dtype), out, "unsafe")


def _spread(
    name: str,
    a: ArrayLike,
    axis: Axes,
    dtype: DTypeLike | None,
    out: Output,
    ddof: float,
    keepdims: bool,
    where: ArrayLike,
    centre: ArrayLike | None,
    correction: float | None,
) -> Array:
    if correction is not None and ddof != 0:
        raise UsageError(f"{name} takes ddof or correction, not both")
    items, ddof = array_of(a), ddof if correction is None else correction
    if dtype is not None:
        dtype = dtype_on(items.device, dtype)
        items = as_type(items, numpy.promote_types(dtype, "complex64") if items.dtype.kind == "c" else dtype)
    if where is True and centre is None:
        result = _plain({"std": "stddev"}.get(name, name), items, axis, None, keepdims, ddof=float(ddof))
    else:
        wide = _wide(items)
        centre = mean(wide, axis, keepdims=True, where=where) if centre is None else centre
        total = sum(
            clave.abs(wide - array_of(centre, items.device)) ** 2, axis, keepdims=keepdims, where=where
        )
        result = total / maximum(_count(items, axis, keepdims, where).astype(total.dtype) - ddof, 0)
        result = as_type(clave.sqrt(result) if name == "std" else result, floating(items).real.dtype)
    return finish(name, result if dtype is None else as_type(result, dtype), out, "unsafe")


def var(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Output = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> Array:
    """The sum of squared distances from the mean, over the count less `ddof` or `correction`."""
    return _spread("var", a, axis, dtype, out, ddof, keepdims, where, mean, correction)


def std(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Output = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> Array:
    """The root of `var`."""
    return _spread("std", a, axis, dtype, out, ddof, keepdims, where, mean, correction)


def cumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Output = None
) -> Array:
    """The running sums along an axis, or of all items in row-major order."""
    return add.accumulate(ravel(a) if axis is None else atleast_1d(a), axis or 0, dtype, out)


def cumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Output = None
) -> Array:
    """The running products along an axis, or of all items in row-major order."""
    return multiply.accumulate(ravel(a) if axis is None else atleast_1d(a), axis or 0, dtype, out)


def _cumulative(
    name: str, x: ArrayLike, axis: int | None, dtype: DTypeLike | None, out: Output, with_initial: bool
) -> Array:
    items, function = atleast_1d(x), add if name == "cumulative_sum" else multiply
    if axis is None and items.ndim > 1:
        raise UsageError(f"{name}: shape {items.shape} needs an axis")
    axis = axis_index(name, axis or 0, items.ndim)
    if with_initial:
        items = clave.pad(
            items, [(int(each == axis), 0) for each in range(items.ndim)], value=function.identity
        )
    return function.accumulate(items, axis, dtype, out)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Output = None,
    include_initial: bool = False,
) -> Array:
    """The running sums along an axis, after a 0 if `include_initial`."""
    return _cumulative("cumulative_sum", x, axis, dtype, out, include_initial)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Output = None,
    include_initial: bool = False,
) -> Array:
    """The running products along an axis, after a 1 if `include_initial`."""
    return _cumulative("cumulative_prod", x, axis, dtype, out, include_initial)


def diff(
    a: ArrayLike,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """The differences of neighbours along an axis, taken `n` times. Those of bools say where they differ."""
    items = array_of(a)
    if n < 0:
        raise UsageError(f"diff: n is 0 or more, not {n}")
    if n == 0:
        return items
    axis = axis_index("diff", axis, items.ndim)
    if prepend is not None or append is not None:
        edge = [1 if each == axis else extent for each, extent in enumerate(items.shape)]
        parts = arrays(*(each for each in (prepend, items, append) if each is not None))
        items = clave.concat([each if each.ndim else broadcast_to(each, edge) for each in parts], axis=axis)
    before = (slice(None),) * axis
    for _ in range(n):
        later, earlier = items[(*before, slice(1, None))], items[(*before, slice(-1))]
        items = later != earlier if items.dtype == bool else later - earlier
    return items


amax = max
amin = min
