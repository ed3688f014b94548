"""The ufuncs, and the other functions of single items."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._errors import UsageError
from .._types import kind_of
from ._common import (
    Output,
    array_of,
    arrays,
    as_type,
    default_float,
    dtype_on,
    finish,
    operands,
    require_cast,
    unsupported,
)
from ._ufunc import Binary, Unary

# fmt: off
__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "angle", "arccos", "arccosh", "arcsin", "arcsinh", "arctan",
    "arctan2", "arctanh", "around", "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and",
    "bitwise_invert", "bitwise_left_shift", "bitwise_not", "bitwise_or", "bitwise_right_shift", "bitwise_xor",
    "cbrt", "ceil", "clip", "conj", "conjugate", "copysign", "cos", "cosh", "deg2rad", "degrees", "divide",
    "divmod", "equal", "exp", "exp2", "expm1", "fabs", "float_power", "floor", "floor_divide", "fmax", "fmin",
    "fmod", "greater", "greater_equal", "heaviside", "hypot", "imag", "invert", "isfinite", "isinf", "isnan",
    "isneginf", "isposinf", "left_shift", "less", "less_equal", "log", "log10", "log1p", "log2", "logaddexp",
    "logaddexp2", "logical_and", "logical_not", "logical_or", "logical_xor", "matmul", "maximum", "minimum",
    "mod", "multiply", "negative", "nextafter", "not_equal", "positive", "pow", "power", "rad2deg", "radians",
    "real", "reciprocal", "remainder", "right_shift", "rint", "round", "sign", "signbit", "sin", "sinh",
    "sqrt", "square", "subtract", "tan", "tanh", "true_divide", "trunc",
]
# fmt: on


def _unary(name: str, operation: str = "") -> Unary:
    return Unary(name, operation or name)


def _binary(name: str, operation: str = "") -> Binary:
    return Binary(name, operation or name)


add = _binary("add")
subtract = _binary("subtract")
multiply = _binary("multiply")
divide = true_divide = _binary("divide")
floor_divide = _binary("floor_divide")
remainder = mod = _binary("remainder")
power = pow = _binary("power")
negative = _unary("negative")
positive = _unary("positive")
square = _unary("square")
reciprocal = _unary("reciprocal")
absolute = abs = _unary("absolute", "abs")
conjugate = conj = _unary("conjugate", "conj")
sign = _unary("sign")
floor = _unary("floor")
ceil = _unary("ceil")
trunc = _unary("trunc")
minimum = _binary("minimum")
maximum = _binary("maximum")
copysign = _binary("copysign")
nextafter = _binary("nextafter")

equal = _binary("equal")
not_equal = _binary("not_equal")
less = _binary("less")
less_equal = _binary("less_equal")
greater = _binary("greater")
greater_equal = _binary("greater_equal")
isnan = _unary("isnan")
isinf = _unary("isinf")
isfinite = _unary("isfinite")
signbit = _unary("signbit")

logical_and = _binary("logical_and")
logical_or = _binary("logical_or")
logical_xor = _binary("logical_xor")
logical_not = _unary("logical_not")
bitwise_and = _binary("bitwise_and")
bitwise_or = _binary("bitwise_or")
bitwise_xor = _binary("bitwise_xor")
invert = bitwise_invert = bitwise_not = _unary("invert")
left_shift = bitwise_left_shift = _binary("left_shift")
right_shift = bitwise_right_shift = _binary("right_shift")

sqrt = _unary("sqrt")
hypot = _binary("hypot")
exp = _unary("exp")
exp2 = _unary("exp2")
expm1 = _unary("expm1")
log = _unary("log")
log2 = _unary("log2")
log10 = _unary("log10")
log1p = _unary("log1p")
logaddexp = _binary("logaddexp")
sin = _unary("sin")
cos = _unary("cos")
tan = _unary("tan")
sinh = _unary("sinh")
cosh = _unary("cosh")
tanh = _unary("tanh")
arcsin = asin = _unary("arcsin", "asin")
arccos = acos = _unary("arccos", "acos")
arctan = atan = _unary("arctan", "atan")
arctan2 = atan2 = _binary("arctan2", "atan2")
arcsinh = asinh = _unary("arcsinh", "asinh")
arccosh = acosh = _unary("arccosh", "acosh")
arctanh = atanh = _unary("arctanh", "atanh")


def _widened(x: Array) -> Array:
    """Halves would be rounded after each step."""
    return x.astype("float32") if x.itemsize == 2 else x


def _cube_root(given: Array) -> Array:
    x = _widened(given)
    size = clave.abs(x)
    root = clave.pow(size, 1 / 3)
    # A third is rounded, which a large exponent magnifies. One step of Newton's method mends that.
    better = root - (root - size / (root * root)) / 3
    return clave.copysign(clave.where(clave.isfinite(better), better, root), x)


def _truncated_remainder(a: Array, b: Array) -> Array:
    if kind_of(a.dtype) == "f":
        return clave.copysign(clave.abs(a) % clave.abs(b), a)
    rest = a % b
    return clave.where((rest != 0) & ((a < 0) != (b < 0)), rest - b, rest)


def _log2_of_sum(a: Array, b: Array) -> Array:
    a, b = _widened(a), _widened(b)
    gap = clave.where(a == b, 0, -clave.abs(a - b))
    return clave.maximum(a, b) + clave.log1p(clave.exp2(gap)) * math.log2(math.e)


cbrt = Unary("cbrt", _cube_root, "The cube root.")
fabs = Unary("fabs", clave.abs, "The absolute value, as a float.")
rint = Unary("rint", clave.round, "The nearest whole number, and at a tie the even one, as a float.")
deg2rad = radians = Unary("deg2rad", lambda x: _widened(x) * (math.pi / 180), "Degrees as radians.")
rad2deg = degrees = Unary("rad2deg", lambda x: _widened(x) * (180 / math.pi), "Radians as degrees.")
float_power = Binary("float_power", clave.pow, "The power, in doubles.")
fmod = Binary("fmod", _truncated_remainder, "The remainder that has the sign of the dividend.")
logaddexp2 = Binary("logaddexp2", _log2_of_sum, "`log2(2**a + 2**b)`, without overflow.")
fmax = Binary("fmax", lambda a, b: clave.where((a >= b) | clave.isnan(b), a, b), "The larger that is no NaN.")
fmin = Binary(
    "fmin", lambda a, b: clave.where((a <= b) | clave.isnan(b), a, b), "The smaller that is no NaN."
)
heaviside = Binary(
    "heaviside",
    lambda x, at_zero: clave.where(x == 0, at_zero, clave.maximum(clave.sign(x), 0)),
    "0 below zero, 1 above it, and the second operand at it.",
)


def divmod(
    x1: ArrayLike, x2: ArrayLike, /, *, out: tuple[Output, Output] = (None, None), **options: Any
) -> tuple[Array, Array]:
    """The quotient, rounded down, and the remainder. It takes a ufunc's options."""
    given = [+x if isinstance(x, Array) else x for x in operands(x1, x2)]  # an output may be among them
    return floor_divide(given[0], given[1], out[0], **options), remainder(
        given[0], given[1], out[1], **options
    )


