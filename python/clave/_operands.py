"""What may stand for an array: how it reaches the device, and how it is stored in another."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._device import core_device
from ._errors import UsageError
from ._types import NumpyType, core_type, numpy_type


class OnDevice:
    """The state of an `Array`, for the modules that it builds on."""

    __slots__ = ("_value", "__weakref__")
    _value: _core.Value


Operand: TypeAlias = OnDevice | ArrayLike
Number: TypeAlias = bool | int | float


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
    if isinstance(value, int | float):
        return value
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0 and value.dtype.kind in "biuf":
        require_unmasked(value, 0)
        number: Number = value.item()
        return float(number) if value.dtype.kind == "f" else number
    return None


def device_among(*values: object) -> _core.Device:
    for value in values:
        if isinstance(value, OnDevice):
            return value._value.device
    return core_device(None)


def _exact_fields(given: object, dtype: NumpyType) -> object:
    """Structs or vectors as NumPy takes them. It would round, wrap or parse a field, and spread a number."""
    if isinstance(given, np.ndarray | np.void) and given.dtype.kind == "V":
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
    _core.Expr.number(number).cast(core_type(item))  # refuses one that does not fit
    return number


def host_items(host: object, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Contiguous and in the host's byte order, which takes no copy of an array that is so already."""
    if dtype is not None and np.dtype(dtype).names:
        host = _exact_fields(host, np.dtype(dtype))
    items = np.asarray(host, dtype)
    require_unmasked(host, items.ndim)
    if items.dtype.kind == "O" and items.ndim == 0:
        raise UsageError(f"expected an array or a number, not {host!r:.80}")
    core_type(items.dtype)
    return np.asarray(items, items.dtype.newbyteorder("="), order="C")


def _stand_in(doubles: NDArray[Any]) -> NDArray[Any]:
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


def items_for(device: _core.Device, host: object, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """The same, with `float32` for the `float64` of numbers and lists on a device without doubles."""
    items = host_items(host, dtype)
    is_unasked = dtype is None and items.dtype == np.float64 and isinstance(host, float | list | tuple)
    return _stand_in(items) if is_unasked and not device.info()["has_double"] else items


def uploaded(host: object, device: _core.Device, dtype: DTypeLike | None = None) -> _core.Value:
    items = items_for(device, host, dtype)
    view = _core.View.uninitialized(device, core_type(items.dtype), items.shape)
    view.copy_from(items)
    return _core.Value.own(view)


def _typed(value: object, number: Number) -> _core.Expr | Number:
    """A NumPy scalar keeps its type, or the nearest that Clave has."""
    if not isinstance(value, np.generic | np.ndarray):
        return number
    dtype = value.dtype
    if dtype.kind == "f":
        dtype = np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    return _core.Expr.scalar(number, core_type(dtype))


def operands(*values: object, near: object = None) -> list[_core.Value | _core.Expr | Number]:
    """Host arrays go to the device of the first array among the values, or else to that of `near`."""
    result: list[_core.Value | _core.Expr | Number] = []
    for value in values:
        if isinstance(value, OnDevice):
            result.append(value._value)
        elif (number := plain_number(value)) is not None:
            result.append(_typed(value, number))
        else:
            result.append(uploaded(value, device_among(*values, near)))
    return result


def value_of(value: object, device: _core.Device | None = None) -> _core.Value:
    """Even a number becomes an array."""
    return value._value if isinstance(value, OnDevice) else uploaded(value, device or core_device(None))


def _expression(operand: _core.Value | _core.Expr | Number) -> _core.Expr:
    if isinstance(operand, _core.Value):
        return operand.read()
    return operand if isinstance(operand, _core.Expr) else _core.Expr.number(operand)


def expression_on(device: _core.Device, value: object) -> _core.Expr:
    number = plain_number(value)
    return _expression(value_of(value, device) if number is None else _typed(value, number))


def expressions(*values: object, near: object = None) -> list[_core.Expr]:
    """The operands of an operation that is about to run."""
    return [_expression(each) for each in operands(*values, near=near)]


def target_of(array: object) -> _core.Value:
    if not isinstance(array, OnDevice):
        raise UsageError(f"only a clave.Array can be written here, not {type(array).__name__}")
    return array._value


def written(array: object) -> _core.View:
    """The items of an array that is about to be written."""
    return target_of(array).write()


def _require_same_kind(given: str, target: _core.DType) -> None:
    """Items may be narrowed, as in NumPy's in-place operators, but not from floats to integers to bools."""
    order = {"b": 0, "i": 1, "u": 1, "f": 2}
    wanted = numpy_type(target)
    if order.get(given, 0) > order.get(wanted.kind, 2):
        what = "floats" if given == "f" else "integers"
        raise UsageError(f"{what} cannot be stored in an array of {wanted}; cast them first")


def converted(value: _core.Expr, target: _core.DType) -> _core.Expr:
    given = value.dtype
    if given.scalar == target.scalar or "struct" in (given.scalar, target.scalar):
        return value
    _require_same_kind(numpy_type(given).kind, target)
    return value.cast(target)


def _host_items_for(value: object, target: _core.DType) -> NDArray[Any]:
    wanted = numpy_type(target)
    if wanted.kind == "V":
        # NumPy would match the fields of another struct by position, where the core checks their layout.
        return host_items(value, None if isinstance(value, np.ndarray | np.void) else wanted)
    items = np.asarray(value)
    if items.dtype.kind not in "biuf":
        return host_items(value)
    if items.size:
        _require_same_kind(items.dtype.kind, target)
    return host_items(value, wanted)


def expression_for(value: object, dtype: _core.DType, device: _core.Device) -> _core.Expr:
    """A value that is to be stored in items of this type."""
    if isinstance(value, OnDevice):
        return converted(value._value.read(), dtype)
    return expression_on(device, value if plain_number(value) is not None else _host_items_for(value, dtype))


def assign(target: _core.Value, value: object) -> None:
    if not isinstance(value, OnDevice) and plain_number(value) is None:
        value = items = _host_items_for(value, target.dtype)
        if list(items.shape) == target.shape and items.dtype == numpy_type(target.dtype):
            return target.write().copy_from(items)
    target.assign(expression_for(value, target.dtype, target.device))
