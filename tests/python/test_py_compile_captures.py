"""Whatever a compiled function reaches besides its arguments, its result is right or it is refused."""

import contextvars
import datetime
import functools
import itertools
import math
import os
import random
import threading
import time
import traceback
import types
from collections.abc import Callable
from typing import Any

import clave
import numpy as np
import pytest
from comparing import ints, same

A = ints(8)
SETTING: Any = 0


def add_setting(x: Any) -> Any:
    return x + SETTING


class Layer:
    __slots__ = ("bias",)
    bias: Any


class Net:
    shift: Any = 0

    def __init__(self) -> None:
        self.layers = [Layer()]

    @property
    def offset(self) -> Any:
        return self.shift

    def __call__(self, x: Any) -> Any:
        for layer in self.layers:
            x = x + layer.bias
        return x + self.offset


def holders() -> dict[str, tuple[Callable[[Any], Any], Callable[[Any], object]]]:
    """Functions that add a captured value, each with the way to set that."""
    cell: Any = 0
    table: dict[str, list[Any]] = {"rows": [0]}
    space, module, deep, shadowed = types.SimpleNamespace(), types.ModuleType("settings"), Net(), Net()
    local, variable = threading.local(), contextvars.ContextVar[Any]("bias")
    deep.layers[0].bias = shadowed.layers[0].bias = 0

    def set_cell(value: Any) -> None:
        nonlocal cell
        cell = value

    return {
        "closure": (lambda x: x + cell, set_cell),
        "helper's global": (lambda x: add_setting(x), functools.partial(globals().__setitem__, "SETTING")),
        "item": (lambda x: x + table["rows"][0], functools.partial(table["rows"].__setitem__, 0)),
        "attribute": (lambda x: x + space.bias, functools.partial(setattr, space, "bias")),
        "by name": (lambda x: x + getattr(space, "ga" + "in"), functools.partial(setattr, space, "gain")),
        "module": (lambda x: x + module.bias, functools.partial(setattr, module, "bias")),
        "thread's own": (lambda x: x + local.bias, functools.partial(setattr, local, "bias")),
        "context": (lambda x: x + variable.get(), variable.set),
        "slot": (deep, functools.partial(setattr, deep.layers[0], "bias")),
        "property": (
            functools.partial(Net.__call__, shadowed),
            functools.partial(setattr, shadowed, "shift"),
        ),
    }


@pytest.mark.parametrize("holder", holders())
def test_captured_values_may_change(holder: str) -> None:
    function, assign = holders()[holder]
    f, x = clave.compile(function), clave.array(A)
    for value in (1, 2, clave.array(A * 3), clave.array(A * 4), A * 5, 1):
        assign(value)
        for _ in range(3):
            same(f(x), A + (value if isinstance(value, int) else np.asarray(value)))
            if not isinstance(value, int):
                value += 1


def test_counting_calls_is_no_change() -> None:
    calls, table, space = 0, [0], types.SimpleNamespace(calls=0)

    @clave.compile
    def f(x: Any) -> Any:
        nonlocal calls
        calls += 1
        table[0] += 1
        space.calls += 1
        return x + 1

    for n in range(3):
        same(f(clave.array(A * n)), A * n + 1)
    assert (calls, table, space.calls) == (1, [1], 1)


def test_the_first_call_may_fill_a_cache() -> None:
    made = functools.cache(lambda: clave.array(A))
    f = clave.compile(lambda x: x + made())
    for n in range(4):
        same(f(clave.array(A * n)), A * n + A)


def test_the_maths_module_pins_a_number() -> None:
    f, x = clave.compile(lambda x, t: x + int(math.exp(t))), clave.array(A)
    for t in (1.0, 2.0, 3.0):
        same(f(x, t), A + int(math.exp(t)))


GENERATOR = np.random.default_rng(0)
REFUSED_AT_THE_LINE: dict[str, Callable[[Any], Any]] = {
    "item": lambda x: x + int(x[0]),
    "condition": lambda x: x if clave.any(x > 0) else -x,
    "copy": lambda x: np.asarray(x + 1),
    "NumPy's function": lambda x: np.unwrap(x),
    "mapping": lambda x: x.map_read(),
    "shape from items": lambda x: x[x > 0],
    "unseeded generator": lambda x: x + np.random.default_rng().integers(9),
    "unseeded Random": lambda x: x + random.Random().randrange(9),
    "thread": lambda x: threading.Thread(target=x.__iadd__, args=[1]).start(),
    "clock": lambda x: x + time.time(),
    "date": lambda x: x + datetime.datetime.now().second,
    "file": lambda x: x + len(open(__file__).read()),  # noqa: SIM115
    "folder": lambda x: x + len(os.listdir()),
    "globals": lambda x: x + globals()["SETTING"],
    "eval": lambda x: eval("x + SETTING"),
    "write to a NumPy array": lambda x: clave.negative(x, out=x),
}


@pytest.mark.parametrize("case", REFUSED_AT_THE_LINE)
def test_refusals_come_from_the_users_line(case: str) -> None:
    function = REFUSED_AT_THE_LINE[case]
    with pytest.raises(clave.UsageError, match=r"replay|cannot be written") as caught:
        clave.compile(function)(A if case.startswith("write") else clave.array(A))
    assert function.__code__ in [frame.f_code for frame, _ in traceback.walk_tb(caught.tb)]
    assert case.startswith("write") or f"{__file__}:{function.__code__.co_firstlineno}: " in str(caught.value)


def test_errors_say_what_to_write_instead() -> None:
    x = clave.array(A)
    with pytest.raises(clave.UsageError, match=r"captures\.py:\d+: numpy\.unwrap .* has no such function"):
        clave.compile(lambda x: np.unwrap(x))(x)
    with pytest.raises(TypeError, match=r"captures\.py:\d+: .* int\(n\)"):
        clave.compile(lambda x, seed: x + np.random.default_rng(seed).integers(9))(x, 1)


def side_effects() -> dict[str, Callable[[Any], Any]]:
    log: list[Any] = []
    pair, host, numbers = [clave.array(A), clave.array(-A)], np.zeros(8), itertools.count()
    space = types.SimpleNamespace(count=0, x=clave.array(A))

    def count(x: Any) -> Any:
        space.count += 1
        return x + space.count

    def catch(x: Any) -> Any:
        try:
            return x + int(x[0])
        except clave.UsageError:
            return x

    return {
        "NumPy's global generator": lambda x: x + np.random.rand(8),
        "captured generator": lambda x: x + GENERATOR.random(8),
        "random": lambda x: x + random.random(),
        "iterator": lambda x: x + next(numbers),
        "pending array": lambda x: log.append(x + 1),
        "argument": lambda x: log.append(x),
        "result": lambda x: (log.append(y := x + 1), y),
        "attribute": lambda x: setattr(space, "x", space.x + x),
        "swap": lambda x: (pair.reverse(), x + pair[0]),
        "NumPy array": lambda x: x + host.__iadd__(1),
        "counter": count,
        "caught refusal": catch,
        "object": lambda x: types.SimpleNamespace(x=x),
    }


@pytest.mark.parametrize("case", side_effects())
def test_what_no_replay_could_do_is_refused_by_the_second_call(case: str) -> None:
    f, x = clave.compile(side_effects()[case]), clave.array(A)
    with pytest.raises(clave.UsageError, match=r"compile: .*captures\.py:\d+"):
        _ = f(x), f(x)


def test_a_change_to_a_given_container_is_refused() -> None:
    with pytest.raises(clave.UsageError, match="changes a list or a dict"):
        clave.compile(lambda state: state.update(x=state["x"] + 1))({"x": clave.array(A)})
