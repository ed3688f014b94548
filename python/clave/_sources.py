"""Arrays that come from nothing. Each is pending, so it takes no memory where it fuses.

Without a `dtype` or a NumPy scalar that has one, their floats are `float32`.
"""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Array, holding
from ._device import Device, core_device
from ._errors import UsageError
from ._operands import items_for, plain_number
from ._types import ShapeLike, core_type, extents, whole


def _source(expression: _core.Expr) -> Array:
    return holding(_core.Value.source(expression))


def iota(shape: ShapeLike, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """0, 1, 2 ... in row-major order, by default as `int64`."""
    return _source(_core.Expr.iota(core_device(device), core_type(dtype, default="int64"), extents(shape)))


def zeros(shape: ShapeLike, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """Items in which every byte is zero."""
    item = core_type(dtype, default="float32")
    return _source(_core.Expr.full(core_device(device), item, extents(shape), bytes(item.size)))


def full(
    shape: ShapeLike, value: ArrayLike, dtype: DTypeLike | None = None, *, device: Device | None = None
) -> Array:
    """One number or struct throughout. Without a `dtype`, a Python float gives `float32`."""
    if dtype is None and type(value) is float:
        dtype = np.float32
    if dtype is not None and (number := plain_number(value)) is not None:
        _core.Expr.number(number).cast(core_type(dtype))  # refuses one that does not fit
    item = items_for(core_device(device), value, dtype)
    if item.ndim != 0:
        raise UsageError(f"full: the value is one item, not an array of shape {item.shape}")
    return _source(
        _core.Expr.full(core_device(device), core_type(item.dtype), extents(shape), item.tobytes())
    )


def linspace(
    start: float, stop: float, count: int, dtype: DTypeLike | None = None, *, device: Device | None = None
) -> Array:
    """`count` evenly spaced numbers, from exactly `start` to exactly `stop`."""
    count = whole(count, "linspace: the count")
    place = core_device(device)
    keeps_double = np.float64 in (type(start), type(stop)) and place.info()["has_double"]
    item = core_type(dtype, default="float64" if keeps_double else "float32")
    return _source(_core.Expr.linspace(place, item, start, stop, count))


def _random(
    shape: ShapeLike, seed: int, dtype: DTypeLike | None, device: Device | None, normal: bool
) -> Array:
    seed = whole(seed, "a seed", 64)
    return _source(
        _core.Expr.random(
            core_device(device), core_type(dtype, default="float32"), extents(shape), seed, normal
        )
    )


def random_uniform(
    shape: ShapeLike, seed: int, dtype: DTypeLike | None = None, *, device: Device | None = None
) -> Array:
    """Floats from 0 to below 1, or integers over their whole range; the same on every device."""
    return _random(shape, seed, dtype, device, False)


def random_normal(
    shape: ShapeLike, seed: int, dtype: DTypeLike | None = None, *, device: Device | None = None
) -> Array:
    """Finite numbers of mean 0 and variance 1."""
    return _random(shape, seed, dtype, device, True)
