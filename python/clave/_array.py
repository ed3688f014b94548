"""The array."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core, _numpy, _scalars, _subscript, _swaps
from ._device import Device, core_device
from ._errors import UsageError
from ._operands import OPERATIONS, device_among, uploaded, with_shortcut
from ._operators import arithmetic, binary, equality, reflected, unary
from ._types import NumpyType, ShapeLike, core_type, extents, integers, numpy_type


class _Mapped:
    """The base of a mapped NumPy array, which so keeps the mapping for as long as any view of it lives."""

    def __init__(self, mapping: _core.Mapping, size: int, writable: bool) -> None:
        self.mapping = mapping
        data = (mapping.address, not writable)
        self.__array_interface__ = {"version": 3, "shape": (size,), "typestr": "|u1", "data": data}


class Array(_swaps.Swappable):
    """Items on a device, with NumPy's operators and subscripts. Make one with `clave.array`.

    A result is pending until its items are needed, so that a chain runs in few kernels. It always has the
    items that it would have had if computed at once.
    """

    __slots__ = ()

    def __init__(self) -> None:
        raise TypeError("make an Array with clave.array(items), or a source such as clave.zeros(shape)")

    @staticmethod
    def uninitialized(
        shape: ShapeLike, dtype: DTypeLike | None = None, *, device: Device | None = None
    ) -> Array:
        """An array with any contents, by default of `float32`."""
        return holding(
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

    @property
    def real(self) -> Array:
        """The real parts, as a view. Of real items, the array itself."""
        return self._parts(0) if self._value.dtype.scalar.startswith("complex") else self

    @real.setter
    def real(self, value: ArrayLike) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Array:
        """The imaginary parts, as a view. Of real items, read-only zeros."""
        if self._value.dtype.scalar.startswith("complex"):
            return self._parts(1)
        zeros: Any = OPERATIONS["imag"].call(self._value)
        return holding(zeros.read_only())

    @imag.setter
    def imag(self, value: ArrayLike) -> None:
        if not self._value.dtype.scalar.startswith("complex"):
            raise UsageError(f"imag: an array of {self.dtype} has no imaginary parts to set")
        self.imag[...] = value

    def _parts(self, which: int) -> Array:
        part = np.finfo(self.dtype).dtype
        # An axis of its own for the two parts suits any strides, if there is room for one.
        result: Array = (
            self[..., None].view(part)[..., which] if self.ndim < 8 else self.view(part)[..., which::2]
        )
        return result

    def conj(self) -> Array:
        """The complex conjugates."""
        return holding(OPERATIONS["conj"].call(self._value))

    def transpose(self, *axes: ShapeLike) -> Array:
        """A view with the axes in this order, or reversed."""
        return holding(
            OPERATIONS["transpose"].call(self._value, *(n for each in axes for n in integers(each)))
        )

    def reshape(self, *shape: ShapeLike) -> Array:
        """The items in another shape, in which one extent may be -1: a view if possible, and else a copy."""
        return holding(
            OPERATIONS["reshape"].call(self._value, *(n for each in shape for n in integers(each)))
        )

    def view(self, dtype: DTypeLike) -> Array:
        """The same bytes as another type. The last axis changes length when the sizes differ."""
        return holding(self._value.view_as(core_type(dtype)))

    def astype(self, dtype: DTypeLike) -> Array:
        """A copy with the items converted, as by `clave.cast`."""
        return holding(OPERATIONS["cast"].call(self._value, core_type(dtype)))

    def clone(self) -> Array:
        """A contiguous copy."""
        return (+self).compute()

    def compute(self) -> Array:
        """Queue the work for a pending array now, without waiting for it, and give the array itself."""
        self._value.compute()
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
            self._value.copy_to(host)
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
        self._value.copy_to(host)
        return np.asarray(host, dtype)

    def __array_ufunc__(self, function: np.ufunc, method: str, *given: object, **options: object) -> object:
        return _numpy.call_ufunc(self, function, method, given, options)

    def __array_function__(self, function: Any, types: Any, given: Any, options: Any) -> object:
        return _numpy.call_function(function, types, given, options)

    def _subscripted(self, key: object) -> Any:
        result = holding(_subscript.get(self._value, key))
        _swaps.note_subscript(self, key, result)
        if not _subscript.picks_one_item(key, result._value):
            return result
        return traced_scalar(+result) if _core.is_tracing() else _numpy.read_only_copy(result)[()]

    __getitem__ = with_shortcut("subscript", _subscripted)

    def __setitem__(self, key: object, value: ArrayLike) -> None:
        _swaps.store(self, key, value)

    def __contains__(self, item: object) -> bool:
        return item in np.asarray(self)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array of rank 0 has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        # One copy serves a vector, for as long as nothing writes it.
        host = _numpy.read_only_copy(self) if self.ndim == 1 else None
        writes = self._value.write_count
        return (
            host[row] if host is not None and self._value.write_count == writes else self[row]
            for row in range(len(self))
        )

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __repr__(self) -> str:
        items = np.array2string(np.asarray(self), separator=", ", prefix="clave.array(")
        return f"clave.array({items}, dtype={self.dtype})"

    def __copy__(self) -> Array:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Array:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return array, (np.asarray(self),)

    def __imatmul__(self, other: ArrayLike) -> Array:
        self[...] = self @ other
        return self

    def __pos__(self) -> Array:
        return holding(self._value.copy())

    __neg__ = unary("negative")
    __abs__ = unary("abs")
    __invert__ = unary("invert")
    __matmul__ = binary("matmul")
    __rmatmul__ = reflected("matmul")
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


class TracedScalar(_scalars.ScalarOperators, Array):
    """An array that stands for a NumPy scalar while a function is traced."""

    __slots__ = ("_is_scalar",)


def traced_scalar(array: Array) -> Any:
    return _scalars.marked(TracedScalar, array)


def holding(view: Any) -> Array:
    result = object.__new__(Array)
    result._value = view
    return result


def compute(*arrays: ArrayLike) -> tuple[Array, ...]:
    """Queue the work for these arrays together, so that they share kernels and reads, and give them."""
    given = [
        each if isinstance(each, Array) else holding(uploaded(each, device_among(*arrays))) for each in arrays
    ]
    _core.compute([each._value for each in given])
    return tuple(given)


def explain(*arrays: ArrayLike) -> str:
    """The kernels that these arrays still need, and what each reads and writes. It runs nothing."""
    return _core.explain([each._value for each in arrays if isinstance(each, Array)])


def array(items: ArrayLike, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """A copy on the device of whatever `numpy.asarray` takes, with the type and shape that it would give."""
    if isinstance(items, Array) and device in (None, items.device):
        return items.clone() if dtype is None else items.astype(dtype).compute()
    return holding(uploaded(items, core_device(device), dtype))
