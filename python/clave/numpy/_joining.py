"""Joining, splitting and padding."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._errors import UsageError
from .._types import integers
from ._common import (
    Output,
    array_of,
    as_type,
    axis_index,
    dtype_on,
    finish,
    is_python_number,
    require_cast,
    require_defaults,
    unsupported,
    viewable,
)
from ._common import arrays as on_one_device
from ._creation import asarray
from ._dtypes import result_type
from ._ranges import range_of
from ._shapes import atleast_1d, atleast_2d, atleast_3d, expand_dims, ravel

# fmt: off
__all__ = [
    "append", "array_split", "c_", "column_stack", "concat", "concatenate", "dstack", "hsplit", "hstack",
    "pad", "r_", "split", "stack", "unstack", "vsplit", "vstack",
]
# fmt: on

_PAD_MODES = ("constant", "edge", "reflect", "symmetric", "wrap")


def _parts(function: str, given: Iterable[ArrayLike]) -> list[Array]:
    if not hasattr(given, "__getitem__"):
        raise TypeError(f"{function} takes a sequence of arrays, not a {type(given).__name__}")
    if not (parts := on_one_device(*given)):
        raise UsageError(f"{function} takes at least one array")
    return parts


def concatenate(
    arrays: Sequence[ArrayLike] | Array,
    /,
    axis: int | None = 0,
    out: Output = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Array:
    """The arrays one after another along an axis that they have. With no axis, all their items."""
    parts = _parts("concatenate", arrays)
    if axis is None:
        parts, axis = [ravel(each) for each in parts], 0
    if parts[0].ndim == 0:
        raise UsageError("concatenate: an array of rank 0 has no axis to join along")
    if dtype is not None and out is not None:
        raise TypeError("concatenate takes dtype or out, not both")
    if dtype is not None or out is not None or casting != "same_kind":
        common = result_type(*parts) if out is None else out.dtype
        wanted = common if dtype is None else dtype_on(parts[0].device, dtype)
        for each in parts:
            require_cast("concatenate", each.dtype, wanted, casting)
        parts = [as_type(each, wanted) for each in parts]
    return finish(
        "concatenate", clave.concat(parts, axis=axis_index("concatenate", axis, parts[0].ndim)), out
    )


def stack(
    arrays: Sequence[ArrayLike] | Array,
    axis: int = 0,
    out: Output = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Array:
    """Arrays of one shape along a new axis."""
    parts = _parts("stack", arrays)
    axis = axis_index("stack", axis, parts[0].ndim + 1)
    if len(shapes := {each.shape for each in parts}) > 1:
        raise UsageError(f"stack takes arrays of one shape, not {' and '.join(map(str, sorted(shapes)[:2]))}")
    if out is None and dtype is None and casting == "same_kind":
        return clave.stack(parts, axis=axis)
    return concatenate([expand_dims(each, axis) for each in parts], axis, out, dtype=dtype, casting=casting)


def hstack(tup: Sequence[ArrayLike], *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> Array:
    """Side by side: along the second axis, or the only one."""
    parts = [atleast_1d(each) for each in _parts("hstack", tup)]
    return concatenate(parts, min(parts[0].ndim - 1, 1), dtype=dtype, casting=casting)


def vstack(tup: Sequence[ArrayLike], *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> Array:
    """One below another, with vectors as rows."""
    return concatenate([atleast_2d(each) for each in _parts("vstack", tup)], dtype=dtype, casting=casting)


def dstack(tup: Sequence[ArrayLike]) -> Array:
    """Along the third axis, as the channels of an image."""
    return concatenate([atleast_3d(each) for each in _parts("dstack", tup)], 2)


def _as_columns(array: Array) -> Array:
    return array.reshape(array.size, 1) if array.ndim < 2 else array


def column_stack(tup: Sequence[ArrayLike]) -> Array:
    """Side by side, with vectors as columns."""
    return concatenate([_as_columns(each) for each in _parts("column_stack", tup)], 1)


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> Array:
    """A copy with more items at the end of an axis. With no axis, the result is a vector."""
    return concatenate((arr, values), axis)


class Joiner:
    """Joins the arrays, numbers and slices of its subscript: `r_` along the first axis, `c_` as columns."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getitem__(self, key: Any) -> Array:
        keys = list(key) if isinstance(key, tuple) else [key]
        if isinstance(keys[0], str):
            raise unsupported(self._name, "a directive", keys[0])
        keys = [range_of(each) if isinstance(each, slice) else each for each in keys]
        parts = on_one_device(*keys)
        common = result_type(
            *(x if is_python_number(x) else part for x, part in zip(keys, parts, strict=True))
        )
        if self._name == "r_":
            return concatenate([atleast_1d(as_type(each, common)) for each in parts])
        return concatenate([_as_columns(as_type(each, common)) for each in parts], -1)


