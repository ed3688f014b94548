"""Arguments and results, as arrays and numbers within tuples, lists and dicts."""

import collections
import enum
import functools
from collections.abc import Callable, Iterable, Iterator
from types import BuiltinMethodType, EllipsisType, MethodType
from typing import Any, TypeAlias

import numpy as np

from ._array import Array
from ._device import Device
from ._errors import UsageError
from ._guards import PLAIN
from ._operators import like
from ._variables import VARIABLE_TYPES, Arithmetic, Variable

# These are told apart by their values, and any other object by its identity.
VALUES = (*PLAIN, EllipsisType, np.dtype, range, frozenset, enum.Enum, Device, MethodType, BuiltinMethodType)
_ARRAYS = frozenset([Array, np.ndarray])
_DICTS = (dict, collections.OrderedDict)

# Takes a call's new arrays, the arrays that it was given, and the values of its arithmetic.
Builder: TypeAlias = Callable[[list[Array], list[Any], list[Any]], Any]


def _is_sequence(kind: type) -> bool:
    return kind is tuple or kind is list or (issubclass(kind, tuple) and hasattr(kind, "_make"))


def _maker(container: Any) -> Callable[[Iterable[Any]], Any]:
    """What makes a container like this one from its values. It holds none of them."""
    kind = type(container)
    if kind not in _DICTS:
        return getattr(kind, "_make", kind)
    keys = tuple(container)
    return lambda values: kind(zip(keys, values, strict=True))


def _values(container: Any) -> Iterable[Any]:
    return container.values() if type(container) in _DICTS else container  # type: ignore[no-any-return]


def _value_key(value: Any) -> tuple[object, ...] | None:
    """What equal values share, or None for an object that may change."""
    kind = type(value)
    if kind is slice or isinstance(value, float | complex | np.generic):
        return kind, repr(value)  # for -0.0
    if isinstance(value, VALUES):
        return kind, value
    if kind is tuple:
        parts = value
    elif (options := getattr(kind, "__dataclass_params__", None)) and options.frozen and options.eq:
        parts = [
            getattr(value, name, None)
            for name in {**kind.__dataclass_fields__, **getattr(value, "__dict__", {})}
            if not isinstance(
                getattr(kind, name, None), functools.cached_property
            )  # it follows from the rest
        ]
    else:
        return None
    keys = [_value_key(each) for each in parts]
    return None if None in keys else (kind, *keys)


def is_value(value: object) -> bool:
    """Whether an equal object serves as well, as with a string or a frozen dataclass of numbers."""
    return _value_key(value) is not None


class Leaves:
    """A call's arguments, taken apart. Calls with one `key` differ only in their arrays and numbers."""

    __slots__ = ("arrays", "numbers", "objects", "key")

    def __init__(self, given: tuple[Any, ...], named: dict[str, Any]) -> None:
        self.arrays: list[Any] = []
        self.numbers: list[Any] = []
        self.objects: list[Any] = []
        self.key: list[Any] = []
        self._add(given)
        if named:
            self.key.append(tuple(named))
            self._add(named.values())
        if len(self.arrays) > 1 and len(set(ids := [*map(id, self.arrays)])) < len(ids):
            self.key.append(tuple(map(ids.index, ids)))  # which of them are one object

    def _add(self, values: Iterable[Any]) -> None:
        key = self.key
        for value in values:
            kind = type(value)
            key.append(kind)
            if kind in _ARRAYS:
                self.arrays.append(value)
                if kind is Array and value._is_scalar:
                    key.append(None)
            elif kind in VARIABLE_TYPES:
                self.numbers.append(value)
            elif kind is Variable:
                self.numbers.append(value)
                key.append(value.__class__)
            elif kind in _DICTS or _is_sequence(kind):
                key.append(tuple(value) if kind in _DICTS else len(value))
                self._add(_values(value))
            else:
                self.objects.append(value)
                key.append(_value_key(value) or id(value))


def replaced(value: Any, arrays: Iterator[Any], numbers: Iterator[Any]) -> Any:
    """A copy with other arrays and numbers, in the order of `Leaves`."""
    kind = type(value)
    if kind in _ARRAYS:
        return next(arrays)
    if kind in VARIABLE_TYPES or kind is Variable:
        return next(numbers)
    if kind in _DICTS or _is_sequence(kind):
        return _maker(value)([replaced(each, arrays, numbers) for each in _values(value)])
    return value


class Results:
    """The arrays within a traced call's result, and how to make that result again."""

    def __init__(self, stand_ins: list[Array], arithmetic: Arithmetic, where: str) -> None:
        self.arrays: dict[int, tuple[int, Array]] = {}  # by identity, with their places
        self._given = {id(each): place for place, each in enumerate(stand_ins)}
        self._arithmetic = arithmetic
        self._where = where

    def builder(self, value: Any) -> Builder:
        kind = type(value)
        if id(value) in self._given:
            place = self._given[id(value)]
            return lambda made, given, values: given[place]
        if isinstance(value, Array):
            place = self.arrays.setdefault(id(value), (len(self.arrays), value))[0]
            if value._is_scalar:
                return lambda made, given, values: like(made[place], made[place]._value, True)
            return lambda made, given, values: made[place]
        if kind is Variable:
            place = self._arithmetic.place_of(value)
            return lambda made, given, values: values[place]
        if kind in _DICTS or _is_sequence(kind):
            make, parts = _maker(value), [self.builder(each) for each in _values(value)]
            return lambda made, given, values: make([part(made, given, values) for part in parts])
        if kind is np.ndarray:
            return _copier(value.copy())
        if isinstance(value, VALUES):
            return _keeper(value)
        raise UsageError(
            f"compile: {self._where}: a result is made of arrays, numbers, strings, tuples, lists and dicts, "
            f"and cannot hold a {kind.__name__}"
        )


def _copier(items: Any) -> Builder:
    return lambda made, given, values: items.copy()


def _keeper(constant: object) -> Builder:
    return lambda made, given, values: constant
