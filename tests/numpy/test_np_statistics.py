"""Averages, quantiles, covariances and the reductions that pass over NaN, against NumPy."""

# ruff: noqa: B023 (each function is called within its turn of the loop)

from math import inf, nan

import clave
import clave.numpy as cnp
import numpy as np
import pytest
from comparing import refused
from numpy_cases import NUMBERS, REAL, cases
from numpy_twins import agrees
from random_arrays import assert_same, kernel_count

METHODS = """linear lower higher nearest midpoint inverted_cdf averaged_inverted_cdf closest_observation
    interpolated_inverted_cdf hazen weibull median_unbiased normal_unbiased""".split()  # noqa: SIM905


@pytest.mark.parametrize("name", ["ptp", "median", "nanmedian", "average", "nanmin", "nanmax", "nanmean"])
def test_reductions(name: str) -> None:
    for case in cases(name):
        a = case.items(case.shape(), case.pick(REAL, "f4 f8"), nan, nan, inf, -inf)
        options = {"axis": case.axes(a.ndim), "keepdims": case.flag()}
        if a.size or name != "average":
            case.check(lambda xp, a: getattr(xp, name)(a, **options), a)


@pytest.mark.parametrize("name", ["median", "nanmedian", "nanmin", "nanmax", "nanmean", "nanvar", "nansum"])
def test_reductions_of_complex_numbers(name: str) -> None:
    for case in cases(name, 1):
        a = case.items(case.shape(1), "c8 c16", nan)
        axis = case.axis(a.ndim)
        case.check(lambda xp, a: xp.isnan(getattr(xp, name)(a, axis)), a)
        case.check(lambda xp, a: xp.nan_to_num(getattr(xp, name)(a, axis)), a)


@pytest.mark.parametrize("name", ["nansum", "nanprod", "nanmin", "nanmax", "nanmean", "nanvar", "nanstd"])
def test_options_of_nan_reductions(name: str) -> None:
    for case in cases(name + " with options", 1):
        a = case.items(case.shape(0, 2), case.pick("f4 f8 i4", "f4 f8"), nan)
        options = {"axis": case.axes(a.ndim), "keepdims": case.flag()}
        if name in ("nanvar", "nanstd"):
            options[case.pick("ddof", "correction")] = case.pick(0, 1, 2)
        elif name != "nanmean":
            options["initial"] = case.pick(1, -1)
        mask = case.items(a.shape[-1:], "?") | case.flag()
        case.check(lambda xp, a, mask: getattr(xp, name)(a, where=mask, **options), a, mask)


@pytest.mark.parametrize("name", ["nanargmin", "nanargmax", "nancumsum", "nancumprod", "nanstd"])
def test_along_one_axis(name: str) -> None:
    for case in cases(name, 1):
        a = case.items(case.shape(1, 2), "f4 f8 i4 u1", nan, nan, inf)
        axis = case.pick(None, case.axis(a.ndim))
        case.check(lambda xp, a: getattr(xp, name)(a[:5, ...], axis), a)


def test_lines_of_nothing_but_nan() -> None:
    a = np.array([[nan, nan], [nan, inf], [1, nan]])
    agrees(
        lambda xp, a: (xp.nanmin(a, 1), xp.nanmedian(a, 1), xp.nanvar(a, 1, ddof=1), xp.nanargmax(a, 0)), a
    )
    with refused("nanargmin", "nothing but NaN"):
        cnp.nanargmin(a, 1)


def test_weighted_averages() -> None:
    for case in cases("weights", 4):
        a = case.items(case.shape(), NUMBERS, nan, inf)
        axis, options = case.axes(a.ndim), {"returned": case.flag(), "keepdims": case.flag()}
        along = a.shape if axis is None else tuple(np.take(a.shape, np.atleast_1d(axis)))
        weights = case.items(case.pick(a.shape, along, along, (2,)), REAL)
        case.check(lambda xp, a, w: xp.average(a, axis, w, **options), a, weights)
    agrees(lambda xp, a: xp.average(a, 1, returned=True), np.arange(6).reshape(2, 3))
    with pytest.raises(ZeroDivisionError):
        cnp.average([1, 2], weights=cnp.asarray([1, -1]))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_at_every_step(method: str) -> None:
    q = np.concatenate([np.arange(49) / 48, np.arange(101) / 100])
    for count in (1, 2, 3, 4, 10, 25):
        a = np.random.default_rng(count).permutation(count) ** 2.0
        agrees(lambda xp, a: xp.quantile(a, q, method=method), a)


