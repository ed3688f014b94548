"""Arrays of evenly spaced numbers, and grids of them. All are pending, so they fuse."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._device import Device
from .._errors import UsageError
from .._types import ShapeLike, extents, kind_of, whole
from .._variables import pinned
from ._common import (
    arrays,
    as_type,
    default_float,
    device_of,
    dtype_on,
    operands,
    stand_in,
    unsupported,
)
from ._creation import asarray, device_for
from ._dtypes import result_type
from ._shapes import broadcast_arrays, moveaxis, ravel

__all__ = ["arange", "fromfunction", "indices", "ix_", "linspace", "logspace", "meshgrid", "mgrid", "ogrid"]


def _number(value: Any) -> Any:
    value = pinned(value)
    return value.item() if isinstance(value, Array | numpy.generic | numpy.ndarray) else value


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
    like: Array | None = None,
) -> Array:
    """The numbers from `start` up to but without `stop`. With one number, from 0 up to that."""
    device = device_for("arange", device, like) or device_of(start, stop, step)
    if stop is None:
        start, stop = 0, start
    start, stop, step = map(_number, (0 if start is None else start, stop, 1 if step is None else step))
    for name, value in ("start", start), ("stop", stop), ("step", step):
        if not isinstance(value, int | float):
            raise unsupported("arange", name, value)
    is_whole = all(isinstance(each, int) for each in (start, stop, step))
    if step == 0 or not math.isfinite((stop - start) / step):
        raise UsageError(f"arange: no number of steps of {step} leads from {start} to {stop}")
    count = -((start - stop) // step) if is_whole else math.ceil((stop - start) / step)
    if count == 0 and start != stop and (start < stop) == (step > 0):  # the quotient underflowed
        count = 1
    wanted = dtype_on(device, "int64" if dtype is None and is_whole else dtype)
    count, second = max(count, 0), start + step if count > 1 else start
    if kind_of(wanted) not in "iufc":
        raise unsupported("arange", "dtype", wanted)
    if count == 0:
        return clave.zeros(0, wanted, device=device)
    # As in NumPy, the first two items are rounded, and their distance is the step.
    ends: Any = numpy.array([start, second], wanted)
    if wanted.kind in "iu":
        return clave.add(clave.iota(count, wanted, device=device) * numpy.diff(ends)[0], ends[0])
    wide = numpy.promote_types(wanted, "float32")
    is_stand_in = dtype is None or dtype is float  # and so stands for doubles, whose step is not rounded
    delta = wide.type(second - start) if is_stand_in else numpy.diff(ends.astype(wide))[0]
    i = clave.iota(count, wide, device=device)
    return as_type(clave.where(i == 1, wide.type(ends[1]), i * delta + wide.type(ends[0])), wanted)


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: Device | None = None,
) -> Any:
    """`num` evenly spaced numbers from `start` to `stop`, and with `retstep` their distance too."""
    num, device = whole(num, "linspace: num"), device or device_of(start, stop)
    gaps = num - 1 if endpoint else num
    if type(start) in (int, float) and type(stop) in (int, float):
        real, ends = default_float(device), (_number(start), _number(stop))
        items = clave.linspace(*ends, max(gaps + 1, 0), real, device=device)[:num]
        step: Any = numpy.float64((ends[1] - ends[0]) / gaps if gaps > 0 else math.nan)
    else:
        given = [x if numpy.ndim(x) == 0 else asarray(x, device=device) for x in (start, stop)]
        real = stand_in(device, result_type(*given, 1.0))
        first, last = (asarray(each, real, device=device) for each in given)
        step = (last - first) / gaps if gaps > 0 else (last - first) * math.nan
        i = clave.iota(num, "int64", device=first.device).reshape(num, *[1] * step.ndim)
        items = i.astype(real) * (step if gaps > 0 else last - first) + first
        items = clave.where(i == gaps, last, items) if endpoint and gaps > 0 else items
    items = moveaxis(items, 0, axis)
    if dtype is not None:
        wanted = dtype_on(device, dtype)
        items = as_type(clave.floor(items) if wanted.kind in "iu" else items, wanted)
    return (items, step) if retstep else items


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: ArrayLike = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: Device | None = None,
) -> Array:
    """The powers of `base` whose exponents `linspace` gives."""
    device = device or device_of(start, stop, base)
    if numpy.ndim(base) != 0:
        start, stop, base = broadcast_arrays(*(asarray(x, device=device) for x in (start, stop, base)))
    powers = clave.power(*operands(base, linspace(start, stop, num, endpoint, device=device)))
    powers = moveaxis(powers, 0, axis)
    return powers if dtype is None else as_type(powers, dtype_on(device, dtype))


def _along(vector: Array, axis: int, rank: int) -> Array:
    return vector.reshape([vector.size if each == axis else 1 for each in range(rank)])


def meshgrid(
    *xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[Array, ...]:
    """The coordinates of the grid that these vectors span. Under 'xy' the first runs along rows."""
    if indexing not in ("xy", "ij"):
        raise UsageError(f"meshgrid: indexing is 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy" and len(xi) > 1:
        axes[:2] = 1, 0
    grids = tuple(_along(ravel(x), axis, len(xi)) for x, axis in zip(arrays(*xi), axes, strict=True))
    grids = grids if sparse else broadcast_arrays(*grids)
    return tuple(+grid for grid in grids) if copy else grids


def indices(
    dimensions: ShapeLike, dtype: DTypeLike = int, sparse: bool = False, *, device: Device | None = None
) -> Any:
    """Each item's index along each axis: stacked, or with `sparse` a tuple of arrays that broadcast."""
    shape = extents(dimensions)
    vectors = [arange(extent, dtype=dtype, device=device) for extent in shape]
    grids = meshgrid(*vectors, sparse=sparse, indexing="ij")
    if sparse:
        return grids
    return clave.stack(grids) if grids else clave.zeros(0, dtype_on(device, dtype), device=device)