def real(val: ArrayLike) -> Array:
    """The real parts, as a view."""
    return array_of(val).real


def imag(val: ArrayLike) -> Array:
    """The imaginary parts, as a view. Of real items, read-only zeros."""
    return array_of(val).imag


def angle(z: ArrayLike, deg: bool = False) -> Array:
    """The angle from the positive real axis, in radians or degrees."""
    radians = clave.angle(array_of(z))
    return rad2deg(radians) if deg else radians


def isposinf(x: ArrayLike, out: Output = None) -> Array:
    """Whether each item is plus infinity."""
    return logical_and(isinf(items := array_of(x)), ~signbit(items), out)


def isneginf(x: ArrayLike, out: Output = None) -> Array:
    """Whether each item is minus infinity."""
    return logical_and(isinf(items := array_of(x)), signbit(items), out)


def _rounded_integers(items: Array, step: int) -> Array:
    """Floats would lose their digits. A step that the type cannot hold leaves 0."""
    if step > numpy.iinfo(items.dtype).max:
        return items * 0
    steps, rest = items // step, items % step
    result: Array = (steps + ((rest > step // 2) | (rest == step // 2) & (steps % 2 == 1))) * step
    return result


def round(a: ArrayLike, decimals: int = 0, out: Output = None) -> Array:
    """Each item to so many decimals, and at a tie to the even digit."""
    items, decimals = array_of(a), operator.index(decimals)
    kind, scale = kind_of(items.dtype), float(f"1e{operator.abs(decimals)}")
    if decimals == 0 or (kind in "biu" and decimals > 0):
        result = clave.round(items)
    elif kind in "iu":
        result = _rounded_integers(items, 10 ** min(-decimals, 20))
    elif kind == "c":
        result = +items
        result.real, result.imag = round(items.real, decimals), round(items.imag, decimals)
    else:
        x = items if kind == "f" else items.astype(default_float(items.device))
        result = clave.round(x * scale) / scale if decimals > 0 else clave.round(x / scale) * scale
    return finish("round", as_type(result, items.dtype), out)


def clip(
    a: ArrayLike,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    out: Output = None,
    *,
    a_min: ArrayLike | None = None,
    a_max: ArrayLike | None = None,
    **options: Any,
) -> Array:
    """Each item brought within two bounds, either of which may be None. It takes a ufunc's options."""
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise UsageError("clip: a bound is given twice")
    low, high = a_min if min is None else min, a_max if max is None else max
    [items, *_] = arrays(a, *(each for each in (low, high, out) if isinstance(each, Array)))
    if items.dtype.kind in "iu":  # a number beyond the type's range is no bound
        limits = numpy.iinfo(items.dtype)
        low = None if isinstance(low, int) and low <= limits.min else low
        high = None if isinstance(high, int) and high >= limits.max else high
    if low is None and high is None:
        return maximum(items, items, out, **options)
    if high is None:
        return maximum(items, low, out, **options)  # type: ignore[arg-type]
    return minimum(items if low is None else maximum(items, low), high, out, **options)


def matmul(
    x1: ArrayLike, x2: ArrayLike, /, out: Output = None, *, dtype: DTypeLike | None = None, **options: Any
) -> Array:
    """The product of matrices, vectors or batches of matrices, as `x1 @ x2`."""
    for name, value in options.items():
        raise unsupported("matmul", name, value)
    given = arrays(x1, x2)
    if dtype is not None:
        wanted = dtype_on(given[0].device, dtype)
        for each in given:
            require_cast("matmul", each.dtype, wanted)
        given = [as_type(each, wanted) for each in given]
    return finish("matmul", given[0] @ given[1], out[0] if isinstance(out, tuple) else out)


around = round
