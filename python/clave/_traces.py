"""The traces that a compiled function keeps."""

import itertools
import threading
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._guards import PLAIN, Guard
from ._keys import Draws
from ._trees import Builder, Leaves, is_value
from ._variables import Arithmetic

Key = tuple[Any, ...]

clock = itertools.count()


@dataclass(eq=False)
class Trace:
    tape: _core.Tape
    guards: list[Guard]
    arithmetic: Arithmetic
    draws: Draws
    build: Builder
    # The ids of the objects that the code could tell from any other, and which argument was which of them.
    known: set[int]
    recognized: list[int]
    # The arguments that it has by identity, or weak references to them.
    objects: list[object] = field(default_factory=list)
    last_use: int = field(default_factory=clock.__next__)
    is_orphan: bool = False  # one of those is gone

    def is_lost(self) -> bool:
        """Whether it waits for an object that is unlikely to return, unlike a flag's other value."""
        return self.is_orphan or any(
            not isinstance(each.value, PLAIN) and not each.holds() for each in self.guards
        )


def recognized(leaves: Leaves, known: set[int]) -> list[int]:
    """For each array and then each object, its id if that is known, and else 0."""
    return [each if each in known else 0 for each in map(id, (*leaves.arrays, *leaves.objects))]


class Traces:
    """Those that were used last, the newest first. Any thread may read `by_key`."""

    def __init__(self) -> None:
        self.by_key: dict[Key, tuple[Trace, ...]] = {}
        self._lock = threading.RLock()

    def keep(self, key: Key, trace: Trace, objects: Iterable[Any]) -> None:
        """It goes when one of the objects does."""
        own = weakref.ref(self)
        kept = weakref.ref(trace)

        def forget(_: object) -> None:
            if (traces := own()) is not None and (orphan := kept()) is not None:
                orphan.is_orphan = True
                traces.drop(key, lambda each: each.is_orphan)

        for each in objects:
            is_weak = type(each).__weakrefoffset__ != 0 and not is_value(each)
            trace.objects.append(weakref.ref(each, forget) if is_weak else each)
        with self._lock:
            self.by_key[key] = (trace, *self.by_key.get(key, ()))
            every = [(each, at) for at, traces in self.by_key.copy().items() for each in traces]
            if len(every) > _core.MOST_TAPES:
                oldest, at = min(every, key=lambda pair: pair[0].last_use)
                self.drop(at, lambda each: each is oldest)

    def drop(self, key: Key, goes: Callable[[Trace], bool]) -> None:
        with self._lock:
            self.by_key[key] = rest = tuple(itertools.filterfalse(goes, self.by_key.get(key, ())))
            if not rest:
                self.by_key.pop(key, None)
