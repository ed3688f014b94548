"""`numpy.linalg`."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.linalg import LinAlgError  # the base of Clave's own, so it catches both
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
)
from ._elementwise import matmul
from ._factorisations import (
    cholesky,
    det,
    eig,
    eigh,
    eigvals,
    eigvalsh,
    inv,
    lstsq,
    matrices_of,
    matrix_rank,
    pinv,
    qr,
    slogdet,
    solve,
    svd,
    svdvals,
    tensorinv,
    tensorsolve,
)
from ._fallback import defer_to_numpy
from ._inexact import promoted, widened
from ._matrices import eye
from ._products import tensordot, vecdot
from ._shapes import expand_dims, matrix_transpose, moveaxis

# fmt: off
__all__ = [
    "LinAlgError", "cholesky", "cond", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh",
    "inv", "lstsq", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "multi_dot",
    "norm", "outer", "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "tensordot", "tensorinv",
    "tensorsolve", "trace", "vecdot", "vector_norm",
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
        values = clave.svdvals(moveaxis(x, axes, (-2, -1)))
        size = _vector_norm(name, values, {2: math.inf, -2: -math.inf, "nuc": 1}[ord], (-1,), False)
        return expand_dims(size, axes) if keepdims else size
    if ord not in (1, -1, math.inf, -math.inf):
        raise UsageError(f"{name}: a matrix has no norm of order {ord!r}")
    sums = clave.sum(abs(x), axes[0] if abs(ord) == 1 else axes[1], keepdims=True)
    return _largest(sums, axes, keepdims) if ord > 0 else finish(name, reduced("min", sums, axes, keepdims))


def norm(
    x: ArrayLike, ord: float | str | None = None, axis: ShapeLike | None = None, keepdims: bool = False
) -> Array:
    """The norm of vectors along an axis or of matrices along two, by default the Euclidean one."""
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
    return _matrix_norm("matrix_norm", floating(matrices_of("matrix_norm", x)), ord, (-2, -1), keepdims)


def matrix_power(a: ArrayLike, n: int) -> Array:
    """Each square matrix times itself `n` times, by repeated squaring. A negative `n` inverts it first."""
    square, n = matrices_of("matrix_power", a), operator.index(n)
    if square.shape[-1] != square.shape[-2]:
        raise clave.LinAlgError(f"matrix_power: the matrices must be square, not of shape {square.shape}")
    if n < 0:
        square, n = clave.inv(square), -n
    if n == 0:
        return +clave.broadcast_to(
            eye(square.shape[-1], dtype=square.dtype, device=square.device), square.shape
        )
    result = square
    for digit in f"{n:b}"[1:]:
        result = result @ result @ square if digit == "1" else result @ result
    return +result if n == 1 else result


def _inverse_or_nan(a: Array) -> Array:
    """Unlike `inv`, this does not let one singular matrix stop the batch."""
    if a.shape[-1] != a.shape[-2]:
        raise clave.LinAlgError(f"cond: for this order the matrices must be square, not of shape {a.shape}")
    rows, lower, upper = clave.lu(a)
    is_singular = reduced("any", diagonal(upper) == 0, (-1,))[..., None, None]
    half = clave.solve_triangular(lower, rows.mT, lower=True, unit_diagonal=True)
    return clave.solve_triangular(clave.where(is_singular, math.nan, upper), half)


def cond(x: ArrayLike, p: float | str | None = None) -> Array:
    """The norm of each matrix times that of its inverse, by default of order 2; infinity if singular."""
    items = widened(floating(matrices_of("cond", x)))
    if 0 in items.shape[-2:]:
        raise clave.LinAlgError(f"cond: an empty matrix has none, and the shape is {items.shape}")
    if p in (None, 2, -2):
        values = clave.svdvals(items)
        ratio = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    else:
        inverse = _inverse_or_nan(items)
        ratio = _matrix_norm("cond", items, p, (-2, -1), False) * _matrix_norm(
            "cond", inverse, p, (-2, -1), False
        )
    has_nan = reduced("any", clave.isnan(items), (-2, -1))
    return finish("cond", clave.where(clave.isnan(ratio) & ~has_nan, math.inf, ratio))


def multi_dot(arrays: Sequence[ArrayLike], *, out: Array | None = None) -> Array:
    """The product of matrices, in the order that takes least work. The first and the last may be vectors."""
    factors = promoted(*arrays)
    if len(factors) < 2:
        raise UsageError(f"multi_dot: it takes at least two arrays, not {len(factors)}")
    if len(factors) == 2:
        return _products.dot(factors[0], factors[1], out)
    if any(
        each.ndim not in ((1, 2) if i in (0, len(factors) - 1) else (2,)) for i, each in enumerate(factors)
    ):
        raise clave.LinAlgError(f"multi_dot: it takes matrices, not shapes {[x.shape for x in factors]}")
    # Factor i has sizes[i] rows. For each run of factors: its least cost, and where to cut it.
    sizes = [
        math.prod(factors[0].shape[:-1]),
        *(len(x) for x in factors[1:]),
        math.prod(factors[-1].shape[1:]),
    ]
    best = {(i, i + 1): (0, 0) for i in range(len(factors))}
    for count in range(2, len(factors) + 1):
        for i, j in enumerate(range(count, len(factors) + 1)):
            best[i, j] = min(
                (best[i, k][0] + best[k, j][0] + sizes[i] * sizes[k] * sizes[j], k) for k in range(i + 1, j)
            )

    def product(i: int, j: int) -> Array:
        return factors[i] if j == i + 1 else product(i, best[i, j][1]) @ product(best[i, j][1], j)

    return finish("multi_dot", product(0, len(factors)), out)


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
