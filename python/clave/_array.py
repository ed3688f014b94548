"""The array."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core, _numpy, _subscript, _swaps
from ._device import Device, core_device
from ._errors import UsageError
from ._operands import uploaded, written
from ._operators import OPERAND_TYPES, arithmetic, binary, equality, like, product, unary
from ._types import NumpyType, ShapeLike, axis_of, core_type, extents, integers, numpy_type


class _Mapped:
    """The base of a mapped NumPy array, which so keeps the mapping for as long as any view of it lives."""

    def __init__(self, mapping: _core.Mapping, size: int, writable: bool) -> None:
        self.mapping = mapping
        data = (mapping.address, not writable)
        self.__array_interface__ = {"version": 3, "shape": (size,), "typestr": "|u1", "data": data}


class Array(_swaps.Swappable):
    """Items on a device, with NumPy's operators and subscripts. Make one with `clave.array`.

    An element-wise result is pending until its items are needed, so that a chain runs as one kernel. It
    always has the items that it would have had if computed at once.
    """

    __slots__ = ()

    def __init__(self) -> None:
        raise TypeError("make an Array with clave.array(items), or a source such as clave.zeros(shape)")

    @staticmethod
    def uninitialized(
        shape: ShapeLike, dtype: DTypeLike | None = None, *, device: Device | None = None
    ) -> Array:
        """An array with any contents, by default of `float32`."""
        return owning(
            _core.View.uninitialized(core_device(device), core_type(dtype, default="float32"), extents(shape))
        )

    @property
    def device(self) -> Device:
        """Where the items are."""
        return Device(self._value.device)

    @property
    def dtype(self) -> NumpyType:
        """The items' NumPy type."""
        return numpy_type(self._value.dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        """The extents, rows first."""
        return tuple(self._value.shape)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._value.shape)

    @property
    def size(self) -> int:
        """The number of items."""
        return math.prod(self._value.shape)

    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
        return self.transpose()

    def transpose(self, *axes: ShapeLike) -> Array:
        """A view with the axes in this order, or reversed."""
        shape, view = self._value.shape, self._value.view()
        order = list(range(len(shape)))
        wanted = [axis_of(axis, shape) for each in axes for axis in integers(each)] or order[::-1]
        if sorted(wanted) != order:
            raise UsageError(f"transpose: {tuple(wanted)} does not name each axis of shape {self.shape} once")
        for place, axis in enumerate(wanted):
            found = order.index(axis)
            view = view.transpose(place, found)
            order[place], order[found] = axis, order[place]
        return like(self, self._value.alias(view))

    def reshape(self, *shape: ShapeLike) -> Array:
        """A view of contiguous items in another shape, in which one extent may be -1. It never copies."""
        given = _subscript.resolved_shape([n for each in shape for n in integers(each)], self.size)
        return like(self, self._value.alias(self._value.view().reshape(extents(given))))

    def view(self, dtype: DTypeLike) -> Array:
        """The same bytes as another type. The last axis changes length when the sizes differ."""
        return like(self, self._value.alias(self._value.view().view_as(core_type(dtype))))

    def astype(self, dtype: DTypeLike) -> Array:
        """A copy with the items converted, as by `clave.cast`."""
        return like(self, _core.Value.cast(core_type(dtype), self._value))

    def clone(self) -> Array:
        """A contiguous copy."""
        return like(self, _core.Value.cast(self._value.dtype, self._value)).compute()

    def compute(self) -> Array:
        """Issue the work for a pending array now, without waiting for it, and give the array itself."""
        self._value.view()
        return self

    def item(self) -> Any:
        """The only item, as a Python value."""
        if self.size != 1:
            raise UsageError(
                f"shape {self.shape} has {self.size} items, not one; index it, or use any or all"
            )
        return np.asarray(self).item()

    def to_numpy(self) -> NDArray[Any]:
        """A copy on the host, as `numpy.asarray` gives. Matplotlib looks for this name."""
        return np.asarray(self)

    def copy_to(self, host: NDArray[Any]) -> None:
        """Copy the items into a NumPy array of the same shape and type."""
        if not isinstance(host, np.ndarray) or (host.shape, host.dtype) != (self.shape, self.dtype):
            raise UsageError(f"copy_to takes a NumPy array of shape {self.shape} and type {self.dtype}")
        if host.flags.c_contiguous:
            self._value.view().copy_to(host)
        else:
            host[...] = np.asarray(self)

    def map_read(self) -> NDArray[Any]:
        """A read-only NumPy array over contiguous items. While it lives, a write to them is refused."""
        return self._map(False)

    def map_write(self) -> NDArray[Any]:
        """A writable NumPy array over contiguous items. While it lives, the device cannot use them."""
        return self._map(True)

    def _map(self, writable: bool) -> NDArray[Any]:
        mapping = self._value.map(writable)
        if self.size == 0:
            return np.empty(self.shape, self.dtype)
        memory = _Mapped(mapping, self.size * self.dtype.itemsize, writable)
        return np.asarray(memory).view(self.dtype).reshape(self.shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise UsageError("the items are on a device, so NumPy needs a copy; map_read() may spare one")
        host = np.empty(self.shape, self.dtype)
        self._value.view().copy_to(host)
        return np.asarray(host, dtype)

    def __array_ufunc__(self, function: np.ufunc, method: str, *given: object, **options: object) -> object:
        return _numpy.call_ufunc(self, function, method, given, options)

    def __array_function__(self, function: Any, types: Any, given: Any, options: Any) -> object:
        return _numpy.call_function(function, types, given, options)

    def __getitem__(self, key: object) -> Any:
        result = like(self, _subscript.get(self._value, key))
        _swaps.note_subscript(self, key, result)
        return _numpy.read_only_copy(result)[()] if _subscript.picks_one_item(key, result._value) else result

    def __setitem__(self, key: object, value: ArrayLike) -> None:
        _subscript.put(self._value, key, _swaps.value_to_store(self, key, value))

    def __contains__(self, item: object) -> bool:
        return item in np.asarray(self)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array of rank 0 has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        # One copy serves a vector, for as long as nothing writes it.
        host = _numpy.read_only_copy(self) if self.ndim == 1 else None
        writes = self._value.writes
        return (
            host[row] if host is not None and self._value.writes == writes else self[row]
            for row in range(len(self))
        )

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __repr__(self) -> str:
        items = np.array2string(np.asarray(self), separator=", ", prefix="clave.array(")
        return f"clave.array({items}, dtype={self.dtype})"

    def __copy__(self) -> Array:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Array:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return array, (np.asarray(self),)

    def __matmul__(self, other: ArrayLike) -> Array:
        return like(self, product(self, other)) if isinstance(other, OPERAND_TYPES) else NotImplemented

    def __rmatmul__(self, other: ArrayLike) -> Array:
        return like(self, product(other, self)) if isinstance(other, OPERAND_TYPES) else NotImplemented

    def __imatmul__(self, other: ArrayLike) -> Array:
        self[...] = self @ other
        return self

    def __pos__(self) -> Array:
        return like(self, _core.Value.cast(self._value.dtype, self._value))

    __neg__ = unary("negative")
    __abs__ = unary("abs")
    __invert__ = unary("invert")
    __eq__ = equality("equal")  # type: ignore[assignment]
    __ne__ = equality("not_equal")  # type: ignore[assignment]
    __lt__ = binary("less")
    __le__ = binary("less_equal")
    __gt__ = binary("greater")
    __ge__ = binary("greater_equal")
    __add__, __radd__, __iadd__ = arithmetic("add")
    __sub__, __rsub__, __isub__ = arithmetic("subtract")
    __mul__, __rmul__, __imul__ = arithmetic("multiply")
    __truediv__, __rtruediv__, __itruediv__ = arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = arithmetic("floor_divide")
    __mod__, __rmod__, __imod__ = arithmetic("remainder")
    __pow__, __rpow__, __ipow__ = arithmetic("power")
    __and__, __rand__, __iand__ = arithmetic("bitwise_and")
    __or__, __ror__, __ior__ = arithmetic("bitwise_or")
    __xor__, __rxor__, __ixor__ = arithmetic("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = arithmetic("left_shift")
    __rshift__, __rrshift__, __irshift__ = arithmetic("right_shift")


def holding(value: _core.Value) -> Array:
    result = object.__new__(Array)
    result._value = value
    return result


def owning(view: _core.View) -> Array:
    return holding(_core.Value.own(view))


def target(out: Array | None) -> _core.View | None:
    """The items of an operation's `out`."""
    return None if out is None else written(out)


def result(view: _core.View, out: Array | None) -> Array:
    """What an operation gives, from the view that it filled."""
    return owning(view) if out is None else out


def array(items: ArrayLike, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """A copy on the device of whatever `numpy.asarray` takes, with the type and shape that it would give."""
    if isinstance(items, Array) and device in (None, items.device):
        return items.clone() if dtype is None else items.astype(dtype).compute()
    return holding(uploaded(items, core_device(device), dtype))
