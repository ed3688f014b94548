"""Items and reductions, which stay on the device and act as NumPy's scalars; and printing."""

import copy
import math
import numbers
import pickle
from typing import Any

import clave
import clave.numpy as xp
import numpy as np
import pytest
from comparing import floats, ints, refused
from numpy_twins import agrees, cases

# `f` is a float and `n` an integer, each an item or a reduction of the arrays `a` and `i`.
USES = """
    [isinstance(x, kind) for x in (f, n, f * 1j, f > 0, a) for kind in (numbers.Integral, numbers.Real)]
    f.is_integer(); (int(n.numerator), n.denominator); np.fft.fftfreq(n)
    [np.isscalar(x) for x in (f.copy(), f.squeeze(), np.flip(f), np.copy(f))]; str(f); repr(f); repr(n)
    f'{f:.2f} {n:03d} {f} {f!s} {n:x}'; '%d %.3f' % (n, f); hash(f); hash(n); float(f); int(f); complex(n)
    bool(f); round(f); math.floor(f); math.sqrt(f); f.item(); n.tolist(); list(range(n)); 'abcdefghij'[n]
    ([0] * n, n * (1,), '-' * n); {int(n): 1}[n]; len({n, n + 0, int(n)}); f * [1, 2][0]; np.isscalar(f)
    np.isscalar(f * 2); np.isscalar(np.sqrt(f)); np.isscalar(np.asarray(f)); np.isscalar(f[...]); repr(f + 1)
    repr(-n); repr(f > 0); repr(f.astype('i2')); repr(f.T); repr(f.real); repr(np.ones((), 'f4') * f)
    repr(np.asarray(f)); repr(f[()]); repr(f.reshape(1)); repr(f[None]); f.shape; f.dtype; n / 2; n + i
    i[n % 2]; i.ravel()[: n % 5]; a[n % 2, n % 3]; np.zeros(n); max(f, 0.0); sorted([n, 9, -1])[1]
    (f * 1j).imag
"""


@pytest.mark.parametrize("source", ["a[1, 2], i[0, 1]", "a.max(), i.min()", "list(a[0])[1], list(i[1])[2]"])
def test_uses(source: str) -> None:
    for code in cases(USES):
        call = f"lambda np, a, i: (lambda f, n: {code})({source})"
        agrees(eval(call, {"math": math, "numbers": numbers}), floats(2, 3), ints(2, 3))


def test_a_scalar_keeps_its_value() -> None:
    def program(np: Any, a: Any) -> Any:
        kept = [a[0, 0], a.sum(), a[1, 1] * 2, *a[0], np.sqrt(a[0, 1])]
        rebound = list(kept)
        for k in range(len(kept)):
            rebound[k] += 1
        a[...] = 0
        np.asarray(kept[0])[...] = 9
        kept[1].reshape(1)[0] = 9
        kept[1][None][0] = 9
        return kept, rebound

    agrees(program, floats(2, 3))
    total = xp.ones(3).sum()
    for write in lambda: total.__setitem__(..., 0), lambda: xp.add(total, 1, out=total):
        with refused("read-only"):
            write()
    assert type(total) is clave.Array
    assert total == 3


def test_other_arrays_of_rank_0_can_change() -> None:
    def program(np: Any, a: Any) -> Any:
        own, view = np.zeros((), "f4"), a[1, ...]
        alias = own
        own += 2
        view += 1
        with pytest.raises(TypeError):
            hash(own)
        return alias

    agrees(program, floats(3))


def test_a_scalar_subscript_gives_a_view() -> None:
    def program(np: Any, a: Any) -> None:
        a[a[:, 0].argmax()][1:] = 0
        a[0, 0], a[1, 1] = a[1, 1], a[0, 0]

    agrees(program, floats(4, 3))


def test_iteration_sees_writes() -> None:
    def program(np: Any, a: Any) -> Any:
        seen = []
        for k, item in enumerate(a):
            seen.append(item)
            if k % 3 == 1:
                a[(k + 1) % len(a)] += item
        return seen

    agrees(program, ints(8))
    long = np.arange(20000)
    assert [int(each) for each in xp.asarray(long)] == long.tolist()


def test_lists_of_scalars_reach_numpy_whole() -> None:
    for host in np.array([2**62 + 1, -3]), np.array([1 + 2j, 3], "c8"), np.array([True, False]):
        for convert in np.array, clave.array, xp.array:
            np.testing.assert_array_equal(np.asarray(convert([*xp.asarray(host)])), host, strict=True)


