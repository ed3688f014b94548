"""Python's subscripts, in the form that the registry takes."""

import operator
from typing import Any

import numpy as np

from . import _core
from ._errors import SubscriptError, UsageError
from ._operands import (
    OPERATIONS,
    OnDevice,
    argument,
    host_items_as,
    is_integer,
    plain_number,
    stored_argument,
)
from ._types import numpy_type

_subscript, _assign = OPERATIONS["subscript"].call, OPERATIONS["assign"].call


def _is_array(key: object) -> bool:
    return isinstance(key, OnDevice | list | tuple | range | bool | np.bool_) or (
        isinstance(key, np.ndarray) and (key.ndim > 0 or key.dtype == bool)
    )


def _keys(key: object) -> tuple[object, ...]:
    return key if isinstance(key, tuple) else (key,)


def _index(key: Any, view: _core.View) -> object:
    if key is None or key is ... or type(key) in (int, slice):
        return key
    if _is_array(key):
        return argument(list(key) if isinstance(key, range) else key, view.device)
    if not hasattr(key, "__index__"):
        raise SubscriptError(
            f"a subscript has integers, slices, None, ... and arrays; it cannot have {key!r:.80}"
        )
    return operator.index(key)


def _is_scalar(key: object) -> bool:
    return isinstance(key, OnDevice) and is_integer(key)


def with_integers(key: Any) -> object:
    """A scalar picks a view, as an integer does, so the host must know it. A trace cannot ask for it."""
    if type(key) is tuple:
        return tuple(map(with_integers, key)) if any(map(_is_scalar, key)) else key
    return operator.index(key) if _is_scalar(key) and not _core.is_tracing() else key


def picks_one_item(key: object, result: _core.View) -> bool:
    """Whether NumPy would give a scalar."""
    return not result.shape and not any(each is ... for each in _keys(key))


def get(view: _core.View, key: object) -> Any:
    if type(key) in (int, slice):
        return _subscript(view, key)
    result: Any = _subscript(view, *[_index(each, view) for each in _keys(key)])
    if result.shape and (arrays := [*filter(_is_array, _keys(key))]) and all(map(_is_scalar, arrays)):
        raise UsageError(
            "compile: an index that the function computes cannot give a view; for a copy, use clave.take"
        )
    # An array of rank 0 counts as an integer there, but every array as a subscript gives a copy.
    has_one_item = any(
        getattr(each, "ndim", 1) == 0 and not isinstance(each, np.generic) for each in _keys(key)
    )
    return result.copy() if has_one_item else result


def put(view: _core.View, key: object, value: object) -> None:
    if (
        not isinstance(value, OnDevice)
        and plain_number(value) is None
        and not any(map(_is_array, _keys(key)))
    ):
        part: Any = _subscript(view, *[_index(each, view) for each in _keys(key)])
        value = host_items_as(value, view.dtype)
        if list(value.shape) == part.shape and value.dtype == numpy_type(part.dtype):
            part.copy_from(value)  # straight from the host
            return
    _assign(
        view, stored_argument(value, view.dtype, view.device), *[_index(each, view) for each in _keys(key)]
    )
