"""The methods of a ufunc that combine many items: `reduce`, `accumulate` and `at`."""

from __future__ import annotations

import math
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._errors import UnsupportedError, UsageError
from .._types import NumpyType, kind_of
from ._common import (
    Axes,
    array_of,
    as_type,
    asarray_as,
    axis_index,
    axis_tuple,
    dtype_on,
    finish,
    is_python_number,
    reduced,
    require_target,
)
from ._shapes import broadcast_to, moveaxis

# The registry's reduction, and what its scans call the operation.
_BUILT_IN = {
    "add": ("sum", clave.sum),
    "multiply": ("prod", clave.prod),
    "maximum": ("max", clave.max),
    "minimum": ("min", clave.min),
    "logical_or": ("any", clave.max),
    "logical_and": ("all", clave.min),
}
_IN_ANY_ORDER = {*_BUILT_IN, "bitwise_and", "bitwise_or", "bitwise_xor", "logical_xor"}
_IN_ANY_ORDER |= {"fmax", "fmin", "hypot", "logaddexp", "logaddexp2"}
# Any other takes an operation for each item along the axis, and so does `at` for each repeat of an index.
_MOST_STEPS = 4096


def _working_type(function: Any, items: Array, dtype: DTypeLike | None, out: Any) -> NumpyType:
    if function.__name__.startswith("logical_"):
        return numpy.dtype(bool)
    if dtype is not None:
        return dtype_on(items.device, dtype)
    own = items.dtype if out is None else numpy.promote_types(items.dtype, out.dtype)
    if function.__name__ in ("add", "multiply") and own.kind in "biu" and out is None:
        return numpy.dtype("uint64" if own.kind == "u" else "int64")
    if function.__name__ in _BUILT_IN:
        return own
    sample = clave.zeros(0, own, device=items.device)
    result: NumpyType = function(sample, sample).dtype
    if result.kind == "b" and own.kind != "b":
        raise UnsupportedError(f"{function.__name__} gives bools, so it cannot combine many {own}")
    return result


def _require_few_steps(function: Any, method: str, count: int) -> None:
    if count > _MOST_STEPS:
        raise UnsupportedError(
            f"{function.__name__}.{method}: its order matters, so it takes a step for each of {count} items, "
            f"and Clave supports {_MOST_STEPS}"
        )


