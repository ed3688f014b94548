"""Sorting, and finding items. What gives as many items as it finds waits for their count."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike

import clave

from .._array import Array
from .._errors import UsageError
from .._operands import with_shortcut
from .._types import ShapeLike, extents, integers
from ._common import (
    array_of,
    arrays,
    asarray_as,
    axis_index,
    device_of,
    finish,
    operands,
    require_defaults,
    unsupported,
)
from ._dtypes import result_type
from ._shapes import atleast_1d, ravel

# fmt: off
__all__ = [
    "argpartition", "argsort", "argwhere", "flatnonzero", "lexsort", "nonzero", "partition", "searchsorted",
    "select", "sort", "unravel_index", "where",
]
# fmt: on

_choose_quickly: Any = with_shortcut("where", lambda *given: None)
_KINDS = (None, "quicksort", "mergesort", "heapsort", "stable")


def _lines(function: str, a: ArrayLike, axis: int | None, kind: str | None, order: None) -> tuple[Array, int]:
    """Every sort is stable, which suits each `kind`."""
    require_defaults(function, order=(order, None))
    if kind not in _KINDS:
        raise UsageError(f"{function}: kind is one of {', '.join(map(repr, _KINDS))}, not {kind!r}")
    items = ravel(a) if axis is None else array_of(a)
    if items.dtype.names:
        raise unsupported(function, "dtype", items.dtype)
    return items, axis_index(function, axis or 0, items.ndim)


def sort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> Array:
    """A copy with each line along an axis sorted, stably and with NaN last. With no axis, all items."""
    items, axis = _lines("sort", a, axis, kind, order)
    clave.sort(result := +items, axis, descending=bool(descending))
    return result


def argsort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> Array:
    """The indices that `sort` would put the items in order by."""
    items, axis = _lines("argsort", atleast_1d(a), axis, kind, order)
    return clave.argsort(items, axis, descending=bool(descending))


def lexsort(keys: Sequence[ArrayLike] | Array, axis: int = -1) -> Array:
    """The indices that sort by the last key, then where that ties by the one before it, and so on."""
    if not (given := arrays(*keys)) or len({each.shape for each in given}) > 1:
        raise UsageError("lexsort takes one or more keys of one shape")
    axis = axis_index("lexsort", axis, given[0].ndim)
    order = clave.argsort(given[0], axis)
    for key in given[1:]:
        clave.sort_by_key(key[along_axis(order, axis, key.shape)], order, axis)
    return order


def along_axis(indices: Array, axis: int, shape: tuple[int, ...]) -> tuple[Array, ...]:
    """The subscript that takes these indices along one axis, and each position along the others."""
    rank = len(shape)
    return tuple(
        indices if each == axis else clave.iota((extent, *[1] * (rank - each - 1)), device=indices.device)
        for each, extent in enumerate(shape)
    )


def _partition_axis(function: str, a: ArrayLike, kth: Any, axis: int | None, kind: str) -> int | None:
    require_defaults(function, kind=(kind, "introselect"))
    length = numpy.size(a) if axis is None else numpy.shape(a)[axis_index(function, axis, numpy.ndim(a))]
    if length and any(not -length <= each < length for each in integers(kth)):
        raise UsageError(f"{function}: kth is {kth}, but there are {length} items")
    return axis


def partition(
    a: ArrayLike, kth: ShapeLike, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> Array:
    """A copy with the smaller items before place `kth`, and the larger after it. Clave sorts them all."""
    return sort(a, _partition_axis("partition", a, kth, axis, kind), order=order)


def argpartition(
    a: ArrayLike, kth: ShapeLike, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> Array:
    """The indices that `partition` would put the items in order by."""
    return argsort(a, _partition_axis("argpartition", a, kth, axis, kind), order=order)


def searchsorted(a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None) -> Array:
    """For each value, the first or last place in a sorted vector at which it would keep the order."""
    vector, values = arrays(a, v)
    if sorter is not None:
        vector = clave.take(vector, array_of(sorter, vector.device))
    return finish("searchsorted", clave.searchsorted(vector, values, side))


def flatnonzero(a: ArrayLike) -> Array:
    """The row-major positions of the items that are not zero."""
    items = array_of(a)
    return clave.compress(items.reshape(-1) != 0, clave.iota(items.size, device=items.device))


def _unravelled(positions: Array, shape: Sequence[int]) -> tuple[Array, ...]:
    indices = []
    for extent in reversed(shape[1:]):
        indices.append(positions % extent)
        positions = positions // extent
    return (+positions, *reversed(indices))


def unravel_index(indices: ArrayLike, shape: ShapeLike, order: str = "C") -> tuple[Array, ...]:
    """The index along each axis of these positions in an array of this shape."""
    positions, own = array_of(indices), extents(shape)
    if positions.dtype.kind not in "iu" or order not in ("C", "F") or not own:
        raise UsageError("unravel_index takes integers, a shape with axes, and the order 'C' or 'F'")
    if clave.any((positions < 0) | (positions >= int(numpy.prod(own)))):
        raise UsageError(f"unravel_index: a position is out of range for shape {tuple(own)}")
    step = 1 if order == "C" else -1
    return _unravelled(positions.astype("int64"), own[::step])[::step]


def nonzero(a: ArrayLike) -> tuple[Array, ...]:
    """For each axis, the indices of the items that are not zero."""
    items = array_of(a)
    if items.ndim == 0:
        raise UsageError("nonzero: an array of rank 0 has no indices; use atleast_1d")
    return _unravelled(flatnonzero(items), items.shape)


def argwhere(a: ArrayLike) -> Array:
    """A row of indices for each item that is not zero."""
    items = array_of(a)
    result: Array = clave.stack(nonzero(atleast_1d(items)), axis=1)[:, : items.ndim]
    return result


def where(condition: ArrayLike, x: Any = ..., y: Any = ..., /) -> Any:
    """`x` where the condition holds, and else `y`. With neither, `nonzero(condition)`."""
    if x is ... and y is ...:
        return nonzero(condition)
    if y is ...:
        raise UsageError("where takes both x and y, or neither")
    result = _choose_quickly(condition, x, y)
    result = clave.where(*operands(condition, x, y)) if result is None else result
    result._is_scalar = False
    return result


def select(condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0) -> Array:
    """The choice of the first condition that holds, or else the default."""
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise UsageError(f"select: {len(condlist)} conditions do not suit {len(choicelist)} choices")
    common = result_type(*operands(*choicelist, default, device=device_of(*condlist)))
    result = asarray_as(default, device_of(*condlist, *choicelist), common)
    for condition, choice in zip(reversed(condlist), reversed(choicelist), strict=True):
        result = where(condition, asarray_as(choice, result.device, common), result)
    return result
