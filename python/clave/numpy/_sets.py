"""The different items of an array, and membership. All go through a sort."""

from __future__ import annotations

from typing import Any, NamedTuple

from numpy.typing import ArrayLike

import clave

from .._array import Array
from ._common import array_of, arrays, as_type, axis_index, reduced
from ._dtypes import result_type
from ._reductions import cumsum, diff
from ._searching import flatnonzero, lexsort
from ._shapes import moveaxis

__all__ = ["isin", "unique", "unique_all", "unique_counts", "unique_inverse", "unique_values"]


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def _starts_run(ordered: Array, equal_nan: bool) -> Array:
    """Whether each row differs from the one before it."""
    later, earlier = ordered[1:], ordered[:-1]
    differs = later != earlier
    if equal_nan:
        differs = differs & ~(clave.isnan(later) & clave.isnan(earlier))
    differs = reduced("any", differs, tuple(range(1, ordered.ndim)))
    return clave.pad(differs, (min(len(ordered), 1), 0), value=True)


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The different items, or slices along an axis, in ascending order.

    It can also give where each first occurs, which of them each item is, and how often each occurs.
    """
    items = array_of(ar)
    axis = None if axis is None else axis_index("unique", axis, items.ndim)
    rows = items.reshape(-1) if axis is None else moveaxis(items, axis, 0)
    if rows.ndim == 1 and equal_nan and not (return_index or return_inverse or return_counts):
        return clave.unique(rows)
    order = clave.iota(len(rows), device=items.device)
    if rows.size:
        order = lexsort([*rows.reshape(len(rows), -1).T[::-1]])
    heads = _starts_run(clave.take(rows, order, 0), equal_nan and rows.ndim == 1)
    starts = flatnonzero(heads)
    first = clave.take(order, starts)
    results = [clave.take(rows, first) if axis is None else clave.take(items, first, axis)]
    if return_index:
        results.append(first)
    if return_inverse:
        inverse = Array.uninitialized(len(rows), "int64", device=items.device)
        clave.put(inverse, order, cumsum(heads) - 1)
        results.append(inverse.reshape(items.shape) if axis is None else inverse)
    if return_counts:
        results.append(diff(starts, append=len(rows)))
    return tuple(results) if len(results) > 1 else results[0]


def unique_values(x: ArrayLike, /) -> Array:
    """The different items. Each NaN is one."""
    items = array_of(x)
    result: Array = unique(items, equal_nan=items.dtype.kind in "biu")
    return result


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The different items, and how often each occurs."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The different items, and which of them each item is."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """The different items, where each first occurs, which of them each item is, and how often each occurs."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def isin(
    element: ArrayLike,
    test_elements: ArrayLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Array:
    """Whether each item is among the test elements. The hints `assume_unique` and `kind` change nothing."""
    items, tests = arrays(element, test_elements)
    if tests.size == 0:
        return clave.full(items.shape, bool(invert), device=items.device)
    if not (items.dtype.kind in "iu" and tests.dtype.kind in "iu"):  # integers compare exactly as they are
        common = result_type(items, tests)
        items, tests = as_type(items, common), as_type(tests, common)
    clave.sort(ordered := +tests.reshape(-1))
    nearest = clave.take(ordered, clave.minimum(clave.searchsorted(ordered, items), tests.size - 1))
    return nearest != items if invert else nearest == items
