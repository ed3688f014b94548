"""Gathers, scatters, searches and histograms."""

import numbers
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._array import Array, result, target
from ._errors import UsageError
from ._operands import expression_for, expressions, plain_number, target_of, value_of
from ._types import choice, whole


def gather(values: ArrayLike, indices: ArrayLike, *, out: Array | None = None) -> Array:
    """`values[indices]`: the indices' shape, with a row of the values in the place of each."""
    rows, picked = expressions(values, indices, near=out)
    return result(_core.gather(rows, picked, target(out)), out)


def _scattered(
    into: Array, indices: ArrayLike, values: ArrayLike
) -> tuple[_core.View, _core.Expr, _core.Expr]:
    value = target_of(into)
    rows = value_of(indices, value.device).read()
    return value.write(), rows, expression_for(values, value.dtype, value.device)


def scatter(target: Array, indices: ArrayLike, values: ArrayLike) -> None:
    """`target[indices] = values`, which broadcast. A row that is named twice gets the last of its values."""
    _core.scatter(*_scattered(target, indices, values))


def scatter_add(target: Array, indices: ArrayLike, values: ArrayLike) -> None:
    """NumPy's `add.at`: each value is added, also to a row that is named twice."""
    _core.scatter_add(*_scattered(target, indices, values))


def _unrounded(given: ArrayLike, among: ArrayLike) -> ArrayLike:
    """A list that is compared with integers keeps its doubles, unless `float32` orders them alike."""
    if isinstance(given, list | tuple) and isinstance(among, Array) and among.dtype.kind != "f":
        exact = np.asarray(given)
        if exact.dtype == np.float64:
            with np.errstate(over="ignore"):
                rounded = exact.astype(np.float32)
            if not all(np.array_equal(f(exact), f(rounded), equal_nan=True) for f in (np.floor, np.ceil)):
                return exact
    return given


def searchsorted(
    sorted: ArrayLike, values: ArrayLike, side: Literal["left", "right"] = "left", *, out: Array | None = None
) -> Array:
    """Where each value would go in an ascending vector: before or after the items that equal it."""
    right = choice(side, ("left", "right"), "searchsorted: the side") == 1
    within, sought = expressions(_unrounded(sorted, values), _unrounded(values, sorted), near=out)
    return result(_core.searchsorted(within, sought, right, target(out)), out)


def histogram(
    values: ArrayLike,
    bins: ArrayLike,
    low: float | None = None,
    high: float | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Counts in so many bins from `low` to `high`, or between the edges that `bins` holds, as in NumPy."""
    first, last = plain_number(low), plain_number(high)
    if isinstance(bins, numbers.Integral) and first is not None and last is not None:
        [items] = expressions(values, near=out)
        count = whole(bins, "histogram: the number of bins")
        return result(_core.even_histogram(items, count, first, last, target(out)), out)
    if plain_number(bins) is not None or low is not None or high is not None:
        raise UsageError(
            "histogram takes a whole number of bins with low and high, or an array of edges alone"
        )
    items, edges = expressions(values, _unrounded(bins, values), near=out)
    return result(_core.histogram(items, edges, target(out)), out)


def bincount(values: ArrayLike, min_length: int = 0, *, out: Array | None = None) -> Array:
    """How often 0, 1, 2 ... occur, up to the largest integer or to `min_length`."""
    length = whole(min_length, "bincount: min_length")
    return result(_core.bincount(expressions(values, near=out)[0], length, target(out)), out)
