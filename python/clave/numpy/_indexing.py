"""Reading and writing items by their indices, or by masks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike

import clave

from .._array import Array
from .._errors import SubscriptError, UsageError
from ._common import (
    Output,
    array_of,
    arrays,
    asarray_as,
    axis_index,
    finish,
    is_python_number,
    require_cast,
    require_target,
)
from ._dtypes import result_type
from ._searching import along_axis, flatnonzero
from ._shapes import atleast_1d, broadcast_arrays, broadcast_to, ravel

# fmt: off
__all__ = [
    "choose", "compress", "copyto", "delete", "extract", "put", "put_along_axis", "take", "take_along_axis",
]
# fmt: on


def _indices(function: str, given: Any, array: Array, length: int, mode: str) -> Array:
    """Those that are on the host are checked here, and others at the next wait."""
    if mode not in ("raise", "wrap", "clip"):
        raise UsageError(f"{function}: mode is 'raise', 'wrap' or 'clip', not {mode!r}")
    if mode == "raise" and isinstance(given, numpy.ndarray | range | list | tuple | numpy.integer):
        given = numpy.asarray(given)
        if given.size and (given.min() < -length or given.max() >= length):
            wrong = given.min() if given.min() < -length else given.max()
            raise SubscriptError(f"{function}: index {wrong} is out of range for length {length}")
    elif mode == "raise" and type(given) is int and not -length <= given < length:
        raise SubscriptError(f"{function}: index {given} is out of range for length {length}")
    indices = array_of(given, array.device)
    if indices.dtype == bool or indices.size == 0 or (mode != "raise" and indices.dtype.kind in "iu"):
        indices = indices.astype("int64")
    if mode == "raise" or length == 0:
        return indices
    return indices % length if mode == "wrap" else clave.clip(indices, 0, length - 1)


def take(
    a: ArrayLike, indices: ArrayLike, axis: int | None = None, out: Output = None, mode: str = "raise"
) -> Array:
    """The items at these indices along an axis, or at these row-major positions. It does not wait."""
    items = atleast_1d(arrays(a, indices)[0] if isinstance(indices, Array) else a)
    axis = None if axis is None else axis_index("take", axis, items.ndim)
    picked = _indices("take", indices, items, items.size if axis is None else items.shape[axis], mode)
    return finish("take", clave.take(items, picked, axis), out)


def put(a: Array, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    """Write the items at these row-major positions, from values that repeat if they are too few."""
    require_target("put", a)
    positions, values = _indices("put", ind, a, a.size, mode), asarray_as(v, a.device, a.dtype)
    if values.size:
        clave.put(a, positions, values)


def _subscript_along(function: str, items: Array, indices: Array, axis: int) -> tuple[Array, ...]:
    if indices.dtype.kind not in "iu":
        raise SubscriptError(f"{function}: indices are integers, not {indices.dtype}")
    if indices.ndim != items.ndim:
        raise UsageError(f"{function}: indices of shape {indices.shape} do not suit shape {items.shape}")
    return along_axis(indices, axis_index(function, axis, items.ndim), items.shape)


def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> Array:
    """From each line along an axis, the items at that line's indices, such as `argsort` gives."""
    items, picked = arrays(arr, indices)
    items = ravel(items) if axis is None else items
    result: Array = items[_subscript_along("take_along_axis", items, picked, axis or 0)]
    return result


def put_along_axis(arr: Array, indices: ArrayLike, values: ArrayLike, axis: int | None) -> None:
    """Write the items that `take_along_axis` reads."""
    require_target("put_along_axis", arr)
    picked, items = array_of(indices, arr.device), asarray_as(values, arr.device, arr.dtype)
    if axis is None:
        arr.flat[picked] = broadcast_to(items, picked.shape)
    else:
        arr[_subscript_along("put_along_axis", arr, picked, axis)] = items


def compress(condition: ArrayLike, a: ArrayLike, axis: int | None = None, out: Output = None) -> Array:
    """The slices along an axis, or the items, for which a vector is true. It waits for their count."""
    mask, items = arrays(condition, a)
    if mask.ndim != 1:
        raise UsageError(f"compress: the condition is a vector, not of shape {mask.shape}")
    items = ravel(items) if axis is None else items
    before = (slice(None),) * axis_index("compress", axis or 0, items.ndim)
    return finish("compress", items[(*before, flatnonzero(mask))], out)


def extract(condition: ArrayLike, arr: ArrayLike) -> Array:
    """The items for which the condition is true. It waits for their count."""
    mask, items = arrays(condition, arr)
    return compress(ravel(mask), items)


def choose(
    a: ArrayLike, choices: Sequence[ArrayLike] | Array, out: Output = None, mode: str = "raise"
) -> Array:
    """For each index, the item at its position in the choice that it names."""
    indices, *options = broadcast_arrays(a, *choices)
    if mode == "raise" and clave.any((indices < 0) | (indices >= len(options))):
        raise UsageError(f"choose: an index names none of the {len(options)} choices")
    common = result_type(
        *(x if is_python_number(x) else own for x, own in zip(choices, options, strict=True))
    )
    table = clave.stack([each.astype(common) for each in options])
    picked = _indices("choose", indices, table, len(options), mode)
    return finish("choose", take_along_axis(table, picked[None], 0)[0, ...], out)


def delete(arr: ArrayLike, obj: Any, axis: int | None = None) -> Array:
    """A copy without the slices that a subscript picks along an axis. With no axis, it is a vector."""
    items = ravel(arr) if axis is None else array_of(arr)
    kept = clave.ones(items.shape[axis_index("delete", axis or 0, items.ndim)], bool, device=items.device)
    kept[list(obj) if isinstance(obj, tuple) else obj] = False
    return compress(kept, items, axis or 0)


def copyto(dst: Array, src: ArrayLike, casting: str = "same_kind", where: ArrayLike = True) -> None:
    """Write values that broadcast to an array, everywhere or where a mask is true."""
    require_target("copyto", dst)
    source: Any = src if is_python_number(src) else array_of(src, dst.device)
    own = result_type(dst, source) if is_python_number(source) else source.dtype
    require_cast("copyto", own, dst.dtype, casting)
    values = asarray_as(source, dst.device, dst.dtype)
    if where is True:
        dst[...] = values
    else:
        dst[...] = clave.where(broadcast_to(array_of(where, dst.device), dst.shape), values, dst)
