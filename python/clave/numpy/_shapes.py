"""The same items in another shape or order. What is a view in NumPy is one here."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike

import clave

from .._array import Array, holding
from .._errors import UsageError
from .._layout import addresses_like
from .._types import ShapeLike, extents, integers
from ._common import Axes, array_of, arrays, axis_index, axis_tuple, like_scalar, require_defaults, viewable
from ._dtypes import is_fortran

# fmt: off
__all__ = [
    "atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "broadcast_shapes", "broadcast_to",
    "expand_dims", "flip", "fliplr", "flipud", "matrix_transpose", "may_share_memory", "moveaxis", "ndim",
    "permute_dims", "ravel", "repeat", "reshape", "roll", "rot90", "shape", "shares_memory", "size",
    "sliding_window_view", "squeeze", "swapaxes", "tile", "transpose",
]
# fmt: on


def shape(a: ArrayLike) -> tuple[int, ...]:
    """The extents."""
    return a.shape if isinstance(a, Array) else numpy.shape(a)


def ndim(a: ArrayLike) -> int:
    """The number of axes."""
    return len(shape(a))


def size(a: ArrayLike, axis: Axes = None) -> int:
    """The number of items, or of those along some axes."""
    own = shape(a)
    return math.prod(own[each] for each in axis_tuple("size", axis, len(own)))


def reshape(a: ArrayLike, /, shape: ShapeLike, order: str = "C", *, copy: bool | None = None) -> Array:
    """The items in another shape, in which one extent may be -1: a view if possible, and else a copy."""
    items, wanted = viewable(a), integers(shape)
    if order == "K":
        raise UsageError("reshape: order is 'C', 'F' or 'A', not 'K'")
    result = items.T.reshape(wanted[::-1]).T if is_fortran("reshape", order, items) else items.reshape(wanted)
    if copy is False and result.size and not result._value.shares_storage(items._value):
        raise UsageError(
            f"reshape: copy=False cannot be kept, since no view shows these items as {result.shape}"
        )
    return holding(result._value.copy()) if copy else result


def ravel(a: ArrayLike, order: str = "C") -> Array:
    """The items as a contiguous vector: a view if they lie so already, and else a copy."""
    items = viewable(a)
    if order in ("K", "k"):
        strides = items.strides
        items = items.transpose(sorted(range(items.ndim), key=lambda axis: -abs(strides[axis])))
    elif is_fortran("ravel", order, items):
        items = items.T
    return (items if items.flags.c_contiguous else +items).reshape(-1)


def transpose(a: ArrayLike, axes: Axes = None) -> Array:
    """A view with the axes in this order, or reversed."""
    items = viewable(a)
    if axes is not None and len(axes := axis_tuple("transpose", axes, items.ndim)) != items.ndim:
        raise UsageError(f"transpose: {axes} does not name each axis of shape {items.shape}")
    return items.transpose(axes)


def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes swapped."""
    if ndim(x) < 2:
        raise UsageError(f"matrix_transpose takes matrices, not shape {shape(x)}")
    return swapaxes(x, -1, -2)


def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    items = viewable(a)
    return clave.swapaxes(items, *(axis_index("swapaxes", each, items.ndim) for each in (axis1, axis2)))


def moveaxis(a: ArrayLike, source: ShapeLike, destination: ShapeLike) -> Array:
    """A view with these axes in new places, and the others in their order."""
    items = viewable(a)
    moved, places = (axis_tuple("moveaxis", each, items.ndim) for each in (source, destination))
    if len(moved) != len(places):
        raise UsageError(f"moveaxis: {len(moved)} axes cannot go to {len(places)} places")
    at, others = dict(zip(places, moved, strict=True)), (i for i in range(items.ndim) if i not in moved)
    return items.transpose([at[place] if place in at else next(others) for place in range(items.ndim)])


def expand_dims(a: ArrayLike, axis: ShapeLike) -> Array:
    """A view with axes of one item at these places of the result."""
    items = viewable(a)
    rank = items.ndim + len(integers(axis))
    new = axis_tuple("expand_dims", axis, rank)
    result: Array = items[(*(None if each in new else slice(None) for each in range(rank)), ...)]
    return result


def squeeze(a: ArrayLike, axis: Axes = None) -> Array:
    """A view without these axes of one item, or without all such."""
    items = viewable(a)
    own = items.shape
    named = axis_tuple("squeeze", axis, len(own))
    if axis is not None and any(own[each] != 1 for each in named):
        raise UsageError(f"squeeze: shape {own} has more or less than one item along axis {axis}")
    kept = [extent for each, extent in enumerate(own) if extent != 1 or each not in named]
    return like_scalar(a, items.reshape(kept))


def flip(m: ArrayLike, axis: Axes = None) -> Array:
    """A view in reverse order along these axes, or along all."""
    items = viewable(m)
    return like_scalar(m, clave.flip(items, axis_tuple("flip", axis, items.ndim)))


def flipud(m: ArrayLike) -> Array:
    """A view with the rows in reverse order."""
    return flip(m, 0)


