"""Convolution and correlation, against sums over the windows of NumPy's `pad`."""

from typing import Any

import clave
import numpy as np
import pytest
from comparing import floats, ints, refused, same
from random_arrays import ROUNDS, kernel_count, strided_copy

TYPES = ["f4", "c8", "i1", "f8", "?", "u8", "f2", "c16", "i4"]
TYPES = [each for each in TYPES if clave.Device.best().info.has_double or each not in ("f8", "c16")]
BOUNDARIES = ["constant", "edge", "reflect", "symmetric", "wrap"]


def convolved(a: Any, weights: Any, mode: str, boundary: str = "constant") -> Any:
    widths = {
        "full": lambda k: (k - 1, k - 1),
        "same": lambda k: (k // 2, (k - 1) // 2),
        "valid": lambda k: (0, 0),
    }
    padded = np.pad(a, [(0, 0)] * (a.ndim - weights.ndim) + [*map(widths[mode], weights.shape)], boundary)
    axes = tuple(range(-weights.ndim, 0))
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape, axes)
    with np.errstate(invalid="ignore"):
        return (windows * np.flip(weights)).sum(axes, a.dtype)


def small_items(rng: np.random.Generator, shape: Any, dtype: str) -> Any:
    """Whole numbers, so that direct sums are exact."""
    parts = rng.integers(-3, 4, (2, *shape))
    return (
        parts[0] > 2
        if dtype == "?"
        else (parts[0] + 1j * parts[1] if "c" in dtype else parts[0]).astype(dtype)
    )


@pytest.mark.parametrize("seed", range(15 * ROUNDS))
def test_direct_sums(seed: int) -> None:
    rng, dtype, boundary = np.random.default_rng(seed), TYPES[seed % len(TYPES)], BOUNDARIES[seed % 5]
    window = rng.integers(1, [14, 7, 4][seed % 3], seed % 3 + 1)
    shape = [*rng.choice([1, 3], rng.integers(3)), *(window + rng.choice([0, 1, 17, 70], len(window)))]
    a, weights = small_items(rng, shape, dtype), small_items(rng, window, dtype)
    mode, correlates = str(rng.choice(["full", "same", "valid"])), rng.integers(2)
    own = np.flip(weights.conj()).astype(dtype) if correlates else weights
    function = clave.correlate if correlates else clave.convolve
    got = function(strided_copy(rng, a), strided_copy(rng, own), mode, boundary=boundary, method="direct")
    same(got, convolved(a, weights, mode, boundary))


@pytest.mark.parametrize(("shape", "window"), [((40001,), (5,)), ((2, 500), (300,)), ((30, 40), (17, 18))])
def test_integers_are_exact_at_any_size(shape: Any, window: Any) -> None:
    a, weights = ints(*shape) * 10**6, ints(*window) * 1001
    same(clave.convolve(a, weights), convolved(a, weights, "full"))


@pytest.mark.parametrize(
    ("shape", "window", "mode", "boundary", "dtype"),
    [
        ((3, 700), (301,), "same", "constant", "f4"),
        ((33, 40), (18, 17), "full", "reflect", "f4"),
        ((9, 12, 10), (7, 6, 8), "valid", "constant", "c8"),
    ],
)
def test_through_the_fft(shape: Any, window: Any, mode: str, boundary: str, dtype: str) -> None:
    rng = np.random.default_rng(1)
    a, weights = small_items(rng, shape, dtype), small_items(rng, window, dtype)
    got, wanted = (
        clave.convolve(a, weights, mode, boundary=boundary, method="fft"),
        convolved(a, weights, mode, boundary),
    )
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    np.testing.assert_allclose(np.asarray(got), wanted, atol=3e-6 * abs(wanted).max())


def test_what_is_not_finite_spoils_only_its_windows() -> None:
    a, weights = floats(3, 700), floats(301)
    a[0, 50], a[1, 690] = np.nan, np.inf
    np.testing.assert_allclose(
        np.asarray(clave.convolve(a, weights, "same")), convolved(a, weights, "same"), 1e-5
    )


@pytest.mark.parametrize("count", [3, 300])
def test_an_infinite_weight_meets_no_zero_beyond_the_ends(count: int) -> None:
    a, weights = floats(400), floats(count)
    weights[0] = np.inf
    np.testing.assert_allclose(np.asarray(clave.convolve(a, weights)), np.convolve(a, weights), 1e-5)


def test_silence_stays_zero_through_the_fft() -> None:
    a = floats(3, 700)
    a[:, 100:] = 0
    assert not np.asarray(clave.convolve(a, floats(301), "same"))[:, 250:].any()


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_the_longer_vector_may_come_second(mode: str) -> None:
    a, v = ints(4), ints(9)
    same(clave.convolve(a, v, mode), np.convolve(a, v, mode))
    same(clave.correlate(a, v, mode), np.correlate(a, v, mode))


def test_work_before_and_after_fuses() -> None:
    a, weights = ints(30, 50), ints(3, 3)
    result = clave.maximum(clave.convolve(clave.array(a) - 4, weights, "same", boundary="edge"), 0)
    assert kernel_count(result) == 1
    same(result, np.maximum(convolved(a - 4, weights, "same", "edge"), 0))


def test_refusals() -> None:
    a = clave.zeros((3, 4))
    for call, message in [
        (lambda: clave.convolve(a, clave.ones((1, 1, 1))), "one to three axes"),
        (lambda: clave.convolve(a, clave.ones(0)), "an axis without items"),
        (lambda: clave.correlate(a, clave.ones((4, 2)), "valid"), "do not fit inside shape (3, 4)"),
        (lambda: clave.convolve(a, a, "middle"), "mode"),
        (lambda: clave.convolve([1, 2], [1], method="fft"), "would round items of int64"),
    ]:
        with refused(message):
            call()
