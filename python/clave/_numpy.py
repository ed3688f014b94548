"""NumPy's own functions on a device's arrays: its answers, and no write lost to a copy."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import UsageError
from ._operands import OPERATIONS, OnDevice
from ._operators import apply, like
from ._subscript import put
from ._types import numpy_type
from ._variables import Variable

_FUNCTIONS = {name for name, operation in OPERATIONS.items() if operation.kind == "elementwise"} | {"matmul"}
_NAMES = {
    "absolute": "abs",
    "amax": "max",
    "amin": "min",
    "arccos": "acos",
    "arccosh": "acosh",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctan": "atan",
    "arctan2": "atan2",
    "arctanh": "atanh",
    "conjugate": "conj",
    "cumsum": "inclusive_scan",
    "rint": "round",
    "std": "stddev",
    "true_divide": "divide",
}
# What `x + a` and its kin become when `x` is NumPy's.
_OPERATORS = frozenset(
    """add subtract multiply divide floor_divide remainder power matmul bitwise_and bitwise_or bitwise_xor
    left_shift right_shift equal not_equal less less_equal greater greater_equal""".split()  # noqa: SIM905
)
_WRITE_THEIR_FIRST = (np.copyto, np.fill_diagonal, np.place, np.put, np.put_along_axis, np.putmask)
_READ_NO_ITEMS = (np.ndim, np.shape, np.size, np.result_type, np.iscomplexobj, np.isrealobj)


def read_only_copy(array: OnDevice) -> NDArray[Any]:
    """A write to it, or to a view of it, is refused where it would be lost."""
    host = np.asarray(array)
    host.flags.writeable = False
    return host


def _placeholder(array: OnDevice) -> NDArray[Any]:
    """Of its shape and type, with no items of its own."""
    return np.broadcast_to(np.empty((), numpy_type(array._value.dtype)), array._value.shape)


def _replaced(value: Any, replace: Callable[[Any], object], kind: type = OnDevice) -> Any:
    """With each array replaced, also within lists and tuples."""
    if isinstance(value, kind):
        return replace(value)
    if type(value) in (list, tuple):
        return type(value)(_replaced(each, replace, kind) for each in value)
    return value


@functools.cache
def _written_parameters(function: Callable[..., Any]) -> frozenset[int | str]:
    """Their positions and their names."""
    try:
        names = list(inspect.signature(function).parameters)
    except ValueError:  # some that are written in C have none
        names = [""]
    first = names[:1] if function in _WRITE_THEIR_FIRST else []
    places = [i for i, name in enumerate(names) if name in ("out", *first)]
    return frozenset(["out", *first, *places])


def _on_host(function: Callable[..., Any], given: Any, options: Any, written: Collection[int | str]) -> Any:
    """Call it on copies. Those of the arrays that it is told to write go back to the device."""
    outputs: list[tuple[NDArray[Any], OnDevice]] = []

    def writable(array: OnDevice) -> NDArray[Any]:
        outputs.append((np.asarray(array), array))
        return outputs[-1][0]

    def own_array(host: NDArray[Any]) -> object:
        return next((array for copy, array in outputs if copy is host), host)

    read: Callable[[Any], object] = np.asarray if options.get("overwrite_input") else read_only_copy
    given = [_replaced(x, writable if i in written else read) for i, x in enumerate(given)]
    options = {key: _replaced(x, writable if key in written else read) for key, x in options.items()}
    result = function(*given, **options)
    for copy, array in outputs:
        put(array._value, ..., copy)
    return _replaced(result, own_array, np.ndarray) if outputs else result


def _numpys_type(function: np.ufunc, given: Any) -> object:
    def sample(value: Any) -> object:
        if type(value) is Variable:
            value = value.__class__(1)
        if type(value) in (bool, int, float, complex):
            return value
        dtype = numpy_type(value._value.dtype) if isinstance(value, OnDevice) else np.asarray(value).dtype
        return np.empty((0, 0), dtype)

    return function(*map(sample, given)).dtype


def _on_device(function: np.ufunc, given: Any) -> _core.View | None:
    name = _NAMES.get(function.__name__, function.__name__)
    plain = (OnDevice, int, float, complex, np.generic, list, tuple)
    if name not in _FUNCTIONS or not all(isinstance(x, plain) or type(x) is np.ndarray for x in given):
        return None
    try:
        result: _core.View = apply(name, *given)
    except UsageError:
        return None  # NumPy has the answer, or an error of its own
    # `x * a` must be `a * x`, under NumPy 1 and on a device without doubles too.
    may_be_operator = name in _OPERATORS and isinstance(given[0], np.generic | np.ndarray)
    return result if may_be_operator or numpy_type(result.dtype) == _numpys_type(function, given) else None


def call_ufunc(array: OnDevice, function: np.ufunc, method: str, given: Any, options: Any) -> object:
    """A plain call stays on the device if Clave has the function and gives NumPy's type."""
    if method == "__call__" and not options and (result := _on_device(function, given)) is not None:
        return like(array, result)
    return _on_host(getattr(function, method), given, options, [0] if method == "at" else ["out"])


def call_function(function: Callable[..., Any], types: Collection[type], given: Any, options: Any) -> object:
    """Any other of NumPy's functions works on the host."""
    if not all(issubclass(kind, OnDevice | np.ndarray) for kind in types):
        return NotImplemented
    if function in _READ_NO_ITEMS and not options:
        return function(*_replaced(given, _placeholder))
    if function in (np.shares_memory, np.may_share_memory) and all(
        isinstance(x, OnDevice) for x in given[:2]
    ):
        raise UsageError(f"numpy.{function.__name__} cannot see a device's memory")

    def undispatched(*arguments: object, **named: object) -> object:
        # An array in a container of another kind would otherwise come back here for ever.
        return np.empty(0).__array_function__(function, (np.ndarray,), arguments, named)

    is_ours = all(issubclass(kind, OnDevice) or kind is np.ndarray for kind in types)
    try:
        return _on_host(undispatched if is_ours else function, given, options, _written_parameters(function))
    except UsageError as error:
        name = _NAMES.get(function.__name__, function.__name__)
        if _core.is_tracing() and name in OPERATIONS and str(error).startswith("compile: reading"):
            error.args = (
                f"compile: numpy.{function.__name__} reads its arrays on the host, which cannot be replayed; "
                f"use clave.{name}",
            )
        raise