def fliplr(m: ArrayLike) -> Array:
    """A view with the columns in reverse order."""
    return flip(m, 1)


def rot90(m: ArrayLike, k: int = 1, axes: Sequence[int] = (0, 1)) -> Array:
    """A view turned `k` quarters from the first of two axes toward the second."""
    items, turns = viewable(m), operator.index(k) % 4
    first, second = axis_tuple("rot90", axes, items.ndim)
    flipped = flip(items, [(), (second,), (first, second), (first,)][turns])
    return swapaxes(flipped, first, second) if turns % 2 else flipped


def broadcast_shapes(*shapes: ShapeLike) -> tuple[int, ...]:
    """The shape in which these meet."""
    return numpy.broadcast_shapes(*(tuple(extents(each)) for each in shapes))


def broadcast_to(array: ArrayLike, shape: ShapeLike, subok: bool = False) -> Array:
    """A read-only view that repeats the items along new leading axes, and along those of one item."""
    return clave.broadcast_to(viewable(array), extents(shape))


def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[Array, ...]:
    """Each in the shape in which they all meet: a read-only view, unless it has that shape already."""
    given = [*map(viewable, arrays(*args))]
    common = broadcast_shapes(*(each.shape for each in given))
    return tuple(each if each.shape == common else broadcast_to(each, common) for each in given)


def sliding_window_view(
    x: ArrayLike, window_shape: ShapeLike, axis: Axes = None, *, subok: bool = False, writeable: bool = False
) -> Array:
    """A read-only view with further axes, which go through the window that starts at each place."""
    require_defaults("sliding_window_view", writeable=(writeable, False))
    items, window = viewable(x), extents(window_shape)
    axes = (
        range(items.ndim)
        if axis is None
        else [axis_index("sliding_window_view", i, items.ndim) for i in integers(axis)]
    )
    if len(axes) != len(window):
        raise UsageError(
            f"sliding_window_view: a window of shape {window_shape} does not suit {len(axes)} axes"
        )
    own, strides = list(items.shape), list(items._value.strides)
    for each, length in zip(axes, window, strict=True):
        if length > own[each]:
            raise UsageError(
                f"sliding_window_view: a window of shape {window_shape} does not fit {items.shape}"
            )
        own[each] -= length - 1
    return holding(
        items._value.restrided([*own, *window], [*strides, *(strides[i] for i in axes)]).read_only()
    )


def _at_least(given: Sequence[ArrayLike], keys: Sequence[object]) -> Any:
    """The subscripts are for the ranks that are too low."""
    views = [x[keys[x.ndim]] if x.ndim < len(keys) else x for x in map(viewable, arrays(*given))]
    return views[0] if len(views) == 1 else tuple(views)


def atleast_1d(*arys: ArrayLike) -> Any:
    """Each with one axis at least: one array, or a tuple of several."""
    return _at_least(arys, [None])


def atleast_2d(*arys: ArrayLike) -> Any:
    """Each with two axes at least, a vector as a row: one array, or a tuple of several."""
    return _at_least(arys, [(None, None), None])


def atleast_3d(*arys: ArrayLike) -> Any:
    """Each with three axes at least, the last of them new: one array, or a tuple of several."""
    return _at_least(arys, [(None, None, None), (None, ..., None), (..., None)])


def _overlap(test: Any, a: ArrayLike, b: ArrayLike, max_work: int) -> bool:
    if isinstance(a, Array) and isinstance(b, Array) and a._value.shares_storage(b._value):
        origin = numpy.empty(1, numpy.uint8)
        a, b = addresses_like(a._value, origin), addresses_like(b._value, origin)
    return not isinstance(a, Array) and not isinstance(b, Array) and bool(test(a, b, max_work))


def shares_memory(a: ArrayLike, b: ArrayLike, /, max_work: int = -1) -> bool:
    """Whether two arrays have a byte in common. `max_work` bounds the search as in NumPy."""
    return _overlap(numpy.shares_memory, a, b, max_work)


def may_share_memory(a: ArrayLike, b: ArrayLike, /, max_work: int = 0) -> bool:
    """Whether the spans of two arrays in memory overlap."""
    return _overlap(numpy.may_share_memory, a, b, max_work)


def roll(a: ArrayLike, shift: ShapeLike, axis: Axes = None) -> Array:
    """A copy with the items moved forward, and those that leave at the front."""
    items, shifts = array_of(a), integers(shift)
    if axis is None:
        return clave.roll(items, sum(shifts))
    return clave.roll(items, shifts, [axis_index("roll", each, items.ndim) for each in integers(axis)])


def tile(A: ArrayLike, reps: ShapeLike) -> Array:
    """The whole, so many times along each of the last axes."""
    return clave.tile(array_of(A), integers(reps))


def repeat(a: ArrayLike, repeats: ArrayLike, axis: int | None = None) -> Array:
    """Each item so many times along an axis. With no axis, the result is a vector."""
    items = atleast_1d(a)
    counts = repeats if isinstance(repeats, int) else array_of(repeats, items.device)
    return clave.repeat(items, counts, None if axis is None else axis_index("repeat", axis, items.ndim))


permute_dims = transpose
