"""Counts and sums in bins. NumPy works out the edges on the host, so they are its own to the last bit."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import clave

from .._array import Array
from .._errors import UsageError
from .._types import kind_of
from ._checks import in_place, is_any
from ._common import (
    array_of,
    arrays,
    as_type,
    default_float,
    device_of,
    dtype_on,
    finish,
    unsupported,
)
from ._inexact import promoted

__all__ = ["bincount", "digitize", "histogram", "histogram2d"]


def _real_items(name: str, items: Array) -> Array:
    if items.dtype.kind == "c":
        raise TypeError(f"{name}: bins hold real numbers, not {items.dtype}")
    if items.dtype.kind == "V":  # NumPy has no edges of bfloat16
        return items.astype(np.float32)
    return items.astype(np.uint8) if items.dtype.kind == "b" else items


def _edges_for(name: str, items: Array, bins: Any, limits: Any) -> NDArray[Any]:
    """It waits for the items' range if that is needed."""
    if isinstance(bins, str):
        raise unsupported(name, "bins", bins)
    ends = np.empty(0, items.dtype)
    if np.ndim(bins) == 0 and limits is None and items.size:
        axes = tuple(range(items.ndim))
        ends = np.asarray(clave.stack(clave.min(items, axes), clave.max(items, axes)))
    if limits is not None:
        limits = [np.asarray(each)[()] if isinstance(each, Array) else each for each in limits]
    try:
        return np.histogram_bin_edges(ends, np.asarray(bins)[()], limits)
    except ValueError as error:
        raise UsageError(f"{name}: {error}") from None


def _uploaded(edges: NDArray[Any], items: Array) -> Array:
    dtype = default_float(items.device) if edges.dtype == np.float64 else edges.dtype
    return clave.array(edges, dtype, device=items.device)


def _comparable(items: Array, edges: NDArray[Any]) -> Array:
    """Integers that a double would round are rounded, since the edges that came from them were."""
    is_large = edges.dtype == np.float64 and edges.size and np.abs(edges).max() >= 2.0**52
    return items.astype(default_float(items.device)) if is_large and items.dtype.kind in "iu" else items


def _slots(items: Array, edges: Array) -> Array:
    """Each item's bin, counted from 1. Those below have 0, and those above or NaN the number of edges."""
    after = clave.searchsorted(edges, items, "right")
    result: Array = after - (items == edges[-1, ...])
    return result


def _totals(slots: Array, weights: Array, length: int) -> Array:
    """They are added up in the widest type of their kind, since a bin may get millions."""
    kinds: dict[str, Any] = {"f": float, "c": complex}
    dtype = dtype_on(slots.device, kinds.get(kind_of(weights.dtype), np.int64))
    totals = clave.zeros(length, dtype, device=slots.device)
    clave.scatter_add(totals, slots, as_type(weights, dtype))
    return totals


def _counts(items: Array, edges: NDArray[Any], stored: Array) -> Array:
    """Bins whose edges the kernel can work out by itself need no wait."""
    low, high, count = float(edges[0]), float(edges[-1]), len(edges) - 1
    if edges.dtype.kind == "f" and count and -(2.0**52) < low < high < 2.0**52:
        even = np.linspace(low, high, count + 1)
        if np.array_equal(even.astype(items.dtype) if items.dtype.kind == "f" else even, edges):
            return clave.histogram(items, count, low, high)
    return clave.histogram(items, stored)


def _widths(edges: NDArray[Any], items: Array) -> Array:
    return _uploaded(np.diff(edges).astype(np.float64), items)


