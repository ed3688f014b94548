"""What a function can reach besides its arguments. A trace holds only while that stays as it was.

The search goes from a function to its globals and closure, and on through containers and further functions.
Of an object it takes the attributes whose names any of that code mentions. It leaves libraries' code alone.
"""

import array
import collections
import contextvars
import functools
import io
import operator
import random
import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import (
    BuiltinMethodType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, NamedTuple

import numpy as np

from ._bytecode import Load, loads_of
from ._errors import UsageError
from ._variables import is_same

PLAIN = (type(None), int, float, complex, str, bytes, np.number, np.bool_)
_CONTAINERS = (
    *(list, dict, set, bytearray, array.array, np.ndarray, np.void, MappingProxyType),
    *(collections.deque, collections.ChainMap, collections.UserDict, collections.UserList),
)
_WRAPPERS: dict[type, tuple[str, ...]] = {
    MethodType: ("__func__", "__self__"),
    BuiltinMethodType: ("__self__",),
    functools.partial: ("func", "args", "keywords"),
    functools.cached_property: ("func",),
    property: ("fget", "fset"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
}
_READS_ANY_ATTRIBUTE = {"getattr", "attrgetter", "vars", "__dict__", "asdict", "astuple"}
_SELDOM_CALLED = {"__init__", "__post_init__", "__repr__", "__str__", "__eq__", "__hash__"}
_MISSING = object()


class Guard(NamedTuple):
    """Something that must keep its value, and the name through which it was found."""

    read: Callable[[], object]
    value: object
    name: str

    def now(self) -> object:
        try:
            return self.read()
        except (LookupError, AttributeError, ValueError):
            return _MISSING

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


def _contents(items: Any) -> tuple[object, ...]:
    if isinstance(items, np.ndarray):
        return items.shape, items.dtype.str, tuple(items.flat) if items.dtype == object else items.tobytes()
    if isinstance(items, Mapping):
        return (*items, *items.values())
    return (bytes(items),) if isinstance(items, bytearray | array.array) else tuple(items)


class Captures:
    """The guards and the random generators that some objects lead to. The first is the compiled function."""

    def __init__(self, roots: Iterable[object]) -> None:
        self.guards: list[Guard] = []
        self.generators: list[tuple[object, str]] = []
        self.reads: dict[str, str] = {}  # each name, to the first line that reads it
        self._attributes = {"__wrapped__"}
        self._namespaces: list[tuple[Mapping[str, Any], set[str]]] = []  # with the names taken so far
        self._seen: dict[tuple[int, str], object] = {}
        self._waiting = [(root, "") for root in roots]
        self._package = (getattr(self._waiting[0][0], "__module__", None) or "").partition(".")[0]
        while self._waiting:
            while self._waiting:
                self._visit(*self._waiting.pop())
            self._take_attributes()

    def is_library(self, module: str | None) -> bool:
        package = (module or "").partition(".")[0]
        if package in ("clave", "numpy") or package in sys.stdlib_module_names:
            return True
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        return package != self._package and ("site-packages" in file or "dist-packages" in file)

    def _guard(self, name: str, read: Callable[..., object], *given: object) -> None:
        """Guards and follows what a call gives, unless that is not there."""
        guard = Guard(functools.partial(read, *given), None, name)
        if (value := guard.now()) is not _MISSING:
            self.guards.append(guard._replace(value=value))
            self._waiting.append((value, name))

    def _is_new(self, value: object, name: str = "") -> bool:
        known = len(self._seen)
        self._seen[id(value), name] = value
        return len(self._seen) > known

    def _take_attributes(self) -> None:
        takes_all = not _READS_ANY_ATTRIBUTE.isdisjoint(self.reads)
        for namespace, taken in self._namespaces:
            for name in list(namespace):
                if name not in taken and (name in self._attributes or (takes_all and name[:2] != "__")):
                    taken.add(name)
                    self._guard(name, operator.getitem, namespace, name)

    def _visit(self, value: Any, name: str) -> None:
        if isinstance(value, PLAIN):
            return
        if isinstance(value, tuple | frozenset):
            self._waiting += [(each, name) for each in value]
        elif isinstance(value, _CONTAINERS) and self._is_new(value, f"[{name}]"):
            self._guard(name, _contents, np.asarray(value) if isinstance(value, np.void) else value)
        if type(value) in (tuple, list, dict) or not self._is_new(value):
            return
        if isinstance(value, ModuleType):
            if not self.is_library(value.__name__):
                self._namespaces.append((vars(value), set()))
        elif isinstance(value, type):
            self._visit_class(value, ())
        elif isinstance(value, FunctionType):
            self._visit_function(value)
        elif isinstance(value, random.Random) or type(value).__module__.startswith("numpy.random"):
            self.generators.append((value, name))
        elif isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            raise UsageError(
                f"compile: {self.reads.get(name, 'an argument')}: the iterator {name or value!r} would not "
                "advance in a replay; pass its next item as an argument"
            )
        elif isinstance(value, contextvars.ContextVar):
            self._guard(name, value.get, None)
        elif type(value) is weakref.ref:
            self._guard(name, value)
        elif type(value) in _WRAPPERS:
            self._waiting += [(getattr(value, part), name) for part in _WRAPPERS[type(value)]]
        else:
            self._visit_object(value, name)

    def _visit_object(self, value: Any, name: str) -> None:
        own = getattr(value, "__dict__", None)
        if type(value).__module__.partition(".")[0] == "clave":
            self._waiting.append((getattr(value, "__wrapped__", None), name))
            return
        if isinstance(own, dict):
            self._namespaces.append((own, set()))
            self._guard(name, len, own)  # a new attribute may hide the class's
        if isinstance(value, threading.local):
            self.guards.append(Guard(functools.partial(vars, value), own, name))
        for base in type(value).__mro__:
            for slot, member in vars(base).items() if hasattr(base, "__slots__") else ():
                if isinstance(member, MemberDescriptorType):
                    self._guard(slot, getattr, value, slot)
        self._visit_class(type(value), _SELDOM_CALLED)

    def _visit_class(self, kind: type, skipped: Iterable[str]) -> None:
        for base in kind.__mro__:
            if self.is_library(base.__module__):
                continue
            if self._is_new(base, "attributes"):
                self._namespaces.append((vars(base), set()))
            # Python calls these with no mention of their names.
            self._waiting += [
                (method, name)
                for name, method in vars(base).items()
                if name[:2] == "__" and name not in skipped and isinstance(method, FunctionType)
            ]

    def _visit_function(self, function: FunctionType) -> None:
        self._namespaces.append((vars(function), set()))
        if self.is_library(function.__globals__.get("__name__")):
            return
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        self._waiting += [(function.__defaults__, ""), (function.__kwdefaults__, "")]
        for load in loads_of(function.__code__):
            if load.reads:
                self.reads.setdefault(load.name, load.where)
            self._follow(load, function.__globals__, cells)

    def _follow(self, load: Load, names: dict[str, Any], cells: dict[str, Any]) -> None:
        name = load.name
        if load.scope == "attribute":
            self._attributes.add(name)
        elif load.scope == "module":
            self._waiting.append((sys.modules.get(name), name))
        elif load.scope == "global" and self._is_new(names, name):
            self._guard(name, operator.getitem, names, name)
        elif load.scope == "cell" and name in cells and self._is_new(cells[name]):
            self._guard(name, getattr, cells[name], "cell_contents")
