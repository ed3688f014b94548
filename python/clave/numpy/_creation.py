"""Making arrays. Those that follow a rule are pending, so they take no memory where they fuse.

`like` asks for the device of another array. There are no subclasses for `subok` to keep.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike, NDArray

import clave

from .. import _core
from .._array import Array, holding
from .._device import Device
from .._errors import UsageError
from .._operands import OPERATIONS
from .._types import ShapeLike, extents
from ._common import (
    array_of,
    as_type,
    device_of,
    dtype_on,
    from_host,
    unsupported,
    viewable,
)
from ._dtypes import is_fortran
from ._shapes import broadcast_to

# fmt: off
__all__ = [
    "array", "asanyarray", "asarray", "ascontiguousarray", "asfortranarray", "asnumpy", "copy", "empty",
    "empty_like", "full", "full_like", "ones", "ones_like", "zeros", "zeros_like",
]
# fmt: on

_zeros = OPERATIONS["zeros"].call


def device_for(function: str, device: Device | None, like: object) -> Device | None:
    if like is not None and not isinstance(like, Array):
        raise unsupported(function, "like", type(like))
    return device or device_of(like)


def array(
    object: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
    device: Device | None = None,
    like: Array | None = None,
) -> Array:
    """An array of these items. `copy=None` copies only if it must, and `copy=False` refuses to."""
    device = device_for("array", device, like)
    if isinstance(object, Array):
        result = object if copy is False else viewable(object)
        result = result if device is None else result.to_device(device)
        result = result if dtype is None else as_type(result, dtype_on(result.device, dtype))
    elif copy is False:
        raise UsageError("array: copy=False cannot be kept, since the items must travel to the device")
    else:
        result = from_host(object, device, dtype)
    in_columns = is_fortran("array", order, result)
    if (copy and result is object) or (order in ("C", "F", "c", "f") and not result.flags[order.upper()]):
        result = holding(result.T._value.copy()).T if in_columns else holding(result._value.copy())
    if copy is False and result is not object:
        raise UsageError("array: copy=False cannot be kept for another type, order or device")
    return result if ndmin <= result.ndim else result.reshape((1,) * (ndmin - result.ndim) + result.shape)


def asarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: Device | None = None,
    copy: bool | None = None,
    like: Array | None = None,
) -> Array:
    """An array of these items: `a` itself if it is one already, of that type and on that device."""
    is_plain = dtype is None and order is None and device is None and copy is None and like is None
    if is_plain and type(a) is Array and not a._is_scalar:
        return a
    return array(a, dtype, copy=copy, order=order, device=device, like=like)


def ascontiguousarray(
    a: ArrayLike, dtype: DTypeLike | None = None, *, device: Device | None = None, like: Array | None = None
) -> Array:
    """An array in row-major order without gaps, of rank 1 at least; a copy only if need be."""
    return array(a, dtype, copy=None, order="C", ndmin=1, device=device, like=like)


def asfortranarray(
    a: ArrayLike, dtype: DTypeLike | None = None, *, device: Device | None = None, like: Array | None = None
) -> Array:
    """An array in column-major order without gaps, of rank 1 at least; a copy only if need be."""
    return array(a, dtype, copy=None, order="F", ndmin=1, device=device, like=like)


def asnumpy(a: ArrayLike) -> NDArray[Any]:
    """The items on the host, as in CuPy."""
    return numpy.asarray(a)


def copy(a: ArrayLike, order: str = "K", subok: bool = False) -> Array:
    """A copy, which takes no memory until it or the original is written."""
    return array(a, order=order)


def _ordered(function: str, make: Callable[[list[int]], Array], shape: ShapeLike, order: str) -> Array:
    return make(extents(shape)[::-1]).T if is_fortran(function, order) else make(extents(shape))


def empty(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: Device | None = None,
    like: Array | None = None,
) -> Array:
    """An array with any contents."""
    device = device_for("empty", device, like)
    return _ordered(
        "empty", lambda own: Array.uninitialized(own, dtype_on(device, dtype), device=device), shape, order
    )


def zeros(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: Device | None = None,
    like: Array | None = None,
) -> Array:
    """An array of zeros."""
    device = device_for("zeros", device, like)
    return _ordered(
        "zeros", lambda own: clave.zeros(own, dtype_on(device, dtype), device=device), shape, order
    )


def ones(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: Device | None = None,
    like: Array | None = None,
) -> Array:
    """An array of ones."""
    device = device_for("ones", device, like)
    return _ordered("ones", lambda own: clave.ones(own, dtype_on(device, dtype), device=device), shape, order)


def full(
    shape: ShapeLike,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: Device | None = None,
    like: Array | None = None,
) -> Array:
    """An array of one value, or of an array that broadcasts to the shape."""
    value = asarray(fill_value, dtype, device=device_for("full", device, like))
    spread = broadcast_to(value, shape)
    return holding(spread.T._value.copy()).T if is_fortran("full", order) else holding(spread._value.copy())


def _like(
    make: Callable[..., Array],
    model: Any,
    dtype: DTypeLike | None,
    order: str,
    shape: ShapeLike | None,
    device: Device | None,
) -> Array:
    own = array_of(model, device)
    return make(
        own.shape if shape is None else shape,
        dtype=own.dtype if dtype is None else dtype,
        order="F" if is_fortran("making an array", order, own) else "C",
        device=device or own.device,
    )


def empty_like(
    prototype: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """An array with any contents, and another's shape, type and device."""
    return _like(empty, prototype, dtype, order, shape, device)


def zeros_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """Zeros with another array's shape, type and device."""
    if type(a) is Array and dtype is None and order == "K" and shape is None and device is None:
        own = a._value
        return holding(
            _zeros(shape=_core.List([len(own.shape)], own.shape), dtype=own.dtype, device=own.device)
        )
    return _like(zeros, a, dtype, order, shape, device)


def ones_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """Ones with another array's shape, type and device."""
    return _like(ones, a, dtype, order, shape, device)


def full_like(
    a: ArrayLike,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """One value, with another array's shape, type and device."""
    return _like(lambda own, **more: full(own, fill_value, **more), a, dtype, order, shape, device)


asanyarray = asarray
