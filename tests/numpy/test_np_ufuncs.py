"""Ufuncs, with their options and methods."""

import pickle
from typing import Any

import clave.numpy as xp
import numpy as np
import pytest
from comparing import floats, ints, refused
from numpy_twins import HAS_DOUBLES, agrees, cases
from programs import THOROUGH, sampled

UFUNCS = sorted({each.__name__ for each in vars(xp).values() if isinstance(each, xp.ufunc)})
COMPOSED = [name for name in UFUNCS if getattr(xp, name)._is_composed]
SPECIAL = [0.0, -0.0, 1.0, -1.0, 2.5, -7.5, 27.0, 1e-30, -1e30, np.inf, -np.inf, np.nan]


def test_each_is_numpys_function_of_that_name() -> None:
    for name, function in vars(xp).items():
        if isinstance(function, xp.ufunc):
            theirs = getattr(np, name)
            assert (function.nin, function.identity) == (theirs.nin, theirs.identity)
            assert function.__name__ == {"radians": "deg2rad", "degrees": "rad2deg"}.get(
                name, theirs.__name__
            )
            assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("name", COMPOSED)
def test_compositions(name: str) -> None:
    values = np.append(SPECIAL, np.random.default_rng(1).normal(0, 9, 21)).astype("float32")
    whole = np.arange(-9, 10, dtype="int32")
    samples = [values, whole, *([values.astype("f8"), whole.astype("u8")] if THOROUGH else [])]
    for items in samples if HAS_DOUBLES else [values[abs(values) < 9]]:
        agrees(lambda np, x: getattr(np, name)(*[x[:, None], x][: getattr(np, name).nin]), items)


def test_cube_roots_are_exact_for_cubes() -> None:
    roots = np.arange(-200, 200, dtype="float32")
    assert xp.cbrt(roots**3).tolist() == roots.tolist()
    agrees(lambda np, x: np.cbrt(x), np.logspace(-37, 38, 999, dtype="float32"), scale=0.01)


