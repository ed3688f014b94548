"""A compiled function follows state that libraries hold, and sets what the plain one sets."""

import configparser
import copy
import ctypes
import dataclasses
import datetime
import enum
import fractions
import functools
import io
import logging
import math
import multiprocessing.sharedctypes
import operator
import os
import queue
import re
import sys
import threading
import time
import types
import typing
import warnings
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import clave
import numpy as np
import pytest
from comparing import ints, same

A = ints(8)
SETTING = 0


@dataclasses.dataclass
class Options:
    k: int = 0


def sources(
    folder: Path, patch: pytest.MonkeyPatch
) -> dict[str, tuple[Callable[[], Any], Callable[..., Any]]]:
    """Ways to read a number, each with the way to set it."""
    table, options, zero, number = {"k": 0}, Options(), Options(), ctypes.c_int()
    values, items, getter, text = table.values(), table.items(), operator.attrgetter("k"), "{0.k}"
    parser, event, line = configparser.ConfigParser(), threading.Event(), np.poly1d([1, 0])
    pointer, memory, proxy = ctypes.pointer(number), memoryview(number), weakref.proxy(options)
    vectorized, waiting = np.vectorize(lambda z: z + options.k), queue.SimpleQueue[int]()
    shared = multiprocessing.sharedctypes.synchronized(number, threading.RLock())  # type: ignore[arg-type]
    dispatched = functools.singledispatch(lambda value: 0)
    dispatched.register(int, lambda value: options.k)
    set_item, set_option = functools.partial(table.__setitem__, "k"), functools.partial(setattr, options, "k")
    set_number, set_variable = (
        functools.partial(setattr, number, "value"),
        lambda k: patch.setenv("K", str(k)),
    )
    flag = folder / "flag"

    def matched() -> int:
        match options:
            case Options(k=found):
                return found

    return {
        "dict's values": (lambda: sum(values), set_item),
        "dict's items": (lambda: sum(k for _, k in items), set_item),
        "environ": (lambda: int(os.environ["K"]), set_variable),
        "getenv": (lambda: int(os.getenv("K", "")), set_variable),
        "all of environ": (lambda: int(dict(os.environ)["K"]), set_variable),
        "parser": (lambda: parser.getint("a", "b"), lambda k: parser.read_dict({"a": {"b": k}})),
        "equality": (lambda: options == zero, set_option),
        "repr": (lambda: "1" in repr(options), set_option),
        "astuple": (lambda: dataclasses.astuple(options)[0], set_option),
        "attrgetter": (lambda: getter(options), set_option),
        "format": (lambda: int("{0.k}".format(options)), set_option),  # noqa: UP030, UP032
        "captured format": (lambda: int(text.format(options)), set_option),
        "match": (matched, set_option),
        "proxy": (lambda: proxy.k, set_option),
        "vectorize": (lambda: vectorized(0), set_option),
        "singledispatch": (lambda: dispatched(0), set_option),
        "sys.modules": (lambda: sys.modules[__name__].SETTING, lambda k: globals().update(SETTING=k)),
        "event": (lambda: event.is_set(), lambda k: event.set() if k else event.clear()),
        "size of a queue": (lambda: waiting.qsize(), waiting.put),
        "ctypes": (lambda: number.value, set_number),
        "pointer": (lambda: pointer[0], set_number),
        "memoryview": (lambda: sum(memory.tobytes()), set_number),
        "shared value": (lambda: shared.value, set_number),  # type: ignore[attr-defined]
        "poly1d": (lambda: line(0), functools.partial(line.__setitem__, 0)),
        "path": (lambda: flag.exists(), lambda k: flag.touch() if k else flag.unlink(True)),
        "file": (lambda: int(flag.read_text()), lambda k: flag.write_text(str(k))),
    }


