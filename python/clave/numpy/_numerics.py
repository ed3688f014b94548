"""Comparing within a tolerance, and functions of sampled or special values."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import clave

from .._array import Array
from .._errors import UsageError
from ._checks import in_place
from ._common import (
    array_of,
    arrays,
    as_type,
    default_float,
    device_of,
    dtype_on,
    finish,
    floating,
    operands,
)
from ._dtypes import finfo
from ._inexact import from_parts, is_inexact

__all__ = ["allclose", "array_equal", "interp", "isclose", "nan_to_num", "polyval", "sinc"]


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: ArrayLike = 1e-05, atol: ArrayLike = 1e-08, equal_nan: bool = False
) -> Array:
    """Where `a` is within `atol + rtol * abs(b)` of `b`. An infinity is close only to itself."""
    x, y, relative, absolute = operands(a, b, rtol, atol)
    y = floating(y) if isinstance(y, Array) else y * 1.0
    size = abs(y)
    is_finite = clave.isfinite(y) if isinstance(y, Array) else size < math.inf
    result = (abs(x - y) <= absolute + relative * size) & is_finite | (x == y)
    return finish("isclose", result | (x != x) & (y != y) if equal_nan else result)


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: ArrayLike = 1e-05, atol: ArrayLike = 1e-08, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds throughout. It waits."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Whether they have the same shape and items. It waits."""
    try:
        given = in_place(a1), in_place(a2)
    except ValueError:  # ragged lists
        return False
    if given[0].shape != given[1].shape:
        return False
    if any(each.dtype.kind in "OSUTMm" for each in given):
        return np.array_equal(np.asarray(a1), np.asarray(a2), equal_nan)
    x, y = arrays(*given)
    return bool(((x == y) | (x != x) & (y != y) if equal_nan else x == y).all())


def _finite(items: Array, nan: Any, posinf: Any, neginf: Any) -> Array:
    largest = float(finfo(items.dtype).max)
    above, below = largest if posinf is None else posinf, -largest if neginf is None else neginf
    bounded = clave.where(items == math.inf, above, clave.where(items == -math.inf, below, items))
    return as_type(clave.where(clave.isnan(items), nan, bounded), items.dtype)


def nan_to_num(
    x: ArrayLike,
    copy: bool | None = True,
    nan: ArrayLike = 0.0,
    posinf: ArrayLike | None = None,
    neginf: ArrayLike | None = None,
) -> Array:
    """The items with NaN and infinities replaced, by default by 0 and the largest finite numbers.

    Without `copy` it changes `x`.
    """
    items = array_of(x)
    if items.dtype.kind == "c":
        result = from_parts(
            _finite(items.real, nan, posinf, neginf), _finite(items.imag, nan, posinf, neginf)
        )
    else:
        result = _finite(items, nan, posinf, neginf) if is_inexact(items.dtype) else +items
    if not copy and isinstance(x, np.ndarray):
        x[...] = np.asarray(result)
    return finish("nan_to_num", result, None if copy or items.ndim == 0 else items)


def _interpolated(x: Array, xp: Array, fp: Array, left: Any, right: Any) -> Array:
    first, last = fp[0, ...] if left is None else left, fp[-1, ...] if right is None else right
    inside = fp[0, ...]
    if len(xp) > 1:
        below = clave.clip(clave.searchsorted(xp, x, "right") - 1, 0, len(xp) - 2)
        x0, x1, y0, y1 = (clave.take(each, below) for each in (xp, xp[1:], fp, fp[1:]))
        slope = (y1 - y0) / (x1 - x0)
        # Next to an infinity, the line from one end is NaN where that from the other may not be.
        forward, backward = slope * (x - x0) + y0, slope * (x - x1) + y1
        line = clave.where(
            forward == forward, forward, clave.where((backward != backward) & (y0 == y1), y0, backward)
        )
        inside = clave.where(x == x1, y1, clave.where(x == x0, y0, clave.where(x != x, x, line)))
    result = clave.where(x < xp[0, ...], first, clave.where(x > xp[-1, ...], last, inside))
    return as_type(result, fp.dtype)


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: Any = None,
    right: Any = None,
    period: float | None = None,
) -> Array:
    """The broken line through the points `(xp, fp)` at `x`, where `xp` rises.

    Outside them it is `left` and `right`, by default the nearest value, or else it repeats with a `period`.
    """
    places, knots, values = arrays(x, xp, fp)
    if knots.ndim != 1 or knots.shape != values.shape or knots.size == 0:
        raise UsageError(f"interp: xp and fp are vectors of one length, not {knots.shape} and {values.shape}")
    if "c" in (places.dtype.kind, knots.dtype.kind):
        raise TypeError(f"interp: x and xp are real, not {places.dtype} and {knots.dtype}")
    real = default_float(places.device)
    places, knots = as_type(places, real), as_type(knots, real)
    values = as_type(values, dtype_on(places.device, complex) if values.dtype.kind == "c" else real)
    if period is not None:
        if (length := abs(float(period))) == 0:
            raise UsageError("interp: period must not be 0")
        places, knots, left, right = places % length, knots % length, None, None
        order = clave.argsort(knots)
        knots, values = clave.take(knots, order), clave.pad(clave.take(values, order), 1, "wrap")
        knots = clave.concat(knots[-1:] - length, knots, knots[:1] + length)
    if values.dtype.kind != "c":
        return finish("interp", _interpolated(places, knots, values, left, right))
    parts = [
        _interpolated(places, knots, getattr(values, part), *(getattr(x, part, None) for x in (left, right)))
        for part in ("real", "imag")
    ]
    return finish("interp", from_parts(*parts))


def polyval(p: ArrayLike, x: ArrayLike) -> Array:
    """The polynomial with the coefficients `p`, from the highest power down, at `x`."""
    places = array_of(x, device_of(p))
    coefficients = in_place(p)
    if coefficients.ndim == 0:
        raise TypeError(f"polyval: p is a sequence of coefficients, not {p!r:.80}")
    result = clave.zeros(places.shape, places.dtype, device=places.device)
    for coefficient in coefficients:
        result = result * places + coefficient
    return finish("polyval", result)


def sinc(x: ArrayLike) -> Array:
    """`sin(pi * x) / (pi * x)`, which is 1 at 0."""
    angles = math.pi * floating(array_of(x))
    return finish("sinc", clave.where(angles == 0, 1, clave.sin(angles) / angles))