def test_copies_are_scalars_too() -> None:
    total = xp.ones(3, "f4").sum()
    for other in copy.copy(total), copy.deepcopy(total), pickle.loads(pickle.dumps(total)):
        assert repr(other) == repr(np.float32(3))


def test_a_launch_takes_scalars_as_numbers() -> None:
    a = xp.asarray([2, 3], "int32")
    source = "kernel void f(global int* a, int by, int2 v) { a[get_global_id(0)] *= by + v.y; }"
    a.device.build(source).kernel("f")(a[0], a, a.sum(), (0, a[1]))
    assert a.tolist() == [16, 24]


@pytest.mark.parametrize(
    "code",
    cases("""
    zeros(n, n); zeros((n, 1)); a.reshape(n, -1); sum(a, one); concat([a, a], one); roll(a, n); full(3, x)
    array([(n, x)], "i4, f4"); linspace(x, n, n); random_uniform(3, seed=n); pad(a, (n, one), value=n)
    """),
)
def test_claves_own_functions_take_items_as_numbers(code: str) -> None:
    def result(convert: Any) -> Any:
        (n, one), [x] = convert([2, 1]), convert(np.float32([0.5]))
        return np.asarray(eval(code, vars(clave) | {"a": clave.iota((2, 2)), "n": n, "one": one, "x": x}))

    np.testing.assert_array_equal(result(clave.array), result(np.array), strict=True)


def test_compiled_functions_take_and_give_scalars() -> None:
    def step(a: Any, total: Any, rate: float) -> Any:
        for item in a:
            total += item * xp.sqrt(rate)
        return total + np.mean(a) + xp.full(2, rate, "f4").sum()

    compiled, a = clave.compile(step), xp.asarray(floats(3))
    start = a[0]
    for rate in 4.0, 9.0, 16.0:
        result = compiled(a, start, rate)
        assert xp.isscalar(result)
        assert result == step(a, start, rate)


def transfers(profile: Any) -> tuple[int, int]:
    rows = [row for row in profile.rows() if row.name == "download"]
    return sum(row.count for row in rows), sum(row.bytes for row in rows)


def test_only_what_the_host_reads_is_fetched() -> None:
    a = xp.asarray(floats(500, 400))
    with clave.Profile() as profile:
        (a / a.sum() + a[3, 4] + next(iter(a[0]))).compute()
        assert transfers(profile) == (0, 0)
        assert len([float(each) for each in a[0]]) == 400
        assert transfers(profile) == (1, 1600)
    with clave.Profile() as profile:
        repr(a)
        assert transfers(profile)[1] == 7 * 7 * 4


@pytest.mark.parametrize("options", [{}, {"threshold": 5, "edgeitems": 1, "precision": 2, "linewidth": 30}])
def test_printing(options: dict[str, Any]) -> None:
    random = np.random.default_rng(3)
    with xp.printoptions(**options):
        for shape in (), (0,), (0, 3), (5,), (1001,), (2, 600), (7, 7, 30), (6, 200):
            for dtype in "i8", "f4", "?":
                host = (random.normal(0, 99, shape) * random.integers(0, 2, shape)).astype(dtype)
                a = xp.asarray(np.asarray(host))
                assert (repr(a), str(a), f"{a}") == tuple(f(np.asarray(host)) for f in (repr, str, format))


def test_flat_compares_and_iterates() -> None:
    def program(np: Any, a: Any) -> Any:
        a.ravel()[a.flat != a.flat[2]] += 1
        items, seen = a.T.flat, []
        next(items)
        for item in items:
            seen.append(item)
            a[-1, -1] = item
        return seen, a.flat < a.T.flat

    agrees(program, ints(2, 3))


@pytest.mark.parametrize("probe", ["u.sum()", "u[3, 3]", "u[3].copy()", "u.sum(axis=0)"])
def test_a_history_does_not_keep_every_step(probe: str) -> None:
    def program(np: Any, u: Any) -> Any:
        history = []
        for _ in range(120):
            u = 0.5 * (u + np.roll(u, 1, 0))
            history.append(eval(probe))
        return np.array(history)

    grid, device = floats(512, 512), clave.Device.best()
    device.trim_memory()
    before = device.memory_use()
    agrees(program, grid, scale=100)
    after = device.memory_use()
    assert after.in_use + after.cached - before.in_use < 40 * grid.nbytes
