"""What a function can reach besides its arguments. A trace holds only while that stays as it was.

The search goes from a function to its globals and closure, and on through containers and further functions.
Of the user's objects it takes the attributes whose names any of that code mentions. It reads no library's
code, and so takes every attribute of an object that such code works on.
"""

import collections
import contextvars
import dataclasses
import functools
import io
import operator
import os
import random
import re
import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import BuiltinMethodType, FunctionType, MethodType, MethodWrapperType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ._bytecode import Mention, codes_in, format_attributes, mentions_in
from ._errors import UsageError
from ._guards import CONTAINERS, MISSING, PLAIN, Guard, contents, fingerprint
from ._libraries import INERT, Libraries, bytes_of, has_hidden_state, is_inert, package_of, slots_of
from ._operands import OnDevice

_WRAPPERS: dict[type, tuple[str, ...]] = {
    MethodType: ("__func__", "__self__"),
    BuiltinMethodType: ("__self__",),
    MethodWrapperType: ("__self__",),
    functools.partial: ("func", "args", "keywords"),
    functools.cached_property: ("func",),
    property: ("fget", "fset"),
    slice: ("start", "stop", "step"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
}
_USES_ANY_ATTRIBUTE = {"getattr", "setattr", "delattr", "attrgetter", "vars", "__dict__", "__match_args__"}
# These are searched only once they have been seen to run.
_SELDOM_CALLED = {"__init__", "__post_init__", "__repr__", "__str__", "__eq__", "__hash__"}
_ABSENT = object()


class Hints:
    """What earlier traces showed that the search alone would miss."""

    def __init__(self) -> None:
        self.functions: weakref.WeakSet[FunctionType] = weakref.WeakSet()  # they ran
        self.lent: weakref.WeakSet[type] = weakref.WeakSet()  # a library's code was given such objects


class _Namespace(NamedTuple):
    names: Mapping[str, Any]
    taken: set[tuple[str, str | None]]  # names, each with a key or None
    is_library: bool = False


class Captures:
    """The guards and the random generators that some objects lead to."""

    def __init__(self, roots: Iterable[object], libraries: Libraries, hints: Hints) -> None:
        self.libraries = libraries
        self.guards: list[Guard] = []
        self.generators: list[tuple[object, str]] = []
        self.uses: dict[str, str] = {}  # each name, to the first line that reads or writes it
        self.codes: set[int] = set()  # the ids of the code that was searched
        self.identities: set[int] = set()  # of the arrays and dataclasses that were found
        self.opaque = ""  # something whose state cannot be seen
        self._lent = hints.lent
        self._tallies: set[str] = set()
        self._library_objects: set[str] = set()  # the names that lead into one
        self._attributes: dict[str, set[str | None]] = {"__wrapped__": {None}}  # with the keys read of each
        self._namespaces: list[_Namespace] = []
        self._seen: dict[tuple[int, object], object] = {}
        self._waiting = [(root, "") for root in (*hints.functions, *roots)]
        while self._waiting:
            while self._waiting:
                self._visit(*self._waiting.pop())
            self._take_attributes()

    def is_tally(self, name: str) -> bool:
        """Whether the code only counts in it or appends to it, as one does to see when it is traced."""
        return name in self._tallies and name not in self.uses

    def names(self) -> collections.Counter[str]:
        """How many guards each name leads to."""
        return collections.Counter(each.name for each in self.guards if not self.is_tally(each.name))

    def state(self) -> int:
        """A fingerprint of the values that the search found."""
        return fingerprint(tuple(each.value for each in self.guards))

    def _guard(self, name: str, read: Callable[..., object], *given: object, follows: bool = True) -> object:
        """Guards, follows and returns what a call gives, unless that is not there."""
        guard = Guard(functools.partial(read, *given), None, name)
        if (value := guard.now()) is not MISSING:
            self.guards.append(guard._replace(value=value))
            if follows:
                self._waiting.append((value, name))
        return value

    def _guard_variable(
        self, name: str, key: str | None, read: Callable[..., Any], at: Any, part: str
    ) -> None:
        """Of a dict that is only asked for one `key` here, the other items may change."""
        if self._is_new(at, ("variable", part)):
            self._seen[id(at), ("value", part)] = self._guard(name, read, at, part, follows=False)
        value = self._seen[id(at), ("value", part)]
        if key is None or type(value) is not dict:
            self._waiting.append((value, name))
        elif self._is_new(value, (name, key)):
            self._guard(name, value.get, key, _ABSENT)

    def _is_new(self, value: object, role: object = None) -> bool:
        known = len(self._seen)
        self._seen[id(value), role] = value
        return len(self._seen) > known

    def _take_attributes(self) -> None:
        takes_all = not _USES_ANY_ATTRIBUTE.isdisjoint(self.uses)
        for names, taken, is_library in self._namespaces:
            for name, value in list(names.items()):
                is_any = takes_all and not is_library and str(name)[:2] != "__"
                for key in (None,) if is_any else self._attributes.get(name, ()):
                    if (name, key) in taken or (is_library and callable(value)):
                        continue
                    taken.add((name, key))
                    if is_library and isinstance(value, ModuleType):
                        self._waiting.append((value, name))
                    else:
                        self._guard_variable(name, key, operator.getitem, names, name)

    def _mention_attributes(self, names: Iterable[str], key: str | None = None) -> None:
        for name in names:
            self._attributes.setdefault(name, set()).add(key)

    def _visit(self, value: Any, name: str) -> None:
        if type(value) in weakref.ProxyTypes:  # it would pass for its object
            return self._note_opaque(value, name)
        if type(value) is str:
            self._mention_attributes(format_attributes(value))
        if isinstance(value, PLAIN) or value is os.environ:  # a trace notes which variables it reads
            return
        if isinstance(value, OnDevice | np.ndarray) or (name and dataclasses.is_dataclass(type(value))):
            self.identities.add(id(value))
        if isinstance(value, tuple | frozenset):
            self._waiting += [(each, name) for each in value]
        elif isinstance(value, CONTAINERS) and self._is_new(value, f"[{name}]"):
            self._guard(name, contents, np.asarray(value) if isinstance(value, np.void) else value)
        if type(value) in (tuple, list, dict) or not self._is_new(value):
            return
        if isinstance(value, ModuleType):
            is_library = value.__name__ in self.libraries
            if not is_library or package_of(value.__name__) not in INERT | {"numpy"}:
                self._namespaces.append(_Namespace(vars(value), set(), is_library))
        elif isinstance(value, type):
            self._visit_class(value, ())
        elif isinstance(value, FunctionType):
            self._visit_function(value)
        elif isinstance(value, random.Random) or type(value).__module__.startswith("numpy.random"):
            self.generators.append((value, name))
        elif isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            self._visit_iterator(value, name)
        elif isinstance(value, contextvars.ContextVar):
            self._guard(name, value.get, None)
        elif isinstance(value, weakref.ref):
            self._guard(name, value)
        elif isinstance(value, operator.attrgetter | operator.methodcaller):
            self._mention_attributes(re.findall(r"\w+", repr(value)))
        elif type(value) in _WRAPPERS:
            self._waiting += [(getattr(value, part), name) for part in _WRAPPERS[type(value)]]
        elif package_of(type(value).__module__) == "clave":
            self._waiting.append((getattr(value, "__wrapped__", None), name))
        else:
            self._visit_object(value, name)

    def _note_opaque(self, value: object, name: str) -> None:
        self.opaque = f"the {type(value).__name__} in {repr(name) if name else 'an argument'}"

    def _visit_iterator(self, value: object, name: str) -> None:
        if name not in self._library_objects:
            raise UsageError(
                f"compile: {self.uses[name] + ': ' if name in self.uses else ''}the iterator "
                f"{name or value!r} would not advance in a replay; pass its next item as an argument"
            )
        self._note_opaque(value, name)

    def _visit_object(self, value: Any, name: str) -> None:
        kind, own = type(value), getattr(value, "__dict__", None)
        is_known = is_inert(value)
        is_librarys = not is_known and self.libraries.have_methods_of(kind)
        if isinstance(own, dict):
            self._namespaces.append(_Namespace(own, set()))
            self._guard(name, len, own)  # a new attribute may hide the class's
            if is_librarys or kind in self._lent:
                self._guard(name, contents, own)
        if is_librarys:
            self._library_objects.add(name)
        if isinstance(value, threading.local):
            self.guards.append(Guard(functools.partial(vars, value), own, name))
        for slot in slots_of(kind):
            self._guard(name if is_librarys else slot, getattr, value, slot)
        is_seen = is_known or isinstance(value, (tuple, frozenset, *CONTAINERS)) or not has_hidden_state(kind)
        if not is_seen and self._guard(name, bytes_of, value, follows=False) is None:
            self._note_opaque(value, name)
        self._visit_class(kind, _SELDOM_CALLED)

    def _visit_class(self, kind: type, skipped: Iterable[str]) -> None:
        for base in kind.__mro__:
            if base.__module__ in self.libraries:
                continue
            if self._is_new(base, "attributes"):
                self._namespaces.append(_Namespace(vars(base), set()))
            # Python calls these with no mention of their names.
            self._waiting += [
                (method, name)
                for name, method in vars(base).items()
                if name[:2] == "__" and name not in skipped and isinstance(method, FunctionType)
            ]

    def _visit_function(self, function: FunctionType) -> None:
        self._namespaces.append(_Namespace(vars(function), set()))
        if function.__globals__.get("__name__") in self.libraries:
            return
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        self._waiting += [(function.__defaults__, ""), (function.__kwdefaults__, "")]
        self.codes.update(map(id, codes_in(function.__code__)))
        for mention in mentions_in(function.__code__):
            if mention.purpose != "use":
                self._tallies.add(mention.name)
            elif mention.scope != "attribute" or mention.name != "id":  # `id` stands for the built-in
                self.uses.setdefault(mention.name, mention.where)
            if mention.purpose != "append":
                self._follow(mention, function.__globals__, cells)

    def _follow(self, mention: Mention, names: dict[str, Any], cells: dict[str, Any]) -> None:
        name, key = mention.name, mention.key
        if mention.scope == "attribute":
            self._mention_attributes([name], key)
        elif mention.scope == "module":
            self._waiting += [(sys.modules.get(each), name) for each in (name, package_of(name))]
        elif mention.scope == "global":
            self._guard_variable(name, key, operator.getitem, names, name)
        elif mention.scope == "cell" and name in cells:
            self._guard_variable(name, key, getattr, cells[name], "cell_contents")
