"""A compiled function gives what the plain one gives, and runs only to be traced."""

import collections
import dataclasses
import gc
import random
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import clave
import numpy as np
import pytest
from comparing import close, floats, ints, same

DEVICE = clave.Device.best()
SIZE = 37
SOURCE = """kernel void axpy(global float* y, global const float* x, float a) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}"""
axpy = DEVICE.build(SOURCE).kernel("axpy")


def counted(function: Callable[..., Any]) -> tuple[Callable[..., Any], list[int]]:
    """The compiled function, and a list with an item for each trace."""
    traces: list[int] = []

    def traced(*given: Any, **named: Any) -> Any:
        traces.append(1)
        return function(*given, **named)

    return clave.compile(traced), traces


def all_same(got: list[Any], wanted: list[Any]) -> None:
    for actual, expected in zip(got, wanted, strict=True):
        same(actual, np.asarray(expected))


def test_a_trace_serves_each_type_and_layout() -> None:
    f, traces = counted(lambda x, y: x - clave.sum(x * y, axis=1)[:, None])
    for seed in range(3):
        a, b = ints(6, 12, seed=seed), ints(12, seed=seed + 9)
        x, y = clave.array(a), clave.array(b)
        for pick in (lambda m: m, lambda m: m[1:], lambda m: m[::-1]):
            same(f(pick(x), y), pick(a) - (pick(a) * b).sum(axis=1, dtype="int64")[:, None])
    assert len(traces) == 3


def test_batches_share_a_trace_unless_they_are_written_or_recur() -> None:
    a = ints(100, SIZE)
    x = clave.array(a)
    f, traces = counted(lambda rows, later: rows + later)
    for i in range(99):
        same(f(x[i], x[i + 1]), a[i] + a[i + 1])
    assert len(traces) == 1
    for _ in range(20):
        same(f(x[1], x[2]), a[1] + a[2])
    assert len(traces) == 2

    add, view = clave.compile(lambda row: row.__iadd__(1)), clave.compile(lambda row: row[:])
    for i in range(3):
        add(view(x[i]))
        same(x[i], a[i] + 1)


def test_containers_keywords_and_methods() -> None:
    Pair = collections.namedtuple("Pair", "low high")

    class Model:
        def __init__(self, bias: int) -> None:
            self.bias = clave.full(SIZE, bias, "int32")

        @clave.compile
        def run(self, state: dict[str, Any], *, mode: str = "add") -> Any:
            low, high = state["pair"]
            both = low + high if mode == "add" else low - high
            return {"sum": [both + self.bias, both, both], "given": Pair(low, None), "size": both.shape}

    models = {bias: Model(bias) for bias in (1, 2)}
    for seed, (bias, mode) in enumerate([(1, "add"), (2, "add"), (1, "subtract")] * 2):
        a, b = ints(SIZE, seed=seed), ints(SIZE, seed=seed + 9)
        low = clave.array(a)
        got = models[bias].run({"pair": Pair(low, b)}, mode=mode)
        same(got["sum"][0], getattr(np, mode)(a, b) + bias)
        assert got["sum"][1] is got["sum"][2]
        assert got["given"].low is low
        assert got["size"] == (SIZE,)
    gone, in_use = weakref.ref(models[1]), DEVICE.memory_use().in_use
    del models[1]
    assert gone() is None
    assert DEVICE.memory_use().in_use < in_use


def test_numbers_change_with_no_new_trace() -> None:
    def step(x: Any, v: Any, dt: float, count: int, gain: Any) -> Any:
        assert isinstance(dt, float)
        axpy(SIZE, v, x, -0.5 * dt)
        x += np.sqrt(dt) * gain * v if dt > 0 else 0
        return x * (count + 1) + clave.full(SIZE, dt), clave.random_uniform(SIZE, seed=count), 2 * dt

    f, traces = counted(step)
    plain, own = ([clave.array(floats(SIZE, seed=seed)) for seed in (1, 2)] for _ in range(2))
    for count, dt in enumerate([0.25, 2.0, 0.1, 1e-3]):
        wanted, got = step(*plain, dt, count, np.float32(dt)), f(*own, dt, count, np.float32(dt))
        all_same([*got[:2], *own], [*wanted[:2], *plain])
        assert type(got[2]) is float
        assert got[2] == 2 * dt
    assert len(traces) == 1


USES_OF_A_NUMBER: dict[str, Callable[[Any, Any, int], Any]] = {
    "slice": lambda xp, x, n: x[n:],
    "index": lambda xp, x, n: x[n],
    "shape": lambda xp, x, n: xp.zeros((n + 1, 6), "int32") + x[0],
    "axis": lambda xp, x, n: xp.max(x, axis=n % 2),
    "condition": lambda xp, x, n: x + n if n > 1 else x - n,
    "loop": lambda xp, x, n: x + sum(range(n)),
    "table": lambda xp, x, n: x * [5, 7, 9, 11][n],
    "power": lambda xp, x, n: x**n,
    "comparison": lambda xp, x, n: x < n * 2**30 + 0.5,
    "text": lambda xp, x, n: x + len(f"{10**n}"),
    "list": lambda xp, x, n: x[:, :2] + np.array([n, 1], "int32"),
}


