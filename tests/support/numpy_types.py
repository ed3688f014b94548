"""What NumPy 2 gives for an element-wise call, with the differences that the manual states."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

RELATIONS = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}
# What NumPy lacks, at least for bools.
OTHER_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": lambda x: np.vectorize(math.erf, [x.dtype])(x),
    "fma": lambda a, b, c: (np.longdouble(a) * b + c).astype(a.dtype),
    "pow": np.power,
    "round": lambda x: x if x.dtype.kind == "b" else np.round(x),
    "sign": lambda x: x if x.dtype.kind == "b" else np.sign(x),
}
MATHS = ("rsqrt", "erf", "fma", "pow", "angle")
ONLY_REAL = ("rsqrt", "erf", "fma")


def is_plain(value: object) -> bool:
    return type(value) in (bool, int, float, complex)


def is_float(value: object) -> bool:
    return np.asarray(value).dtype.kind in "fc"


def real_type(operands: Sequence[Any]) -> np.dtype:
    """The type that a maths function computes in."""
    types = [x if is_plain(x) else np.result_type(x, np.float16) for x in operands]
    narrow = all(x.dtype.kind == "b" for x in operands if not is_plain(x))
    if any(type(x) in (float, complex) or (narrow and type(x) is int) for x in operands) and not any(
        is_float(x) for x in operands if not is_plain(x)
    ):
        return np.result_type(np.float64, *types)
    return np.result_type(*types)


def compared(name: str, a: Any, b: Any) -> np.ndarray:  # noqa: ANN401
    """Python compares its own numbers exactly. A plain number among floats is rounded to their type first."""
    if any(np.iscomplexobj(x) or (is_plain(x) and is_float(other)) for x, other in ((a, b), (b, a))):
        return RELATIONS[name](a, b)
    return RELATIONS[name](np.asarray(a).astype(object), np.asarray(b).astype(object)).astype(bool)


def expected(name: str, operands: Sequence[Any], has_double: bool) -> np.ndarray:
    """Raises what NumPy raises."""
    function = OTHER_FUNCTIONS.get(name) or getattr(np, name)

    def in_type(dtype: Any) -> np.ndarray:  # noqa: ANN401
        conditions = operands[: name == "where"]
        return function(*conditions, *(np.asarray(x).astype(dtype) for x in operands[len(conditions) :]))

    with np.errstate(all="ignore"):
        if name in RELATIONS:
            return compared(name, *operands)
        if name.startswith("logical"):
            return in_type(bool)
        if name in ONLY_REAL and any(map(np.iscomplexobj, operands)):
            raise TypeError(name)
        if name in MATHS:
            result = in_type(real_type(operands))
        elif name == "power" and np.ndim(operands[1]) == 0 and np.real(operands[1]) < 0:
            is_real = np.result_type(*operands).kind in "fc"
            result = in_type(np.result_type(*operands) if is_real else np.float64)
        else:
            result = function(*operands)
        has_half = any(np.asarray(x).dtype == np.float16 for x in operands[name == "where" :])
        if (result.dtype == np.float16 and not has_half) or (result.dtype == np.float64 and not has_double):
            return in_type(np.float32)
        if result.dtype == np.complex128 and not has_double:
            return in_type(np.complex64)
    return result
