"""float16 and bfloat16 against NumPy and ml_dtypes."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import clave
import ml_dtypes
import numpy as np
import pytest
from programs import THOROUGH, in_turn, run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

HALVES = [np.dtype(np.float16), np.dtype(ml_dtypes.bfloat16)]
MATHS = ["asinh", "exp", "log", "sin", "tanh", "acos"][: None if THOROUGH else 1]
REDUCTIONS = ["var", "sum", "mean", "prod", "max", "argmin", "norm", "logsumexp", "softmax", "stddev"]
HAS_DOUBLE = clave.Device.best().info.has_double
KEEPS_DENORMALS = clave.Device.best().info.platform != "rusticl"
rng = np.random.default_rng(24)


def every(dtype: np.dtype) -> np.ndarray:
    """Each value, but for those that are denormal as floats on a device that takes them for zero."""
    items = np.arange(2**16, dtype=np.uint16).view(dtype)
    return items if KEEPS_DENORMALS else items[~(np.abs(items.astype("f4")) < 2**-126) | (items == 0)]


def same_bits(got: object, expected: np.ndarray) -> None:
    """Any NaN stands for any other."""
    items = np.asarray(got)
    assert (items.dtype, items.shape) == (expected.dtype, expected.shape)
    bits = f"u{expected.itemsize}"
    wrong = (items.view(bits) != expected.view(bits)) & ((items == items) | (expected == expected))  # noqa: PLR0124
    if not KEEPS_DENORMALS:
        wrong &= ~(np.abs(expected.astype("f4")) <= 2**-126)
    assert not wrong.any(), (np.flatnonzero(wrong)[:5], items[wrong][:5], expected[wrong][:5])


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_every_value_widens_exactly_and_every_tie_rounds_to_even(dtype: np.dtype) -> None:
    items = every(dtype)
    same_bits(clave.array(items[1:]).astype("f4"), items[1:].astype("f4"))
    finite = np.unique(items[np.isfinite(items)].astype("f8"))
    ties = np.append((finite[1:] + finite[:-1]) / 2, finite[-1] + (finite[-1] - finite[-2]) / 2)
    floats = ties.astype("f4")
    floats = np.concatenate([floats, np.nextafter(floats, np.inf), np.nextafter(floats, -np.inf)])
    floats = np.append(floats, np.float32([np.inf, -np.inf, np.nan, 3.4e38, -0.0]))
    same_bits(clave.array(floats).astype(dtype), floats.astype(dtype))
    if HAS_DOUBLE and KEEPS_DENORMALS:
        # As floats these would be ties.
        beside = np.concatenate([np.nextafter(ties[:-1], np.inf), np.nextafter(ties[:-1], -np.inf)])
        got = np.asarray(clave.array(beside).astype(dtype)).astype("f8")
        assert np.array_equal(got, np.concatenate([finite[1:], finite[:-1]]))


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_each_operation_rounds_by_itself(dtype: np.dtype) -> None:
    a = every(dtype)
    b = rng.permutation(a)
    x, y = clave.array(a), clave.array(b)
    calls: list[Callable[[Any, Any, Any], Any]] = [
        lambda _, x, y: (x * y + x) - y,
        lambda _, x, y: x / y,
        lambda m, x, y: m.where(x < y, -x, abs(y)),
        lambda m, x, y: m.copysign(m.sqrt(x), y),
        lambda m, x, y: m.nextafter(x, y),
        lambda m, x, y: m.signbit(x) ^ m.isinf(y) ^ (x == y),
        lambda m, x, y: m.trunc(x) + m.square(y),
    ]
    *results, scaled = clave.compute(*(call(clave, x, y) for call in calls), x * 0.1)
    for call, result in zip(calls, results, strict=True):
        got, expected = np.asarray(result), call(np, a, b)
        if call is calls[4]:
            got, expected = got[a != b], expected[a != b]  # of two zeros, NumPy's halves give the first
        same_bits(got, expected)
    same_bits(scaled, a * dtype.type(0.1))


@pytest.mark.parametrize(("name", "dtype"), in_turn(MATHS, HALVES))
def test_maths_is_that_of_floats_rounded(name: str, dtype: np.dtype) -> None:
    items = every(dtype)
    got = np.asarray(getattr(clave, name)(clave.array(items)))
    same_bits(got, np.asarray(getattr(clave, name)(items.astype("f4"))).astype(dtype))
    exact = getattr(np, name)(items.astype("f8"))
    step = float(ml_dtypes.finfo(dtype).eps)
    least = float(ml_dtypes.finfo(dtype).smallest_subnormal if KEEPS_DENORMALS else 1e-7)
    np.testing.assert_allclose(got.astype("f8"), exact.astype(dtype).astype("f8"), step, least)


@pytest.mark.parametrize(("dtype", "top"), [("i4", 30), ("u8", 63)])
def test_wide_integers_round_once_to_bfloat16(dtype: str, top: int) -> None:
    step = 1 << (top - 7)
    items = np.array([(1 << top) + step // 2 + offset for offset in (-1, 0, 1)] * 7 + [0, 257], dtype)
    wanted = np.array([1 << top, 1 << top, (1 << top) + step] * 7 + [0, 256], "f4")
    for sign in (1, -1) if dtype == "i4" else (1,):
        assert np.array_equal((clave.array(items) * sign).astype("bfloat16").astype("f4"), wanted * sign)


def test_a_struct_with_a_bfloat16_can_be_captured() -> None:
    program = """
