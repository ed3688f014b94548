"""Medians and quantiles, which sort each line and pick from it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

import clave

from .._array import Array
from .._errors import SubscriptError, UsageError
from .._types import ShapeLike
from ._common import (
    array_of,
    as_type,
    axis_tuple,
    default_float,
    device_of,
    finish,
    floating,
    unsupported,
)
from ._dtypes import result_type
from ._inexact import is_inexact, widened
from ._searching import sort

__all__ = ["median", "nanmedian", "percentile", "quantile"]

Places = Callable[[int, NDArray[Any]], NDArray[Any]]


def _plotted(alpha: float, beta: float) -> Places:
    return lambda n, q: n * q + (alpha + q * (1 - alpha - beta)) - 1


def _between_neighbours(place: NDArray[Any]) -> NDArray[Any]:
    result: NDArray[Any] = (np.floor(place) + np.ceil(place)) / 2
    return result


# Where quantile q lies among n sorted items, counted from 0 (Hyndman and Fan, 1996).
_PICKING: dict[str, Places] = {
    "inverted_cdf": lambda n, q: np.ceil(n * q - 1),
    "closest_observation": lambda n, q: np.rint(n * q) - 1,
    "lower": lambda n, q: np.floor((n - 1) * q),
    "higher": lambda n, q: np.ceil((n - 1) * q),
    "nearest": lambda n, q: np.rint((n - 1) * q),
}
_INTERPOLATING: dict[str, Places] = {
    "linear": lambda n, q: (n - 1) * q,
    "midpoint": lambda n, q: _between_neighbours((n - 1) * q),
    "averaged_inverted_cdf": lambda n, q: (np.ceil(n * q - 1) + np.floor(n * q - 1) + 1) / 2,
    "interpolated_inverted_cdf": _plotted(0, 1),
    "hazen": _plotted(1 / 2, 1 / 2),
    "weibull": _plotted(0, 0),
    "median_unbiased": _plotted(1 / 3, 1 / 3),
    "normal_unbiased": _plotted(3 / 8, 3 / 8),
}


class _Lines(NamedTuple):
    """The items that each result comes from, as the sorted rows of a matrix, and the results' shape."""

    rows: Array
    shape: tuple[int, ...]

    def unless_nan(self, results: Array) -> Array:
        """NaN for a row that has one, where it comes last. The results have a column for each row."""
        if not is_inexact(self.rows.dtype):
            return results
        last = self.rows[:, -1]
        return clave.where(clave.isnan(last), as_type(last, results.dtype), results)


def _lines_of(name: str, items: Array, axis: ShapeLike | None, keepdims: bool) -> _Lines:
    axes, extents = axis_tuple(name, axis, items.ndim), items.shape
    others = [each for each in range(items.ndim) if each not in axes]
    counts = [math.prod(extents[each] for each in group) for group in (others, axes)]
    rows = items.transpose([*others, *sorted(axes)]).reshape(counts)
    shape = [1 if each in axes else extents[each] for each in range(items.ndim) if keepdims or each in others]
    return _Lines(sort(rows[0])[None] if len(rows) == 1 else sort(rows), tuple(shape))


def _halfway(low: Array, high: Array) -> Array:
    return as_type((widened(low) + widened(high)) / 2, low.dtype)


