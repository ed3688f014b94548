"""The array."""

from __future__ import annotations

import math
from collections.abc import Iterator
from numbers import Complex, Integral, Real
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _capsules, _core, _layout, _numpy, _printing, _scalars, _subscript, _swaps
from ._device import Device, Event, core_device, described_device, description_of
from ._errors import UsageError
from ._host_array import HostArray, matching_items, start_copy
from ._methods import NumpyMethods, namespace
from ._operands import OPERATIONS, device_among, uploaded, with_shortcut
from ._operators import arithmetic, binary, computed, equality, like, reflected, unary
from ._types import NumpyType, ShapeLike, core_type, extents, integers, is_number, numpy_type


class _Mapped:
    """The base of a mapped NumPy array, which so keeps the mapping for as long as any view of it lives."""

    def __init__(self, mapping: _core.Mapping, size: int, writable: bool) -> None:
        self.mapping = mapping
        data = (mapping.address, not writable)
        self.__array_interface__ = {"version": 3, "shape": (size,), "typestr": "|u1", "data": data}


class Array(_swaps.Swappable, NumpyMethods):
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
    def itemsize(self) -> int:
        """The bytes of one item."""
        return self._value.dtype.size

    @property
    def nbytes(self) -> int:
        """The bytes of all items."""
        return self.size * self.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """The bytes from one item to the next along each axis."""
        return tuple(stride * self.itemsize for stride in self._value.strides)

    @property
    def flags(self) -> _layout.Flags:
        """Whether it is `c_contiguous`, `f_contiguous` and `writeable`."""
        return _layout.flags_of(self._value)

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
        return like(self, zeros.read_only(), self._is_scalar)

    @imag.setter
    def imag(self, value: ArrayLike) -> None:
        if not self._value.dtype.scalar.startswith("complex"):
            raise UsageError(f"imag: an array of {self.dtype} has no imaginary parts to set")
        self.imag[...] = value

    def _parts(self, which: int) -> Array:
        if self._is_scalar:
            return computed(self, OPERATIONS[("real", "imag")[which]].call(self._value))
        part = np.finfo(self.dtype).dtype
        # An axis of its own for the two parts suits any strides, if there is room for one.
        result: Array = (
            self[..., None].view(part)[..., which] if self.ndim < 8 else self.view(part)[..., which::2]
        )
        return result

    def conj(self) -> Array:
        """The complex conjugates."""
        return computed(self, OPERATIONS["conj"].call(self._value))

    def transpose(self, *axes: ShapeLike | None) -> Array:
        """A view with the axes in this order, or reversed."""
        order = (n for each in axes if each is not None for n in integers(each))
        return like(self, OPERATIONS["transpose"].call(self._value, *order), self._is_scalar)

    def reshape(self, *shape: ShapeLike, **options: Any) -> Array:
        """The items in another shape, in which one extent may be -1: a view if possible, and else a copy.

        It takes `order` and `copy` as `clave.numpy.reshape` does.
        """
        extents = [n for each in shape for n in integers(each)]
        if options or self._is_scalar:
            return cast(Array, namespace().reshape(self, extents, **options))
        return holding(OPERATIONS["reshape"].call(self._value, *extents))

    def view(self, dtype: DTypeLike | None = None) -> Array:
        """The same bytes, or those as another type. The last axis changes length when the sizes differ."""
        return holding(self._value.view_as(self._value.dtype if dtype is None else core_type(dtype)))

    def astype(self, dtype: DTypeLike, *given: Any, **options: Any) -> Array:
        """A copy with the items converted, as by `clave.cast`. It takes the options of NumPy's too."""
        if given or options or dtype is float or dtype is complex:
            return cast(Array, namespace()._dtypes.converted(self, dtype, *given, **options))
        return like(self, OPERATIONS["cast"].call(self._value, core_type(dtype)), self._is_scalar)

    def clone(self) -> Array:
        """A contiguous copy."""
        return holding(self._value.copy()).compute()

    def compute(self) -> Array:
        """Queue the work for a pending array now, without waiting for it, and give the array itself."""
        self._value.compute()
        return self

    def item(self, *position: Any) -> Any:
        """The only item, or the one at these indices or this row-major position, as a Python value."""
        if len(position) == 1 and not isinstance(position[0], tuple):
            return self.flat[position[0]].item()
        picked = self[position[0] if len(position) == 1 else position] if position else self
        return picked._host_item().item() if isinstance(picked, Array) else picked.item()

    def tolist(self) -> Any:
        """The items as nested lists of Python values."""
        return np.asarray(self).tolist()

    def tobytes(self, order: Literal["C", "F", "A"] = "C") -> bytes:
        """The items' bytes, in row-major order or in `order`."""
        return np.asarray(self.ravel(order)).tobytes()

    def get(self) -> NDArray[Any]:
        """A copy on the host, as in CuPy."""
        return np.asarray(self)

    def to_numpy(self) -> NDArray[Any]:
        """A copy on the host, as `numpy.asarray` gives. Matplotlib looks for this name."""
        return np.asarray(self)

    def copy_to(self, host: NDArray[Any] | HostArray) -> None:
        """Copy the items into a NumPy array or a `HostArray` of the same shape and type."""
        host = matching_items("copy_to", host, self._value)
        if host.flags.c_contiguous:
            self._value.copy_to(host)
        else:
            host[...] = np.asarray(self)

    def copy_to_async(self, host: NDArray[Any] | HostArray) -> Event:
        """Queue a copy to a `HostArray` or a contiguous part of one. Read that once the event is done."""
        return start_copy(self._value, host, to_host=True)

    def copy_from_async(self, host: NDArray[Any] | HostArray) -> Event:
        """Queue a copy from a `HostArray` or a contiguous part of one. Change that once the event is done."""
        return start_copy(self._value, host, to_host=False)

    def to_device(self, device: Device, /, *, stream: None = None) -> Array:
        """The array itself if it is on that device, and else a copy there."""
        if stream is not None:
            raise UsageError(f"to_device: stream must be None, not {stream!r}; a device has one queue")
        if not isinstance(device, Device):
            raise TypeError(f"to_device takes a clave.Device, from Device.open(selector), not {device!r}")
        if device == self.device:
            return self
        return like(self, _core.copy_to_device(self._value, device._handle), self._is_scalar)

    def __dlpack__(
        self,
        /,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[Any, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _capsules.capsule_of(self._value, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[_capsules.DeviceType, int]:
        return _capsules.device_of(self._value)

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
        if hasattr(self, "_fetch"):
            return np.array(self._fetch(), dtype)
        host = np.empty(self.shape, self.dtype)
        self._value.copy_to(host)
        return np.asarray(host, dtype)

    def __array_ufunc__(self, function: np.ufunc, method: str, *given: object, **options: object) -> object:
        return _numpy.call_ufunc(function, method, given, options)

    def __array_function__(self, function: Any, types: Any, given: Any, options: Any) -> object:
        return _numpy.call_function(self, function, types, given, options)

    def _subscripted(self, key: object) -> Any:
        key = _subscript.with_integers(key)
        result = holding(_subscript.get(self._value, key))
        if not _subscript.picks_one_item(key, result._value):
            _swaps.note_subscript(self, key, result)
            return +result if self._is_scalar and result.ndim else result
        if not self._has_numbers() and not _core.is_tracing():
            return _numpy.read_only_copy(result)[()]
        return _scalars.frozen(Array, result._value.copy())

    def _has_numbers(self) -> bool:
        """Or else structs or vectors, whose fields only the host's scalars can show."""
        return is_number(self._value.dtype)

    __getitem__ = with_shortcut("subscript", _subscripted)

    def __setitem__(self, key: object, value: ArrayLike) -> None:
        _swaps.store(self, _subscript.with_integers(key), value)

    def __contains__(self, item: object) -> bool:
        return bool((self == item).any()) if self._has_numbers() else item in np.asarray(self)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array of rank 0 has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1 and self._has_numbers():
            return _scalars.items_of(self, _subscript.get)
        # One copy serves a vector of structs, for as long as nothing writes it.
        host = _numpy.read_only_copy(self) if self.ndim == 1 else None
        writes = self._value.write_count
        return (
            host[row] if host is not None and self._value.write_count == writes else self[row]
            for row in range(len(self))
        )

    def __repr__(self) -> str:
        return _printing.as_repr(self)

    def __str__(self) -> str:
        return _printing.as_str(self)

    def __format__(self, spec: str) -> str:
        if self.ndim == 0:
            return format(self._host_item(), spec)
        if spec:
            raise TypeError(f"the format {spec!r} is for one number, not an array of shape {self.shape}")
        return str(self)

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._host_item()) if digits is None else self.round(digits)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` takes a scalar for one of the `numbers` that NumPy's is."""
        return _NUMBER_CLASSES.get(self._value.dtype.scalar[:3], Array) if self._is_scalar else Array

    def __hash__(self) -> int:
        if not self._is_scalar:
            raise TypeError("unhashable type: 'clave.Array'")
        return hash(self._host_item())

    def __copy__(self) -> Array:
        return (+self if self._is_scalar else self.clone()).compute()

    def __deepcopy__(self, memo: object) -> Array:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_array, (np.asarray(self), description_of(self.device), self._is_scalar)

    def __imatmul__(self, other: ArrayLike) -> Array:
        self[...] = self @ other
        return self

    def __pos__(self) -> Array:
        return computed(self, self._value.copy())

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


_NUMBER_CLASSES: dict[str, type] = {
    start: number.register(type("Array", (Array,), {"__slots__": (), "__module__": Array.__module__}))
    for number, starts in [(Integral, ("int", "uin")), (Real, ("flo", "bfl")), (Complex, ("com",))]
    for start in starts
}


def holding(view: Any) -> Array:
    result = object.__new__(Array)
    result._value = view
    return result


def _unpickle_array(items: NDArray[Any], device: tuple[str, str, int], is_scalar: bool) -> Array:
    result = array(items, device=described_device(*device))
    return _scalars.frozen(Array, result._value) if is_scalar else result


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
    if isinstance(items, Array) and dtype is None:
        return holding(_core.copy_to_device(items._value, core_device(device)))
    return holding(uploaded(items, core_device(device), dtype))
