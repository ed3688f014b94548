"""The distributions and streams of `clave.numpy.random`. Seeds are fixed, so no test fails by chance."""

import copy
import functools
import itertools
import math
import pickle
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import clave
import numpy as np
import pytest
from clave.numpy import random
from comparing import refused
from programs import THOROUGH, run
from random_arrays import assert_same, kernel_count

COUNT = 4_000_000 if THOROUGH else 100_000


def assert_follows(drawn: Any, distribution: Callable[[Any], Any]) -> None:
    """Kolmogorov's test, at a level of about 1e-5."""
    shares = distribution(np.sort(np.asarray(drawn, np.float64).ravel()))
    assert np.abs(shares - (np.arange(len(shares)) + 0.5) / len(shares)).max() < 2.5 / math.sqrt(len(shares))


def assert_chances(drawn: Any, chances: Any) -> None:
    """Pearson's test, at a level under 1e-3, of integers from 0."""
    counts = np.bincount(np.asarray(drawn).astype(np.int64).ravel(), minlength=len(chances))
    expected = np.asarray(chances) / np.sum(chances) * counts.sum()
    assert not counts[expected == 0].any()
    deviation = ((counts - expected)[expected > 0] ** 2 / expected[expected > 0]).sum()
    assert deviation < len(chances) + 6 * math.sqrt(2 * len(chances))


def normal_share(x: Any) -> Any:
    return np.vectorize(math.erfc)(-x / math.sqrt(2)) / 2


def test_floats_have_their_distributions() -> None:
    rng = random.default_rng(1)
    assert_follows(rng.random(COUNT), lambda x: x)
    assert_follows(rng.random(COUNT, np.float32), lambda x: x)
    assert_follows(rng.uniform(-2, 6, COUNT), lambda x: (x + 2) / 8)
    assert_follows(rng.standard_normal(COUNT), normal_share)
    assert_follows(rng.normal(3, 0.5, COUNT), lambda x: normal_share((x - 3) / 0.5))
    assert_follows(rng.lognormal(1, 2, COUNT), lambda x: normal_share((np.log(x) - 1) / 2))
    assert_follows(rng.exponential(4, COUNT), lambda x: -np.expm1(-x / 4))
    assert_follows(rng.standard_exponential(COUNT), lambda x: -np.expm1(-x))


