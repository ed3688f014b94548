"""What the functions of `clave.numpy` share: their operands, axes, default types and outputs."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy
from numpy.typing import ArrayLike, DTypeLike

import clave

from .. import _core
from .._array import Array, holding
from .._device import Device, core_device
from .._errors import ForeignOperand, SubscriptError, UnsupportedError, UsageError
from .._operands import OPERATIONS, host_items, uploaded, without_doubles
from .._scalars import frozen
from .._types import NumpyType, integers, kind_of, numpy_dtype
from .._variables import Variable

Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
Output: TypeAlias = Array | None

PYTHON_NUMBERS = frozenset([bool, int, float, complex])


class AxisError(SubscriptError, getattr(numpy, "exceptions", numpy).AxisError):  # type: ignore[misc]
    """An axis that the array does not have."""


def unsupported(function: str, argument: str, value: object) -> UnsupportedError:
    shown = "an array" if isinstance(value, Array) else f"{value!r:.80}"
    return UnsupportedError(f"{function}: Clave does not support {argument}={shown}")


def require_defaults(function: str, **given: tuple[object, object]) -> None:
    """Each argument comes with its default, which is all that Clave supports of it."""
    for name, (value, default) in given.items():
        if value is not default and (isinstance(value, Array | numpy.ndarray) or value != default):
            raise unsupported(function, name, value)


def axis_index(function: str, axis: SupportsIndex, ndim: int) -> int:
    index = operator.index(axis)
    if not -ndim <= index < ndim:
        raise AxisError(f"{function}: axis {index} is out of bounds for an array of rank {ndim}")
    return index % ndim


def axis_tuple(function: str, axis: Axes, ndim: int) -> tuple[int, ...]:
    """None is all of them."""
    if axis is None:
        return tuple(range(ndim))
    axes = tuple(axis_index(function, each, ndim) for each in integers(axis))
    if len(set(axes)) < len(axes):
        raise UsageError(f"{function}: {axis} names an axis twice")
    return axes


def default_float(device: Device | None) -> NumpyType:
    return numpy.dtype("float64" if core_device(device).has_double else "float32")


def stand_in(device: Device | None, dtype: NumpyType) -> NumpyType:
    """The type for one that nobody asked for, and that the device may lack."""
    if dtype.char not in "dD" or core_device(device).has_double:
        return dtype
    return numpy.dtype(dtype.char.replace("d", "f").replace("D", "F"))


def dtype_on(device: Device | None, dtype: DTypeLike | None) -> NumpyType:
    """None and Python's `float` and `complex` ask for no precision."""
    if dtype is None or dtype is float or dtype is complex:
        return stand_in(device, numpy.dtype(dtype))
    return numpy_dtype(dtype)


def floating(array: Array) -> Array:
    return array if kind_of(array.dtype) in "fc" else array.astype(default_float(array.device))


def is_python_number(value: object) -> bool:
    """Those take the type of an array that they meet. A trace's stand-in gives its number's class."""
    return value.__class__ in PYTHON_NUMBERS


def device_of(*values: object) -> Device | None:
    return next((value.device for value in values if isinstance(value, Array)), None)


def _holds_arrays(value: object) -> bool:
    if not isinstance(value, list | tuple):
        return False
    kinds = set(map(type, value))
    return bool(kinds & {Array, Variable}) or (bool(kinds & {list, tuple}) and any(map(_holds_arrays, value)))


def _first_device(value: object) -> Device | None:
    if isinstance(value, list | tuple):
        return next(filter(None, map(_first_device, value)), None)
    return device_of(value)


def from_host(value: Any, device: Device | None, dtype: DTypeLike | None = None) -> Array:
    """Whatever `numpy.asarray` takes. One number needs no transfer, and nor do a list's arrays."""
    if _holds_arrays(value):
        device = device or _first_device(value)
        parts = [
            array_of(each, device) if dtype is None else asarray_as(each, device, dtype) for each in value
        ]
        return clave.stack(parts)
    wanted = None if dtype is None else dtype_on(device, dtype)
    if type(value) is Variable:
        own = stand_in(device, numpy.dtype(value.__class__))
        return clave.full((), value, own, device=device).astype(own if wanted is None else wanted)
    items = host_items(value, wanted)
    if wanted is None and items.dtype.char in "dD" and not core_device(device).has_double:
        items = without_doubles(items)
    if items.ndim == 0 and kind_of(items.dtype) != "V":
        return clave.full((), items[()], items.dtype, device=device)
    return holding(uploaded(items, core_device(device)))


