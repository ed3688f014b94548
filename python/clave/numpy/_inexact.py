"""The types in which compositions work."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import clave

from .._array import Array
from .._types import NumpyType, kind_of
from ._common import arrays, as_type, dtype_on, require_cast
from ._dtypes import result_type


def is_inexact(dtype: NumpyType) -> bool:
    return kind_of(dtype) in "fc"


def is_half(dtype: NumpyType) -> bool:
    return dtype.itemsize == 2 and kind_of(dtype) == "f"


def widened(items: Array) -> Array:
    """Halves as `float32`, so that a composition rounds only its result."""
    return items.astype(np.float32) if is_half(items.dtype) else items


def promoted(*values: Any) -> list[Array]:
    """Arrays of their common type. A plain number counts as an array, as it does in NumPy's products."""
    given = arrays(*values)
    if len({each.dtype for each in given}) == 1:
        return given
    dtype = result_type(*given)
    return [as_type(each, dtype) for each in given]


def cast_for(name: str, items: Array, dtype: DTypeLike, casting: str) -> Array:
    """The items as a type that the caller asked for, if that rule of casting allows it."""
    wanted = dtype_on(items.device, dtype)
    # Without doubles, promotion gives types that NumPy would not call safe.
    if casting in ("no", "equiv") or result_type(items, wanted) != wanted:
        require_cast(name, items.dtype, wanted, casting)
    return as_type(items, wanted)


def from_parts(real: Array, imaginary: Array) -> Array:
    """Complex numbers. Unlike `real + 1j * imaginary`, an infinity in one part leaves the other as it is."""
    pairs = clave.stack([real.reshape(real.size), imaginary.reshape(real.size)], axis=1)
    return pairs.view(np.result_type(real.dtype, np.complex64)).reshape(real.shape)