def fromfunction(
    function: Callable[..., Any],
    shape: ShapeLike,
    *,
    dtype: DTypeLike = float,
    device: Device | None = None,
    like: Array | None = None,
    **options: Any,
) -> Any:
    """What the function gives for the arrays of each axis's indices."""
    grids = indices(shape, dtype, sparse=True, device=device_for("fromfunction", device, like))
    return function(*(+grid for grid in broadcast_arrays(*grids)), **options)


def ix_(*args: ArrayLike) -> tuple[Array, ...]:
    """Subscripts that pick every combination of these vectors of indices, or masks."""
    vectors = arrays(*args)
    if any(vector.ndim != 1 for vector in vectors):
        raise UsageError("ix_ takes vectors")
    picked = [x.nonzero()[0] if x.dtype == bool else x if x.size else x.astype("int64") for x in vectors]
    return meshgrid(*picked, copy=False, sparse=True, indexing="ij")


def range_of(key: slice) -> Array:
    """An imaginary step is a count, and then the stop is included."""
    start = 0 if key.start is None else key.start
    if isinstance(key.step, complex | numpy.complexfloating):
        result: Array = linspace(start, key.stop, int(abs(complex(key.step))))
        return result
    return arange(start, key.stop, key.step)


class Grid:
    """Its subscript is a slice for each axis, whose imaginary step is a count that includes the stop."""

    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | Sequence[slice]) -> Any:
        if isinstance(key, slice):
            return range_of(key)
        vectors = [range_of(each) for each in key]
        common = result_type(*vectors)
        grids = meshgrid(*(as_type(x, common) for x in vectors), sparse=self._sparse, indexing="ij")
        return grids if self._sparse else clave.stack(grids)


mgrid, ogrid = Grid(sparse=False), Grid(sparse=True)