@pytest.mark.parametrize("source", sources(Path(), pytest.MonkeyPatch()))
def test_state_behind_a_library(source: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    read, assign = sources(tmp_path, monkeypatch)[source]
    f, x = clave.compile(lambda x: x + int(read())), clave.array(A)
    for value in (0, 1, 2, 0):
        assign(value)
        for _ in range(3):
            same(f(x), A + int(read()))


def test_taking_from_a_queue_is_refused() -> None:
    waiting = queue.Queue[int]()
    f, x = clave.compile(lambda x: x + waiting.get()), clave.array(A)
    for n in range(3):
        waiting.put(n)
    same(f(x), A)
    with pytest.raises(clave.UsageError, match="changes 'waiting'"):
        f(x)


def test_a_view_shows_an_array_that_is_added() -> None:
    table = {"w": clave.array(A)}
    owner = types.SimpleNamespace(arrays=table.values())
    f = clave.compile(lambda: [each.__iadd__(1) for each in owner.arrays])
    f(), f()
    table["b"] = clave.array(A)
    f()
    same(table["w"], A + 3)
    same(table["b"], A + 1)


class Mode(enum.Enum):
    FAST = 2


class Pair(typing.NamedTuple):
    low: int
    high: int


class Notebook(io.StringIO):
    def write(self, text: str) -> int:
        self.written_at = time.time()
        return super().write(text)


def test_ordinary_uses_of_libraries_need_one_trace(monkeypatch: pytest.MonkeyPatch) -> None:
    log, lock, screen = logging.Logger("compiled"), threading.Lock(), Notebook()
    log.addHandler(logging.StreamHandler(io.StringIO()))
    monkeypatch.setattr(sys, "stdout", screen)
    double, pattern, half = functools.partial(operator.mul, 2), re.compile("a"), fractions.Fraction(1, 2)
    day, kind, settings = datetime.date(2020, 1, 2), np.dtype("int32"), {"gain": 3, "step": 0}

    @clave.compile
    def f(x: Any) -> Any:
        print("traced")
        log.warning("at %s", day)
        with lock, np.errstate(all="ignore"):
            n = double(Mode.FAST.value) + math.floor(math.pi) + Pair(1, 2).high + copy.copy(Options(1)).k
        n += len(pattern.findall("aa")) + half.denominator + day.day + len(os.path.join("a", "b"))
        return typing.cast(Any, x).astype(kind) * settings["gain"] + n + int(np.prod([1, 2]))

    for step in range(4):
        settings["step"] = step
        log.warning("outside")
        monkeypatch.setenv("UNRELATED", str(step))
        same(f(clave.array(A)), A * 3 + 21)
    assert screen.getvalue() == "traced\n"
    settings["gain"] = 4
    same(f(clave.array(A)), A * 4 + 21)


def test_functions_that_set_one_value() -> None:
    class Model:
        training = False

        def forward(self, x: Any) -> Any:
            return x * (2 if self.training else 1)

        @clave.compile
        def train(self, x: Any) -> Any:
            global SETTING
            self.training, self.last, SETTING = True, "train", 2
            return self.forward(x)

        @clave.compile
        def test(self, x: Any) -> Any:
            global SETTING
            self.training, self.last, SETTING = False, "test", 1
            return self.forward(x)

    model, x = Model(), clave.array(A)
    for name in ["train", "test"] * 2 + ["train"] * 3 + ["test"] * 3 + ["train", "test"]:
        same(getattr(model, name)(x), A * (2 if name == "train" else 1))
        assert (model.last, SETTING) == (name, 2 if name == "train" else 1)


def test_a_cache_may_grow_for_each_shape_and_number() -> None:
    cache: dict[tuple[int, int], Any] = {}
    traces: list[int] = []

    @clave.compile
    def f(x: Any, n: int) -> Any:
        traces.append(1)
        if (x.size, n) not in cache:
            cache[x.size, n] = clave.iota(x.size, "int32") * n
        return x + cache[x.size, n]

    for _ in range(4):
        for size, n in [(2, 1), (3, 1), (3, 2), (4, 2)]:
            same(f(clave.array(A[:size]), n), A[:size] + np.arange(size, dtype="int32") * n)
    assert len(traces) == 8


@pytest.mark.parametrize(
    "cause", ["'k' keeps changing", "another object", "shape", "the SimpleQueue in 'waiting'"]
)
def test_tracing_at_each_call_gives_one_warning(cause: str) -> None:
    options, waiting, x = Options(), queue.SimpleQueue[int](), clave.zeros(40, "int32")
    many = [Options() for _ in range(20)]
    f, g = clave.compile(lambda x, given: x + given.k), clave.compile(lambda x: x + waiting.qsize())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for n in range(20):
            options.k = n if "'k'" in cause else 0
            if "waiting" in cause:
                g(x)
            else:
                f(x[: 20 + n] if cause == "shape" else x, many[n] if "object" in cause else options)
    assert [(cause in str(each.message), each.filename) for each in caught] == [(True, __file__)]
