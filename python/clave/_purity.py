"""Watches a trace for what the search of its code cannot show, such as clocks, files and random numbers."""

import contextlib
import functools
import gc
import io
import os
import pickle
import random
import sys
import threading
from collections.abc import Iterator
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from ._captures import Captures, Hints
from ._errors import UsageError
from ._guards import Guard
from ._libraries import INERT, QUIET, package_of

_READERS = {"datetime.now", "datetime.utcnow", "date.today", "open", "input"}
_READS_OF_A_FILE = {"read", "read1", "readinto", "readline", "readlines", "getvalue", "recv", "recv_into"}
# Every function of these modules asks the system, but for a few.
_SYSTEM_MODULES = {"posix", "nt", "time", "_socket"}
_HARMLESS = ("sleep", "fspath", "getpid", "cpu_count", "write", "isatty", "_path_norm", "_path_split")
_UNNAMED_ACCESS = {"eval", "exec", "globals"}
_HANDOVERS = {"start_new_thread", "start_joinable_thread", "SimpleQueue.put"}
_RANDOM = (
    "random numbers from the host would be the same in each replay; "
    "pass them as an argument, or draw them from clave.numpy.random"
)


def _state(generator: Any) -> bytes:
    """Nothing for one that asks the system each time."""
    return b"" if isinstance(generator, random.SystemRandom) else pickle.dumps(generator)


def _is_aside(frame: FrameType | None) -> bool:
    """Whether it runs for an import, a finalizer or a log, and so not for the function's result."""
    while frame is not None and (module := frame.f_globals.get("__name__")) != "clave._compile":
        if frame.f_code.co_name in ("<module>", "__del__") or package_of(module) in QUIET:
            return True
        frame = frame.f_back
    return False


def _reads_the_system(called: Any) -> bool:
    if called.__module__ in _SYSTEM_MODULES:
        return not called.__name__.startswith(_HARMLESS)
    if called.__name__ in _READS_OF_A_FILE:
        return isinstance(called.__self__, io.IOBase) or called.__qualname__.startswith("socket.")
    return called.__qualname__ in _READERS


@contextlib.contextmanager
def _profiling(observer: Any) -> Iterator[None]:
    previous: Any = sys.getprofile()
    sys.setprofile(observer)
    try:
        yield
    finally:
        sys.setprofile(previous if callable(previous) else None)
        if hasattr(previous, "enable"):  # cProfile's
            previous.enable()


class Watcher:
    """Refuses what no replay could do, and adds to the hints what the captures have missed."""

    def __init__(self, captures: Captures, hints: Hints) -> None:
        self.environment: dict[str | None, Guard] = {}  # by the variable, or None for all
        self.unsearched: dict[int, CodeType] = {}  # the user's code that ran, by its id
        self.opaque = ""  # what a library has asked the system
        self._captures = captures
        self._hints = hints
        self._open_prints = 0
        self._refusal: UsageError | None = None

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        uses, generators = self._captures.uses, list(self._captures.generators)
        # A library may draw from the global generators too, but so may another thread.
        if "random" in uses or threading.active_count() == 1:
            generators.append((random.random.__self__, "random"))  # type: ignore[attr-defined]
            if "random" in uses or "numpy.random" in sys.modules:
                generators.append((np.random.mtrand._rand, "random"))
        states = [_state(generator) for generator, _ in generators]
        with _profiling(self._observe):
            yield
        if self._refusal is not None:
            raise self._refusal  # the function has caught it
        for (generator, name), state in zip(generators, states, strict=True):
            if _state(generator) != state:
                raise UsageError(f"compile: {uses[name] + ': ' if name in uses else ''}{_RANDOM}")
        if self.unsearched:  # a frame does not tell its function, which has the closure
            holders = gc.get_referrers(*self.unsearched.values())
            self._hints.functions.update(each for each in holders if type(each) is FunctionType)

    def _observe(self, frame: FrameType, event: str, called: Any) -> None:
        if called is print and event.startswith("c_"):  # a notebook's output does all sorts of things
            self._open_prints += 1 if event == "c_call" else -1
        elif self._open_prints:
            return
        elif event == "call":
            self._note_call(frame)
        elif event == "c_call" and (fault := self._fault(frame, called)) and not _is_aside(frame):
            self._refusal = UsageError(f"compile: {fault}")
            raise self._refusal

    def _note_call(self, frame: FrameType) -> None:
        code, module = frame.f_code, frame.f_globals.get("__name__")
        if module not in self._captures.libraries:
            if id(code) not in self._captures.codes and not _is_aside(frame):
                self.unsearched[id(code)] = code
        elif package_of(module) not in INERT and not _is_aside(frame):
            given = frame.f_locals
            self._hints.lent.update(map(type, given.values()))
            if module == "os" and given.get("self") is os.environ:
                self._note_environment(given.get("key"))

    def _note_environment(self, variable: object) -> None:
        key = variable if isinstance(variable, str) else None
        if key not in self.environment:
            read = functools.partial(os.environ.get, key) if key else lambda: tuple(os.environ.items())
            self.environment[key] = Guard(read, read(), "os.environ")

    def _fault(self, frame: FrameType, called: Any) -> str:
        name, module = called.__qualname__, frame.f_globals.get("__name__", "")
        is_users = module not in self._captures.libraries
        if name == "urandom" or (name.endswith("Random.seed") and frame.f_locals.get("a", 0) is None):
            return _RANDOM
        if name in _HANDOVERS and module in ("threading", "concurrent.futures.thread"):
            return "another thread's work would not be replayed; call the compiled function on that thread"
        if name in _UNNAMED_ACCESS and is_users:
            return f"a replay could not check what {name}() reads; name the variables in the code"
        if _reads_the_system(called):
            if is_users or module.startswith("numpy.lib"):
                return f"{name}() would not be called in a replay; pass its result as an argument"
            if not _is_aside(frame):  # it may be the library's first use, so the next trace may do without
                self.opaque = f"the result of {name}() in {module}"
        return ""
