"""Norms and products, as in `numpy.linalg`."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._errors import UsageError
from .._types import ShapeLike
from . import _matrices, _products
from ._common import (
    array_of,
    arrays,
    as_type,
    axis_tuple,
    finish,
    floating,
    reduced,
    unsupported,
)
from ._elementwise import matmul
from ._fallback import defer_to_numpy
from ._inexact import widened
from ._matrices import eye
from ._products import tensordot, vecdot
from ._shapes import matrix_transpose

# fmt: off
__all__ = [
    "cross", "diagonal", "matmul", "matrix_norm", "matrix_power", "matrix_transpose", "norm", "outer",
    "tensordot", "trace", "vecdot", "vector_norm",
]
# fmt: on


def _vector_norm(name: str, x: Array, ord: Any, axes: tuple[int, ...], keepdims: bool) -> Array:
    if isinstance(ord, str):
        raise UsageError(f"{name}: a vector has no norm of order {ord!r}")
    if ord is None or ord == 2:
        return finish(name, reduced("norm", x, axes, keepdims))
    sizes = abs(x)
    if ord == math.inf:
        return _largest(sizes, axes, keepdims)
    if ord == -math.inf:
        return finish(name, reduced("min", sizes, axes, keepdims))
    if ord == 0:
        total = reduced("count_nonzero", x, axes, keepdims)
    elif ord == 1:
        total = reduced("sum", sizes, axes, keepdims)
    else:
        total = reduced("sum", widened(sizes) ** float(ord), axes, keepdims) ** (1 / float(ord))
    return finish(name, as_type(total, sizes.dtype))


def _largest(sizes: Array, axes: tuple[int, ...], keepdims: bool) -> Array:
    """0 if there are none."""
    return finish("norm", reduced("max" if sizes.size else "sum", sizes, axes, keepdims))


def _matrix_norm(name: str, x: Array, ord: Any, axes: tuple[int, ...], keepdims: bool) -> Array:
    if ord in (None, "fro", "f"):
        return _vector_norm(name, x, 2, axes, keepdims)
    if ord in (2, -2, "nuc"):
        raise unsupported(name, "ord", ord)
    if ord not in (1, -1, math.inf, -math.inf):
        raise UsageError(f"{name}: a matrix has no norm of order {ord!r}")
    sums = clave.sum(abs(x), axes[0] if abs(ord) == 1 else axes[1], keepdims=True)
    return _largest(sums, axes, keepdims) if ord > 0 else finish(name, reduced("min", sums, axes, keepdims))


def _batch_of(name: str, x: ArrayLike) -> Array:
    items = array_of(x)
    if items.ndim < 2:
        raise UsageError(f"{name}: it takes a matrix or a batch of them, not shape {items.shape}")
    return items


def norm(
    x: ArrayLike, ord: float | str | None = None, axis: ShapeLike | None = None, keepdims: bool = False
) -> Array:
    """The norm of vectors along an axis or of matrices along two, by default the root of the sum of squares.

    A matrix's orders 2, -2 and "nuc", which need its singular values, are refused.
    """
    items = floating(array_of(x))
    axes = axis_tuple("norm", axis, items.ndim)
    if len(axes) == 1 or (axis is None and ord is None):
        return _vector_norm("norm", items, ord, axes, keepdims)
    if len(axes) != 2:
        raise UsageError(f"norm: it takes one axis or two, not {len(axes)} of shape {items.shape}")
    return _matrix_norm("norm", items, ord, axes, keepdims)


def vector_norm(
    x: ArrayLike, /, *, axis: ShapeLike | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """The norm of the items along any axes, taken as one vector."""
    items = floating(array_of(x))
    return _vector_norm("vector_norm", items, ord, axis_tuple("vector_norm", axis, items.ndim), keepdims)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: float | str = "fro") -> Array:
    """`norm` of each matrix in the last two axes."""
    return _matrix_norm("matrix_norm", floating(_batch_of("matrix_norm", x)), ord, (-2, -1), keepdims)


def matrix_power(a: ArrayLike, n: int) -> Array:
    """Each square matrix times itself `n` times, by repeated squaring. A negative `n` is refused."""
    square, n = _batch_of("matrix_power", a), operator.index(n)
    if square.shape[-1] != square.shape[-2]:
        raise UsageError(f"matrix_power: the matrices must be square, not of shape {square.shape}")
    if n < 0:
        raise unsupported("matrix_power", "n", n)
    if n == 0:
        return +clave.broadcast_to(
            eye(square.shape[-1], dtype=square.dtype, device=square.device), square.shape
        )
    result = square
    for digit in f"{n:b}"[1:]:
        result = result @ result @ square if digit == "1" else result @ result
    return +result if n == 1 else result


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The cross products of vectors of three items along an axis."""
    x, y = arrays(x1, x2)
    if any(each.shape[axis_tuple("cross", axis, each.ndim)[0]] != 3 for each in (x, y)):
        raise UsageError(f"cross: axis {axis} must have 3 items, but the shapes are {x.shape} and {y.shape}")
    return _products.cross(x, y, axis=axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The matrix of the products of two vectors' items."""
    x, y = arrays(x1, x2)
    if x.ndim != 1 or y.ndim != 1:
        raise UsageError(f"outer: it takes two vectors, not shapes {x.shape} and {y.shape}")
    return _products.outer(x, y)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum along a diagonal of each matrix in the last two axes."""
    return _products.trace(x, offset, -2, -1, dtype)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """A diagonal of each matrix in the last two axes."""
    return _matrices.diagonal(x, offset, -2, -1)


defer_to_numpy(globals(), numpy.linalg)
