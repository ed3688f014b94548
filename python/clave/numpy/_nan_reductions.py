"""Reductions that pass over NaN. A line with nothing else gives NaN or the identity, without a warning."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._errors import UsageError
from . import _reductions
from ._checks import is_any
from ._common import (
    Axes,
    Output,
    array_of,
    dtype_on,
    finish,
)
from ._inexact import is_inexact

# fmt: off
__all__ = [
    "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmin", "nanprod", "nanstd",
    "nansum", "nanvar",
]
# fmt: on


def _filled(a: ArrayLike, value: float) -> Array:
    items = array_of(a)
    return clave.where(clave.isnan(items), value, items) if is_inexact(items.dtype) else items


def _counted(name: str, items: Array, dtype: DTypeLike | None, where: ArrayLike) -> Any:
    """Which items count."""
    if not is_inexact(items.dtype):
        return where
    if dtype is not None and not is_inexact(dtype_on(items.device, dtype)):
        raise TypeError(f"{name}: the result may be NaN, so it cannot be {dtype_on(items.device, dtype)}")
    return items == items if where is True else (items == items) & array_of(where, items.device)


def nansum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Output = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """`sum`, with 0 for each NaN."""
    return _reductions.sum(_filled(a, 0), axis, dtype, out, keepdims, initial, where)


def nanprod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Output = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """`prod`, with 1 for each NaN."""
    return _reductions.prod(_filled(a, 1), axis, dtype, out, keepdims, initial, where)


def nancumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Output = None
) -> Array:
    """`cumsum`, with 0 for each NaN."""
    return _reductions.cumsum(_filled(a, 0), axis, dtype, out)


def nancumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Output = None
) -> Array:
    """`cumprod`, with 1 for each NaN."""
    return _reductions.cumprod(_filled(a, 1), axis, dtype, out)


def _farthest(items: Array, sign: int) -> Any:
    """A value that no item passes in this direction."""
    return complex(sign * math.inf, sign * math.inf) if items.dtype.kind == "c" else sign * math.inf


def _extreme(
    reduction: Callable[..., Array],
    sign: int,
    a: ArrayLike,
    axis: Axes,
    out: Output,
    keepdims: bool,
    initial: Any,
    where: Any,
) -> Array:
    items = array_of(a)
    if not is_inexact(items.dtype):
        return reduction(items, axis, out, keepdims, initial, where)
    neutral = _farthest(items, -sign)
    if initial is not None and not is_any(initial != initial):
        return reduction(_filled(items, neutral), axis, out, keepdims, initial, where)
    result = reduction(
        _filled(items, neutral), axis, None, keepdims, None if initial is None else neutral, where
    )
    has_number = _reductions.any(items == items, axis, keepdims=keepdims, where=where)
    return finish(f"nan{reduction.__name__}", clave.where(has_number, result, math.nan), out, "unsafe")


def nanmin(
    a: ArrayLike,
    axis: Axes = None,
    out: Output = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The smallest item that is not NaN."""
    return _extreme(_reductions.min, -1, a, axis, out, keepdims, initial, where)


def nanmax(
    a: ArrayLike,
    axis: Axes = None,
    out: Output = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The largest item that is not NaN."""
    return _extreme(_reductions.max, 1, a, axis, out, keepdims, initial, where)


def _searchable(name: str, a: ArrayLike, axis: int | None, neutral: float) -> Array:
    items = array_of(a)
    if is_inexact(items.dtype) and items.size and is_any(_reductions.all(items != items, axis)):
        raise UsageError(f"{name}: there is nothing but NaN in a line along axis {axis}")
    return _filled(items, neutral)


def nanargmin(a: ArrayLike, axis: int | None = None, out: Output = None, *, keepdims: bool = False) -> Array:
    """`argmin`, with infinity for each NaN. It waits, to refuse a line that has nothing else."""
    return _reductions.argmin(_searchable("nanargmin", a, axis, math.inf), axis, out, keepdims=keepdims)


def nanargmax(a: ArrayLike, axis: int | None = None, out: Output = None, *, keepdims: bool = False) -> Array:
    """`argmax`, with minus infinity for each NaN. It waits, to refuse a line that has nothing else."""
    return _reductions.argmax(_searchable("nanargmax", a, axis, -math.inf), axis, out, keepdims=keepdims)


def nanmean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Output = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """The average of the items that are not NaN."""
    items = array_of(a)
    return _reductions.mean(items, axis, dtype, out, keepdims, where=_counted("nanmean", items, dtype, where))


def _spread(
    reduction: Callable[..., Array],
    a: ArrayLike,
    axis: Axes,
    dtype: DTypeLike | None,
    out: Output,
    ddof: float,
    keepdims: bool,
    where: ArrayLike,
    mean: ArrayLike | None,
    correction: float | None,
) -> Array:
    items, name = array_of(a), f"nan{reduction.__name__}"
    counted = _counted(name, items, dtype, where)
    result = reduction(
        items, axis, dtype, None, ddof, keepdims, where=counted, mean=mean, correction=correction
    )
    if is_inexact(items.dtype) and (lost := correction or ddof):
        count = _reductions.count_nonzero(counted, axis, keepdims=keepdims)
        result = clave.where(count > lost, result, math.nan)
    return finish(name, result, out, "unsafe")


def nanvar(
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
    """The variance of the items that are not NaN."""
    return _spread(_reductions.var, a, axis, dtype, out, ddof, keepdims, where, mean, correction)


def nanstd(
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
    """The root of `nanvar`."""
    return _spread(_reductions.std, a, axis, dtype, out, ddof, keepdims, where, mean, correction)
