"""A value outside a compiled function, and the check that it is still what the trace saw."""

import array
import collections
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ._variables import is_same

PLAIN = (type(None), int, float, complex, str, bytes, np.number, np.bool_)
CONTAINERS: tuple[type, ...] = (
    *(list, dict, set, bytearray, array.array, np.ndarray, np.void, MappingProxyType),
    *(type({}.keys()), type({}.values()), type({}.items())),
    *(collections.deque, collections.ChainMap, collections.UserDict, collections.UserList),
)
MISSING = object()


class Guard(NamedTuple):
    """Something that must keep its value, and the name through which it was found."""

    read: Callable[[], object]
    value: object
    name: str

    def now(self) -> object:
        try:
            return self.read()
        except (LookupError, AttributeError, ValueError):
            return MISSING

    def holds(self) -> bool:
        return is_same(self.now(), self.value)


def all_hold(guards: list[Guard]) -> bool:
    try:
        for read, value, _ in guards:
            if (now := read()) is not value and not is_same(now, value):
                return False
    except (LookupError, AttributeError, ValueError):
        return False
    return True


def contents(items: Any) -> tuple[object, ...]:
    """What one of the `CONTAINERS` holds now."""
    if isinstance(items, np.ndarray):
        return items.shape, items.dtype.str, tuple(items.flat) if items.dtype == object else items.tobytes()
    if isinstance(items, Mapping):
        return (*items, *items.values())
    return (bytes(items),) if isinstance(items, bytearray | array.array) else tuple(items)


def fingerprint(value: object) -> int:
    """The same for values that are `is_same`. It keeps no object alive."""
    if isinstance(value, tuple):
        return hash(tuple(map(fingerprint, value)))
    if issubclass(type(value), PLAIN):
        return hash(value if type(value) is bytes else repr(value))
    return id(value)
