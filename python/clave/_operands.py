"""What may stand for an array, and how it reaches a device."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._errors import UnsupportedError, UsageError
from ._types import NumpyType, core_type, kind_of, numpy_dtype, numpy_type
from ._variables import Variable


class OnDevice(_core.Items):
    """The state of an `Array`, for the modules that it builds on."""

    __slots__ = ("__weakref__",)
    _value: _core.View
    _is_scalar: bool


F = TypeVar("F", bound=Callable[..., Any])
Number: TypeAlias = bool | int | float | complex

OPERATIONS = {operation.name: operation for operation in _core.Operation.all()}

# What must run before a driver makes its first object.
before_drivers: list[Callable[[], None]] = []


def with_shortcut(name: str, general: F, *, reflected: bool = False) -> F:
    """The same function, but the core makes an operation's plainest calls by itself."""
    made = cast(F, _core.shortcut(OPERATIONS[name], general, reflected))
    return made if made is general else cast(F, functools.update_wrapper(made, general))


def prepare_drivers() -> None:
    while before_drivers:
        before_drivers.pop()()


@functools.cache
def default_device() -> _core.Device:
    prepare_drivers()
    return _core.Device.best()


def _has_masked_items(value: object, depth: int) -> bool:
    if isinstance(value, list | tuple):
        return depth > 1 and any(_has_masked_items(row, depth - 1) for row in value)
    return isinstance(value, np.ma.MaskedArray) and b"\1" in np.ma.getmask(value).tobytes()


def require_unmasked(value: object, rank: int) -> None:
    # NumPy imports that module only for a program that uses it.
    if "numpy.ma" in sys.modules and _has_masked_items(value, rank):
        raise UsageError("a device has no masked items; give the array's compressed() or filled(value)")


def plain_number(value: object) -> Number | None:
    """The Python number that this is or holds."""
    if type(value) is Variable or isinstance(value, int | float | complex):
        return value  # type: ignore[return-value]
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0 and kind_of(value.dtype) in "biufc":
        require_unmasked(value, 0)
        number: Number = value.item()
        convert: Any = {"f": float, "c": complex}.get(kind_of(value.dtype))
        return number if convert is None else cast(Number, convert(number))
    return None


def is_integer(value: object) -> bool:
    """Python's, NumPy's, or a scalar on a device."""
    if isinstance(value, OnDevice):
        return value._is_scalar and "int" in value._value.dtype.scalar
    return isinstance(value, int | np.integer)


def device_among(*values: object) -> _core.Device:
    for value in values:
        if isinstance(value, OnDevice):
            return value._value.device
        if isinstance(matrix := getattr(value, "_handle", None), _core.SparseMatrix):
            return matrix.device
    return default_device()


def _exact_fields(given: object, dtype: NumpyType) -> object:
    """Structs or vectors as NumPy takes them. It would round, wrap or parse a field, and spread a number."""
    if isinstance(given, list | tuple) and any(isinstance(each, OnDevice) for each in given):
        parts = [np.asarray(each) if isinstance(each, OnDevice) else each for each in given]
        given = parts if isinstance(given, list) else tuple(parts)
    if isinstance(given, np.ndarray | np.void) and kind_of(given.dtype) == "V":
        return given
    if isinstance(given, np.ndarray):
        given = given.tolist()
    item, lanes = dtype.base, core_type(dtype.base).lanes
    if lanes > 1 and isinstance(given, list | tuple) and given and plain_number(given[0]) is not None:
        given = (*given, 0) if len(given) == lanes == 3 else tuple(given)
    if isinstance(given, tuple) and item.names:
        if len(given) != len(item.names):
            raise UsageError(
                f"{given!r:.80} is not the {lanes if lanes > 1 else len(item.names)} parts of {item}"
            )
        return tuple(_exact_fields(part, item[i]) for i, part in enumerate(given))
    if isinstance(given, list | tuple):
        return [_exact_fields(each, item) for each in given]
    number = plain_number(given)
    if number is None or item.names:
        raise UsageError(f"{given!r:.80} cannot be stored as {item}")
    core_type(item).require_fit(number)
    return number


