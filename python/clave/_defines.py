"""Python's values as the text of macros in OpenCL C."""

import decimal
import enum
import math
import numbers

import numpy as np

from ._errors import UsageError


def _integer_text(name: str, value: int) -> str:
    if not -(2**63) <= value < 2**64:
        raise UsageError(f"build: the value of {name} has more than 64 bits")
    if value == -(2**63):  # a literal has no sign, and this one's digits would not fit
        return f"({value + 1}L - 1)"
    return f"{value}UL" if value >= 2**63 else str(value)


def _float_text(value: float, suffix: str) -> str:
    if math.isnan(value):
        return "NAN"
    if math.isinf(value):
        return "INFINITY" if value > 0 else "(-INFINITY)"
    return repr(value) + suffix


def macro_text(name: str, value: object) -> str:
    """A string as it is, or a number's literal. `str` may give a name, which `#if` takes for 0."""
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if hasattr(value, "__array__") and np.ndim(value) == 0:
        value = np.asanyarray(value)[()]
    if isinstance(value, np.bool_ | numbers.Integral):
        return _integer_text(name, int(value))
    if isinstance(value, numbers.Real | decimal.Decimal):
        return _float_text(float(value), "f" if isinstance(value, np.float32 | np.float16) else "")
    raise TypeError(
        f"build: the value of {name} must be a string or a real number, not {type(value).__name__}"
    )