def median(
    a: ArrayLike,
    axis: ShapeLike | None = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """The middle item, or the mean of the two. `overwrite_input` is a permission that it does not need."""
    lines = _lines_of("median", array_of(a), axis, keepdims)
    count = lines.rows.shape[1]
    middle = clave.mean(lines.rows[:, (count - 1) // 2 : count // 2 + 1], 1)
    return finish("median", (lines.unless_nan(middle) if count else middle).reshape(lines.shape), out)


def nanmedian(
    a: ArrayLike,
    axis: ShapeLike | None = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """The median of the items that are not NaN."""
    items = array_of(a)
    if not is_inexact(items.dtype) or items.size == 0:
        return median(items, axis, out, keepdims=keepdims)
    rows, shape = _lines_of("nanmedian", items, axis, keepdims)
    count = clave.count_nonzero(~clave.isnan(rows), 1, keepdims=True)
    starts = clave.iota(count.shape, device=rows.device) * rows.shape[1]
    low, high = (clave.take(rows, starts + place) for place in (clave.maximum(count - 1, 0) // 2, count // 2))
    middle = clave.where(count % 2 == 1, low, _halfway(low, high))
    return finish("nanmedian", middle.reshape(shape), out)


def _picked(rows: Array, places: NDArray[Any]) -> Array:
    """A row for each place."""
    positions = np.clip(places.astype(np.int64), 0, rows.shape[1] - 1)
    if len(positions) == 1:
        return +cast(Array, rows.T[positions[0] : positions[0] + 1])
    return clave.take(rows.T, positions, 0)


def _quantiles(
    name: str, whole: int, a: ArrayLike, q: ArrayLike, axis: ShapeLike | None, method: str, keepdims: bool
) -> Array:
    if method not in _PICKING and method not in _INTERPOLATING:
        raise UsageError(
            f"{name}: method is one of {', '.join([*_INTERPOLATING, *_PICKING])}, not {method!r}"
        )
    items = array_of(a, device_of(q))
    # The places are found on the host, where their range must be checked, and where doubles are sure.
    shares = np.asarray(q) if whole == 1 else np.asarray(np.asarray(q) / whole)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise UsageError(f"{name}: q must be from 0 to {whole}, not {q!r:.80}")
    is_whole = method == "linear" and shares.dtype.kind in "biu"
    picks = method in _PICKING or is_whole
    if items.dtype.kind == "c" or (items.dtype.kind == "b" and not picks):
        raise TypeError(f"{name}: it takes real numbers, not {items.dtype}")
    lines = _lines_of(name, items, axis, keepdims)
    if (count := lines.rows.shape[1]) == 0:
        raise SubscriptError(f"{name}: shape {items.shape} has no items along axis {axis}")

    exact = shares.ravel().astype(np.int64 if is_whole else np.float64)
    places = (_PICKING.get(method) or _INTERPOLATING[method])(count, exact)
    if picks:
        results = _picked(lines.rows, places)
    else:
        is_plain = isinstance(q, int | float) and not isinstance(q, np.generic)
        real = default_float(items.device)
        own = shares.dtype if shares.dtype.kind == "f" and shares.itemsize < real.itemsize else real
        dtype = floating(items).dtype if is_plain else result_type(items, own)
        below = np.floor(places)
        low, high = (widened(as_type(_picked(lines.rows, each), dtype)) for each in (below, below + 1))
        past: Any = places - below
        past = past.item() if len(past) == 1 else clave.array(past[:, None], low.dtype, device=low.device)
        # From the nearer end, so that the results are exact at both and never step back.
        from_low, from_high = low + (high - low) * past, high - (high - low) * (1 - past)
        if isinstance(past, Array):
            results = as_type(clave.where(past < 0.5, from_low, from_high), dtype)
        else:
            results = as_type(from_low if past < 0.5 else from_high, dtype)
    return lines.unless_nan(results).reshape(shares.shape + lines.shape)


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: ShapeLike | None = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: None = None,
) -> Array:
    """The values below which the shares `q` of the items lie, by any of NumPy's methods."""
    if weights is not None:
        raise unsupported("quantile", "weights", weights)
    return finish("quantile", _quantiles("quantile", 1, a, q, axis, method, keepdims), out)


def percentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: ShapeLike | None = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: None = None,
) -> Array:
    """`quantile`, with `q` from 0 to 100."""
    if weights is not None:
        raise unsupported("percentile", "weights", weights)
    return finish("percentile", _quantiles("percentile", 100, a, q, axis, method, keepdims), out)
