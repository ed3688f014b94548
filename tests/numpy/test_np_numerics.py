"""Tolerances, interpolation, derivatives and integrals, against NumPy."""

# ruff: noqa: B023 (each function is called within its turn of the loop)

from math import inf, nan
from typing import Any

import clave
import clave.numpy as cnp
import numpy as np
from numpy_cases import NUMBERS, REAL, cases
from numpy_twins import agrees, compare
from random_arrays import kernel_count


def test_closeness() -> None:
    for case in cases("closeness", 3):
        a = case.items(case.shape(), NUMBERS, nan, inf, -inf)
        b = case.pick(a, case.items(a.shape[1:], NUMBERS, nan, inf))
        options = {"rtol": case.pick(0, 0.3, 1e-5), "atol": case.pick(0, 0.3), "equal_nan": case.flag()}
        number = case.pick(0, 1, 0.5, inf, nan, 1j, True)
        case.check(lambda xp, a, b: (xp.isclose(a, b, **options), xp.allclose(a, b, **options)), a, b)
        case.check(lambda xp, a: xp.isclose(*case_order(a, number), **options), a)
        case.check(lambda xp, a, b: xp.array_equal(a, b, options["equal_nan"]), a, b)
    agrees(
        lambda xp: (
            xp.isclose(1, 1 + 1e-9),
            xp.isclose(0, [0.1, 0.1], atol=[1, 0]),
            xp.array_equal([1], ["1"]),
        )
    )


def case_order(a: Any, number: complex) -> tuple[Any, Any]:
    return (a, number) if a.ndim % 2 else (number, a)


def test_nan_to_num() -> None:
    for case in cases("nan_to_num", 2):
        options = case.pick({}, {"nan": 3, "posinf": 5.5}, {"neginf": -1})
        case.check(
            lambda xp, a: xp.nan_to_num(a, **options),
            case.items(case.shape(), NUMBERS, nan, inf, -inf),
            scale=0,
        )
    a = np.array([complex(nan, inf), complex(1, -inf)], np.complex64)
    agrees(lambda xp, a: (xp.nan_to_num(a), xp.nan_to_num(a[:1], copy=False)), a, scale=0)


def test_interp() -> None:
    for case in cases("interp", 3):
        x, knots = (
            case.items(case.shape(), REAL, nan, inf, -inf),
            np.sort(case.items(case.shape(1, 1), "f8 f4 i4")),
        )
        values = case.items(knots.shape, REAL, nan, inf) if case.flag() else case.items(knots.shape)
        options = case.pick({}, {}, {"left": -7, "right": nan}, {"period": 1.5})
        if "period" in options:  # NumPy's order of equal knots is not fixed
            knots = case.rng.normal(size=len(knots)).astype(np.float32)
        if x.size and (values.dtype.kind != "c" or np.isfinite(x).all()):
            case.check(lambda xp, *given: xp.interp(*given, **options), x, knots, values)


def test_gradient() -> None:
    for case in cases("gradient", 4):
        f = case.items(tuple(extent + 2 for extent in case.shape(1, 2)), "f8 f8 f4 i4 u1 c16", nan)
        axis, edge_order = case.axis(f.ndim), case.pick(1, 2)
        places = np.cumsum(case.rng.integers(1, case.pick(2, 4), f.shape[axis])).astype(case.pick("f8", "u1"))
        spacings = case.pick((), (0.5,), (2, 0.25))
        case.check(lambda xp, f: xp.gradient(f, *spacings, edge_order=edge_order), f)
        case.check(lambda xp, f, x: xp.gradient(f, x, axis=axis, edge_order=edge_order), f, places)


def test_trapezoid() -> None:
    for case in cases("trapezoid", 2):
        y = case.items(case.shape(1), NUMBERS, nan)
        axis, dx = case.axis(y.ndim), case.pick(1.0, 2, np.float32(0.5))
        x = case.items(case.pick(y.shape, y.shape[axis]), "f8 f4 i4")
        case.check(lambda xp, y: xp.trapezoid(y, dx=dx, axis=axis), y, scale=10)
        case.check(lambda xp, y, x: xp.trapezoid(y, x, axis=axis), y, x)


def test_polyval_and_sinc() -> None:
    for case in cases("polyval", 2):
        p, x = case.items(case.pick(0, 1, 3, 4, (2, 1))), case.items(case.shape(), NUMBERS, nan, inf)
        case.check(lambda xp, p, x: xp.polyval(p, x), p, x)
        case.check(lambda xp, x: xp.sinc(x), case.items(case.shape(), NUMBERS, nan, 0))


def test_they_fuse_and_do_not_wait() -> None:
    def code(xp: Any, x: Any) -> Any:
        return xp.interp(x * 2, x, x * x), xp.gradient(x * x, x), xp.trapezoid(x * x, x), xp.polyval(x, x)

    host = np.array([0, 0.5, 2, 3])
    x = cnp.asarray(host)
    assert kernel_count(cnp.isclose(cnp.sinc(x), cnp.polyval([1, 2, 3], cnp.nan_to_num(x)))) == 1
    compare(clave.compile(lambda x: code(cnp, x))(x), code(np, host))