@pytest.mark.parametrize("use", USES_OF_A_NUMBER)
def test_any_other_use_of_a_number_is_right(use: str) -> None:
    function, a = USES_OF_A_NUMBER[use], ints(6, 6)
    f, x = clave.compile(function), clave.array(a)
    for n in (0, 2, 1, 3, 2, 0):
        same(f(clave, x, n), np.asarray(function(np, a, n)))


def test_a_number_that_stops_fitting_is_refused() -> None:
    f, x = clave.compile(lambda x, n: x + 200 // n), clave.array(np.arange(4, dtype="int8"))
    same(f(x, 50), np.arange(4, 8, dtype="int8"))
    with pytest.raises(clave.UsageError, match="200 does not fit"):
        f(x, 1)
    with pytest.raises(ZeroDivisionError):
        f(x, 0)


def test_writes_keep_older_expressions_and_results() -> None:
    def bump(x: Any) -> Any:
        old = x * 1
        x[1:] += x[:-1]
        return old, x[::2]

    f, traces = counted(bump)
    a = ints(SIZE)
    x, kept = clave.array(a), []
    for _ in range(3):
        outside = x + 1
        old, view = f(x)
        kept.append((outside, old, a.copy()))
        a[1:] += a[:-1].copy()
        view += 1
        a[::2] += 1
        same(x, a)
    for outside, old, then in kept:
        all_same([outside, old], [then + 1, then])
    assert len(traces) == 1


def test_arguments_that_alias_each_other_or_a_captured_array() -> None:
    def run(function: Callable[..., Any], make: Callable[..., Any]) -> list[Any]:
        own, x, y = (make(ints(SIZE, seed=seed)) for seed in range(3))

        def mix(a: Any, b: Any) -> Any:
            a[...] = b[::-1] + own
            return a + b

        f = function(mix)
        pairs = [(own, x), (y, x), (x, x), (x, y), (x, own), (own, own), (y, x)]
        return [*(f(*pair) for pair in pairs), own, x, y]

    all_same(run(clave.compile, clave.array), run(lambda f: f, np.array))


def test_identity_of_arguments() -> None:
    a = ints(SIZE)
    own, x, y = (clave.array(a) for _ in range(3))
    twins, traces = counted(lambda p, q: p * 2 if p is q else p * 3)
    is_own = clave.compile(lambda p: p * 2 if p is own else p * 3)
    factors = {id(x): 5, id(y): 7}
    by_id = clave.compile(lambda p: p * factors[id(p)])
    for _ in range(3):
        all_same([twins(x, y), twins(x, x), twins(y, x), twins(y, y)], [a * 3, a * 2] * 2)
        all_same([is_own(x), is_own(own), is_own(y), is_own(own[:])], [a * 3, a * 2, a * 3, a * 3])
        all_same([by_id(x), by_id(y)], [a * 5, a * 7])
    assert len(traces) == 2

    bump = clave.compile(lambda p: p.__iadd__(own if p is own else 1))
    assert all(bump(each) is each for each in (own, x, own, x, own))
    all_same([own, x], [a * 8, a + 2])


def test_a_scalar_is_rebound_and_an_array_is_written() -> None:
    def sums(x: Any, total: Any) -> Any:
        data = loss = clave.sum(x)
        loss += clave.sum(x * x)
        half = scaled = -(np.int64(2) * data) + x[0]
        scaled *= 0.5
        first = x[1]
        first += x
        spread = alias = data * x
        alias += 1
        x[2] += 1
        total += data
        mixed = other = data + total
        other += 1
        return data, loss, half, scaled, first, spread, mixed, total

    f = clave.compile(sums)
    plain, own = ([clave.array(np.int64([1, 2, 3])), clave.zeros((), "int64")] for _ in range(2))
    for _ in range(3):
        for got, wanted in zip([*f(*own), *own], [*sums(*plain), *plain], strict=True):
            assert np.asarray(got).tolist() == np.asarray(wanted).tolist()


def test_equal_frozen_dataclasses_share_a_trace() -> None:
    @dataclasses.dataclass(frozen=True)
    class Options:
        gain: Any
        axes: tuple[int, ...] = (0,)

    a = ints(SIZE)
    f, traces = counted(lambda x, options: x * options.gain)
    for gain in (1, 2, 1, 2):
        same(f(clave.array(a), Options(gain)), a * gain)
    assert len(traces) == 2
    assert f(clave.array(a), Options(1.0)).dtype.kind == "f"
    for gain in (3, 4):
        same(f(clave.array(a), Options(clave.array(a * gain))), a * a * gain)

    usual = Options(1)
    g = clave.compile(lambda x, options: x + (options is usual))
    for options in (usual, Options(1), usual):
        same(g(clave.array(a), options), a + (options is usual))


def test_pending_arguments_and_captures() -> None:
    a = ints(SIZE)
    base = clave.array(a)
    captured = base * 2
    f, traces = counted(lambda x: x + captured)
    for seed in range(3):
        base[...] = b = ints(SIZE, seed=seed + 1)
        same(f(base + 1), b + 1 + 2 * a)
    assert len(traces) == 1


def test_operations_that_ask_the_host() -> None:
    def mix(x: Any, picks: Any) -> Any:
        keys = x[picks]
        clave.sort(keys)
        x[picks] = keys
        return keys - x[0], x - clave.max(x)

    f, traces = counted(mix)
    for seed in range(3):
        a, picks = ints(SIZE, seed=seed), np.random.default_rng(seed).permutation(SIZE)[:9]
        x = clave.array(a)
        moved, rest = f(x, picks)
        a[picks] = np.sort(a[picks])
        same(moved, a[picks] - a[0])
        same(rest, a - a.max())
    with pytest.raises(clave.UsageError, match="out of range"):
        np.asarray(f(x, picks + SIZE)[0])
    assert len(traces) == 1


def test_a_bad_item_is_reported_in_a_replay() -> None:
    f, x = clave.compile(lambda a, b: a**b), clave.array(np.int32([1, 2, 3]))
    same(f(x, x + 0), np.int32([1, 4, 27]))
    with pytest.raises(clave.UsageError, match="negative"):
        np.asarray(f(x, -x))


def test_nested_functions_and_threads() -> None:
    inner = clave.compile(lambda x, n: x * n)
    f = clave.compile(lambda x, n: inner(x, n) + inner(x, 2))

    def work(seed: int) -> None:
        a = ints(SIZE, seed=seed)
        for n in range(20):
            same(f(clave.array(a), n), a * n + a * 2)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))