def host_items(host: object, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Contiguous and in the host's byte order, which takes no copy of an array that is so already."""
    wanted = None if dtype is None else numpy_dtype(dtype)
    if wanted is not None and wanted.names:
        host = _exact_fields(host, wanted)
    items = np.asarray(host, wanted)
    require_unmasked(host, items.ndim)
    if items.dtype.kind == "O" and items.ndim == 0:
        raise UnsupportedError(f"expected an array or a number, not {host!r:.80}")
    core_type(items.dtype)
    return np.asarray(items, items.dtype.newbyteorder("="), order="C")


def _as_float32(doubles: NDArray[Any]) -> NDArray[Any]:
    """Refuses numbers whose spread would be lost, by the first of the rules for a file's column."""
    with np.errstate(over="ignore"):
        floats = doubles.astype(np.float32)
    finite = np.isfinite(doubles)
    if not finite.any():
        return floats
    error, spread = np.abs(floats[finite] - doubles[finite]).max(), np.ptp(doubles[finite])
    # A spread far under the error is only the noise of doubles, as between 0.3 and 0.1 + 0.2.
    if np.isinf(error) or error / 2**20 < spread < error * 2**12:
        raise UsageError(
            f"the device has no doubles, and float32 would move these numbers by up to {error:g}; "
            "subtract their offset first, or ask for dtype='float32'"
        )
    return floats


def without_doubles(items: NDArray[Any]) -> NDArray[Any]:
    """For a device that has none."""
    if items.dtype == np.complex128:
        return np.stack([_as_float32(items.real), _as_float32(items.imag)], -1).view(np.complex64)[..., 0]
    return _as_float32(items) if items.dtype == np.float64 else items


def _items_for(device: _core.Device, host: object, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Host items, with floats for the doubles of numbers and lists on a device without those."""
    items = host_items(host, dtype)
    if dtype is not None or not isinstance(host, float | complex | list | tuple) or device.has_double:
        return items
    return without_doubles(items)


def uploaded(host: object, device: _core.Device, dtype: DTypeLike | None = None) -> _core.View:
    items = _items_for(device, host, dtype)
    view = _core.View.uninitialized(device, core_type(items.dtype), items.shape)
    view.copy_from(items)
    return view


def view_of(value: object, device: _core.Device | None = None) -> _core.View:
    """Even a number becomes an array."""
    return value._value if isinstance(value, OnDevice) else uploaded(value, device or default_device())


def operand(value: object, device: _core.Device) -> _core.View | _core.Scalar | Number:
    """A number stays one. A NumPy scalar keeps its type, or the nearest that Clave has."""
    if (number := plain_number(value)) is None:
        return view_of(value, device)
    if not isinstance(value, np.generic | np.ndarray):
        return number
    dtype = {"g": np.float64, "G": np.complex128}.get(value.dtype.char, value.dtype)
    return _core.Scalar(number, core_type(dtype))


def argument(value: object, device: _core.Device) -> object:
    """An operand, or anything else that an operation may take."""
    if isinstance(value, OnDevice):
        return value._value
    if value is None or value is ... or isinstance(value, str | slice):
        return value
    if (handle := getattr(value, "_handle", None)) is not None:
        return handle
    if callable(value):
        raise UsageError(f"a function here is one such as clave.sum, or a clave.Function, not {value!r:.80}")
    if isinstance(value, list | tuple):
        value = items = _items_for(device, value)
        # A short list may be an option, such as a range, and the registry uploads it if it is not.
        if items.size <= 16 and (items.dtype in (np.int64, np.float64) or items.size == 0):
            return _core.List(items.shape, items.ravel().tolist())
    return operand(value, device)


def target_of(array: object) -> _core.View:
    if not isinstance(array, OnDevice):
        raise UsageError(f"only a clave.Array can be written here, not {type(array).__name__}")
    return array._value


def host_items_as(value: object, target: _core.DType) -> NDArray[Any]:
    """Items may be narrowed, as in NumPy's in-place operators, but not to a lower kind of number."""
    wanted = numpy_type(target)
    if kind_of(wanted) == "V":
        # NumPy would match the fields of another struct by position, where the core checks their layout.
        return host_items(value, None if isinstance(value, np.ndarray | np.void) else wanted)
    items, order = np.asarray(value), {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}
    if (kind := kind_of(items.dtype)) not in order:
        return host_items(value)
    if items.size and order[kind] > order[kind_of(wanted)]:
        what = {"f": "floats", "c": "complex numbers"}.get(kind, "integers")
        advice = "take real, imag or abs" if kind == "c" else "cast them first"
        raise UsageError(f"{what} cannot be stored in an array of {wanted}; {advice}")
    return host_items(value, wanted)


def stored_argument(value: object, dtype: _core.DType, device: _core.Device) -> object:
    """A value that is to be stored in items of this type. Host items take the type before they travel."""
    is_on_host = not isinstance(value, OnDevice) and plain_number(value) is None
    return operand(host_items_as(value, dtype) if is_on_host else value, device)