import clave, ml_dtypes, numpy
item = numpy.dtype([("b", ml_dtypes.bfloat16), ("n", "i2")])
a = clave.array(numpy.zeros(1, item))
clave.Device.best().build("kernel void k(global S* s) { s->n = 5; }", structs={"S": item}).kernel("k")(1, a)
"""
    run(sys.executable, "-c", program, CLAVE_CAPTURE="captured")
    assert 5 in [np.load(path)["n"][0] for path in Path("captured").rglob("*.npy")]


def test_the_mean_of_many_halves_does_not_overflow() -> None:
    mean = clave.mean(clave.full(1000, 200, "float16"))
    assert (mean.dtype, mean) == (np.float16, 200)


@pytest.mark.parametrize(("name", "dtype"), in_turn(REDUCTIONS[: None if THOROUGH else 2], HALVES))
def test_reductions_add_up_in_floats_and_round_once(name: str, dtype: np.dtype) -> None:
    items = (1 + rng.normal(size=(7, 3001)) / 20).astype(dtype)
    function = getattr(clave, name)
    wide = np.asarray(function(items.astype("f4"), axis=1))
    same_bits(function(items, axis=1), wide.astype(dtype) if wide.dtype.kind == "f" else wide)
    if hasattr(np, name):
        np.testing.assert_allclose(wide, getattr(np, name)(items.astype("f8"), axis=1), 1e-4)


def test_a_dot_product_rounds_once() -> None:
    a, b = np.float16([300, 300, 1]), np.float16([300, -300, 0.5])
    total = clave.dot(a, b)
    assert (total.dtype, total) == (np.float16, 0.5)


def test_integers_compare_exactly() -> None:
    halves = np.float16([2048, -np.inf, np.inf, 3, np.nan])
    whole = np.int32([2049, -(2**31), 2**31 - 1, 3, 0])
    assert np.asarray(clave.array(halves) < clave.array(whole)).tolist() == [True, True, False, False, False]
    assert np.asarray(clave.array(whole) == clave.array(halves)).tolist() == [False] * 3 + [True, False]


@pytest.mark.parametrize("dtype", HALVES if THOROUGH else HALVES[1:], ids=str)
def test_sources_and_host_access(dtype: np.dtype) -> None:
    x = clave.array([1.5, -2, 300], dtype.name)
    x[1] = 0.25
    x[2:] = [dtype.type(7)]
    assert (x.dtype, [float(each) for each in x], x[:1].item()) == (dtype, [1.5, 0.25, 7], 1.5)
    count = 30000
    steps, spaced, uniform, normal = map(
        np.asarray,
        clave.compute(
            clave.iota(count, dtype=dtype),
            clave.linspace(0, 1, count, dtype),
            clave.random_uniform(count, 1, dtype),
            clave.random_normal(count, 1, dtype),
        ),
    )
    same_bits(steps, np.arange(count).astype(dtype))
    np.testing.assert_allclose(spaced.astype("f8"), np.linspace(0, 1, count), 2**-8, 1e-7)
    assert (uniform.min(), uniform.max()) == (0, 1 - float(ml_dtypes.finfo(dtype).epsneg))
    assert abs(normal.astype("f8").std() - 1) < 0.02


def test_searches_and_histograms() -> None:
    items = np.sort(rng.normal(size=500).astype("f2"))
    others = rng.normal(size=99).astype("f4")
    assert np.array_equal(clave.searchsorted(items, others), np.searchsorted(items, others))
    assert np.array_equal(clave.histogram(items, 8, -2, 2), np.histogram(items, 8, (-2, 2))[0])
    ends = np.float16([0.1, 0.2, 0.3, 0.7])
    assert np.array_equal(clave.histogram(ends, 2, 0.1, 0.7), np.histogram(ends, 2, (0.1, 0.7))[0])
    assert np.array_equal(clave.histogram(items, items[::50]), np.histogram(items, items[::50])[0])


def test_a_function_takes_and_gives_floats() -> None:
    source = "float third(float x, float y) { return x / 3 + y; }"
    a, b = (rng.normal(size=101).astype(dtype) for dtype in HALVES)
    expected = a.astype("f4") / 3 + b.astype("f4")
    for result in (HALVES[0], np.dtype("f4")):
        same_bits(clave.Function(source, "third", result, HALVES)(a, b), expected.astype(result))


def test_a_kernel_takes_halves_or_their_bits() -> None:
    source = """kernel void twice(global half* y, global const half* x) {
        vstore_half(2 * vload_half(get_global_id(0), x), get_global_id(0), y);
    }"""
    twice = clave.Device.best().build(source).kernel("twice")
    items = rng.normal(size=9).astype("f2")
    for given in (items, items.view("u2")):
        doubled = clave.zeros(9, dtype="f2")
        twice(9, doubled, clave.array(given))
        same_bits(doubled, 2 * items)
    with pytest.raises(clave.UsageError, match=r"twice: argument 2 .*bfloat16"):
        twice(9, doubled, clave.array(items, "bfloat16"))