def _folded(function: Any, rows: Array, first: Array | None) -> Array:
    """Along the first axis."""
    if function.__name__ in _IN_ANY_ORDER:
        while (half := len(rows) // 2) > 0:
            pairs = function(rows[:half], rows[half : 2 * half])
            if len(rows) % 2:
                first = rows[-1] if first is None else function(first, rows[-1])
            rows = pairs
    _require_few_steps(function, "reduce", len(rows))
    for row in range(len(rows)):
        first = rows[row] if first is None else function(first, rows[row])
    assert first is not None
    return +broadcast_to(first, rows.shape[1:])


def reduce(
    function: Any,
    array: ArrayLike,
    axis: Axes,
    dtype: DTypeLike | None,
    out: Any,
    keepdims: bool,
    initial: ArrayLike | None,
    where: ArrayLike,
) -> Array:
    name, items = function.__name__, array_of(array)
    shape, wanted = items.shape, _working_type(function, items, dtype, out)
    axes = () if not shape and axis in (0, -1) else axis_tuple(name, axis, len(shape))
    count = math.prod(shape[each] for each in axes)
    first = None if initial is None else asarray_as(initial, items.device, wanted)
    items = as_type(items, wanted)
    if where is not True or count == 0:
        if function.identity is None and first is None:
            raise UsageError(f"{name}: it has no identity, so it needs `initial` for `where` or for no items")
        neutral = first
        if function.identity is not None:
            neutral = array_of(numpy.asarray(function.identity).astype(wanted), items.device)
        if where is not True and name not in _IN_ANY_ORDER:
            raise UnsupportedError(f"{name}.reduce: Clave does not support where for it")
        assert neutral is not None
        items = clave.where(broadcast_to(array_of(where, items.device), shape), items, neutral)
        first = neutral if count == 0 and first is None else first
    kept = [
        1 if each in axes else extent for each, extent in enumerate(shape) if keepdims or each not in axes
    ]
    if name in _BUILT_IN and count > 0:
        result = as_type(reduced(_BUILT_IN[name][0], items, axes, keepdims), wanted)
        result = result if first is None else function(first, result)
    else:
        if len(axes) > 1 and name not in _IN_ANY_ORDER:
            raise UsageError(f"{name}.reduce: its order matters, so it takes one axis")
        rows = moveaxis(items, axes, range(len(axes))).reshape(count, *kept)
        result = _folded(function, rows, first)
    return finish(name, result, out, "unsafe")


def accumulate(function: Any, array: ArrayLike, axis: int, dtype: DTypeLike | None, out: Any) -> Array:
    name, items = function.__name__, array_of(array)
    axis = axis_index(name, axis, items.ndim)
    wanted = _working_type(function, items, dtype, out)
    items = as_type(items, wanted)
    if name in _BUILT_IN:
        scanned = clave.inclusive_scan(items, _BUILT_IN[name][1], axis=axis)
        return finish(name, as_type(scanned, wanted), out, "unsafe")
    rows = +moveaxis(items, axis, 0)
    if name in _IN_ANY_ORDER:
        for power in range(max(len(rows) - 1, 0).bit_length()):
            rows = clave.concat([rows[: 2**power], function(rows[: -(2**power)], rows[2**power :])])
    else:
        _require_few_steps(function, "accumulate", len(rows))
        for row in range(1, len(rows)):
            rows[row] = function(rows[row - 1], rows[row])
    return finish(name, moveaxis(rows, 0, axis), out, "unsafe")


def _apply_in_turn(function: Any, flat: Array, positions: Array, values: list[Any]) -> None:
    """Each round takes the next value of each position that has one left."""
    order = clave.argsort(positions)
    ordered = clave.take(positions, order)
    turns = clave.iota(len(order), device=flat.device) - clave.searchsorted(ordered, ordered)
    rounds = int(clave.max(turns)) + 1
    _require_few_steps(function, "at", rounds)
    for turn in range(rounds):
        due = clave.compress(turns == turn, order)
        places = clave.take(positions, due)
        others = (each if is_python_number(each) else clave.take(each, due) for each in values)
        clave.put(flat, places, as_type(function(clave.take(flat, places), *others), flat.dtype))


def at(function: Any, a: Array, indices: Any, given: tuple[Any, ...]) -> None:
    name = function.__name__
    require_target(f"{name}.at", a)
    positions = clave.iota(a.shape, device=a.device)[indices]
    values = [
        each
        if is_python_number(each)
        else broadcast_to(array_of(each, a.device), positions.shape).reshape(-1)
        for each in given
    ]
    positions, flat = positions.reshape(-1), a.reshape(-1)
    if positions.size == 0:
        return
    sample = function(flat[:0], *(each if is_python_number(each) else each[:0] for each in values))
    if name not in (*_BUILT_IN, "subtract") or kind_of(sample.dtype) != kind_of(a.dtype) or "logical" in name:
        _apply_in_turn(function, flat, positions, values)
    else:
        own = broadcast_to(asarray_as(values[0], a.device, a.dtype), positions.shape)
        if name in ("add", "subtract"):
            clave.scatter_add(flat, positions, own if name == "add" else -own)
        elif sample.dtype != a.dtype and kind_of(a.dtype) in "iu":  # their order must be the wider type's
            _apply_in_turn(function, flat, positions, values)
        else:
            order = clave.argsort(positions)
            ordered = clave.take(positions, order)
            places, totals = clave.reduce_by_key(ordered, clave.take(own, order), _BUILT_IN[name][1])
            clave.put(flat, places, function(clave.take(flat, places), as_type(totals, a.dtype)))
    if not flat._value.shares_storage(a._value):
        a[...] = flat.reshape(a.shape)
