"""NumPy's own functions on a device's arrays: its answers, and no write lost to a copy."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import UnsupportedError, UsageError
from ._methods import namespace
from ._operands import OnDevice
from ._subscript import put
from ._types import is_number, numpy_type
from ._variables import Variable

# What `x + a` and its kin become when `x` is NumPy's.
_OPERATORS = frozenset(
    """add subtract multiply divide true_divide floor_divide remainder power matmul bitwise_and bitwise_or
    bitwise_xor left_shift right_shift equal not_equal less less_equal greater greater_equal""".split()  # noqa: SIM905
)
_PLAIN = (OnDevice, int, float, complex, np.generic, list, tuple)
_WRITE_THEIR_FIRST = (np.copyto, np.fill_diagonal, np.place, np.put, np.put_along_axis, np.putmask)
# These come here for their `like`, which NumPy has taken out by then.
_MAKERS = frozenset(
    """arange array asanyarray asarray ascontiguousarray asfortranarray empty eye fromfunction full identity
    ones tri zeros""".split()  # noqa: SIM905
)


_TAKE_STRUCTS = (np.shape, np.ndim, np.size, np.reshape, np.ravel, np.transpose, np.flip, np.copyto)
# What these give for a NumPy array is a view of it.
_VIEW_SEVERAL = (np.atleast_1d, np.atleast_2d, np.atleast_3d, np.broadcast_arrays)


def read_only_copy(array: OnDevice) -> NDArray[Any]:
    """A write to it, or to a view of it, is refused where it would be lost."""
    host = np.asarray(array)
    host.flags.writeable = False
    return host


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
        names = ["dst" if function is np.copyto else "a"]
    first = names[:1] if function in _WRITE_THEIR_FIRST else []
    places = [i for i, name in enumerate(names) if name in ("out", *first)]
    return frozenset(["out", *first, *places])


def require_host_allowed(name: str, why: str) -> None:
    if _core.is_tracing():
        raise UsageError(
            f"compile: {name} would read its arrays on the host, which cannot be replayed: {why}"
        )
    setting = os.environ.get("CLAVE_HOST_FALLBACK", "")
    if setting == "error":
        raise UsageError(
            f"{name} would copy its arrays to the host, and CLAVE_HOST_FALLBACK is 'error': {why}"
        )
    if setting not in ("", "copy"):
        raise UsageError(f"CLAVE_HOST_FALLBACK is 'copy' or 'error', not {setting!r}")


def _on_host(function: Callable[..., Any], given: Any, options: Any, written: Collection[int | str]) -> Any:
    """Call it on copies. Those of the arrays that it is told to write go back to the device."""
    outputs: list[tuple[NDArray[Any], OnDevice]] = []

    def writable(array: OnDevice) -> NDArray[Any]:
        outputs.append((np.asarray(array), array))
        return outputs[-1][0]

    def read(array: OnDevice) -> object:
        host = np.asarray(array) if options.get("overwrite_input") else read_only_copy(array)
        return host[()] if array._is_scalar else host

    def own_array(host: NDArray[Any]) -> object:
        return next((array for copy, array in outputs if copy is host), host)

    given = [_replaced(x, writable if i in written else read) for i, x in enumerate(given)]
    result = function(
        *given, **{key: _replaced(x, writable if key in written else read) for key, x in options.items()}
    )
    for copy, array in outputs:
        put(array._value, ..., copy)
    return _replaced(result, own_array, np.ndarray) if outputs else result


def on_host(function: Callable[..., Any], given: Any, options: Any) -> Any:
    """NumPy's own answer from a function, a ufunc or a ufunc's method."""
    owner = getattr(function, "__self__", function)
    if not isinstance(owner, np.ufunc):
        is_method = isinstance(owner, np.random.Generator)
        return _on_host(function, given, options, ["out"] if is_method else _written_parameters(function))
    outputs = range(owner.nin, owner.nargs) if owner is function else [0] * (function.__name__ == "at")
    return _on_host(function, given, options, ["out", *outputs])


def _own_function(module: object, name: str) -> Any:
    if (function := vars(module).get(name)) is None:
        raise UnsupportedError("clave.numpy has no such function")
    return getattr(function, "__wrapped__", function)  # which leaves the host to the caller


def _on_device(function: Callable[..., Any], given: Any, options: Any) -> Any:
    try:
        return function(*given, **options)
    except TypeError as error:
        if error.__traceback__ is not None and error.__traceback__.tb_next is None:  # it was never entered
            raise UnsupportedError(str(error)) from None
        raise


def _numpys_type(function: np.ufunc, given: Any) -> object:
    def sample(value: Any) -> object:
        if type(value) is Variable:
            value = value.__class__(1)
        if type(value) in (bool, int, float, complex):
            return value
        dtype = numpy_type(value._value.dtype) if isinstance(value, OnDevice) else np.asarray(value).dtype
        return np.empty((0, 0), dtype)

    return function(*map(sample, given)).dtype


def _ufunc_on_device(function: np.ufunc, method: str, given: Any, options: Any) -> Any:
    name = function.__name__
    # Other packages' ufuncs, such as SciPy's, may share a name with NumPy's.
    own = _own_function(namespace(), name if vars(np).get(name) is function else "")
    written = [*options.get("out", ()), *given[: method == "at"]]
    if not all(isinstance(x, OnDevice) for x in written):
        raise UnsupportedError("its output is on the host")
    is_plain_call = method == "__call__" and not options and function.nout == 1
    if not all(isinstance(x, _PLAIN) or type(x) is np.ndarray for x in given[:: 1 + (method == "at")]):
        raise UnsupportedError("an operand is of another library")
    if not hasattr(own, method):
        raise UnsupportedError(f"clave.numpy.{name} has no {method}")
    try:
        result = _on_device(getattr(own, method), given, options)
    except UsageError as error:
        if is_plain_call:  # which wrote nothing; NumPy has the answer, or an error of its own
            raise UnsupportedError(str(error)) from None
        raise
    # `x * a` must be `a * x`, under NumPy 1 and on a device without doubles too.
    may_be_operator = name in _OPERATORS and isinstance(given[0], np.generic | np.ndarray)
    if is_plain_call and not may_be_operator and result.dtype != (wanted := _numpys_type(function, given)):
        raise UnsupportedError(f"the device gives {result.dtype} for NumPy's {wanted}")
    return result


def call_ufunc(function: np.ufunc, method: str, given: Any, options: Any) -> object:
    try:
        return _ufunc_on_device(function, method, given, options)
    except UnsupportedError as error:
        why = str(error)
    is_for_host = any(isinstance(x, np.ndarray) for x in options.get("out", ()))  # as in `host += a`
    if not is_for_host:
        require_host_allowed(f"numpy.{function.__name__}", why)
    return on_host(function if method == "__call__" else getattr(function, method), given, options)


def _leaves(value: Any) -> list[Any]:
    """The arguments, with the arrays of a list in its place."""
    if type(value) in (list, tuple):
        return [leaf for each in value for leaf in _leaves(each)]
    return [value]


def arrays_among(values: list[Any]) -> list[Any]:
    return [each for each in _leaves(values) if isinstance(each, OnDevice)]


def _require_numpys_answer(function: Callable[..., Any], leaves: list[Any], arrays: list[Any]) -> None:
    """Refuses the arguments for which the device's answer would be another, or none."""
    if len({each.device for each in arrays}) > 1:
        raise UnsupportedError("its arrays are on different devices")
    if not all(is_number(each._value.dtype) for each in arrays) and function not in _TAKE_STRUCTS:
        raise UnsupportedError("its items are structs")
    if function in _VIEW_SEVERAL and any(isinstance(each, np.ndarray) for each in leaves):
        raise UnsupportedError("it gives a view of an array on the host")
    has_doubles = any(type(each) is np.ndarray and each.dtype.char in "dD" for each in leaves)
    if has_doubles and not arrays[0]._value.device.has_double:
        raise UnsupportedError("the device has no doubles")


