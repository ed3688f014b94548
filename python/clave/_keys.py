"""The keys of a generator's draws. A compiled function's replay takes new ones, as a plain call would."""

from __future__ import annotations

import contextlib
import contextvars
import os
import threading
import weakref
from collections.abc import Iterator
from typing import Any

from . import _core
from ._errors import UsageError
from ._variables import Arithmetic, Variable

_WORD = 2**64 - 1
_GOLDEN = 0x9E3779B97F4A7C15

_traced: contextvars.ContextVar[Draws] = contextvars.ContextVar("draws")


def _mixed(word: int) -> int:
    """The finalizer of SplitMix64 (Steele, Lea and Flood, 2014), which is one to one."""
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    word = (word ^ word >> 27) * 0x94D049BB133111EB & _WORD
    return word ^ word >> 31


def _scattered(origin: int, count: int) -> int:
    """Of 63 bits, since a trace serves either signed numbers or unsigned ones."""
    return _mixed(origin + (count + 1) * _GOLDEN & _WORD) >> 1


class Keys:
    """A stream of Philox keys, from a seed of 64 bits or else from the system. Threads may share it."""

    def __init__(self, seed: int | None, count: int = 0, children: int = 0) -> None:
        self._lock = threading.Lock()
        self._start(seed, count, children)
        if seed is not None and _core.is_tracing():
            _traced.get().seeded.add(self)

    def _start(self, seed: int | None, count: int, children: int) -> None:
        self._seed = int.from_bytes(os.urandom(8), "little") if seed is None else seed
        self._origin, self._count, self._children = _mixed(self._seed), count, children

    def _is_outside_trace(self) -> bool:
        return _core.is_tracing() and self not in _traced.get().seeded

    def _refuse_in_trace(self, action: str) -> None:
        if self._is_outside_trace():
            raise UsageError(
                f"compile: a replay could not {action} a generator that the function did not make from "
                "a seed; do that before the call"
            )

    def restart(self, seed: int | None) -> None:
        self._refuse_in_trace("seed")
        with self._lock:
            self._start(seed, 0, 0)

    def next(self) -> int:
        """The key for one draw."""
        with self._lock:
            key = _scattered(self._origin, self._count)
            self._count += 1
        return _traced.get().variable(self, key) if self._is_outside_trace() else key

    def give_back(self, key: int) -> None:
        """Undoes `next` for a key that went unused, unless another has been taken since."""
        with self._lock:
            if key == _scattered(self._origin, self._count - 1):
                self._count -= 1

    def child(self) -> Keys:
        """A new, independent stream. This one's keys stay as they were."""
        self._refuse_in_trace("spawn from")
        with self._lock:
            self._children += 1
            return Keys(_scattered(self._origin, -1 - self._children))

    def __reduce__(self) -> tuple[Any, ...]:
        self._refuse_in_trace("copy")
        with self._lock:
            return Keys, (self._seed, self._count, self._children)


class Draws:
    """The keys that one trace took from streams outside it. Each is a variable of that trace."""

    def __init__(self, arithmetic: Arithmetic) -> None:
        self.taken: list[tuple[Keys, int]] = []  # with the variable's place
        self.seeded: weakref.WeakSet[Keys] = weakref.WeakSet()  # each call would make these again
        self._arithmetic = arithmetic

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        token = _traced.set(self)
        try:
            yield
        finally:
            _traced.reset(token)

    def variable(self, keys: Keys, key: int) -> Any:
        place = len(self._arithmetic.values)
        self._arithmetic.values.append(key)
        self.taken.append((keys, place))
        return Variable(self._arithmetic, place)

    def renewed(self, values: list[Any]) -> list[Any]:
        """The trace's values, with each stream's next keys."""
        values = values.copy()
        for keys, place in self.taken:
            values[place] = keys.next()
        return values

    def give_back(self, values: list[Any]) -> None:
        """For a replay that did not happen, so that the numbers stay those of plain calls."""
        for keys, place in reversed(self.taken):
            keys.give_back(values[place])
