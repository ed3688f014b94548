"""Operators and element-wise functions. Each test adds up many, so that they share one kernel."""

import math
import operator
from typing import Any

import clave
import numpy as np
import pytest
from comparing import ARITY, close, floats, ints, refused, same
from programs import THOROUGH

ARITHMETIC = ["add", "sub", "mul", "floordiv", "mod", "and_", "or_", "xor", "lshift", "rshift"]
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]
ON_INTEGERS = ["bitwise_and", "bitwise_or", "bitwise_xor", "invert", "left_shift", "right_shift"]
ON_INTEGERS += ["bitwise_invert", "bitwise_left_shift", "bitwise_right_shift"]
NOT_IN_NUMPY = {
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "atan2": np.arctan2,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "bitwise_invert": np.invert,
    "bitwise_left_shift": np.left_shift,
    "bitwise_right_shift": np.right_shift,
    "pow": np.power,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": np.vectorize(math.erf),
    "fma": lambda a, b, c: a * b + c,
}


def test_every_function_of_the_table() -> None:
    hosts = {False: [floats(50, seed=i) for i in range(3)], True: [ints(50, seed=i) for i in range(3)]}
    arrays = {kind: [clave.array(x) for x in each] for kind, each in hosts.items()}
    actual: Any = 0.0
    expected: Any = 0.0
    for name, arity in ARITY.items():
        whole = name in ON_INTEGERS
        own, host = (
            [x + 1 if name == "acosh" else x for x in each[whole][:arity]] for each in (arrays, hosts)
        )
        actual = actual + getattr(clave, name)(*own)
        expected = expected + (NOT_IN_NUMPY.get(name) or getattr(np, name))(*host)
    close(actual, expected)


@pytest.mark.parametrize("other", [3, np.int32(3), np.array(3, np.int32), ints(40, seed=1)], ids=type)
def test_operators_with_anything_on_either_side(other: Any) -> None:
    def every(x: Any) -> Any:
        total = -x + abs(x) * ~x
        for name in ARITHMETIC + COMPARISONS:
            total = 3 * total + getattr(operator, name)(x, other) - 2 * getattr(operator, name)(other, x)
        return total.astype(np.int32)

    same(every(clave.array(ints(40))), every(ints(40)))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("code", "fd" if THOROUGH else "f")
def test_functions_of_signs_and_neighbours(code: str) -> None:
    info = np.finfo(code)
    sizes = np.array([0, info.smallest_normal * 2, 0.75, 1, 2.5, info.max, np.inf, np.nan], code)
    a, b = (each.ravel() for each in np.meshgrid(*[np.concatenate([sizes, -sizes])] * 2))
    x, y = clave.array(a), clave.array(b)
    got = clave.compute(
        clave.copysign(x, y),
        clave.nextafter(x, y),
        clave.trunc(x),
        clave.signbit(x),
        clave.minimum(x, y),
        clave.maximum(x, y),
    )
    expected = [
        np.copysign(a, b),
        np.nextafter(a, b),
        np.trunc(a),
        np.signbit(a),
        np.minimum(a, b),
        np.maximum(a, b),
    ]
    for own, wanted in zip(got, expected, strict=True):
        same(own, wanted)
    assert np.array_equal(np.signbit(np.asarray(got[0])), np.signbit(b))
    # A NaN takes no sign from the number beside it.
    beside_nan = np.isnan(a) & ~np.signbit(a) & ~np.isnan(b)
    assert not np.signbit(np.asarray(got[4]))[beside_nan].any()
    assert not np.signbit(np.asarray(got[5]))[beside_nan].any()


def test_squares_and_reciprocals_of_integers() -> None:
    signed, unsigned = np.int8([-128, -2, -1, 1, 12, 0]), np.uint8([255, 2, 1, 1, 16, 0])
    got = clave.compute(
        *(f(x) for x in (signed, unsigned) for f in (clave.square, clave.reciprocal, clave.signbit))
    )
    expected = [
        [0, 4, 1, 1, -112, 0],
        [0, 0, -1, 1, 0, 0],
        [1, 1, 1, 0, 0, 0],
        [1, 4, 1, 1, 0, 0],
        [0, 0, 1, 1, 0, 0],
        [0] * 6,
    ]
    assert [np.asarray(each).tolist() for each in got] == expected


def test_division_and_powers() -> None:
    x, a = floats(40), clave.array(floats(40))
    close(a / 2 + 3 / a + a**1.5 + 2**a + a * 10**20 / 10**20, x / 2 + 3 / x + x**1.5 + 2**x + x)


@pytest.mark.parametrize("name", ["iadd", "isub", "imul", "ifloordiv", "imod", "ior", "ilshift"])
def test_operators_in_place_write_through(name: str) -> None:
    host, a = ints(12), clave.array(ints(12))
    view = a[4:]
    assert getattr(operator, name)(view, 3) is view
    getattr(operator, name)(host[4:], 3)
    same(a, host)


def test_types() -> None:
    whole, real = clave.array(ints(3)), clave.array(floats(3))
    results = [whole / 2, whole * 0.5, whole + real, real * np.float64(2), real + np.ones(3), whole < 2.5]
    assert [each.dtype.name for each in results] == ["float64"] * 5 + ["bool"]
    assert (clave.array(np.uint64([1])) + (2**64 - 1)).dtype == np.uint64
    real += np.ones(3)
    same(real, (floats(3) + np.ones(3)).astype(np.float32))
    same(clave.cast([2.9, 1e10], "i4"), np.int32([2, 2**31 - 1]))
    with refused("floats", "int32", "cast"):
        whole /= 2
    with refused("4294967296", "int32"):
        whole + 2**32
    with refused("(3,)", "(4,)"):
        whole + ints(4)
    with refused("<U1"):
        whole + np.array(["a"])
    with refused("sin takes 1 argument"):
        clave.sin(real, real)
    with refused("clave.Array", "ndarray"):
        clave.sin(real, out=floats(3))
    with pytest.raises(TypeError):
        whole + "1"


def test_the_users_function() -> None:
    pair = np.dtype([("x", "f4"), ("k", "i4")])
    source = "float scaled(Pair p, float by) { return p.x * p.k * by; }"
    scaled = clave.Function(source, "scaled", "f4", [pair, "f4"], structs={"Pair": pair})
    same(scaled(np.array([(1.5, 2), (2, 3)], pair), 2) + 1, np.float32([7, 13]))
    broken = clave.Function("float f(float x) { return y; }", "f", "f4", ["f4"])(floats(2))
    with refused("'y'", error=clave.BuildError):
        broken.compute()