def test_parameters_broadcast() -> None:
    rng, centres, spreads = random.default_rng(2), np.array([[0.0], [50.0]]), [1, 2, 3]
    drawn = rng.normal(clave.array(centres), spreads, (COUNT // 10, 2, 3))
    assert_follows((np.asarray(drawn) - centres) / spreads, normal_share)
    drawn = rng.uniform(centres, clave.array(centres + spreads), (COUNT // 10, 2, 3))
    assert_follows((np.asarray(drawn) - centres) / spreads, lambda x: x)


DRAWS: list[Callable[[Any], Any]] = [
    lambda rng: rng.random(),
    lambda rng: rng.random((2, 0), np.float32),
    lambda rng: rng.standard_normal(3, dtype="float32"),
    lambda rng: rng.uniform(np.float32(0), np.ones((2, 1), np.float32)),
    lambda rng: rng.normal([1, 2, 3], [[1], [2]]),
    lambda rng: rng.exponential([1, 2], (3, 2)),
    lambda rng: rng.integers(5),
    lambda rng: rng.integers(1e3, size=(2, 3), dtype=np.int16),
    lambda rng: rng.integers([1, 2], [[4], [5], [6]], dtype=np.uint8),
    lambda rng: rng.integers(0, 2, 4, bool),
    lambda rng: rng.integers(0, 0, 0),
    lambda rng: rng.choice(5),
    lambda rng: rng.choice(0, 0),
    lambda rng: rng.choice([1.5, 2.5], (2, 3), p=[0.5, 0.5]),
    lambda rng: rng.choice(np.ones((2, 9, 4), np.int8), (2, 3), False, axis=1),
    lambda rng: rng.choice(np.ones((2, 9))),
    lambda rng: rng.choice(["ab", "cd"], 3),
    lambda rng: rng.permutation(0),
    lambda rng: rng.permutation(np.ones((2, 3), np.float32), axis=1),
    lambda rng: rng.permuted([[1, 2], [3, 4]]),
]


@pytest.mark.parametrize("draw", DRAWS)
def test_types_and_shapes_are_numpys(draw: Callable[[Any], Any]) -> None:
    got, wanted = draw(random.default_rng(3)), np.asarray(draw(np.random.default_rng(3)))
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)


MISTAKES: list[Callable[[Any], Any]] = [
    lambda rng: rng.random(-1),
    lambda rng: rng.random(3, np.int32),
    lambda rng: rng.uniform(2, 1),
    lambda rng: rng.uniform(0, math.inf),
    lambda rng: rng.uniform([0, math.nan], 1),
    lambda rng: rng.normal(0, -1),
    lambda rng: rng.normal(0, [1, -1]),
    lambda rng: rng.normal(1j),
    lambda rng: rng.normal([1, 2], size=3),
    lambda rng: rng.normal([[1], [2]], size=3),
    lambda rng: rng.exponential(-1),
    lambda rng: rng.integers(0),
    lambda rng: rng.integers(3, 2, endpoint=True),
    lambda rng: rng.integers([1, 3], [9, 3]),
    lambda rng: rng.integers([1, 3], 3),
    lambda rng: rng.integers(257, dtype=np.uint8),
    lambda rng: rng.integers(256, dtype=np.uint8, endpoint=True),
    lambda rng: rng.integers([-1, 0], 5, dtype=np.uint64),
    lambda rng: rng.integers(2**63 + 1),
    lambda rng: rng.integers(5, dtype=float),
    lambda rng: rng.choice(0),
    lambda rng: rng.choice([]),
    lambda rng: rng.choice(2.5),
    lambda rng: rng.choice(3, 4, replace=False),
    lambda rng: rng.choice(3, p=[0.5, 0.5]),
    lambda rng: rng.choice(2, p=[0.5, 0.6]),
    lambda rng: rng.choice(2, p=[1.5, -0.5]),
    lambda rng: rng.choice(2, p=[1, math.nan]),
    lambda rng: rng.choice(3, 2, False, [1, 0, 0]),
    lambda rng: rng.permutation([1, 2], axis=1),
]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_mistakes_raise_as_in_numpy(mistake: Callable[[Any], Any]) -> None:
    kinds = (ValueError, TypeError, OverflowError)
    with pytest.raises(kinds) as wanted:
        mistake(np.random.default_rng(4))
    with pytest.raises(next(kind for kind in kinds if isinstance(wanted.value, kind))):
        mistake(random.default_rng(4))


def test_parameters_on_the_device_are_checked() -> None:
    rng = random.default_rng(5)
    with refused("normal: scale", "-1"):
        rng.normal(0, clave.array([1.0, -1.0]))
    with refused("integers: there is no number"):
        rng.integers(clave.array([1, 3]), 3)
    with refused("choice: p", "sum 1.1"):
        rng.choice(2, p=clave.array([0.5, 0.6]))


def test_out_is_filled() -> None:
    target = clave.zeros((2, 3), "float32")
    assert random.default_rng(6).random(dtype=np.float32, out=target) is target
    assert_same(target, random.default_rng(6).random((2, 3), np.float32))
    with refused("random: out has shape"):
        random.default_rng(6).random(5, np.float32, target)


def test_uniform_stays_below_high() -> None:
    high = math.nextafter(math.nextafter(1, 2), 2)
    assert set(np.asarray(random.default_rng(7).uniform(1, high, 1000))) == {1, math.nextafter(1, 2)}


@pytest.mark.parametrize(
    ("low", "count", "dtype"),
    [
        (-3, 7, np.int64),
        (-128, 256, np.int8),
        (0, 3 * 2**30, np.int64),
        (0, 2**32, np.int64),
        (5, 2**32 + 1, np.int64),
        (-(2**63), 3 * 2**62, np.int64),
        (-(2**63), 2**64, np.int64),
        (2**62, 3 * 2**62, np.uint64),
        (0, 2**64, np.uint64),
    ],
)
def test_integers_have_no_bias(low: int, count: int, dtype: Any) -> None:
    """At 3/4 of a word, a remainder would favour the first third, and one product every third number."""
    rng = random.default_rng(8)
    drawn = np.asarray(rng.integers(low, low + count, COUNT, dtype))
    assert drawn.dtype == dtype and low <= int(drawn.min()) and int(drawn.max()) < low + count
    offsets = drawn.astype(np.uint64) - np.uint64(low % 2**64)
    if count < 1000:
        assert_chances(offsets, np.ones(count))
    else:
        assert_follows(offsets, lambda x: x / count)
        assert_chances(offsets % np.uint64(12), np.ones(12))


def test_integers_are_exact_fractions_of_their_range() -> None:
    words = random.default_rng(9)
    upper, lower = (np.asarray(words._sampler().words((500,))).astype(object) for _ in range(2))
    lasts = (
        np.random.default_rng(9).integers(2**64, size=500, dtype=np.uint64) >> np.arange(500, dtype="u8") % 64
    )
    lasts[:2] = 2**64 - 1, 0
    drawn = random.default_rng(9).integers(0, clave.array(lasts), dtype=np.uint64, endpoint=True)
    assert (
        np.asarray(drawn).tolist() == ((upper * 2**64 + lower) * (lasts.astype(object) + 1) >> 128).tolist()
    )


def orders_of(draw: Callable[[], Any], orders: list[tuple[int, ...]]) -> list[int]:
    return [orders.index(tuple(np.asarray(draw()).tolist())) for _ in range(COUNT // 200)]


def test_every_order_is_as_likely() -> None:
    rng, orders = random.default_rng(10), list(itertools.permutations(range(4)))
    assert_chances(orders_of(lambda: rng.permutation(4), orders), np.ones(24))
    pairs = list(itertools.permutations(range(4), 2))
    assert_chances(orders_of(lambda: rng.choice(4, 2, replace=False), pairs), np.ones(12))
    lines = np.asarray(rng.permuted(np.tile(np.arange(4), (COUNT // 10, 1)), axis=1))
    assert_chances([orders.index(tuple(line)) for line in lines.tolist()], np.ones(24))


def test_shuffles_move_whole_rows_in_place() -> None:
    table = np.arange(300).reshape(3, 100)
    order = np.asarray(random.default_rng(11).permutation(100))
    assert_same(np.sort(order), np.arange(100))
    assert_same(random.default_rng(11).permutation(table, axis=1), table[:, order])
    for items in (clave.array(table), table.copy()):
        random.default_rng(11).shuffle(items, axis=1)
        assert_same(items, table[:, order])
    words = [str(i) for i in range(100)]
    random.default_rng(11).shuffle(words)
    assert words == [str(i) for i in order]


def test_choices_have_their_chances() -> None:
    rng, chances = random.default_rng(12), np.random.default_rng(12).random(300) ** 3
    chances[::7] = chances[-1] = 0
    chances /= chances.sum()
    assert_chances(rng.choice(300, COUNT, p=chances), chances)
    assert_chances(rng.choice(clave.iota(300), COUNT), np.ones(300))
    p, pairs = [0.5, 0, 0.3, 0.2], list(itertools.permutations(range(4), 2))
    drawn = orders_of(lambda: rng.choice(4, 2, False, p), pairs)
    assert_chances(drawn, [p[i] * p[k] / (1 - p[i]) for i, k in pairs])


@pytest.mark.parametrize("length", [20_000, 700_000, 10**15])
def test_choices_without_replacement_differ(length: int) -> None:
    drawn = np.asarray(random.default_rng(13).choice(length, 10_000, replace=False))
    assert len(set(drawn)) == 10_000 and drawn.min() >= 0 and drawn.max() < length
    assert_follows(drawn[:2000], lambda x: x / length)
    assert_follows(drawn[-2000:], lambda x: x / length)


def test_seeds_draws_and_children_are_independent() -> None:
    parents = [random.default_rng(seed) for seed in (0, 1, 2, 2**32, 2**64, [0, 1], [1, 0], None, None)]
    children = [*parents[0].spawn(2), *parents[0].spawn(1), *parents[1].spawn(2)]
    generators = [*parents, *children, *children[0].spawn(2)]
    rows = np.array([np.asarray(each.random(10_000)) for each in generators for _ in range(4)])
    assert len(np.unique(rows)) == rows.size
    assert np.abs(np.corrcoef(rows) - np.eye(len(rows))).max() < 0.07
    assert_follows([np.asarray(random.default_rng(seed).random(1)) for seed in range(500)], lambda x: x)


def test_a_seed_or_a_copy_repeats_the_numbers() -> None:
    rng, twin = random.default_rng(14), random.default_rng(np.uint8(14))
    assert random.default_rng(rng) is rng
    rng.spawn(1)
    assert_same(rng.random(5), twin.random(5))
    copies = [copy.deepcopy(rng), pickle.loads(pickle.dumps(rng))]
    wanted, child = rng.random(5), rng.spawn(1)[0].random(5)
    for each in copies:
        assert_same(each.random(5), wanted)
        assert_same(each.spawn(1)[0].random(5), child)
    assert_same(*(random.default_rng(np.random.SeedSequence(5)).random(5) for _ in range(2)))
    with refused("default_rng", "-1"):
        random.default_rng(-1)


def test_the_older_functions_share_a_generator() -> None:
    random.seed(15)
    rng = random.default_rng(15)
    assert_same(random.rand(2, 3), rng.random((2, 3)))
    assert_same(random.randn(6), rng.standard_normal(6))
    assert_same(random.randint(-3, 4, 6), rng.integers(-3, 4, 6))
    assert_same(random.uniform(6, -2, 6), rng.uniform(-2, 6, 6))
    assert_same(random.uniform([6, 0], 1), rng.uniform([1, 0], [6, 1]))
    assert_same(random.permutation(6), rng.permutation(6))


def test_threads_never_share_a_draw() -> None:
    shared, alone = random.default_rng(16), random.default_rng(16)
    with ThreadPoolExecutor(4) as pool:
        drawn = list(pool.map(lambda _: np.asarray(shared.random(1)).item(), range(400)))
    assert sorted(drawn) == sorted(np.asarray(alone.random(1)).item() for _ in range(400))


def test_draws_fuse() -> None:
    rng = random.default_rng(17)
    assert (
        kernel_count(
            clave.sum(rng.uniform(-1, 1, 999) * rng.normal(2, 3, 999) + rng.integers(9, size=999), 0)
        )
        == 1
    )


def test_a_device_without_doubles_draws_the_same() -> None:
    script = """if True:
        import numpy
        from clave.numpy import random
        rng = random.default_rng(18)
        print(*rng.integers(2**50, size=4).tolist(), *rng.random(4).tolist())
        drawn = numpy.asarray(rng.uniform([2.0**22], 2**22 + 1, 1000))
        print(drawn.dtype, drawn.max(), rng.choice(3, p=numpy.array([0.0, 0, 1])))
    """
    rng = random.default_rng(18)
    wanted = [
        *rng.integers(2**50, size=4).tolist(),
        *rng.random(4, np.float32).tolist(),
        "float32",
        2**22 + 0.5,
        2,
    ]
    got = run(sys.executable, "-c", script, CLAVE_TESTING="has_double=0").stdout.split()
    assert got[:9] == list(map(str, wanted[:9])) and list(map(float, got[9:])) == wanted[9:]


def test_each_replay_draws_what_a_plain_call_would() -> None:
    traces = []

    def step(x: clave.Array, rng: random.Generator, scale: float) -> Any:
        traces.append("trace")
        return x + rng.normal(0, scale, x.shape), random.rand(2), rng.permutation(5)

    def results(function: Callable[..., Any]) -> list[Any]:
        random.seed(19)
        rng = random.default_rng(20)
        calls = [function(clave.zeros(n), rng, 1.0 + i) for i, n in enumerate([3, 3, 4, 3, 4, 3])]
        return [*itertools.chain(*calls), rng.random(2), random.rand(2)]

    for got, wanted in zip(results(clave.compile(step)), results(step), strict=True):
        assert_same(got, wanted)
    assert len(traces) == 2 + 6


def test_a_compiled_function_may_make_its_generator() -> None:
    traces = []

    @clave.compile
    def seeded(seed: int) -> clave.Array:
        traces.append("trace")
        return random.default_rng(seed).spawn(1)[0].random(2)

    for seed in (1, 2, 2, 2**40):
        assert_same(seeded(seed), random.default_rng(seed).spawn(1)[0].random(2))
    assert len(traces) == 1

    cached = functools.cache(lambda: random.default_rng(21))
    for draw in (lambda: random.default_rng().random(2), lambda: cached().random(2)):
        compiled = clave.compile(draw)
        assert len({np.asarray(compiled()).tobytes() for _ in range(5)}) == 5


def test_what_a_replay_could_not_do_to_a_generator_is_refused() -> None:
    rng = random.default_rng(22)
    actions: dict[str, Callable[[], Any]] = {
        "seed": lambda: random.seed(1),
        "spawn": lambda: rng.spawn(1)[0].random(2),
        "copy": lambda: copy.deepcopy(rng).random(2),
    }
    for name, action in actions.items():
        with refused("compile: ", "test_np_random.py", name):
            clave.compile(action)()


def test_a_bad_scale_gives_nan_in_a_compiled_function() -> None:
    draw = clave.compile(lambda scale: random.normal(0, scale))
    assert np.isnan(np.asarray(draw(clave.array([1.0, -1.0])))).tolist() == [False, True]


def test_other_distributions_come_from_the_host_and_follow_the_seed() -> None:
    first, again = (random.default_rng(3).poisson(clave.full(4000, 5.0)) for _ in range(2))
    assert type(first) is clave.Array
    assert first.tolist() == again.tolist()
    assert abs(first.mean() - 5) < 0.2
    assert random.binomial(3, 0.5, (2, 3)).shape == (2, 3)