def _function_on_device(array: Any, function: Callable[..., Any], given: Any, options: Any) -> Any:
    name, own = function.__name__, namespace()
    module = {
        "numpy": own,
        "numpy.fft": own.fft,
        "numpy.linalg": own.linalg,
        "numpy.lib.stride_tricks": own,
    }.get(function.__module__)
    if module is None:
        raise UnsupportedError(f"Clave has no {function.__module__}")
    if function in _WRITE_THEIR_FIRST and not (given and isinstance(given[0], OnDevice)):
        raise UnsupportedError("its output is on the host")
    options = {key: value for key, value in options.items() if value is not np._NoValue}
    leaves = _leaves([array, *given, *options.values()])
    arrays = arrays_among(leaves)
    _require_numpys_answer(function, leaves, arrays)
    if name in _MAKERS and options.get("device") is None:
        options["device"] = array.device
    has_doubles, writes = array._value.device.has_double, function in _WRITE_THEIR_FIRST or "out" in options
    if not has_doubles and options.get("dtype") is not None and np.dtype(options["dtype"]).char in "dD":
        raise UnsupportedError("the device has no doubles")
    try:
        result = _on_device(_own_function(module, name), given, options)
    except (OverflowError, TypeError) as error:
        if writes:
            raise
        raise UnsupportedError(str(error)) from None  # NumPy has the answer, or an error of its own
    may_stand_in = not (has_doubles or writes or "dtype" in options) and all(
        x.dtype.kind in "biu" for x in arrays
    )
    if may_stand_in and any(each.dtype.kind in "fc" for each in arrays_among([result])):
        raise UnsupportedError("the device gives float32 for NumPy's float64")
    return result


def call_function(array: Any, function: Any, types: Collection[type], given: Any, options: Any) -> object:
    if not all(issubclass(kind, OnDevice | np.ndarray) for kind in types):
        return NotImplemented
    is_ours = all(issubclass(kind, OnDevice) or kind is np.ndarray for kind in types)
    why = "an operand is of another library"
    if is_ours:
        try:
            return _function_on_device(array, function, given, options)
        except UnsupportedError as error:
            why = str(error)

    def undispatched(*arguments: object, **named: object) -> object:
        # An array in a container of another kind would otherwise come back here for ever.
        return np.empty(0).__array_function__(function, (np.ndarray,), arguments, named)

    require_host_allowed(f"{function.__module__}.{function.__name__}", why)
    return _on_host(undispatched if is_ours else function, given, options, _written_parameters(function))