r_, c_ = Joiner("r_"), Joiner("c_")


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view for each index along an axis."""
    items = viewable(x)
    before = (slice(None),) * (axis := axis_index("unstack", axis, items.ndim))
    return tuple(items[(*before, index)] for index in range(items.shape[axis]))


def array_split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Views that end at these indices, or so many views whose lengths differ by one at most."""
    items = viewable(ary)
    length = items.shape[axis := axis_index("split", axis, items.ndim)]
    if numpy.ndim(indices_or_sections) != 0:
        cuts = integers(numpy.asarray(indices_or_sections).tolist())
    elif (count := int(indices_or_sections)) > 0:
        cuts = [i * (length // count) + min(i, length % count) for i in range(1, count)]
    else:
        raise UsageError(f"split: the number of sections is at least 1, not {count}")
    before = (slice(None),) * axis
    return [items[(*before, slice(*ends))] for ends in itertools.pairwise([0, *cuts, length])]


def split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Views that end at these indices, or so many views of one length."""
    parts = array_split(ary, indices_or_sections, axis)
    if numpy.ndim(indices_or_sections) == 0 and parts[0].shape[axis] != parts[-1].shape[axis]:
        length = sum(each.shape[axis] for each in parts)
        raise UsageError(f"split: {length} items do not make {len(parts)} equal sections; use array_split")
    return parts


def hsplit(ary: ArrayLike, indices_or_sections: Any) -> list[Array]:
    """`split` along the second axis, or the only one."""
    return split(ary, indices_or_sections, 0 if numpy.ndim(ary) == 1 else 1)


def vsplit(ary: ArrayLike, indices_or_sections: Any) -> list[Array]:
    """`split` along the first of two or more axes."""
    if numpy.ndim(ary) < 2:
        raise UsageError(f"vsplit takes a matrix, not shape {numpy.shape(ary)}")
    return split(ary, indices_or_sections)


def pad(
    array: ArrayLike,
    pad_width: Any,
    mode: str = "constant",
    *,
    constant_values: Any = None,
    reflect_type: str = "even",
    **options: object,
) -> Array:
    """More items before and after along each axis: 'constant', 'edge', 'reflect', 'symmetric' or 'wrap'."""
    items = array_of(array)
    if mode not in (*_PAD_MODES, "empty"):
        raise unsupported("pad", "mode", mode)
    for name, value in options.items():
        raise unsupported("pad", name, value)
    require_defaults("pad", reflect_type=(reflect_type, "even"))
    if isinstance(pad_width, dict):
        named = {axis_index("pad", axis, items.ndim): width for axis, width in pad_width.items()}
        pad_width = [numpy.broadcast_to(named.get(axis, 0), 2) for axis in range(items.ndim)]
    pairs = numpy.broadcast_to(numpy.asarray(pad_width), (items.ndim, 2)).tolist()
    widths = [[*map(operator.index, pair)] for pair in pairs]
    if constant_values is not None:
        if mode != "constant":
            raise UsageError(f"pad: mode {mode!r} takes no constant_values")
        constant_values = asarray(constant_values, items.dtype, device=items.device)
    if not widths:
        return +items
    return clave.pad(items, widths, "constant" if mode == "empty" else mode, value=constant_values)


concat = concatenate