CALLS = """
    np.add(a, [1, 2, 3]); np.add([1], [2.5]); np.sqrt(2); np.add(1, 2); np.sqrt(np.float32(2)); np.add(i, 1.5)
    np.multiply(2, np.float32(3)) * i; np.add(a, np.float32(2)); np.add(i, np.int64(2)); np.arctan2(1, a)
    np.add(i, 1, dtype="float32"); np.add(i, i, dtype="int8", casting="unsafe"); np.sqrt(4, dtype="float32")
    np.less(a, i, dtype=bool); np.add(a, 1, out=a) is a; np.negative(a, a) is a; np.add(i, 1, out=(a,))
    np.add(a, 9, out=i, casting="unsafe"); np.add(1, 2, out=i); np.add(a[0], 1, out=a); np.fmax(i, 3, out=i)
    np.add(a, 1, out=a, where=i > 3); np.sqrt(i, out=a, where=[True, False, True])
    np.add(a, a.T[0, :, None], a); np.divide(1, a, out=np.zeros_like(a), where=i > 3)
    np.add(a, 1, where=i > 0); np.less(a, 0.5, out=i); np.add.outer(a, i[0]); np.multiply.outer([1, 2], a[0])
    np.subtract.outer(2, i); divmod(i, 3); divmod(9, i); np.round(a * 99); np.round(a * 99, 1)
    (a * 99).round(-1); np.round(i * 15, -1); np.round(i, 2); round(a[0, 0], 1); np.round(a * (1 + 9j), 1)
    np.clip(a, 0.4, 0.6); a.clip(max=0.5); np.clip(i, 2.5, None); np.clip(i, a, 4)
    np.clip(i, -(2**40), 2**40); np.clip(i, 5, 2); np.clip(a, 0.4, 0.6, a) is a; np.clip([1, 5], 2, 3)
    a.clip(); np.angle(a + 1j, True); np.imag(a * 2j); np.real(2 + 1j) == 2; np.isposinf(a / (i - i))
    np.isneginf(a); np.matmul(a, a.T); np.matmul(a[0], a[1]); np.matmul(i, [1, 2, 3])
    np.matmul(a, a.T, dtype="complex64"); np.add.reduce(i); np.add.reduce(i, None, "int8")
    np.maximum.reduce(a, 1, keepdims=True); np.add.reduce(i[:0])
    np.minimum.reduce(a, (0, 1), initial=0.3, where=i > 2); np.logical_and.reduce(i - 1, 1); np.add.reduce(5)
    np.subtract.reduce(i, 1); np.subtract.reduce(i, initial=9); np.divide.reduce(a)
    np.bitwise_xor.reduce(i, None); np.bitwise_and.reduce(i[:0]); np.bitwise_or.reduce(i, 1, where=a > 0.5)
    np.hypot.reduce(a, (1, 0)); np.logaddexp.reduce(a.ravel()[:5]); np.logical_xor.reduce(i > 3, 1)
    np.fmax.reduce(a[:1]); np.power.reduce(a); np.add.reduce(i, 0, out=a[0])
    np.multiply.reduce(i > 0, dtype=bool); np.equal.reduce(i > 3, 1); np.add.accumulate(i)
    np.multiply.accumulate(a, 1); np.maximum.accumulate(a, -1); np.add.accumulate(i, out=i)
    np.logical_or.accumulate(i > 5, 1); np.subtract.accumulate(i, 1); np.bitwise_xor.accumulate(i.ravel()[:5])
    np.fmin.accumulate(a[:0]); np.add.accumulate(i, dtype="int8"); np.add.accumulate(i > 3, dtype=bool)
    np.add.at(a, [0, 0, 1], 1); np.add.at(a.T, ([0, 0, 2], [1, 1, 0]), [1, 2, 3]); np.subtract.at(i, i > 3, 2)
    np.maximum.at(i, (0, [1, 1, 2]), [9, 8, 0]); np.multiply.at(a, [1, 1], a[0]); np.negative.at(i, [0, 0, 1])
    np.power.at(a, (slice(None), [0, 0]), 2); np.add.at(i, [0, 0], 1.5); np.add.at(i, [], 1)
    np.add.at(i, (1, 2), 5)
"""


@pytest.mark.parametrize("code", sampled(cases(CALLS), 2))
def test_options_and_methods(code: str) -> None:
    agrees(eval(f"lambda np, a, i: {code}"), floats(2, 3), ints(2, 3))


def test_long_folds() -> None:
    for length in 1, 2, 37, 1000:
        items = np.random.default_rng(length).integers(0, 2**31, length)
        agrees(lambda np, x: (np.bitwise_xor.reduce(x), np.bitwise_xor.accumulate(x)), items)
    with refused("order matters", "4096"):
        xp.subtract.reduce(xp.ones(5000))


def test_a_lossy_output_is_refused_and_stays_whole() -> None:
    target = xp.ones(3, "uint8")
    for call in (
        lambda: xp.add(xp.ones(3), 1, out=target),
        lambda: xp.add(xp.ones(3, "int8"), 1, out=target),
        lambda: xp.add(target, 1, out=target[:1]),
        lambda: xp.add(target, 1, out=target, where=[1, 0, 1]),
        lambda: xp.add(xp.ones(3), 1, dtype=int),
    ):
        with pytest.raises((TypeError, ValueError)):
            call()
    assert target.tolist() == [1, 1, 1]


def test_an_output_may_be_on_the_host() -> None:
    host: Any = np.zeros(3, "float32")
    assert xp.add(xp.ones(3, "float32"), 1, out=host, where=[True, False, True]) is host
    assert host.tolist() == [2, 0, 2]


def test_compositions_take_integers_and_round_them_exactly() -> None:
    agrees(lambda np, a: (np.deg2rad(a), np.fmax(a, 0.5), np.float_power(a, 2)), np.arange(3))
    agrees(lambda np, a: [np.round(a, -k) for k in (1, 2, 30)], np.array([123456789, 25, 35, -25, -151, 250]))
    agrees(lambda np, a: np.divmod(a, 2, out=(a, None)), np.arange(5))
