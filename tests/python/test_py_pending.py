"""Operators fuse, yet every result is what NumPy's eager order gives."""

import os
import random
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import clave
import clave.opencl
import numpy as np
import pyopencl
import pytest
from comparing import close, floats, ints, same

DEVICE = clave.Device.best()
SIZE = 8
ORDER = np.array([3, 0, 7, 1, 6, 2, 5, 4])
FRESH = ints(SIZE, seed=9)
bump = DEVICE.build("kernel void bump(global int* a) { a[get_global_id(0)] += 5; }").kernel("bump")


def in_use() -> int:
    return DEVICE.memory_use().in_use


def through_pyopencl(a: clave.Array) -> None:
    shared = clave.opencl.share(a)
    pyopencl.enqueue_copy(shared.queue, shared.base_data, FRESH, dst_offset=shared.offset)


def store(target: Any, value: Any) -> None:
    target[...] = value


def both(write: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return write, write


# Each writes `a`, perhaps from `b`: in Clave, and in NumPy.
WRITES = {
    "in place": both(lambda a, b: a.__iadd__(b)),
    "assignment": both(store),
    "slice": both(lambda a, b: store(a[2:5], b[1:4])),
    "item": both(lambda a, b: a.__setitem__(3, b[0])),
    "host array": both(lambda a, b: store(a, FRESH)),
    "reshaped view": both(lambda a, b: store(a.reshape(2, 4)[1], FRESH[:4])),
    "index array": both(lambda a, b: a.__setitem__(ORDER, FRESH)),
    "mask": both(lambda a, b: a.__setitem__(FRESH > 4, 0)),
    "out": (lambda a, b: clave.add(b, b, out=a), lambda a, b: np.add(b, b, out=a)),
    "scan": (lambda a, b: clave.inclusive_scan(a, out=a), lambda a, b: store(a, np.cumsum(a))),
    "gather": (lambda a, b: clave.gather(FRESH, ORDER, out=a), lambda a, b: store(a, FRESH[ORDER])),
    "sort": (lambda a, b: clave.sort(a), lambda a, b: a.sort()),
    "scatter_add": (lambda a, b: clave.scatter_add(a, ORDER, FRESH), lambda a, b: np.add.at(a, ORDER, FRESH)),
    "kernel": (lambda a, b: bump(SIZE, a), lambda a, b: a.__iadd__(5)),
    "mapping": (lambda a, b: store(a.map_write(), FRESH), lambda a, b: store(a, FRESH)),
    "pyopencl": (lambda a, b: through_pyopencl(a), lambda a, b: store(a, FRESH)),
}


@pytest.mark.parametrize("route", WRITES)
@pytest.mark.parametrize("written", ["input", "view", "base", "pending input"])
def test_a_pending_result_is_from_before_the_write(route: str, written: str) -> None:
    def program(x: Any, other: Any, write: Callable[..., Any]) -> list[Any]:
        read = {"base": lambda: x[:], "pending input": lambda: x + other}.get(written, lambda: x)()
        target = {"view": lambda: x[:], "pending input": lambda: read}.get(written, lambda: x)()
        early = read + other
        write(target, other)
        return [early, read + other, x]

    actual = program(clave.array(ints(SIZE)), clave.array(ints(SIZE, seed=1)), WRITES[route][0])
    for a, host in zip(actual, program(ints(SIZE), ints(SIZE, seed=1), WRITES[route][1]), strict=True):
        same(a, host)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CLAVE_PROPERTY_ROUNDS", 6))))
def test_random_writes_by_every_route(seed: int) -> None:
    # Sums alone, of one size, since each new kind of expression is a kernel to compile.
    choose = random.Random(seed)
    names = [(clave.array(host), host) for host in (ints(SIZE, seed=i) for i in range(5))]
    for _ in range(80):
        (a, host_a), (b, host_b) = choose.choices(names, k=2)
        place = choose.randrange(len(names))
        step = choose.choices(["sum", "write", "view", "copy", "new", "look"], [5, 5, 1, 1, 1, 1])[0]
        if step == "write":
            in_clave, in_numpy = WRITES[choose.choice(list(WRITES))]
            in_clave(a, b)
            in_numpy(host_a, host_b)
        elif step == "sum":
            names[place] = a + b, host_a + host_b
        elif step == "view":
            names[place] = a[:], host_a[:]
        elif step == "copy":
            names[place] = +a, +host_a
        elif step == "new":
            names[place] = clave.array(FRESH), FRESH.copy()
        else:
            same(a, host_a)
    for a, host in names:
        same(a, host)


def test_a_chain_takes_no_memory_until_it_is_needed() -> None:
    x, y = floats(1 << 16), floats(1 << 16, seed=1)
    a, b = clave.array(x), clave.array(y)
    before = in_use()
    terms = clave.sin(a) * b + a * a
    assert clave.sum(terms) == pytest.approx(np.sum(np.sin(x) * y + x * x), rel=1e-5)
    assert in_use() == before
    assert terms.compute() is terms
    assert in_use() >= before + x.nbytes


def test_a_costly_value_that_is_used_again_is_stored() -> None:
    wave = clave.sin(clave.array(floats(SIZE)))
    assert clave.sum(wave) == clave.sum(wave) == clave.sum(wave)
    assert "sin" not in clave.explain(wave + 1)


@pytest.mark.parametrize("key", [np.s_[:2], 5])
def test_a_view_of_a_value_that_is_gone_computes_only_its_items(key: Any) -> None:
    x = floats(256, 256)
    a = clave.array(x)
    before = in_use()
    rows = clave.sin(a)[key]
    close(rows, np.sin(x)[key])
    assert in_use() - before < x.nbytes // 16


def test_a_view_of_a_pending_array_aliases_it() -> None:
    base, host = clave.array(ints(2, 4)) + 1, ints(2, 4) + 1
    view, host_view = base.T[::-1], host.T[::-1]
    for whole, part in (base, view), (host, host_view):
        part[0] = 0
        whole[1] += 5
    same(base, host)
    same(view, host_view)


def test_several_results_share_a_kernel() -> None:
    x = ints(SIZE)
    a = clave.array(x)
    before = in_use()
    total, square = a + a, a * a
    plan = clave.explain(total, square)
    assert re.findall(r"(?m)^\S.*", plan) == re.findall(r".*add, multiply.*", plan) != []
    assert in_use() == before
    first, second = clave.compute(total, square)
    assert first is total and second is square and clave.explain(total, square, a) == ""
    same(total, x + x)
    same(square, x * x)


def test_what_follows_a_reduction_joins_its_kernel() -> None:
    doubled = clave.sum(clave.array(ints(3, SIZE)), 1) * 2
    assert len(re.findall(r"(?m)^\S.*", clave.explain(doubled))) == 1
    same(doubled, ints(3, SIZE).sum(1) * 2)


def test_an_operator_in_place_needs_no_more_memory() -> None:
    a = clave.array(ints(1 << 16))
    DEVICE.trim_memory()
    before = DEVICE.memory_use()
    a += a
    clave.add(a, a, out=a)
    a[1:] += 1
    assert DEVICE.memory_use() == before


def test_a_long_loop_stays_small() -> None:
    x = clave.array(ints(SIZE))
    before = in_use()
    for _ in range(28 * 1000):
        x = x + 1
        assert in_use() <= before
    same(x, ints(SIZE) + 28 * 1000)


def test_a_running_total_does_not_keep_its_terms() -> None:
    term = ints(1 << 18)
    before = in_use()
    total = clave.array(term)
    for _ in range(20):
        total = total + term
        assert in_use() - before <= 3 * term.nbytes
    same(total, 21 * term)


def test_threads_share_a_pending_array() -> None:
    with ThreadPoolExecutor(4) as pool:
        for _ in range(100):
            a = clave.array(ints(SIZE))
            pending = a + a
            jobs = [pool.submit(np.asarray, pending) for _ in range(3)]
            bump(SIZE, a)
            assert [job.result().tolist() for job in jobs] == [(2 * ints(SIZE)).tolist()] * 3


@pytest.mark.parametrize("use", [clave.sum, lambda p: clave.dot(p, p), lambda p: clave.inclusive_scan(p)[-1]])
def test_an_operation_on_another_thread_never_sees_a_later_write(use: Callable[[Any], Any]) -> None:
    right = use(clave.array(ints(SIZE) // 64 * 3))
    with ThreadPoolExecutor(1) as pool:
        for pause in [0.05, *[0] * 300]:  # the first write falls within the build
            a = clave.array(ints(SIZE))
            job = pool.submit(use, a // 64 * 3)
            time.sleep(pause)
            bump(SIZE, a)
            assert job.result() == right


def test_small_results_do_not_keep_large_inputs() -> None:
    big = ints(1 << 19)
    before = in_use()
    heads = [clave.array(big)[:SIZE] + 1 for _ in range(20)]
    assert in_use() - before <= 2 * big.nbytes
    same(heads[0], big[:SIZE] + 1)


def test_iteration_sees_writes() -> None:
    a = clave.array(np.ones(4, np.int32))
    for i, item in zip(range(3), a, strict=False):
        a[i + 1] = a[i + 1] + item
    same(a, np.arange(1, 5, dtype=np.int32))


def test_reading_a_view_leaves_its_strides() -> None:
    view = clave.zeros((4, 3))[:2].T
    np.asarray(view)
    view.T.reshape(-1)[0] = 50
    assert view[0, 0] == 50
