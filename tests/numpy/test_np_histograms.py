"""Histograms, `bincount` and `digitize`, against NumPy."""

# ruff: noqa: B023 (each function is called within its turn of the loop)

from math import inf, nan

import clave
import clave.numpy as cnp
import numpy as np
from comparing import refused
from numpy_cases import REAL, cases
from numpy_twins import agrees


def test_counts_and_edges_have_numpys_bits() -> None:
    for case in cases("histogram", 5):
        a = case.items(case.shape(), REAL, *case.pick((), (), (nan, inf, -inf)))
        edges = np.sort(case.items(case.pick(1, 2, 9), "f8 f4 i4", inf))
        limits = case.pick(None, None, (-1, 2), (-0.3, 1.7), (np.float64(0.1), np.float32(7)), (1, 1), (2, 1))
        bins = case.pick(1, 7, 10, 64, 0, edges, edges.tolist(), [2, 1])
        case.check(lambda xp, a: xp.histogram(a, bins, limits), a, scale=0)


def test_items_beside_the_edges() -> None:
    for case in cases("edges", 2):
        dtype, bins, low = case.pick("f4", "f8"), case.pick(3, 10, 1000), case.rng.normal() * 10
        ends = np.array([low, low + case.rng.exponential() + 1], dtype)
        edges = np.histogram_bin_edges(ends, bins)
        a = np.concatenate([edges, np.nextafter(edges[1:], -inf), np.nextafter(edges[:-1], inf)])
        for limits in (None, tuple(ends.tolist())):
            case.check(lambda xp, a: xp.histogram(a, bins, limits), a, scale=0)
            case.check(lambda xp, a: xp.histogram(a, bins, limits, weights=xp.ones(a.shape, int)), a, scale=0)
    agrees(lambda xp, a: xp.histogram(a, 4), np.array([1, 2**61, 2**62 + 1]), scale=0)


def test_weights_and_densities() -> None:
    for case in cases("weights", 3):
        a = case.items(case.shape(), REAL, nan)
        weights, density = case.items(a.shape, "f8 f4 i8 c8"), case.flag()
        bins = case.pick(5, [-1, 0, 0.5, 3])
        case.check(
            lambda xp, a, w: xp.histogram(a, bins, (-1, 2), density, abs(w) if density else w),
            a,
            weights,
            scale=1e7 if density else 0,
        )
        case.check(lambda xp, a: xp.histogram(a, bins, (-1, 2), True), a)


def test_grids() -> None:
    for case in cases("grids", 2):
        [count] = case.shape(1, 1)
        x, y, weights = (case.items(count, "f8 f4 i4 u1") for _ in range(3))
        bins = case.pick(4, (3, 5), [-1, 0, 2], ([0, 1], 3), ([-2.5, 0, 1], [0, 1, 1.5, 9]))
        options = {"range": case.pick(None, [(-1, 2), (0, 1.5)], [None, (0, 3)]), "density": case.flag()}
        is_weighted = case.flag()
        case.check(
            lambda xp, x, y, w: xp.histogram2d(
                x, y, bins, weights=abs(w) if is_weighted else None, **options
            ),
            x,
            y,
            weights,
        )


def test_bincount() -> None:
    for case in cases("bincount", 3):
        x = case.items(case.pick(case.shape(1, 1), (40,), (40,), (2, 2)), "u1 u4 ? i8 i2")
        x = case.pick(abs(x), abs(x), x)
        weights, minlength = case.items(x.shape, REAL, nan), case.pick(0, 0, 5, 30, -1)
        case.check(lambda xp, x: xp.bincount(x, minlength=minlength), x)
        if x.size:
            case.check(lambda xp, x, w: xp.bincount(x, w, minlength), x, weights)


def test_digitize() -> None:
    for case in cases("digitize", 3):
        x, bins, right = (
            case.items(case.shape(), REAL, nan, inf),
            case.items(case.shape(1, 1), REAL),
            case.flag(),
        )
        bins = case.pick(np.sort(bins), np.sort(bins)[::-1], bins)
        case.check(lambda xp, x, bins: xp.digitize(x, bins, right), x, bins)


def test_refusals_name_the_argument() -> None:
    with refused("histogram", "bins='auto'", error=clave.UnsupportedError):
        cnp.histogram([1, 2], "auto")
    with refused("histogram", "not finite"):
        cnp.histogram([1, nan])


def test_a_given_range_needs_no_wait() -> None:
    a = np.linspace(-1, 2, 50)
    counts, _ = clave.compile(lambda a: cnp.histogram(a, 7, (0, 1)))(a)
    assert counts.tolist() == np.histogram(a, 7, (0, 1))[0].tolist()