def test_quantiles() -> None:
    for case in cases("quantiles", 5):
        a = case.items(case.shape(), case.pick(NUMBERS, "f4 f8"), nan)
        name, whole = case.pick(("quantile", 1), ("percentile", 100))
        options = {
            "axis": case.axes(a.ndim),
            "keepdims": case.flag(),
            "method": case.pick(*METHODS, *["linear"] * 6),
        }
        q = case.pick(
            0.3 * whole, whole, [0.25 * whole], case.rng.random((2, 3)) * whole, np.float32(whole / 2), [], -1
        )
        case.check(lambda xp, a: getattr(xp, name)(a, q, **options), a)
    agrees(lambda xp, a, q: xp.percentile(a, q), np.array([3, inf, 1, 2, 8]), np.array([0, 30, 80, 100]))


def test_covariances() -> None:
    for case in cases("covariances", 3):
        shape, rowvar = case.shape(1, 2), case.flag()
        x, y = case.items(shape), case.items(case.pick(shape, shape, shape[-1:]), REAL)
        options = {"rowvar": rowvar, "bias": case.flag(), "ddof": case.pick(None, None, 0, 2)}
        count = shape[-1 if rowvar else 0]
        for name, weights in (
            ("fweights", case.rng.integers(1, 5, count)),
            ("aweights", case.rng.random(count) + 1),
        ):
            if case.flag() and count > 3:
                options[name] = weights
        given = case.pick((x,), (x, y))
        if count > 2 and 1 not in shape:
            case.check(lambda xp, *given: xp.cov(*given, **options), *given)
            case.check(lambda xp, *given: xp.corrcoef(*given, rowvar=rowvar), *given)
    m = np.array([[1, 2, 4], [3, 1, 1]], np.float32)
    agrees(lambda xp, m: (xp.cov(m[:1], rowvar=False), xp.cov(m[:, :1]), xp.corrcoef(m, dtype="f4")), m)


def test_out_and_copies() -> None:
    def code(xp, a, out):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        results = xp.median(a, 0, out), xp.quantile(a[:1], 0, 0, method="lower"), xp.nanmedian(a[:1], 0)
        a += 1
        return results

    agrees(code, np.arange(6.0).reshape(2, 3), np.zeros(3))


def test_refusals_name_the_argument() -> None:
    with refused("quantile", "weights", error=clave.UnsupportedError):
        cnp.quantile([1, 2], 0.5, method="inverted_cdf", weights=[1, 2])
    with refused("percentile: q must be from 0 to 100", "101"):
        cnp.percentile([1, 2], 101)
    with refused("quantile: method", "'cubic'"):
        cnp.quantile([1, 2], 0.5, method="cubic")
    with refused("cov: aweights", "-1"):
        cnp.cov([1, 2], aweights=[1, -1])


def test_they_fuse_and_do_not_wait() -> None:
    def summary(a: clave.Array) -> tuple[clave.Array, ...]:
        return (
            cnp.nanmean(a, 1),
            cnp.average(a, 1, a),
            cnp.quantile(a, [0.2, 0.9]),
            cnp.nanmedian(a),
            cnp.cov(a),
        )

    a = cnp.asarray(np.arange(1.0, 7).reshape(2, 3))
    assert kernel_count(cnp.nanmean(a, 1)) == kernel_count(cnp.ptp(a, 1)) == 1
    for got, wanted in zip(clave.compile(summary)(a), summary(a), strict=True):
        assert_same(got, wanted)