def histogram(
    a: ArrayLike,
    bins: ArrayLike = 10,
    range: ArrayLike | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """The counts or the sums of `weights` in a number of even bins or between given edges, and the edges.

    A bin holds its lower edge, and the last one its upper edge too. With `density` the integral is 1.
    """
    items = _real_items("histogram", array_of(a, device_of(weights, bins)))
    edges = _edges_for("histogram", items, bins, range)
    items, stored = _comparable(items, edges), _uploaded(edges, items)
    if weights is None:
        counts = _counts(items, edges, stored)
    else:
        shares = array_of(weights, items.device)
        if shares.shape != items.shape:
            raise UsageError(f"histogram: weights of shape {shares.shape} do not fit shape {items.shape}")
        counts = _totals(_slots(items, stored), shares, len(edges) + 1)[1:-1].astype(shares.dtype)
    return counts / _widths(edges, items) / clave.sum(counts, 0) if density else counts, stored


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array, Array]:
    """The counts of points in a grid, as floats with a row for each bin of `x`, and each axis's edges.

    `bins` is what `histogram` takes, for both axes or as a pair.
    """
    given = arrays(x, y, *([] if weights is None else [weights]))
    if given[0].ndim != 1 or len({each.shape for each in given}) != 1:
        raise UsageError(f"histogram2d: it takes vectors of one length, not {[each.shape for each in given]}")
    points = [_real_items("histogram2d", each) for each in promoted(*given[:2])]
    pair = bins if np.iterable(bins) and len([*bins]) == 2 else (bins, bins)
    limits = (None, None) if range is None else range
    edges = [_grid_edges(*each) for each in zip(points, pair, limits, strict=True)]
    stored = list(map(_uploaded, edges, points))
    rows, columns = map(_slots, map(_comparable, points, edges), stored)
    height, width = len(edges[0]) + 1, len(edges[1]) + 1
    slots, real = rows * width + columns, default_float(rows.device)
    if weights is None:
        totals = clave.histogram(slots, height * width, 0, height * width)
    else:
        totals = _totals(slots, as_type(given[2], real), height * width)
    counts = totals.reshape(height, width)[1:-1, 1:-1].astype(real)
    if density:
        counts = (
            counts / _widths(edges[0], rows)[:, None] / _widths(edges[1], rows) / clave.sum(counts, (0, 1))
        )
    return counts, stored[0], stored[1]


def _grid_edges(items: Array, bins: Any, limits: Any) -> NDArray[Any]:
    """Unlike a histogram's, a grid's edges take their type from a given range alone."""
    if np.ndim(bins) == 0 and (limits is not None or items.size == 0):
        items = clave.zeros(0, np.int64, device=items.device)
    return _edges_for("histogram2d", items, bins, limits)


def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> Array:
    """How often each integer from 0 to the largest comes, or the sum of its `weights`. It waits."""
    items, *given = arrays(x) if weights is None else arrays(x, weights)
    if items.ndim != 1 or (given and given[0].shape != items.shape):
        raise UsageError(
            f"bincount: it takes vectors of one length, not {[e.shape for e in (items, *given)]}"
        )
    if items.size == 0 or items.dtype.kind == "b":
        items = items.astype(np.uint8)
    if items.dtype.kind not in "iu" or (given and given[0].dtype.kind == "c"):
        raise TypeError(
            f"bincount: it takes integers and real weights, not {[str(e.dtype) for e in (items, *given)]}"
        )
    if not given:
        return clave.bincount(items, operator.index(minlength))
    least, most = (
        np.asarray(clave.stack(clave.min(items, 0), clave.max(items, 0))).tolist() if items.size else (0, -1)
    )
    if least < 0 or minlength < 0:
        raise UsageError(
            f"bincount: the items and minlength must not be negative, but one is {min(least, minlength)}"
        )
    return _totals(items, as_type(given[0], default_float(items.device)), max(most + 1, minlength))


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Array:
    """The bin of each item among rising or falling edges. With `right`, a bin holds its upper edge."""
    items, edges = arrays(x, bins)
    if items.dtype.kind == "c" or edges.dtype.kind == "c":
        raise TypeError(f"digitize: it takes real numbers, not {items.dtype} and {edges.dtype}")
    if edges.ndim != 1:
        raise UsageError(f"digitize: bins must be a vector, not of shape {edges.shape}")
    known, side = in_place(bins), "left" if right else "right"
    if not is_any(known[1:] < known[:-1]):
        return finish("digitize", clave.searchsorted(edges, items, side))
    if is_any(known[1:] > known[:-1]):
        raise UsageError(f"digitize: bins must rise or fall throughout, but are {bins!r:.80}")
    return finish("digitize", len(edges) - clave.searchsorted(edges[::-1], items, side))