def asarray_as(value: ArrayLike, device: Device | None, dtype: DTypeLike) -> Array:
    """As NumPy converts, whatever is lost."""
    if not isinstance(value, Array):
        return from_host(value, device, dtype)
    return as_type(value, dtype_on(value.device, dtype))


def as_type(array: Array, dtype: DTypeLike) -> Array:
    """The array itself if it has that type."""
    return array if array.dtype == dtype else array.astype(dtype)


def array_of(value: ArrayLike, device: Device | None = None) -> Array:
    if isinstance(value, Array):
        return value
    kind = type(value)
    if kind not in (numpy.ndarray, numpy.memmap) and (
        hasattr(kind, "__array_ufunc__") or kind is numpy.poly1d
    ):
        raise ForeignOperand(f"an operand is a {kind.__name__}")
    return from_host(value, device)


def require_target(function: str, target: object) -> None:
    if not isinstance(target, Array):
        error = ForeignOperand if isinstance(target, numpy.ndarray) else UsageError
        raise error(f"{function} writes a clave.Array, not {type(target).__name__}")


def arrays(*values: ArrayLike) -> list[Array]:
    """All on the device of the first that has one."""
    if all(isinstance(value, Array) for value in values):
        return list(values)  # type: ignore[arg-type]
    device = device_of(*values)
    return [array_of(value, device) for value in values]


def operands(*values: Any, device: Device | None = None) -> list[Any]:
    """As `arrays`, but numbers stay, so that they promote as in NumPy. One at least becomes an array."""
    device = device_of(*values) or device
    given = [
        value if is_python_number(value) or isinstance(value, numpy.number) else array_of(value, device)
        for value in values
    ]
    return (
        given
        if any(isinstance(each, Array) for each in given)
        else [array_of(each, device) for each in given]
    )


def like_scalar(given: object, result: Array) -> Array:
    """NumPy gives a scalar back from some functions that else give an array."""
    result._is_scalar = getattr(given, "_is_scalar", False) and result.ndim == 0
    return result


def viewable(value: ArrayLike) -> Array:
    """An array to take a view of. That of a scalar shows a copy."""
    array = array_of(value)
    return holding(array._value.copy()) if array._is_scalar else array


def reduced(name: str, array: Array, axes: tuple[int, ...], keepdims: bool = False, **more: Any) -> Array:
    """The registry's reduction, which waits for nothing."""
    axis = axes[0] if len(axes) == 1 else _core.List([len(axes)], list(axes))
    return holding(OPERATIONS[name].call(array._value, axis, keepdims=bool(keepdims), **more))


def require_cast(function: str, source: NumpyType, target: NumpyType, casting: Any = "same_kind") -> None:
    # NumPy knows too little of bfloat16.
    own, wanted = (numpy.dtype("f2") if kind_of(x) != x.kind else x for x in (source, target))
    if not numpy.can_cast(own, wanted, casting):
        raise UnsupportedError(f"{function}: {source} cannot be cast to {target} with casting={casting!r}")


def finish(function: str, result: Array, out: Any = None, casting: str = "same_kind") -> Array:
    """A function's result, of which nothing else is a view: in `out`, or as a scalar if it has rank 0."""
    if out is None:
        return result if result._value.shape else frozen(Array, result._value)
    if not isinstance(out, Array | numpy.ndarray):
        raise UsageError(f"{function}: out is an array, not {type(out).__name__}")
    if out.shape != result.shape:
        raise UsageError(f"{function}: the result has shape {result.shape}, but out has {out.shape}")
    require_cast(function, result.dtype, out.dtype, casting)
    out[...] = as_type(result, out.dtype) if isinstance(out, Array) else numpy.asarray(result)
    return out  # type: ignore[return-value]
