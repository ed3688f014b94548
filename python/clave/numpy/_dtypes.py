"""Item types, which are NumPy's own objects, and what a device has of them."""

from __future__ import annotations

import functools
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike

from .._array import Array
from .._device import Device, core_device
from .._device import devices as all_devices
from .._errors import UsageError
from .._types import NumpyType, kind_of, numpy_dtype
from ._common import (
    array_of,
    default_float,
    device_of,
    dtype_on,
    is_python_number,
    require_cast,
    stand_in,
)

# fmt: off
__all__ = [
    "__array_namespace_info__", "astype", "can_cast", "finfo", "iinfo", "iscomplexobj", "isdtype",
    "isrealobj", "isscalar", "result_type",
]
# fmt: on

_STANDARD = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"
_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}
_RANKS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


def _dtype_of(value: Any) -> NumpyType:
    if isinstance(value, Array | numpy.ndarray | numpy.generic):
        return value.dtype
    return dtype_on(None, value)


def is_fortran(function: str, order: str | None, array: Array | None = None) -> bool:
    """Whether `order` asks for columns first. What Clave computes has rows first under 'K'."""
    order = order and order.upper()
    if order not in (None, "C", "F", "A", "K"):
        raise UsageError(f"{function}: order is 'C', 'F', 'A' or 'K', not {order!r}")
    if order == "A" and array is not None:
        return array.flags.f_contiguous and not array.flags.c_contiguous
    return order == "F"


def converted(
    a: Array,
    dtype: DTypeLike,
    order: str = "K",
    casting: str = "unsafe",
    subok: bool = True,
    copy: bool = True,
) -> Array:
    """`Array.astype` with NumPy's options. There are no subclasses for `subok` to keep."""
    wanted, in_columns = dtype_on(a.device, dtype), is_fortran("astype", order, a)
    require_cast("astype", a.dtype, wanted, casting)
    if not copy and wanted == a.dtype and (order not in "CFcf" or a.flags[order.upper()]):
        return a
    return a.T.astype(wanted).T if in_columns else a.astype(wanted)


def astype(x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: Device | None = None) -> Array:
    """The items as another type. With `copy=False`, an array that needs no change is given back itself."""
    array = array_of(x, device)
    return converted(array if device is None else array.to_device(device), dtype, copy=copy)


def result_type(*arrays_and_dtypes: Any) -> NumpyType:
    """The type in which these meet. A Python number counts only by its kind."""
    if not arrays_and_dtypes:
        raise UsageError("result_type takes at least one array or type")
    numbers = [numpy.dtype(each.__class__) for each in arrays_and_dtypes if is_python_number(each)]
    types = [_dtype_of(each) for each in arrays_and_dtypes if not is_python_number(each)]
    common: NumpyType = numpy.result_type(*(types or numbers))
    for number in numbers:
        if _RANKS[number.kind] > _RANKS.get(kind_of(common), 3):
            is_inexact = kind_of(common) == "f"
            common = numpy.promote_types(common, "complex64") if is_inexact else number
    if common.char not in "dD" or any(each.char in "dD" for each in types):
        return common
    return stand_in(device_of(*arrays_and_dtypes), common)


def can_cast(from_: Any, to: DTypeLike, casting: Any = "safe") -> bool:
    """Whether items of this array or type convert to another under that rule."""
    return bool(numpy.can_cast(_dtype_of(from_), numpy_dtype(to), casting))


class finfo:
    """The limits of a floating type, or of a complex one's parts. Its numbers are Python's."""

    bits: int
    dtype: NumpyType
    eps: float
    max: float
    min: float
    smallest_normal: float

    def __init__(self, type: Any, /) -> None:
        self._facts = numpy.finfo(_dtype_of(type))

    def __getattr__(self, name: str) -> Any:
        fact = getattr(object.__getattribute__(self, "_facts"), name)
        return fact.item() if isinstance(fact, numpy.generic) else fact

    def __repr__(self) -> str:
        return repr(self._facts)


def iinfo(type: Any, /) -> numpy.iinfo[Any]:
    """The limits of an integer type, or of an array's."""
    return numpy.iinfo(_dtype_of(type))


def isdtype(dtype: DTypeLike, kind: Any) -> bool:
    """Whether a type is of this kind, such as 'real floating', or is this type, or any of a tuple of them."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return bool(numpy.dtype(dtype) == kind)
    if kind not in _KINDS:
        raise UsageError(f"isdtype: kind is a type or one of {', '.join(map(repr, _KINDS))}, not {kind!r}")
    return kind_of(numpy.dtype(dtype)) in _KINDS[kind]


def iscomplexobj(x: ArrayLike) -> bool:
    """Whether its type is complex."""
    return x.dtype.kind == "c" if isinstance(x, Array) else numpy.iscomplexobj(x)


def isrealobj(x: ArrayLike) -> bool:
    """Whether its type is not complex."""
    return not iscomplexobj(x)


def isscalar(element: object) -> bool:
    """Whether it is a number, or an array that stands for one, such as a sum or an item."""
    return element._is_scalar if isinstance(element, Array) else numpy.isscalar(element)


@functools.cache
def _opened_devices() -> tuple[Device, ...]:
    return tuple(Device.open(each.id) for each in all_devices())


class Info:
    """What the Array API lets a program ask of the library."""

    def capabilities(self) -> dict[str, Any]:
        """Which optional parts of the standard there are."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 8}

    def default_device(self) -> Device:
        """Where arrays are made unless `device` is given."""
        return Device(core_device(None))

    def devices(self) -> tuple[Device, ...]:
        """Every device, opened."""
        return _opened_devices()

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, NumpyType]:
        """The types of arrays that are made without one."""
        return {
            "real floating": default_float(device),
            "complex floating": dtype_on(device, complex),
            "integral": numpy.dtype("int64"),
            "indexing": numpy.dtype("int64"),
        }

    def dtypes(self, *, device: Device | None = None, kind: Any = None) -> dict[str, NumpyType]:
        """The standard's types that the device has, or those of a kind."""
        held = [dtype for dtype in map(numpy.dtype, _STANDARD.split()) if stand_in(device, dtype) == dtype]
        return {dtype.name: dtype for dtype in held if kind is None or isdtype(dtype, kind)}


def __array_namespace_info__() -> Info:
    """What the Array API lets a program ask of the library."""
    return Info()
