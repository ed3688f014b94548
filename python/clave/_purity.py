"""Refuses a trace that depends on what no replay renews: random numbers, clocks, files or threads."""

import contextlib
import pickle
import random
import sys
import threading
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from ._captures import Captures
from ._errors import UsageError

_CLOCKS = {f"{name}{unit}" for name in ("time", "perf_counter", "monotonic") for unit in ("", "_ns")}
_READERS = {*_CLOCKS, "datetime.now", "datetime.utcnow", "date.today", "open", "input"}
_HANDOVERS = {"start_new_thread", "start_joinable_thread", "SimpleQueue.put"}
_ADVICE = "pass them as an argument, or pass a seed for clave.random_uniform"


def _state(generator: Any) -> bytes:
    """Nothing for one that asks the system each time."""
    return b"" if isinstance(generator, random.SystemRandom) else pickle.dumps(generator)


def _is_importing(frame: FrameType | None) -> bool:
    """Whether it runs for an import that the traced function has started. A module may seed itself."""
    while frame is not None and frame.f_globals.get("__name__") != "clave._compile":
        if frame.f_code.co_name == "<module>":
            return True
        frame = frame.f_back
    return False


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


@contextlib.contextmanager
def watching(captures: Captures, where: str) -> Iterator[None]:
    """`where` is the line to name if no better one is known."""
    generators = list(captures.generators)
    # A library may draw from the global generators too, but so may another thread.
    if "random" in captures.reads or threading.active_count() == 1:
        generators.append((random.random.__self__, "random"))  # type: ignore[attr-defined]
        if "random" in captures.reads or "numpy.random" in sys.modules:
            generators.append((np.random.mtrand._rand, "random"))
    states = [_state(generator) for generator, _ in generators]
    refusals: list[UsageError] = []

    def observe(frame: FrameType, event: str, called: Any) -> None:
        if event != "c_call":
            return
        name, module = called.__qualname__, frame.f_globals.get("__name__", "")
        if name == "urandom" or (name.endswith("Random.seed") and frame.f_locals.get("a", 0) is None):
            what = f"random numbers from the host would be the same in each replay; {_ADVICE}"
        elif name in _READERS and (module.startswith("numpy.lib") or not captures.is_library(module)):
            what = f"{name}() would not be called in a replay; pass its result as an argument"
        elif name in _HANDOVERS and module in ("threading", "concurrent.futures.thread"):
            what = "another thread's work would not be replayed; call the compiled function on that thread"
        else:
            return
        if not _is_importing(frame):
            refusals.append(UsageError(f"compile: {what}"))
            raise refusals[0]

    with _profiling(observe):
        yield
    if refusals:
        raise refusals[0]  # the function has caught it
    for (generator, name), state in zip(generators, states, strict=True):
        if _state(generator) != state:
            raise UsageError(
                f"compile: {captures.reads.get(name, where)}: random numbers from the host would be the "
                f"same in each replay; {_ADVICE}"
            )