def test_no_temporary_stays_and_traces_are_bounded() -> None:
    f, m = clave.compile(lambda m: m @ m @ m @ m @ m @ m), clave.array(a := floats(64, 64))
    gc.collect()
    in_use, peaks = DEVICE.memory_use().in_use, []
    for _ in range(3):
        DEVICE.trim_memory()
        close(f(m), np.linalg.matrix_power(a, 6))
        assert DEVICE.memory_use().in_use == in_use
        peaks.append(DEVICE.memory_use().cached)
    assert 0 < peaks[2] == peaks[1] <= peaks[0]

    f, traces = counted(lambda x, n: x[:n])
    with pytest.warns(RuntimeWarning, match="the value of a number"):
        for n in [*range(100), 99, 0]:
            assert f(m.reshape(-1), n).shape == (n,)
    assert len(traces) == 101


def test_a_failed_trace_leaves_nothing_behind() -> None:
    def picky(x: Any, n: int) -> Any:
        x += 1
        return x + 1 // n

    f, x = clave.compile(picky), clave.zeros(SIZE, "int32")
    with pytest.raises(ZeroDivisionError):
        f(x, 0)
    assert isinstance(clave.sum(x), np.integer)
    assert [f(x, 1)[0] for _ in range(2)] == [3, 4]


def random_step(rng: random.Random) -> Callable[[Any, list[Any], int], None]:
    i, j, k = (rng.randrange(4) for _ in range(3))

    def rebind(make: Callable[..., Any]) -> Callable[..., None]:
        return lambda xp, v, n: v.__setitem__(k, make(xp, v[i], v[j], n))

    return rng.choice(
        [
            rebind(lambda xp, a, b, n: a + b),
            rebind(lambda xp, a, b, n: a * (n + 1)),
            rebind(lambda xp, a, b, n: a - xp.max(b, axis=0)),
            rebind(lambda xp, a, b, n: a.T),
            rebind(lambda xp, a, b, n: a[::-1]),
            rebind(lambda xp, a, b, n: a + np.arange(6, dtype="int32")),
            lambda xp, v, n: v[i].__iadd__(v[j]),
            lambda xp, v, n: v[i].__setitem__(..., v[j] + n),
            lambda xp, v, n: v[i].__setitem__(slice(1, 4), v[j][:3]),
            lambda xp, v, n: v[i].__setitem__(k, n),
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_random_programs(seed: int) -> None:
    rng = random.Random(seed)
    steps = [random_step(rng) for _ in range(7)]

    def run(xp: Any, wrap: Callable[..., Any]) -> list[Any]:
        own, *state = (xp.array(ints(6, 6, seed=each)) for each in range(4))

        def program(given: list[Any], n: int) -> list[Any]:
            values = [*given, own]
            for step in steps:
                step(xp, values, n)
            return values

        f, seen = wrap(program), []
        for n in range(4):
            seen += [state[n % 3] + 1, *f(state, n)]
            state[n % 3] += 3
            state.reverse()
        return [*seen, *state, own]

    all_same(run(clave, clave.compile), run(np, lambda f: f))
