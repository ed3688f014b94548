"""What NumPy itself answers: calls with another library's objects, and the names that Clave lacks."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy

from .._array import Array
from .._device import Device
from .._errors import ForeignOperand, UnsupportedError
from .._numpy import arrays_among, on_host, require_host_allowed
from ._common import from_host


def answer_of_numpy(function: Callable[..., Any], given: Any, options: Any, why: object) -> Any:
    if arrays_among([*given, *options.values()]):
        require_host_allowed(f"numpy.{function.__name__}", str(why))
    return on_host(function, given, options)


def _deferring(function: Callable[..., Any], numpys: Callable[..., Any], module: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def public(*given: Any, **options: Any) -> Any:
        try:
            return function(*given, **options)
        except ForeignOperand as error:
            return answer_of_numpy(numpys, given, options, error)

    public.__module__ = module
    return public


def defer_to_numpy(names: dict[str, Any], numpys: object) -> None:
    """Has each of a module's functions leave a call with a foreign operand to its namesake."""
    made: dict[Any, Any] = {}
    for name, function in list(names.items()):
        namesake = getattr(numpys, name, None) if name[0] != "_" else None
        if inspect.isfunction(function) and namesake not in (None, function):
            own = inspect.unwrap(function)
            names[name] = made.setdefault(own, _deferring(own, namesake, names["__name__"]))


def on_device(result: Any, device: Device | None) -> Any:
    """NumPy's arrays of numbers as Clave's. One that shows a read-only copy stays read-only."""
    if type(result) in (list, tuple):
        return type(result)(on_device(each, device) for each in result)
    if type(result) is not numpy.ndarray or result.dtype.kind not in "biufc":
        return result
    try:
        array = from_host(result, device)
    except UnsupportedError:
        return result
    if not result.flags.writeable:
        array._value = array._value.read_only()
    return array


def _shows(result: Any, argument: object) -> bool:
    is_memory = isinstance(argument, numpy.ndarray | bytearray | memoryview)
    return is_memory and bool(numpy.may_share_memory(result, numpy.asarray(argument)))


@functools.cache
def borrowed(name: str) -> Any:
    """NumPy's own thing of that name. A function runs on the host, and gives arrays on the device."""
    if name[0] == "_" or name == "array_api" or not hasattr(numpy, name):
        raise AttributeError(f"module 'clave.numpy' has no attribute {name!r}")
    thing = getattr(numpy, name)
    if inspect.isclass(thing) or not callable(thing):
        return thing

    def function(*given: Any, **options: Any) -> Any:
        arrays: list[Array] = arrays_among([*given, *options.values()])
        result = answer_of_numpy(thing, given, options, "clave.numpy has no such function")
        if isinstance(result, numpy.ndarray) and any(_shows(result, x) for x in (*given, *options.values())):
            return result  # a write to it must reach the caller's memory
        return on_device(result, arrays[0].device if arrays else None)

    function.__name__, function.__qualname__, function.__module__ = name, name, "clave.numpy"
    function.__doc__ = thing.__doc__
    # A ufunc's methods find their own way to the host.
    for method in ("reduce", "accumulate", "reduceat", "outer", "at") * isinstance(thing, numpy.ufunc):
        setattr(function, method, getattr(thing, method))
    return function
